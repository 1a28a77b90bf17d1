package als

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/sluice/sluice/mllib/internal/vec"
)

// A denseProblem is one user's whole objective, written as the tall system a·x = b.
type denseProblem struct {
	in    inLinks
	fixed factorBlock
	a     *mat.Dense
	b     *mat.VecDense
}

func newDenseProblem(step halfStep, rated int) denseProblem {
	const products = 400
	random, rank := rand.New(rand.NewPCG(1, uint64(rated))), step.Rank
	d := denseProblem{
		in:    inLinks{RowIDs: []int{7}, ColumnIDs: make([]int, products), Offsets: []int{0, rated}, Columns: vec.Sequence(rated)},
		fixed: factorBlock{IDs: make([]int, products), Values: make([]float32, products*rank)},
		a:     mat.NewDense(products+rank, rank, nil), b: mat.NewVecDense(products+rank, nil),
	}
	observed := 0.0
	for p := range products {
		var weight, target, rating float64
		if p < rated {
			rating = float64((p+3)%7 - 1)
			d.in.Ratings = append(d.in.Ratings, float32(rating))
		}
		if step.Implicit {
			weight, target = math.Sqrt(1+step.Alpha*math.Abs(rating)), min(max(rating, 0), 1)
			observed += target
		} else if p < rated {
			weight, target = 1, rating
			observed++
		}
		for k := range rank {
			d.fixed.Values[p*rank+k] = float32(random.NormFloat64() + 0.2)
			d.a.Set(p, k, weight*float64(d.fixed.Values[p*rank+k]))
		}
		d.b.SetVec(p, weight*target)
	}
	for k := range rank {
		d.a.Set(products+k, k, math.Sqrt(step.RegParam*observed))
	}
	return d
}

func (d denseProblem) residual(x mat.Vector) *mat.VecDense {
	var r mat.VecDense
	r.MulVec(d.a, x)
	r.SubVec(&r, d.b)
	return &r
}

func (d denseProblem) loss(x mat.Vector) float64 { return math.Pow(d.residual(x).Norm(2), 2) }

// solve returns the step's solution, and the loss that it reports.
func (d denseProblem) solve(t *testing.T, step halfStep) (*mat.VecDense, float64) {
	var err error
	if step.Implicit {
		step.Gram, _ = d.fixed.gram(t.Context(), step.Rank)
	}
	if step.Implicit && step.Iterative {
		step.Basis = new(basis)
		*step.Basis, err = newBasis(step.Gram, step.Rank)
	}
	receive := func(remote bool) (factorBlock, error) {
		sent := sender{step.Rank, step.Basis}.send([][]outLink{{{Rows: vec.Sequence(len(d.fixed.IDs))}}}, []factorBlock{d.fixed})
		if remote {
			sent[0].Value = sent[0].Value.Compact()
		}
		return step.receive(t.Context(), d.in, []shipment{sent[0].Value})
	}
	got, solveErr := receive(false)
	if remote, _ := receive(true); !slices.Equal(remote.Values, got.Values) {
		t.Errorf("a remote shipment gives %v, and a local one %v", remote.Values, got.Values)
	}
	if err = errors.Join(err, solveErr); err != nil {
		t.Fatal(err)
	}
	x := mat.NewVecDense(step.Rank, nil)
	for k, v := range got.Values {
		x.SetVec(k, float64(v))
	}
	return x, got.Loss
}

func eachStep(f func(step halfStep, rated int)) {
	for _, rank := range []int{1, 5, 10, 11, 17, 40} {
		for _, rated := range []int{3, 300} {
			f(settings{rank: rank, regParam: 0.3}.halfStep("user"), rated)
			f(settings{rank: rank, regParam: 1e-6}.halfStep("user"), rated)
			f(settings{rank: rank, regParam: 0.3, alpha: 2, implicit: true}.halfStep("user"), rated)
			f(settings{rank: rank, regParam: 0.01, alpha: 1e4, implicit: true}.halfStep("user"), rated)
		}
	}
}

func TestHalfStepMatchesDenseLeastSquares(t *testing.T) {
	eachStep(func(step halfStep, rated int) {
		d := newDenseProblem(step, rated)
		var want mat.VecDense
		if err := want.SolveVec(d.a, d.b); err != nil {
			t.Fatal(err)
		}
		got, reported := d.solve(t, step)
		loss, least, rounding := d.loss(got), d.loss(&want), 1e-6*mat.Dot(d.b, d.b)
		if !(loss <= 1.001*least+rounding*1e-3) || !(math.Abs(reported-loss) <= rounding) {
			t.Errorf("%+v, %d ratings: the loss is %v, is reported as %v and could be %v", step, rated, loss, reported, least)
		}
		if !step.Iterative && !mat.EqualApprox(got, &want, 1e-4) {
			t.Errorf("%+v, %d ratings: got %v, want %v", step, rated, got.RawVector().Data, want.RawVector().Data)
		}
	})
}

// At a non-negative optimum the gradient is zero where the solution is positive, and not negative elsewhere.
func TestNonnegativeHalfStepIsOptimal(t *testing.T) {
	held := 0
	eachStep(func(step halfStep, rated int) {
		step.Nonnegative, step.Iterative = true, false
		d := newDenseProblem(step, rated)
		x, _ := d.solve(t, step)
		var gradient, atZero mat.VecDense
		gradient.MulVec(d.a.T(), d.residual(x))
		atZero.MulVec(d.a.T(), d.b)
		for k, v := range x.RawVector().Data {
			if g := gradient.AtVec(k) / atZero.Norm(2); v < 0 || g < -1e-4 || v > 0 && g > 1e-4 {
				t.Errorf("%+v, %d ratings: factor %d is %v, with the gradient %v", step, rated, k, v, g)
			}
			if v == 0 {
				held++
			}
		}
	})
	if held == 0 {
		t.Error("the constraint never applied")
	}
}

func TestCancelledHalfStep(t *testing.T) {
	step := halfStep{Rank: 10}
	d := newDenseProblem(step, 5)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := step.solve(ctx, d.in, d.fixed.Values); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled solve returned %v", err)
	}
}
