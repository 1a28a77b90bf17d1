package lda

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/sluice/sluice/mllib/internal/vec"
)

// RelevantTerms is [Model.DescribeTopics] for the terms that best tell each topic from the others: those of the highest
//
//	λ·log p(term | topic) + (1 - λ)·log(p(term | topic) / p(term)),
//
// from Sievert and Shirley, "LDAvis: a method for visualizing and interpreting topics" (2014). A λ of 1 gives the
// heaviest terms, 0 the most exclusive however rare, and they suggest 0.6.
func (m *Model) RelevantTerms(maxTerms int, lambda float64) (Topics, error) {
	if !(lambda >= 0 && lambda <= 1) {
		return nil, fmt.Errorf("lda: the weight of relevance is %v, but must be from 0 to 1", lambda)
	}
	// Within a topic, this orders the terms as the formula does.
	discounts := make([]float64, m.VocabSize())
	for term := range discounts {
		discounts[term] = fraction(1, math.Pow(floats.Sum(vec.Row(m.flatTopics(), term, m.K())), 1-lambda))
	}
	scores := make([]float64, m.VocabSize())
	return m.describe(func(weights []float64) []int { return heaviest(floats.MulTo(scores, weights, discounts), maxTerms) }), nil
}
