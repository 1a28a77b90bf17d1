package als_test

import (
	"cmp"
	"math"
	"slices"
	"testing"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/mllib/als"
	"github.com/sluice/sluice/mllib/internal/mltest"
)

func everyFifth(ratings []als.Rating) (train, test []als.Rating) {
	for i, r := range ratings {
		if (i+1)%5 == 0 {
			test = append(test, r)
		} else {
			train = append(train, r)
		}
	}
	return train, test
}

func movieLens(t *testing.T, sc *engine.Context) (train, test []als.Rating) {
	t.Helper()
	ratings, err := als.ReadRatings(sc, mltest.SharedData(t, "movielens/ratings.csv.gz")).Collect()
	if err != nil {
		t.Fatal(err)
	}
	return everyFifth(ratings)
}

// Over three seeds Spark 4.1.2 scores 0.875 to 0.882.
func TestExplicitQualityMatchesSpark(t *testing.T) {
	if testing.Short() {
		t.Skip("slow")
	}
	sc := mltest.Context(t)
	train, test := movieLens(t, sc)
	var scores []float64
	for seed := range int64(3) {
		score, err := fit(t, engine.Parallelize(sc, train), als.Blocks(2, 2), als.Seed(seed+1)).Evaluate(engine.Parallelize(sc, test))
		if err != nil || score.Rows != 20167 || score.ColdRows != 839 {
			t.Fatalf("%+v, %v", score, err)
		}
		scores = append(scores, score.RMSE)
	}
	t.Logf("RMSE %.4f", scores)
	if !(mltest.Median(scores) <= 0.885) {
		t.Error("the median is above 0.885")
	}
}

// Over three seeds Spark 4.1.2 scores 0.270 to 0.271. Recommending the most popular scores 0.156.
func TestImplicitQualityMatchesSpark(t *testing.T) {
	if testing.Short() {
		t.Skip("slow")
	}
	sc := mltest.Context(t)
	train, test := movieLens(t, sc)
	var scores []float64
	for seed := range int64(3) {
		model := fit(t, engine.Parallelize(sc, train), als.Implicit, als.Blocks(2, 2), als.Seed(seed+1))
		scores = append(scores, precisionAt10(t, model, train, test))
	}
	t.Logf("precision at 10: %.4f", scores)
	if !(mltest.Median(scores) >= 0.265) {
		t.Error("the median is below 0.265")
	}
}

func productsByUser(ratings []als.Rating) map[int]map[int]bool {
	sets := map[int]map[int]bool{}
	for _, r := range ratings {
		if sets[r.User] == nil {
			sets[r.User] = map[int]bool{}
		}
		sets[r.User][r.Product] = true
	}
	return sets
}

func precisionAt10(t *testing.T, model *als.Model, train, test []als.Rating) float64 {
	var products []int
	for _, r := range train {
		products = append(products, r.Product)
	}
	products = slices.Compact(slices.Sorted(slices.Values(products)))
	seen, liked, hits := productsByUser(train), productsByUser(test), 0
	for user := range liked {
		var best []als.Rating
		for _, product := range products {
			r := als.Rating{Product: product, Rating: predict(t, model, user, product)}
			if (len(best) < 10 || r.Rating > best[9].Rating) && !seen[user][product] {
				best = append(best, r)
				slices.SortStableFunc(best, func(a, b als.Rating) int { return cmp.Compare(b.Rating, a.Rating) })
				best = best[:min(len(best), 10)]
			}
		}
		for _, r := range best {
			if liked[user][r.Product] {
				hits++
			}
		}
	}
	return float64(hits) / float64(10*len(liked))
}

// NumPy, solving the same equations in double precision, scores 0.845 to 0.848.
func TestBiasesAndBaselineOnMovieLens(t *testing.T) {
	sc := mltest.Context(t)
	trainRows, testRows := movieLens(t, sc)
	train := engine.Parallelize(sc, trainRows)
	biased := fit(t, train, als.Biases, als.Rank(10), als.RegParam(0.15))
	popular, err := als.Popularity(train)
	if err != nil {
		t.Fatal(err)
	}
	scores, err := als.Compare(engine.Parallelize(sc, testRows), 10,
		als.Entry("popular", popular), als.Entry("biased", biased), als.Entry("well known", biased, als.MinRatings(50)))
	t.Log(scores)
	if err != nil || !(scores[1].RMSE <= 0.852) || math.Abs(scores[0].Precision-0.156) > 0.002 || !(scores[2].Precision > 0.05) {
		t.Errorf("want an RMSE of at most 0.852, and precisions of 0.156 for popularity and over 0.05 for well-known films: %v", err)
	}
	names, err := als.ReadNames(sc, mltest.SharedData(t, "movielens/movies.csv.gz"))
	if len(names) != 9742 || names[11] != "American President, The (1995)" {
		t.Errorf("%d names, with %q: %v", len(names), names[11], err)
	}
}
