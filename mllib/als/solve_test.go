package als

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"
)

// TestHalfStepMatchesDenseLeastSquares writes one user's whole objective as a tall system and solves that by QR.
func TestHalfStepMatchesDenseLeastSquares(t *testing.T) {
	const products, rated, rank = 400, 300, 5
	random := rand.New(rand.NewPCG(1, 2))
	fixed := factorBlock{IDs: make([]int, products), Values: make([]float32, products*rank)}
	for i := range fixed.Values {
		fixed.Values[i] = float32(random.NormFloat64())
	}
	in := inLinks{RowIDs: []int{7}, ColumnIDs: make([]int, products), Offsets: []int{0, rated}}
	for p := range int32(rated) {
		in.Columns, in.Ratings = append(in.Columns, p), append(in.Ratings, float32(random.IntN(7)-1))
	}
	for _, implicit := range []bool{false, true} {
		step := halfStep{Rank: rank, RegParam: 0.3, Alpha: 2, Implicit: implicit}
		if implicit {
			step.Gram, _ = fixed.gram(t.Context(), rank)
		}
		a, b, observed := mat.NewDense(products+rank, rank, nil), mat.NewVecDense(products+rank, nil), 0.0
		for p := range products {
			var weight, target, rating float64
			if p < rated {
				rating = float64(in.Ratings[p])
			}
			if implicit {
				weight, target = math.Sqrt(1+step.Alpha*math.Abs(rating)), min(max(rating, 0), 1)
				observed += target
			} else if p < rated {
				weight, target = 1, rating
				observed++
			}
			for k := range rank {
				a.Set(p, k, weight*float64(fixed.Values[p*rank+k]))
			}
			b.SetVec(p, weight*target)
		}
		for k := range rank {
			a.Set(products+k, k, math.Sqrt(step.RegParam*observed))
		}
		var want mat.VecDense
		got, err := step.solve(t.Context(), in, padded(fixed.Values, rank))
		if err = errors.Join(err, want.SolveVec(a, b)); err != nil {
			t.Fatal(err)
		}
		for k, v := range got.Values {
			if !(math.Abs(float64(v)-want.AtVec(k)) < 1e-6) {
				t.Errorf("implicit %v: got %v, want %v", implicit, got.Values, want.RawVector().Data)
			}
		}
	}

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := (halfStep{Rank: rank}).solve(ctx, in, padded(fixed.Values, rank)); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled solve returned %v", err)
	}
}
