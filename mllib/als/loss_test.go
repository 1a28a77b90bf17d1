package als_test

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/mllib/als"
	"github.com/sluice/sluice/mllib/internal/mltest"
)

// lossOf is the definition of the loss of a model's factors.
func lossOf(t *testing.T, m *als.Model, ratings []als.Rating, implicit bool, alpha, lambda float64) float64 {
	t.Helper()
	vectors := func(rows engine.RDD[als.Factor]) map[int][]float64 {
		byID := map[int][]float64{}
		for f, err := range rows.Rows() {
			if err != nil {
				t.Fatal(err)
			}
			for _, v := range f.Features {
				byID[f.ID] = append(byID[f.ID], float64(v))
			}
		}
		return byID
	}
	users, products, loss := vectors(m.UserFactors()), vectors(m.ProductFactors()), 0.0
	for _, r := range ratings {
		x, y := users[r.User], products[r.Product]
		predicted, penalty := floats.Dot(x, y), lambda*(floats.Dot(x, x)+floats.Dot(y, y))
		switch {
		case !implicit:
			loss += (r.Rating-predicted)*(r.Rating-predicted) + penalty
		case r.Rating > 0:
			loss += (1+alpha*r.Rating)*(1-predicted)*(1-predicted) - predicted*predicted + penalty
		default:
			loss -= alpha * r.Rating * predicted * predicted
		}
	}
	for _, x := range users {
		for _, y := range products {
			if implicit {
				loss += math.Pow(floats.Dot(x, y), 2)
			}
		}
	}
	return loss / float64(len(ratings))
}

func TestLossIsThatOfTheFactorsWhateverTheRatingsSize(t *testing.T) {
	sc := mltest.Context(t)
	for _, large := range []float64{1, 1e3, 1e5, 1e7, -1e7} {
		var ratings []als.Rating
		for i := range 60 * 40 {
			if u, p := i/40, i%40; (u*7+p*p)%5 == 0 {
				ratings = append(ratings, als.Rating{User: u, Product: p, Rating: 1})
				if (u+p)%17 == 0 {
					ratings[len(ratings)-1].Rating = large
				}
			}
		}
		for name, c := range map[string]struct {
			implicit bool
			options  []als.Option
		}{
			"implicit":     {true, []als.Option{als.Implicit}},
			"iterative":    {true, []als.Option{als.Implicit, als.Rank(32)}},
			"non-negative": {true, []als.Option{als.Implicit, als.Nonnegative}},
			"explicit":     {false, nil},
		} {
			if !c.implicit && math.Abs(large) > 1e5 {
				continue // Such a fit is refused as unstable.
			}
			m := fit(t, engine.Parallelize(sc, ratings), append(c.options, als.Alpha(40), als.RegParam(0.01), als.Blocks(2, 2), als.MaxIter(4))...)
			if got, want := finalLoss(m), lossOf(t, m, ratings, c.implicit, 40, 0.01); !(math.Abs(got/want-1) < 0.01) {
				t.Errorf("%s with ratings of %g: the loss is given as %v, and is %v", name, large, got, want)
			}
			for i, loss := range m.Loss()[1:] {
				if loss > 1.01*m.Loss()[i] {
					t.Errorf("%s with ratings of %g: the loss rises: %v", name, large, m.Loss())
				}
			}
			m.Unpersist()
		}
	}
}
