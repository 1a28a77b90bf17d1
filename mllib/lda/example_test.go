package lda_test

import (
	"fmt"
	"log"
	"slices"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/mllib/lda"
)

func ExampleFit() {
	sc, err := engine.NewContext()
	if err != nil {
		log.Fatal(err)
	}
	defer sc.Close()

	words := []string{"river", "boat", "loan", "rate"}
	docs := engine.Parallelize(sc, []lda.Document{
		{Terms: []int{0, 1}, Counts: []float64{9, 4}},
		{Terms: []int{0, 1}, Counts: []float64{7, 5}},
		{Terms: []int{2, 3}, Counts: []float64{8, 3}},
		{Counts: []float64{0, 0, 6, 4}},
	})
	model, err := lda.Fit(docs, lda.EM, lda.K(2), lda.MaxIter(50), lda.DocConcentration(1.1))
	if err != nil {
		log.Fatal(err)
	}
	defer model.Unpersist()

	var topics []string
	for _, topic := range model.DescribeTopics(2) {
		topics = append(topics, fmt.Sprintf("%s %s %.2f", words[topic.Terms[0]], words[topic.Terms[1]], topic.Weights))
	}
	slices.Sort(topics)
	fmt.Println(model)
	fmt.Printf("%q\n", topics)
	// Output:
	// LDA model: 2 topics over 4 terms, from 50 EM iterations
	// ["loan rate [0.67 0.33]" "river boat [0.64 0.36]"]
}

func ExampleModel_TopicDistribution() {
	sc, err := engine.NewContext()
	if err != nil {
		log.Fatal(err)
	}
	defer sc.Close()

	docs := engine.Parallelize(sc, []lda.Document{{Counts: []float64{90, 40, 0, 0}}, {Counts: []float64{0, 0, 80, 30}}})
	model, err := lda.Fit(docs, lda.EM, lda.K(2), lda.MaxIter(50), lda.DocConcentration(1.1))
	if err != nil {
		log.Fatal(err)
	}
	defer model.Unpersist()
	if model, err = model.WithWords([]string{"river", "boat", "loan", "rate"}); err != nil {
		log.Fatal(err)
	}

	shares, err := model.TopicDistribution(lda.Document{Counts: []float64{20, 10, 10, 0}})
	if err != nil {
		log.Fatal(err)
	}
	main := slices.Index(shares, slices.Max(shares))
	fmt.Printf("%.2f about %v\n", shares[main], model.DescribeTopics(2)[main].Words)
	// Output:
	// 0.74 about [river boat]
}

func Example_leak() {
	sc, err := engine.NewContext()
	if err != nil {
		log.Fatal(err)
	}
	defer sc.Close()

	docs := engine.Parallelize(sc, []lda.Document{{Counts: []float64{3, 1, 0}}, {Counts: []float64{0, 2, 5}}})
	for _, options := range [][]lda.Option{{lda.EM}, {lda.EM, lda.ReproduceLeak}} {
		model, err := lda.Fit(docs, append(options, lda.MaxIter(100))...)
		if err != nil {
			log.Fatal(err)
		}
		fitted := len(sc.PersistentRDDs())
		model.Unpersist()
		fmt.Println(fitted, "after Fit,", len(sc.PersistentRDDs()), "after Unpersist")
	}
	// Output:
	// 2 after Fit, 0 after Unpersist
	// 104 after Fit, 100 after Unpersist
}
