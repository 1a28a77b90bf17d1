package als_test

import (
	"fmt"
	"time"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/mllib/als"
)

func ExampleBiases() {
	sc, _ := engine.NewContext()
	defer func() { _ = sc.Close() }()
	// User 2 gives a star less than the others, and product 30 gets two more.
	ratings := engine.Parallelize(sc, []als.Rating{
		{User: 1, Product: 10, Rating: 3}, {User: 1, Product: 20, Rating: 3}, {User: 1, Product: 30, Rating: 5},
		{User: 2, Product: 10, Rating: 2}, {User: 2, Product: 20, Rating: 2},
	})
	model, _ := als.Fit(ratings, als.Biases, als.Rank(1), als.RegParam(0.5))
	poor, _ := model.Predict(2, 10)
	good, _ := model.Predict(2, 30)
	fmt.Println(model.Mean(), poor < model.Mean(), good > model.Mean())
	// Output: 3 true true
}

func ExampleCompare() {
	sc, _ := engine.NewContext()
	defer func() { _ = sc.Close() }()
	bought, next := twoCrowds()
	train := engine.Parallelize(sc, bought)
	popular, _ := als.Popularity(train)
	model, _ := als.Fit(train, als.Implicit, als.Rank(2))
	mine := engine.Parallelize(sc, []engine.Pair[int, []int]{{Key: 0, Value: []int{10}}, {Key: 1, Value: []int{10}}})
	scores, _ := als.Compare(engine.Parallelize(sc, next), 1,
		als.Entry("popular", popular), als.Entry("ALS", model, als.MinRatings(5)), als.Entry("mine", als.Lists(mine)))
	for _, s := range scores {
		fmt.Printf("%s: precision %.1f for %d users\n", s.Name, s.Precision, s.Users)
	}
	// Output:
	// popular: precision 0.5 for 20 users
	// ALS: precision 1.0 for 20 users
	// mine: precision 0.5 for 2 users
}

func ExampleSearch() {
	sc, _ := engine.NewContext()
	defer func() { _ = sc.Close() }()
	bought, next := twoCrowds()
	found, _ := als.Search(engine.Parallelize(sc, bought), engine.Parallelize(sc, next), als.Grid{Ranks: []int{1, 2}, K: 1}, als.Implicit)
	defer found.Best.Unpersist()
	fmt.Println(found)
	// Output: the best NDCG is 1, at rank 2 and RegParam 0.1
}

func ExampleModel_WithNames() {
	sc, _ := engine.NewContext()
	defer func() { _ = sc.Close() }()
	bought, _ := twoCrowds()
	model, _ := als.Fit(engine.Parallelize(sc, bought), als.Implicit, als.Rank(2))
	shop := model.WithNames(map[int]string{10: "tea", 11: "cake", 13: "scones", 20: "nails"})
	known, _ := shop.RecommendProducts(3, 1)
	unknown, _ := shop.RecommendProducts(99, 1, als.OrPopular, als.Where(func(product int) bool { return product >= 20 }))
	alike, _ := shop.SimilarProducts(10, 1, als.Candidates(11, 20))
	fmt.Println(known[0].Name, unknown, alike[0].Name)
	// Output: scones [{20 nails 8}] cake
}

func ExampleSplitByUserAndTime() {
	sc, _ := engine.NewContext()
	defer func() { _ = sc.Close() }()
	may := func(day int) time.Time { return time.Date(2024, 5, day, 0, 0, 0, 0, time.UTC) }
	train, test, _ := als.SplitByUserAndTime(engine.Parallelize(sc, []als.TimedRating{
		{User: 1, Product: 10, Rating: 4, Time: may(9)}, {User: 1, Product: 20, Rating: 2, Time: may(3)},
	}), 1)
	fmt.Println(train.Collect())
	fmt.Println(test.Collect())
	// Output:
	// [{1 20 2}] <nil>
	// [{1 10 4}] <nil>
}
