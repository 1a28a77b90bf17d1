package text_test

import (
	"fmt"
	"log"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/mllib/text"
)

func ExampleTokens() {
	fmt.Printf("%q\n", text.Tokens("It’s a CAFÉ in 東京都."))
	// Output: ["it's" "a" "café" "in" "東京" "京都"]
}

func ExampleVectorize() {
	sc, _ := engine.NewContext()
	defer func() { _ = sc.Close() }()
	texts := engine.Parallelize(sc, []string{"The fox and the hen.", "A fox, a red fox!"})
	docs, vocabulary, err := text.Vectorize(texts, text.StopWords(text.English()...))
	if err != nil {
		log.Print(err)
		return
	}
	fmt.Println(vocabulary)
	fmt.Println(docs.Collect())
	fmt.Println(vocabulary.Count("Red, red wine"), vocabulary.Index("hen"))
	// Output:
	// vocabulary of 3 terms: "fox", "hen", "red"
	// [{0 [0 1] [1 1]} {0 [0 2] [2 1]}] <nil>
	// {0 [2] [2]} 1
}

func ExampleIndexRatings() {
	sc, _ := engine.NewContext()
	defer func() { _ = sc.Close() }()
	ratings, users, products, err := text.IndexRatings(engine.Parallelize(sc, []text.Rating{
		{User: "u9", Product: "tea", Rating: 4},
		{User: "u10", Product: "tea", Rating: 2},
		{User: "u9", Product: "cake", Rating: 5},
	}))
	if err != nil {
		log.Print(err)
		return
	}
	fmt.Println(ratings.Collect())
	fmt.Println(users.Index("u9"), users.Index("U9"))
	fmt.Println(products.ID(1))
	fmt.Println(products.ID(2))
	// Output:
	// [{1 1 4} {0 1 2} {1 0 5}] <nil>
	// 1 -1
	// tea <nil>
	//  text: no id has the number 2; they run from 0 to 1
}
