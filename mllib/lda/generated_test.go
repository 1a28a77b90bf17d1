package lda_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/mllib/internal/mltest"
	"github.com/sluice/sluice/mllib/lda"
)

// Each document mixes two of four topics, and each topic is even over 25 terms of its own.
func TestFitsRecoverPlantedTopics(t *testing.T) {
	const k, perTopic = 4, 25
	random, docs := rand.New(rand.NewPCG(5, 6)), make([]lda.Document, 500)
	for i := range docs {
		docs[i].Counts = make([]float64, k*perTopic)
		topics := [3]int{i % k, i % k, random.IntN(k)}
		for range 60 {
			docs[i].Counts[topics[random.IntN(3)]*perTopic+random.IntN(perTopic)]++
		}
	}
	sc := mltest.Context(t)
	for name, options := range map[string][]lda.Option{
		"default": nil,
		"EM":      {lda.EM, lda.DocConcentration(1.1), lda.MaxIter(50)},
		"online":  {lda.SubsamplingRate(0.25), lda.LearningOffset(1), lda.MaxIter(50)},
	} {
		model := fit(t, engine.Parallelize(sc, docs[:400]), append(options, lda.K(k))...)
		// The planted topics would score 25·2^(0.75·H(1/3)), which is 40, and even guessing 100.
		if perplexity, err := model.Perplexity(engine.Parallelize(sc, docs[400:])); err != nil || !(perplexity < 46) {
			t.Errorf("%s: the held-out perplexity is %v, %v", name, perplexity, err)
		}
		found := map[int]bool{}
		for _, topic := range model.DescribeTopics(perTopic) {
			if planted := slices.Min(topic.Terms) / perTopic; slices.Max(topic.Terms)/perTopic == planted {
				found[planted] = true
			}
		}
		if len(found) != k {
			t.Errorf("%s: of the planted topics, only %v were found", name, found)
		}
		model.Unpersist()
	}
}
