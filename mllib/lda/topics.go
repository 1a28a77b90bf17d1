package lda

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// Topic is a topic's heaviest terms.
type Topic struct {
	// Topic is the topic's column in [Model.TopicsMatrix].
	Topic int
	// Share is the topic's part of the weight of all topics, which estimates its part of the corpus's tokens.
	Share float64
	// Terms lists indices into the vocabulary, heaviest first.
	Terms []int
	// Words spells the terms. It is nil unless the model came from [Model.WithWords].
	Words []string
	// Weights holds each term's probability under the topic.
	Weights []float64
}

// Topics displays as a table with a row for each topic.
type Topics []Topic

// WithWords returns the same model with a word for each term, for [Model.DescribeTopics] and for display. Words past
// the model's last term are ignored. Unpersisting either model frees the data sets of both.
func (m *Model) WithWords(vocabulary []string) (*Model, error) {
	if len(vocabulary) < m.VocabSize() {
		return nil, fmt.Errorf("lda: the model has %d terms, but the vocabulary has only %d words", m.VocabSize(), len(vocabulary))
	}
	named := *m
	named.words = slices.Clone(vocabulary[:m.VocabSize()])
	return &named, nil
}

// DescribeTopics returns the heaviest terms of each topic, at most maxTerms of them. Ties go to the lower index.
func (m *Model) DescribeTopics(maxTerms int) Topics {
	return m.describe(func(weights []float64) []int { return heaviest(weights, maxTerms) })
}

// describe lists the terms that choose picks, given a topic's weights.
func (m *Model) describe(choose func(weights []float64) []int) Topics {
	totals := columnSums(m.flatTopics(), m.K())
	whole := floats.Sum(totals)
	topics, weights := make(Topics, m.K()), make([]float64, m.VocabSize())
	for k := range topics {
		terms := choose(mat.Col(weights, k, m.topics))
		topic := Topic{Topic: k, Share: fraction(totals[k], whole), Terms: terms, Weights: make([]float64, len(terms))}
		for i, term := range terms {
			topic.Weights[i] = fraction(weights[term], totals[k])
			if m.words != nil {
				topic.Words = append(topic.Words, m.words[term])
			}
		}
		topics[k] = topic
	}
	return topics
}

func fraction(part, whole float64) float64 {
	if whole == 0 {
		return 0
	}
	return part / whole
}

// heaviest returns the indices of the n greatest weights. It prunes as it goes, so a small n costs one pass.
func heaviest(weights []float64, n int) []int {
	n = min(n, len(weights))
	if n <= 0 {
		return []int{}
	}
	var best []int
	prune := func() {
		slices.SortFunc(best, func(a, b int) int { return cmp.Or(cmp.Compare(weights[b], weights[a]), a-b) })
		best = best[:n]
	}
	bar := -1.0
	for i, weight := range weights {
		if weight <= bar {
			continue
		}
		if best = append(best, i); len(best) == 2*n {
			prune()
			bar = weights[best[n-1]]
		}
	}
	prune()
	return slices.Clip(best)
}

// Labels returns the topic's words, or its terms' indices if it has none.
func (t Topic) Labels() []string {
	if t.Words != nil {
		return slices.Clone(t.Words)
	}
	labels := make([]string, len(t.Terms))
	for i, term := range t.Terms {
		labels[i] = "#" + strconv.Itoa(term)
	}
	return labels
}

// percent is a fraction that prints as a percentage.
type percent float64

func (p percent) String() string {
	switch {
	case p > 0 && p < 0.0001:
		return "<0.01%"
	case p > 0 && p < 0.001:
		return fmt.Sprintf("%.2f%%", 100*float64(p))
	}
	return fmt.Sprintf("%.1f%%", 100*float64(p))
}

// DisplayAs shows each topic's share, and its terms with their probabilities.
func (topics Topics) DisplayAs() any {
	type row struct {
		Topic int
		Share percent
		Terms string
	}
	rows := make([]row, len(topics))
	for k, topic := range topics {
		labels := topic.Labels()
		for i := range min(len(labels), len(topic.Weights)) {
			labels[i] += " " + percent(topic.Weights[i]).String()
		}
		rows[k] = row{topic.Topic, percent(topic.Share), strings.Join(labels, ", ")}
	}
	return rows
}
