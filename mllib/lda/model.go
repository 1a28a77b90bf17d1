package lda

import (
	"cmp"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// Model is a fitted topic model.
type Model struct {
	topics    *mat.Dense
	settings  settings
	documents int
	// release frees the data sets that the model keeps persisted, if there are any.
	release func()
}

// Topic is a topic's heaviest terms.
type Topic struct {
	// Topic is the topic's column in [Model.TopicsMatrix].
	Topic int
	// Terms lists indices into the vocabulary, heaviest first.
	Terms []int
	// Weights holds each term's probability under the topic.
	Weights []float64
}

// TopicsMatrix returns a new matrix with a row for each term and a column for each topic. As in Spark, the columns are
// not normalised: [EM] gives expected counts, which add up to the corpus's, and [Online] gives the parameter λ.
func (m *Model) TopicsMatrix() *mat.Dense { return mat.DenseCopyOf(m.topics) }

// DescribeTopics returns the heaviest terms of each topic, at most maxTerms of them. Ties go to the lower index.
func (m *Model) DescribeTopics(maxTerms int) []Topic {
	vocabulary, k := m.topics.Dims()
	n := min(max(maxTerms, 0), vocabulary)
	topics := make([]Topic, k)
	weights, order := make([]float64, vocabulary), make([]int, vocabulary)
	for topic := range topics {
		mat.Col(weights, topic, m.topics)
		for term := range order {
			order[term] = term
		}
		slices.SortFunc(order, func(a, b int) int { return cmp.Or(cmp.Compare(weights[b], weights[a]), a-b) })
		topics[topic] = Topic{Topic: topic, Terms: slices.Clone(order[:n]), Weights: make([]float64, n)}
		if total := floats.Sum(weights); total > 0 {
			for i, term := range order[:n] {
				topics[topic].Weights[i] = weights[term] / total
			}
		}
	}
	return topics
}

// Unpersist frees the data sets that the model keeps persisted. Its topics stay available.
func (m *Model) Unpersist() {
	if m.release != nil {
		m.release()
	}
}

// String returns a one-line summary.
func (m *Model) String() string {
	vocabulary, k := m.topics.Dims()
	return fmt.Sprintf("LDA model: %d topics over %d terms, from %d documents in %d %v iterations",
		k, vocabulary, m.documents, m.settings.maxIter, m.settings.optimizer)
}
