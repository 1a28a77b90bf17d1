package als_test

import (
	"math"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/mllib/als"
	"github.com/sluice/sluice/mllib/internal/mltest"
)

func finalLoss(model *als.Model) float64 { return model.Loss()[len(model.Loss())-1] }

func TestLossFalls(t *testing.T) {
	ratings := engine.Parallelize(mltest.Context(t), lowRank(60, 40))
	for i, options := range [][]als.Option{{}, {als.Implicit}, {als.Nonnegative}, {als.Implicit, als.Nonnegative}} {
		loss := fit(t, ratings, append(options, als.MaxIter(4), als.Blocks(2, 3))...).Loss()
		if len(loss) != 4 || !(loss[0] > loss[1] && loss[1] > loss[2] && loss[2] > loss[3] && loss[3] > 0) {
			t.Errorf("case %d: %v", i, loss)
		}
	}
}

// With one rating r at rank one, the least (r - xy)² + λx² + λy² is 2λr - λ².
func TestLossCountsBothPenalties(t *testing.T) {
	ratings := engine.Parallelize(mltest.Context(t), []als.Rating{{User: 1, Product: 1, Rating: 3}, {User: 2, Product: 2, Rating: 3}})
	if loss := finalLoss(fit(t, ratings, als.Rank(1), als.RegParam(1), als.MaxIter(12), als.Blocks(1, 2))); math.Abs(loss-5) > 1e-4 {
		t.Errorf("the loss is %v, want 5", loss)
	}
}

func TestConjugateGradientsLoseNothingAndIgnoreCores(t *testing.T) {
	for _, mode := range []als.Option{als.Implicit, als.Seed(0)} {
		loss := func(master engine.Master, partitions int, solver als.Option) float64 {
			ratings := engine.Parallelize(mltest.Context(t, master), lowRank(100, 80), engine.Partitions(partitions))
			return finalLoss(fit(t, ratings, mode, solver, als.Rank(40), als.MaxIter(4), als.Blocks(3, 2)))
		}
		got, again, exact := loss("local[1]", 1, mode), loss("local[4]", 5, mode), loss("local[2]", 1, als.Direct)
		if got != again || got == exact || got > 1.002*exact {
			t.Errorf("the loss is %v on one core, %v on four and %v by the direct solver", got, again, exact)
		}
	}
}

// Over three seeds Spark 4.1.2 scores 0.8695 to 0.8743. The bound is its median, 0.8726, plus that spread.
func TestNonnegativeQualityMatchesSpark(t *testing.T) {
	if testing.Short() {
		t.Skip("slow")
	}
	sc := mltest.Context(t)
	train, test := movieLens(t, sc)
	var scores []float64
	for seed := range int64(3) {
		model := fit(t, engine.Parallelize(sc, train), als.Nonnegative, als.Blocks(2, 2), als.Seed(seed+1))
		score, err := model.Evaluate(engine.Parallelize(sc, test))
		if err != nil {
			t.Fatal(err)
		}
		scores = append(scores, score.RMSE)
	}
	t.Logf("RMSE %.4f", scores)
	if !(mltest.Median(scores) <= 0.8774) {
		t.Error("the median is above 0.8774")
	}
}

func TestPartitionersChangeTheLayoutAndNotTheModel(t *testing.T) {
	rows := lowRank(30, 20)
	sc := mltest.Context(t)
	ratings := engine.Parallelize(sc, rows, engine.Partitions(3))
	want := fit(t, ratings, als.MaxIter(3))
	byParity := engine.NewPartitioner(2, func(id int) int { return id & 1 })
	for _, users := range []engine.Partitioner{byParity, engine.HashPartitioner(4), engine.RangePartitioner([]int{-20, -5})} {
		got := fit(t, ratings, als.MaxIter(3), als.Partitioners(users, byParity))
		for _, r := range rows {
			if a, b := predict(t, got, r.User, r.Product), predict(t, want, r.User, r.Product); math.Abs(a-b) > 1e-3 {
				t.Fatalf("%v: predicted %v, want %v", users, a, b)
			}
		}
	}
	stats, err := als.AnalyzeBlocks(ratings, 3, 2, als.Partitioners(engine.RangePartitioner([]int{-20, -5}), byParity))
	var counts []int
	for _, s := range stats {
		counts = append(counts, s.Count)
	}
	if err != nil || !slices.Equal(counts, []int{10, 15, 5, 10, 10}) {
		t.Errorf("blocks of %v, %v", counts, err)
	}
}

func TestBadLayoutsAndLimits(t *testing.T) {
	sc := mltest.Context(t)
	ratings, two := engine.Parallelize(sc, lowRank(9, 9)), engine.HashPartitioner(2)
	var calls atomic.Int64
	for want, option := range map[string]als.Option{
		"at most 1024":         als.Blocks(1, 1025),
		"rank is 1025":         als.Rank(1025),
		"5000 user blocks":     als.Partitioners(engine.HashPartitioner(5000), two),
		"0 product blocks":     als.Partitioners(two, engine.Partitioner{}),
		"keys of type string":  als.Partitioners(two, engine.RangePartitioner([]string{"m"})),
		"not from 0 to 1":      als.Partitioners(engine.NewPartitioner(2, func(int) int { return 2 }), two),
		"panic: no block":      als.Partitioners(two, engine.NewPartitioner(2, func(int) int { panic("no block") })),
		"two different blocks": als.Partitioners(engine.NewPartitioner(2, func(int) int { return int(calls.Add(1) % 2) }), two),
	} {
		_, err := als.Fit(ratings, option)
		mltest.WantError(t, err, want)
		mltest.WantPersisted(t, sc)
	}
	_, err := als.AnalyzeBlocks(ratings, 3, 2, als.Partitioners(two, two))
	mltest.WantError(t, err, "makes 2 blocks, but 3")
}

func TestFitSpillsUnderASmallBudget(t *testing.T) {
	rows := lowRank(900, 600)
	loss := func(memory engine.Memory) float64 {
		return finalLoss(fit(t, engine.Parallelize(mltest.Context(t, memory), rows), als.MaxIter(2), als.Blocks(3, 3)))
	}
	if got, want := loss("1m"), loss("1g"); got != want {
		t.Errorf("the loss is %v, but %v with room to spare", got, want)
	}
}
