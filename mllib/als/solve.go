package als

import (
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/blas/blas32"

	"github.com/sluice/sluice/mllib/internal/vec"
)

// iterativeRank is the rank from which conjugate gradients are faster than forming and solving the equations.
const iterativeRank = 32

// A few large ratings can make a row's loss a tiny share of its loss at zero.
const (
	// Below cancelledShare, subtracting what the solve gained leaves mostly rounding error.
	cancelledShare = 1e-3
	// Below singleShare, so does solving equations that were summed in single precision.
	singleShare = 1e-6
)

// A halfStep solves for one side's factors with the other side's held fixed.
//
// Explicit ratings follow Zhou et al., "Large-scale parallel collaborative filtering for the Netflix prize" (2008);
// implicit ones follow Hu, Koren and Volinsky, "Collaborative filtering for implicit feedback datasets" (2008).
// In both, as in Spark, the ridge grows with the number of ratings.
type halfStep struct {
	Category string
	// Rank counts the unknowns of a row, of which the last is its bias if there are Biases.
	Rank                  int
	RegParam, Alpha       float64
	Implicit, Nonnegative bool
	Biases                bool
	Mean                  float32
	// Iterative says to try conjugate gradients first.
	Iterative bool
	// Implicit ratings need YᵀY over all the fixed factors: as Basis if the step is iterative, and as Gram if not.
	Gram  []float64
	Basis *basis
}

func (s settings) halfStep(category string) halfStep {
	return halfStep{
		Category: category, Rank: s.unknowns(), RegParam: s.regParam, Alpha: s.alpha, Implicit: s.implicit, Nonnegative: s.nonnegative,
		Biases: s.biases, Iterative: s.rank >= iterativeRank && s.regParam > 0 && !s.nonnegative && !s.direct,
	}
}

// solveUser returns the best features for a user who gave ratings[i] to the product whose unknowns are row i of
// products. Only implicit ratings need productGram, the upper triangle of YᵀY for Y all the products.
func (s settings) solveUser(ctx context.Context, id int, ratings, products []float32, productGram []float64) ([]float32, error) {
	in := inLinks{RowIDs: []int{id}, Offsets: []int{0, len(ratings)}, Columns: vec.Sequence(len(ratings)), Ratings: ratings}
	in.ColumnIDs = make([]int, len(ratings))
	step := s.halfStep("user")
	if step.Iterative = false; s.implicit {
		step.Gram = productGram
	}
	solved, err := step.solve(ctx, in, padded(products, step.Rank))
	if s.biases {
		return append(solved.Values, 1), err
	}
	return solved.Values, err
}

// solve returns the block's new factors. fixed has a padded row for each column of the in-links, in the step's basis.
// It is the task's own.
func (h halfStep) solve(ctx context.Context, in inLinks, fixed []float32) (factorBlock, error) {
	if len(fixed) != len(in.ColumnIDs)*vec.Stride(h.Rank) { // The kernels do not check their bounds.
		return factorBlock{}, fmt.Errorf("als: %s block %d received the wrong factors: a partitioner must always give an id the same block",
			h.Category, in.Block)
	}
	out := factorBlock{Block: in.Block, IDs: in.RowIDs, Values: make([]float32, len(in.RowIDs)*h.Rank)}
	s := newRowSolver(h, in, fixed)
	left := ^uint64(0)
	for row, id := range in.RowIDs {
		if s.abreast != nil && row%vec.AbreastProblems == 0 {
			left = s.solveAbreast(in, row, min(vec.AbreastProblems, len(in.RowIDs)-row), &out)
		}
		if err := ctx.Err(); err != nil {
			return factorBlock{}, err
		} else if left>>(row%vec.AbreastProblems)&1 == 0 {
			continue
		}
		start, end := in.Offsets[row], in.Offsets[row+1]
		observed, atZero := s.pose(in.Columns[start:end], in.Ratings[start:end])
		if observed == 0 {
			continue // Nothing was liked, so the right-hand side is zero and so is the solution.
		}
		x, ridge := vec.Row(out.Values, row, h.Rank), h.RegParam*float64(observed)
		loss, ok := s.solve(ctx, x, ridge, atZero)
		if err := ctx.Err(); err != nil {
			return factorBlock{}, err
		}
		length := squaredLength(x)
		if !ok || !(length <= math.MaxFloat64) {
			return factorBlock{}, fmt.Errorf(
				"als: the equations of %s %d have no stable solution at rank %d: raise RegParam (now %g) or scale the ratings down",
				h.Category, id, h.factors(), h.RegParam)
		}
		out.Loss += max(loss, 0)
		out.Penalty += ridge * length
	}
	return out, nil
}

// A rowSolver solves the problems of a block one at a time. It belongs to one task.
type rowSolver struct {
	halfStep
	terms, panel     vec.Terms
	weights, targets []float32
	// offsets has the part of a prediction that each column settles alone, if there are biases.
	offsets []float32

	normal             *vec.Normal
	conjugate          *vec.Conjugate
	abreast            *vec.Abreast
	diagonal           []float32
	solution, unturned []float32
}

func newRowSolver(h halfStep, in inLinks, fixed []float32) *rowSolver {
	longest, width := 0, vec.Stride(h.Rank)
	for row := range in.RowIDs {
		longest = max(longest, in.Offsets[row+1]-in.Offsets[row])
	}
	s := &rowSolver{
		halfStep: h, terms: vec.Terms{Factors: fixed, Unweighted: !h.Implicit}, weights: make([]float32, longest), targets: make([]float32, longest),
		diagonal: make([]float32, width), solution: make([]float32, width), unturned: make([]float32, width),
	}
	for i := range s.weights {
		s.weights[i] = 1
	}
	if h.Biases {
		s.offsets = h.takeBiases(fixed)
	}
	if h.Iterative {
		s.conjugate = vec.NewConjugate(h.Rank)
	} else if !h.Implicit && !h.Nonnegative {
		s.abreast = vec.NewAbreast(h.Rank)
	}
	if h.Basis != nil {
		s.diagonal = h.Basis.Diagonal
	}
	return s
}

// pose sets the terms of a row's problem. It returns how many ratings count towards the ridge, and the loss at zero.
func (s *rowSolver) pose(columns []int32, ratings []float32) (observed int, atZero float64) {
	if !s.Implicit {
		return len(ratings), squaredLength(s.poseExplicit(columns, ratings))
	}
	weights, targets := s.weights[:len(ratings)], s.targets[:len(ratings)]
	s.terms.Rows, s.terms.Weights, s.terms.Targets = columns, weights, targets
	alpha := float32(s.Alpha)
	for i, r := range ratings {
		if r > 0 {
			weights[i] = alpha * r
			targets[i] = 1 + weights[i]
			atZero += float64(targets[i])
			observed++
		} else {
			weights[i], targets[i] = -alpha*r, 0
		}
	}
	return observed, atZero
}

func (s *rowSolver) poseExplicit(columns []int32, ratings []float32) (targets []float32) {
	if targets = ratings; s.Biases {
		targets = s.targets[:len(ratings)]
		for i, r := range ratings {
			targets[i] = r - s.offsets[columns[i]]
		}
	}
	s.terms.Rows, s.terms.Weights, s.terms.Targets = columns, s.weights[:len(ratings)], targets
	return targets
}

// solve stores the posed problem's solution in x and returns its loss. It tries each method that applies, from the
// fastest to the most precise.
func (s *rowSolver) solve(ctx context.Context, x []float32, ridge, atZero float64) (loss float64, ok bool) {
	if s.Iterative {
		loss, ok = s.conjugate.Solve(s.solution, &s.terms, s.diagonal, float32(ridge), atZero)
	}
	if !ok {
		loss, ok = s.solveDirectly(ctx, (*vec.Normal).AddFast, ridge, atZero)
		ok = ok && loss >= singleShare*atZero
	}
	if !ok {
		loss, ok = s.solveDirectly(ctx, (*vec.Normal).Add, ridge, atZero)
	}
	if s.Basis == nil {
		copy(x, s.solution)
	} else {
		s.Basis.OutOf.Apply(s.unturned, s.solution)
		copy(x, s.unturned)
	}
	return loss, ok
}

func (s *rowSolver) solveDirectly(ctx context.Context, add func(*vec.Normal, *vec.Terms), ridge, atZero float64) (float64, bool) {
	if s.normal == nil {
		s.normal = vec.NewNormal(s.Rank)
		if s.normal.Unbounded = s.Rank - s.factors(); s.Basis != nil {
			s.Gram = s.Basis.gram(s.Rank)
		}
	}
	s.normal.Reset(s.Gram)
	for start, n := 0, len(s.terms.Rows); start < n; start += vec.PanelRows {
		if ctx.Err() != nil {
			return 0, false
		}
		s.panel = s.terms.Slice(start, min(start+vec.PanelRows, n))
		add(s.normal, &s.panel)
	}
	solve, x := s.normal.Solve, s.solution[:s.Rank]
	if s.Nonnegative {
		solve = s.normal.SolveNonnegative
	}
	ok := solve(x, ridge)
	// At an optimum xᵀAx = bᵀx, so the loss needs no second pass over the ratings.
	loss := atZero
	for i, v := range x {
		loss -= s.normal.B[i] * float64(v)
	}
	if ok && loss < cancelledShare*atZero {
		loss = s.lossAt(x, ridge)
	}
	return loss, ok && math.Abs(loss) <= math.MaxFloat64
}

// lossAt sums the posed problem's loss term by term.
func (s *rowSolver) lossAt(x []float32, ridge float64) float64 {
	loss, k := ridge*squaredLength(x), len(x)
	for i := 0; i < k && s.Implicit; i++ { // Every pair, as if it were unrated.
		for j, g := range vec.Row(s.Gram, i, k)[i:] {
			loss += float64(min(j+1, 2)) * g * float64(x[i]) * float64(x[i+j])
		}
	}
	for e, row := range s.terms.Rows {
		predicted := dot(x, vec.Row(s.terms.Factors, int(row), vec.Stride(k)))
		switch weight, target := float64(s.terms.Weights[e]), float64(s.terms.Targets[e]); {
		case !s.Implicit:
			loss += (target - predicted) * (target - predicted)
		case target > 0:
			loss += (1+weight)*(1-predicted)*(1-predicted) - predicted*predicted
		default:
			loss += weight * predicted * predicted
		}
	}
	return loss
}

func dot(x, y []float32) float64 { return blas32.Implementation().Dsdot(len(x), x, 1, y, 1) }

func squaredLength(x []float32) float64 { return dot(x, x) }

func finite[T float32 | float64](x []T) bool {
	for _, v := range x {
		if !(math.Abs(float64(v)) <= math.MaxFloat32) {
			return false
		}
	}
	return true
}
