package als_test

import (
	"fmt"
	"log"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/mllib/als"
)

// twoCrowds has users 0 to 9, who buy products 10 to 14, and users 10 to 19, who buy 20 to 24. Each has yet to buy one.
func twoCrowds() (bought, next []als.Rating) {
	for user := range 20 {
		for i := range 5 {
			if r := (als.Rating{User: user, Product: 10 + user/10*10 + i, Rating: 1}); i == user%5 {
				next = append(next, r)
			} else {
				bought = append(bought, r)
			}
		}
	}
	return bought, next
}

func ExampleModel_RecommendProducts() {
	sc, err := engine.NewContext()
	if err != nil {
		log.Fatal(err)
	}
	defer sc.Close()

	bought, next := twoCrowds()
	model, err := als.Fit(engine.Parallelize(sc, bought), als.Implicit, als.Rank(2))
	if err != nil {
		log.Fatal(err)
	}
	defer model.Unpersist()

	best, err := model.RecommendProducts(3, 1)
	fmt.Println(best[0].Product, err)
	score, err := model.Evaluate(engine.Parallelize(sc, next), als.AtK(2))
	fmt.Printf("precision %.2f, recall %.2f, NDCG %.2f, %v\n", score.Precision, score.Recall, score.NDCG, err)
	// Output:
	// 13 <nil>
	// precision 0.50, recall 1.00, NDCG 1.00, <nil>
}

func ExampleModel_FoldIn() {
	sc, err := engine.NewContext()
	if err != nil {
		log.Fatal(err)
	}
	defer sc.Close()

	bought, _ := twoCrowds()
	model, err := als.Fit(engine.Parallelize(sc, bought), als.Implicit, als.Rank(2))
	if err != nil {
		log.Fatal(err)
	}
	defer model.Unpersist()

	var basket []als.Rating
	for _, product := range []int{20, 21, 23, 24, 99} {
		basket = append(basket, als.Rating{User: 50, Product: product, Rating: 1})
	}
	visitor, err := model.FoldIn(basket)
	if err != nil {
		log.Fatal(err)
	}
	best, err := visitor.RecommendProducts(1)
	fmt.Println(visitor)
	fmt.Println(best[0].Product, err)
	// Output:
	// user 50, folded in from 4 of 5 ratings
	// 22 <nil>
}

func ExampleBlockCosts() {
	stats := []als.BlockStats{{Category: "user", Count: 1000, NumRatings: 50_000, NumInLinks: 2000, NumOutLinks: 4000}}
	fmt.Println(als.BlockCosts(stats, 10))
	// Output: [{user 0 7033000 488000 80000 160000}] <nil>
}
