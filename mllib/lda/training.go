package lda

import (
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/sluice/sluice/mllib/internal/vec"
)

// trainingScores are the two parts of what EM maximises.
type trainingScores struct{ LogLikelihood, LogPrior float64 }

var errNoTraining = errors.New("lda: only a model from lda.EM has a training likelihood and prior: use LogLikelihood")

// TrainingLogLikelihood returns the log likelihood of the corpus that [EM] fitted, given the topics and each document's
// mixture. It is an error for a model from [Online].
func (m *Model) TrainingLogLikelihood() (float64, error) {
	if m.training == nil {
		return 0, errNoTraining
	}
	return m.training.LogLikelihood, nil
}

// LogPrior returns the log probability of those topics and mixtures under the concentrations, without the normalising
// constants. [EM] maximises its sum with [Model.TrainingLogLikelihood]. It is an error for a model from [Online].
func (m *Model) LogPrior() (float64, error) {
	if m.training == nil {
		return 0, errNoTraining
	}
	return m.training.LogPrior, nil
}

// tokenCount is an edge of EM's graph, as Spark saves it.
type tokenCount struct {
	document, term int
	count          float64
}

// scoreTraining sets the training scores from a saved graph: each document's expected topic counts, and the edges.
func (m *Model) scoreTraining(documents map[int][]float64, edges []tokenCount) error {
	k, scores := m.K(), trainingScores{LogPrior: m.topicsLogPrior()}
	if m.eta <= 1 || m.alpha[0] <= 1 {
		return fmt.Errorf("lda: the concentrations are %v and %v, but EM's exceed 1", m.alpha[0], m.eta)
	}
	totals, mixtures := m.smoothedTotals(), map[int][]float64{}
	for _, e := range edges {
		counts := documents[e.document]
		if len(counts) != k || e.term < 0 || e.term >= m.VocabSize() {
			return fmt.Errorf("lda: the count of term %d in document %d matches no topic counts", e.term, e.document)
		}
		theta, ok := mixtures[e.document]
		if !ok {
			theta = make([]float64, k)
			smoothMixture(theta, counts, m.alpha[0])
			mixtures[e.document] = theta
			scores.LogPrior += mixtureLogPrior(theta, m.alpha[0])
		}
		probability := 0.0
		for topic, n := range m.topics.RawRowView(e.term) {
			probability += theta[topic] * (n + m.eta - 1) / totals[topic]
		}
		scores.LogLikelihood += e.count * math.Log(probability)
	}
	if sum := scores.LogLikelihood + scores.LogPrior; math.IsNaN(sum) || math.IsInf(sum, 0) {
		return errors.New("lda: a topic count or a token count is negative or not finite")
	}
	m.training = &scores
	return nil
}

func (m *Model) smoothedTotals() []float64 {
	totals := columnSums(m.flatTopics(), m.K())
	floats.AddConst(float64(m.VocabSize())*(m.eta-1), totals)
	return totals
}

// topicsLogPrior leaves out the terms that no document had, as Spark does, since they have no vertex.
func (m *Model) topicsLogPrior() float64 {
	sum, totals := 0.0, m.smoothedTotals()
	for term := range m.VocabSize() {
		if row := vec.Row(m.flatTopics(), term, m.K()); floats.Sum(row) > 0 {
			for topic, n := range row {
				sum += math.Log((n + m.eta - 1) / totals[topic])
			}
		}
	}
	return (m.eta - 1) * sum
}

// smoothMixture sets theta from a document's expected topic counts.
func smoothMixture[F float32 | float64](theta, counts []F, alpha float64) {
	prior := F(alpha - 1)
	total := F(len(counts)) * prior
	for _, n := range counts {
		total += n
	}
	inverse := 1 / total
	for topic, n := range counts {
		theta[topic] = (n + prior) * inverse
	}
}

func mixtureLogPrior(theta []float64, alpha float64) float64 {
	sum := 0.0
	for _, share := range theta {
		sum += math.Log(share)
	}
	return (alpha - 1) * sum
}
