package als_test

import (
	"testing"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/mllib/als"
	"github.com/sluice/sluice/mllib/internal/mltest"
)

func TestFitRaisesNoFinding(t *testing.T) {
	for name, options := range map[string][]als.Option{"default": nil, "implicit": {als.Implicit}, "one step": {als.MaxIter(1)}} {
		t.Run(name, func(t *testing.T) {
			mltest.WantNoFindings(t, lowRank(30, 10), func(t *testing.T, ratings engine.RDD[als.Rating]) func() {
				return fit(t, ratings, options...).Unpersist
			})
		})
	}
}

func TestAnalyzeBlocksRaisesNoFinding(t *testing.T) {
	mltest.WantNoFindings(t, lowRank(30, 10), func(t *testing.T, ratings engine.RDD[als.Rating]) func() {
		if _, err := als.AnalyzeBlocks(ratings, 4, 3); err != nil {
			t.Fatal(err)
		}
		return func() {}
	})
}

func TestEvaluateRaisesNoFinding(t *testing.T) {
	train, test := everyFifth(lowRank(30, 10))
	mltest.WantNoFindings(t, test, func(t *testing.T, ratings engine.RDD[als.Rating]) func() {
		model := fit(t, engine.Parallelize(ratings.Context(), train))
		if _, err := model.Evaluate(ratings); err != nil {
			t.Fatal(err)
		}
		return model.Unpersist
	})
}
