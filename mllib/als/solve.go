package als

import (
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/sluice/sluice/mllib/internal/seeded"
	"github.com/sluice/sluice/mllib/internal/vec"
)

// factorBlock holds a row of Values for each of a block's ids, which ascend.
type factorBlock struct {
	Block  int
	IDs    []int
	Values []float32
	// Loss is the share of the training loss that depends on these factors, and Penalty the ridge's part of that.
	Loss, Penalty float64
}

// randomFactors gives each id a random direction of unit length.
func randomFactors(in inLinks, rank int, seed int64) factorBlock {
	values := make([]float32, len(in.RowIDs)*rank)
	random, draw := seeded.New(seed), make([]float64, rank)
	for row, id := range in.RowIDs {
		random.Select(0, id)
		for i := range draw {
			draw[i] = random.NormFloat64()
		}
		norm := floats.Norm(draw, 2)
		for i, v := range draw {
			values[row*rank+i] = float32(v / norm)
		}
	}
	return factorBlock{Block: in.Block, IDs: in.RowIDs, Values: values}
}

// gram returns the upper triangle of YᵀY, for Y the block's factors.
func (f factorBlock) gram(ctx context.Context, rank int) ([]float64, error) {
	normal := vec.NewNormal(rank)
	rows, zeros := make([]int32, vec.PanelRows), make([]float64, vec.PanelRows)
	for i := range int32(vec.PanelRows) {
		rows[i] = i
	}
	for start := 0; start < len(f.IDs) && ctx.Err() == nil; start += vec.PanelRows {
		n := min(vec.PanelRows, len(f.IDs)-start)
		normal.Add(f.Values[start*rank:], rows[:n], nil, zeros[:n])
	}
	return normal.A, ctx.Err()
}

// A halfStep solves for one side's factors with the other side's held fixed.
//
// Explicit ratings follow Zhou et al., "Large-scale parallel collaborative filtering for the Netflix prize" (2008);
// implicit ones follow Hu, Koren and Volinsky, "Collaborative filtering for implicit feedback datasets" (2008).
// In both, as in Spark, the ridge grows with the number of ratings.
type halfStep struct {
	Category              string
	Rank                  int
	RegParam              float64
	Implicit, Nonnegative bool
	Alpha                 float64
	// Gram is YᵀY over all the fixed factors, for implicit ratings only.
	Gram []float64
}

func (s settings) halfStep(category string) halfStep {
	return halfStep{
		Category: category, Rank: s.rank, RegParam: s.regParam, Implicit: s.implicit, Nonnegative: s.nonnegative, Alpha: s.alpha,
	}
}

// solveUser returns the factors that training would give a user who gave ratings[i] to the product whose factors are
// row i of products. Only implicit ratings need productGram, which is what [gram] returns for all the products.
func (s settings) solveUser(ctx context.Context, id int, ratings, products []float32, productGram []float64) ([]float32, error) {
	in := inLinks{RowIDs: []int{id}, Offsets: []int{0, len(ratings)}, Columns: make([]int32, len(ratings)), Ratings: ratings}
	for i := range in.Columns {
		in.Columns[i] = int32(i)
	}
	step := s.halfStep("user")
	if s.implicit {
		step.Gram = productGram
	}
	solved, err := step.solve(ctx, in, products)
	return solved.Values, err
}

// solve returns the block's new factors. fixed has a row for each column of the in-links.
func (h halfStep) solve(ctx context.Context, in inLinks, fixed []float32) (factorBlock, error) {
	values := make([]float32, len(in.RowIDs)*h.Rank)
	normal := vec.NewNormal(h.Rank)
	solve, loss, penalty := normal.Solve, 0.0, 0.0
	if h.Nonnegative {
		solve = normal.SolveNonnegative
	}
	var weights, targets [vec.PanelRows]float64
	for row, id := range in.RowIDs {
		normal.Reset(h.Gram)
		observed := 0
		for start, end := in.Offsets[row], in.Offsets[row+1]; start < end; start += vec.PanelRows {
			if err := ctx.Err(); err != nil {
				return factorBlock{}, err
			}
			n := min(vec.PanelRows, end-start)
			columns, ratings := in.Columns[start:start+n], in.Ratings[start:start+n]
			if h.Implicit {
				observed += h.confidences(ratings, weights[:n], targets[:n])
				normal.Add(fixed, columns, weights[:n], targets[:n])
				loss += floats.Sum(targets[:n])
				continue
			}
			for i, r := range ratings {
				targets[i] = float64(r)
				loss += targets[i] * targets[i]
			}
			observed += n
			normal.Add(fixed, columns, nil, targets[:n])
		}
		if observed == 0 {
			continue // Nothing was liked, so the right-hand side is zero and so is the solution.
		}
		x := vec.Row(values, row, h.Rank)
		if !solve(x, h.RegParam*float64(observed)) || !finite(x) {
			return factorBlock{}, fmt.Errorf(
				"als: the equations of %s %d have no stable solution at rank %d: raise RegParam (now %g) or scale the ratings down",
				h.Category, id, h.Rank, h.RegParam)
		}
		for i, v := range x {
			loss -= normal.B[i] * float64(v)
			penalty += h.RegParam * float64(observed) * float64(v) * float64(v)
		}
	}
	return factorBlock{Block: in.Block, IDs: in.RowIDs, Values: values, Loss: loss, Penalty: penalty}, nil
}

// confidences fills in what implicit ratings add to the equations beyond Gram, and counts the positive ones.
func (h halfStep) confidences(ratings []float32, weights, targets []float64) (positive int) {
	for i, r := range ratings {
		weights[i], targets[i] = h.Alpha*math.Abs(float64(r)), 0
		if r > 0 {
			targets[i] = 1 + weights[i]
			positive++
		}
	}
	return positive
}

func finite(x []float32) bool {
	for _, v := range x {
		if !(math.Abs(float64(v)) <= math.MaxFloat32) {
			return false
		}
	}
	return true
}
