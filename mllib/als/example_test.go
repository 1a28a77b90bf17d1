package als_test

import (
	"fmt"
	"log"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/mllib/als"
)

func ExampleFit() {
	sc, err := engine.NewContext()
	if err != nil {
		log.Fatal(err)
	}
	defer sc.Close()

	// User 2 rates everything twice as highly as user 1, and has not seen product 30.
	ratings := engine.Parallelize(sc, []als.Rating{
		{User: 1, Product: 10, Rating: 1}, {User: 1, Product: 20, Rating: 2}, {User: 1, Product: 30, Rating: 2.5},
		{User: 2, Product: 10, Rating: 2}, {User: 2, Product: 20, Rating: 4},
	})
	model, err := als.Fit(ratings, als.Rank(1), als.RegParam(0), als.MaxIter(100), als.Blocks(1, 1))
	if err != nil {
		log.Fatal(err)
	}
	defer model.Unpersist()
	fmt.Println(model)

	prediction, err := model.Predict(2, 30)
	fmt.Printf("%.1f %v\n", prediction, err)

	score, err := model.Evaluate(engine.Parallelize(sc, []als.Rating{
		{User: 2, Product: 30, Rating: 4.5}, {User: 3, Product: 10, Rating: 1},
	}))
	fmt.Printf("RMSE %.1f, %d rows, %d cold, %v\n", score.RMSE, score.Rows, score.ColdRows, err)
	// Output:
	// ALS model: rank 1 for 2 users and 3 products, from explicit ratings in 100 iterations
	// 5.0 <nil>
	// RMSE 0.5, 2 rows, 1 cold, <nil>
}

func ExampleAnalyzeBlocks() {
	sc, err := engine.NewContext()
	if err != nil {
		log.Fatal(err)
	}
	defer sc.Close()

	ratings := engine.Parallelize(sc, []als.Rating{
		{User: 0, Product: 100}, {User: 0, Product: 101}, {User: 0, Product: 102},
		{User: 1, Product: 102}, {User: 2, Product: 103},
	})
	stats, err := als.AnalyzeBlocks(ratings, 2, 2)
	if err != nil {
		log.Fatal(err)
	}
	for _, block := range stats {
		fmt.Printf("%+v\n", block)
	}
	// Output:
	// {Category:user Index:0 Count:3 NumRatings:5 NumInLinks:4 NumOutLinks:4}
	// {Category:user Index:1 Count:0 NumRatings:0 NumInLinks:0 NumOutLinks:0}
	// {Category:product Index:0 Count:2 NumRatings:3 NumInLinks:3 NumOutLinks:2}
	// {Category:product Index:1 Count:2 NumRatings:2 NumInLinks:1 NumOutLinks:2}
}
