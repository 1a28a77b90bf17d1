package lda

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"gonum.org/v1/gonum/mat"

	"github.com/sluice/sluice/internal/value/udf"
)

// Model is a fitted topic model. It is safe for concurrent use, and the functions of a data set may use it.
type Model struct {
	_ udf.Shared
	// topics is terms by topics, with no gap between its rows.
	topics *mat.Dense
	// alpha has a value for each topic. It differs from that of the settings if it was learnt.
	alpha    []float64
	eta      float64
	settings settings
	// history is the log likelihood per token at each iteration.
	history []float64
	// training is nil unless EM's state was at hand.
	training *trainingScores
	// words is nil until WithWords gives it.
	words []string
	lazy  *lazyWeights
	// release frees the data sets that the model keeps persisted, if there are any.
	release func() `ship:"-"`
}

// lazyWeights is worked out when first wanted, by each process for itself.
type lazyWeights struct {
	once    sync.Once   `ship:"-"`
	weights termWeights `ship:"-"`
}

// weights returns what inference needs.
func (m *Model) weights() termWeights {
	m.lazy.once.Do(func() { m.lazy.weights = allTermWeights(m.flatTopics(), m.K()) })
	return m.lazy.weights
}

// maxWeight keeps the topics in the range of single precision.
const maxWeight = 1e30

// modelOf checks and takes over a terms-by-topics matrix and its concentrations, of which alpha has one value or one
// for each topic. The settings only record how it was fitted; start from defaultSettings.
func modelOf(topics *mat.Dense, alpha []float64, eta float64, s settings) (*Model, error) {
	vocabulary, k := topics.Dims()
	if len(alpha) == 1 {
		alpha = slices.Repeat(alpha, k)
	}
	switch {
	case vocabulary == 0 || k == 0:
		return nil, errors.New("lda: the topics matrix is empty")
	case len(alpha) != k:
		return nil, fmt.Errorf("lda: there are %d topics but %d document concentrations", k, len(alpha))
	}
	for _, value := range append(slices.Clone(alpha), eta) {
		if !finitePositive(value) || value > maxWeight {
			return nil, fmt.Errorf("lda: a concentration is %v, but must be above 0 and at most %v", value, maxWeight)
		}
	}
	if topics.RawMatrix().Stride != k {
		topics = mat.DenseCopyOf(topics)
	}
	s.k = k
	m := &Model{topics: topics, alpha: alpha, eta: eta, settings: s, lazy: new(lazyWeights)}
	for i, weight := range m.flatTopics() {
		if !validCount(weight) || weight > maxWeight {
			return nil, fmt.Errorf("lda: term %d has the weight %v in topic %d, but weights must be from 0 to %v", i/k, weight, i%k, maxWeight)
		}
	}
	return m, nil
}

func (m *Model) flatTopics() []float64 { return m.topics.RawMatrix().Data[:m.VocabSize()*m.K()] }

// K returns the number of topics.
func (m *Model) K() int { return len(m.alpha) }

// VocabSize returns the number of terms.
func (m *Model) VocabSize() int { return m.topics.RawMatrix().Rows }

// DocConcentration returns α for each topic, as it stood at the end of the fit.
func (m *Model) DocConcentration() []float64 { return slices.Clone(m.alpha) }

// TopicConcentration returns η.
func (m *Model) TopicConcentration() float64 { return m.eta }

// TopicsMatrix returns a new matrix with a row for each term and a column for each topic. As in Spark, the columns are
// not normalised: [EM] gives expected counts, which add up to the corpus's, and [Online] gives the parameter λ.
func (m *Model) TopicsMatrix() *mat.Dense { return mat.DenseCopyOf(m.topics) }

// LikelihoodHistory returns a log likelihood per token for each iteration. For [EM], and for the passes of EM in a fit
// that runs until it converges, it is that of the corpus after the iteration. For [Online] it is the variational bound
// on the batch before learning from it, so it is noisy; an empty batch repeats its neighbour's.
// It is empty for a model that Spark fitted.
func (m *Model) LikelihoodHistory() []float64 { return slices.Clone(m.history) }

// Unpersist frees the data sets that the model keeps persisted. The model stays usable.
func (m *Model) Unpersist() {
	if m.release != nil {
		m.release()
	}
}

// String returns a one-line summary.
func (m *Model) String() string {
	if m.settings.converge {
		return fmt.Sprintf("LDA model: %d topics over %d terms, from %d passes", m.K(), m.VocabSize(), m.settings.maxIter)
	}
	return fmt.Sprintf("LDA model: %d topics over %d terms, from %d %v iterations",
		m.K(), m.VocabSize(), m.settings.maxIter, m.settings.optimizer)
}

// DisplayAs shows the model as a table of its topics.
func (m *Model) DisplayAs() any { return m.DescribeTopics(8) }
