package als_test

import (
	"math/rand/v2"
	"testing"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/mllib/als"
	"github.com/sluice/sluice/mllib/internal/mltest"
)

// tastes returns the noisy ratings of users who each like one of five genres, and which of them are of that genre.
func tastes() (all, liked []als.Rating) {
	random := rand.New(rand.NewPCG(3, 4))
	for user := range 300 {
		for product := range 100 {
			r := als.Rating{User: user, Product: product, Rating: 2 + 0.3*random.NormFloat64()}
			if likes := user%5 == product%5; likes && random.IntN(2) == 0 {
				r.Rating += 3
				all, liked = append(all, r), append(liked, r)
			} else if !likes && random.IntN(3) == 0 {
				all = append(all, r)
			}
		}
	}
	return all, liked
}

func TestExplicitFitsReachTheNoise(t *testing.T) {
	sc := mltest.Context(t)
	all, _ := tastes()
	train, test := everyFifth(all)
	for name, option := range map[string]als.Option{"direct": als.Rank(5), "non-negative": als.Nonnegative, "iterative": als.Rank(32)} {
		m := fit(t, engine.Parallelize(sc, train), als.Rank(5), als.RegParam(0.05), als.Blocks(2, 2), option)
		// The noise is 0.3, and the mean rating would score 1.35.
		if score, err := m.Evaluate(engine.Parallelize(sc, test)); err != nil || !(score.RMSE < 0.45) {
			t.Errorf("%s: %v, %v", name, score, err)
		}
		m.Unpersist()
	}
}

func TestImplicitFitsRecommendTheGenre(t *testing.T) {
	sc := mltest.Context(t)
	_, liked := tastes()
	train, test := everyFifth(liked)
	for name, options := range map[string][]als.Option{"direct": {als.Rank(5)}, "iterative": {als.Rank(32), als.RegParam(2)}} {
		m := fit(t, engine.Parallelize(sc, train), append(options, als.Implicit, als.Blocks(2, 2))...)
		// About 12 of a genre's 20 products are unrated. Chance would find a sixth of those held out.
		if score, err := m.Evaluate(engine.Parallelize(sc, test), als.AtK(15)); err != nil || !(score.Recall > 0.9) {
			t.Errorf("%s: %v, %v", name, score, err)
		}
		m.Unpersist()
	}
}
