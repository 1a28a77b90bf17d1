package als_test

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/mllib/als"
	"github.com/sluice/sluice/mllib/internal/mltest"
)

// lowRank returns about half of a matrix of rank two. Its ids are negative, or agree in their low 32 bits.
func lowRank(users, products int) []als.Rating {
	random := rand.New(rand.NewPCG(1, 2))
	var ratings []als.Rating
	for u := range users {
		for p := range products {
			if x, y := float64(u), float64(p); random.IntN(2) == 0 {
				ratings = append(ratings, als.Rating{User: -u, Product: p/2 + p%2<<40, Rating: 2*math.Sin(x)*math.Cos(y) + 1})
			}
		}
	}
	return ratings
}

func fit(tb testing.TB, ratings engine.RDD[als.Rating], options ...als.Option) *als.Model {
	tb.Helper()
	model, err := als.Fit(ratings, options...)
	if err != nil {
		tb.Fatal(err)
	}
	return model
}

func predict(tb testing.TB, model *als.Model, user, product int) float64 {
	prediction, err := model.Predict(user, product)
	if err != nil {
		tb.Fatal(err)
	}
	return prediction
}

func TestFitRecoversALowRankMatrix(t *testing.T) {
	sc, all := mltest.Context(t), lowRank(400, 40)
	train, test := everyFifth(all)
	test = append(test, als.Rating{User: 1, Product: 0}, als.Rating{User: 0, Product: 99})
	for _, blocks := range [][2]int{{1, 1}, {4, 3}, {2, 50}} {
		model := fit(t, engine.Parallelize(sc, train), als.Rank(2), als.RegParam(1e-5), als.MaxIter(20), als.Blocks(blocks[0], blocks[1]))
		mltest.WantPersisted(t, sc, "productsOut", "usersOut")
		model.Unpersist()

		squares := 0.0
		for _, r := range test[:len(test)-2] {
			squares += math.Pow(predict(t, model, r.User, r.Product)-r.Rating, 2)
		}
		want := math.Sqrt(squares / float64(len(test)-2))
		score, err := model.Evaluate(engine.Parallelize(sc, test))
		if err != nil || !(want < 0.02) || math.Abs(score.RMSE-want) > 1e-6 || score.Rows != len(test) || score.ColdRows != 2 {
			t.Errorf("blocks %v: %+v, %v; Predict gives an RMSE of %v", blocks, score, err, want)
		}
		mltest.WantPersisted(t, sc)
	}
}

func TestResultDependsOnSeedAndNotOnCoresOrPartitions(t *testing.T) {
	ratings := lowRank(30, 20)
	for _, mode := range []als.Option{als.Implicit, als.Rank(10)} {
		predictions := func(master engine.Master, partitions int, seed int64) (out []float64) {
			rdd := engine.Parallelize(mltest.Context(t, master), ratings, engine.Partitions(partitions))
			model := fit(t, rdd, mode, als.MaxIter(2), als.Seed(seed))
			for _, r := range ratings {
				out = append(out, predict(t, model, r.User, r.Product))
			}
			return out
		}
		want := predictions("local[1]", 1, 1)
		if !slices.Equal(want, predictions("local[4]", 7, 1)) {
			t.Error("cores or partitions changed the model")
		}
		if slices.Equal(want, predictions("local[1]", 1, 2)) {
			t.Error("the seed changed nothing")
		}
	}
}

func TestFitReadsItsInputOnce(t *testing.T) {
	sc, ratings := mltest.Context(t), lowRank(10, 10)
	var reads atomic.Int64
	fit(t, engine.Map(engine.Parallelize(sc, ratings), func(r als.Rating) als.Rating { reads.Add(1); return r }))
	if int(reads.Load()) != len(ratings) {
		t.Errorf("%d reads of %d ratings", reads.Load(), len(ratings))
	}
}

func TestBadInput(t *testing.T) {
	sc, good := mltest.Context(t), lowRank(5, 5)
	for _, c := range []struct {
		ratings []als.Rating
		option  als.Option
		want    string
	}{
		{nil, als.Seed(1), "no ratings"},
		{good, nil, "nil"},
		{good, als.Rank(0), "rank is 0"},
		{good, als.MaxIter(0), "MaxIter"},
		{good, als.RegParam(-1), "RegParam"},
		{good, als.Alpha(math.NaN()), "Alpha"},
		{good, als.Blocks(2, 0), "0 product blocks"},
		{good, als.RegParam(0), "raise RegParam"},
		{[]als.Rating{{User: 7, Product: 8, Rating: math.NaN()}}, als.Implicit, "user 7 gave product 8 the rating NaN"},
		{[]als.Rating{{Rating: 1e300}}, als.Seed(1), "float32"},
	} {
		_, err := als.Fit(engine.Parallelize(sc, c.ratings), c.option)
		mltest.WantError(t, err, c.want)
		mltest.WantPersisted(t, sc)
	}
	if _, err := als.Fit(engine.RDD[als.Rating]{}); err == nil {
		t.Error("the zero RDD was fitted")
	}

	model := fit(t, engine.Parallelize(sc, good))
	_, err := model.Predict(1, 0)
	mltest.WantError(t, err, "user 1 was not in")
	_, err = model.Predict(0, 99)
	mltest.WantError(t, err, "product 99 was not in")
	_, err = model.Evaluate(engine.Parallelize(sc, []als.Rating{{User: 1}}))
	mltest.WantError(t, err, "cold")
	_, err = model.Evaluate(engine.Parallelize(sc, []als.Rating{}))
	mltest.WantError(t, err, "no ratings")
}

func TestCancelledFitLeavesNothing(t *testing.T) {
	for _, name := range []string{"userInLinks", "userOutLinks", "productInLinks", "productOutLinks", "users-", "products-"} {
		sc := mltest.Context(t)
		mltest.CancelOnce(t, sc, name, func(ctx context.Context) error {
			_, err := als.Fit(engine.Parallelize(sc, lowRank(20, 20)).WithContext(ctx), als.MaxIter(math.MaxInt))
			return err
		})
	}
}

func TestModelOutlivesTheContextOfItsFit(t *testing.T) {
	sc, ratings := mltest.Context(t), lowRank(5, 5)
	ctx, cancel := context.WithCancel(t.Context())
	model := fit(t, engine.Parallelize(sc, ratings).WithContext(ctx))
	cancel()
	predict(t, model, ratings[0].User, ratings[0].Product)
	if _, err := model.Evaluate(engine.Parallelize(sc, ratings)); err != nil {
		t.Error(err)
	}
}
