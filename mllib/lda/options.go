package lda

import (
	"errors"
	"fmt"
	"math"
	"slices"
)

// Option adjusts a call of [Fit]. Of two options that set the same thing, the later counts.
type Option interface{ apply(*settings) }

type optionFunc func(*settings)

func (f optionFunc) apply(s *settings) { f(s) }

// Optimizer is a way of fitting a model. Each is an [Option].
type Optimizer int

const (
	// Online is variational Bayes on small random batches of documents.
	Online Optimizer = iota
	// EM is expectation maximisation on the graph of documents and terms.
	EM
)

func (o Optimizer) apply(s *settings) { s.optimizer, s.converge = o, false }

// String returns "online" or "EM".
func (o Optimizer) String() string {
	switch o {
	case Online:
		return "online"
	case EM:
		return "EM"
	}
	return fmt.Sprintf("Optimizer(%d)", int(o))
}

// ReproduceLeak makes [EM] release its graphs as Spark did before SPARK-30503, which leaves one persisted set of edges
// behind for each iteration. The topics are the same. It is an error with [Online].
var ReproduceLeak Option = optionFunc(func(s *settings) { s.leak = true })

// K sets the number of topics, from 2 to 10,000. The default is 10.
func K(topics int) Option { return optionFunc(func(s *settings) { s.k = topics }) }

// MaxIter sets the number of iterations: passes over the corpus for [EM], batches for [Online]. Where an optimizer
// is named the default is 20; see [Fit].
func MaxIter(n int) Option { return optionFunc(func(s *settings) { s.maxIter, s.converge = n, false }) }

// Seed sets the seed of the starting point and of the batches. The default is 0.
func Seed(seed int64) Option { return optionFunc(func(s *settings) { s.seed = seed }) }

// VocabSize sets the number of terms. By default the vocabulary ends at the largest term that a document mentions,
// which is too soon if other documents will bring later ones.
func VocabSize(terms int) Option { return optionFunc(func(s *settings) { s.vocabulary = &terms }) }

// DocConcentration sets α, the Dirichlet prior on each document's topics: one value for all, or one for each topic.
// For [EM] the values must be equal and exceed 1, and default to 50/k + 1. For [Online] they must be positive and
// default to 1/k; see also [OptimizeDocConcentration].
func DocConcentration(alpha ...float64) Option {
	alpha = append([]float64{}, alpha...)
	return optionFunc(func(s *settings) { s.alphas = alpha })
}

// TopicConcentration sets η, the Dirichlet prior on each topic's terms. For [EM] it must exceed 1 and defaults to 1.1.
// For [Online] it must be positive and defaults to 1/k.
func TopicConcentration(eta float64) Option { return optionFunc(func(s *settings) { s.eta = &eta }) }

// LearningOffset sets τ in (τ + t)^-κ, the weight that [Online] gives to batch t. It must be positive, and the default
// is 1024. A lower one learns faster from the early batches.
func LearningOffset(tau float64) Option {
	return optionFunc(func(s *settings) { s.learningOffset, s.converge = tau, false })
}

// LearningDecay sets κ in (τ + t)^-κ, the weight that [Online] gives to batch t. It must be positive, and the default
// is 0.51. Convergence is assured above 0.5 and up to 1.
func LearningDecay(kappa float64) Option {
	return optionFunc(func(s *settings) { s.learningDecay, s.converge = kappa, false })
}

// SubsamplingRate sets the share of the documents that [Online] draws, with replacement, for each batch. It is above 0
// and at most 1, and the default is 0.05.
func SubsamplingRate(rate float64) Option {
	return optionFunc(func(s *settings) { s.subsamplingRate, s.converge = rate, false })
}

// OptimizeDocConcentration says whether [Online] learns α with the topics, which it does by default.
func OptimizeDocConcentration(learn bool) Option {
	return optionFunc(func(s *settings) { s.optimizeAlpha = learn })
}

// CheckpointInterval sets the number of iterations from one of [EM]'s checkpoints to the next. The default is 10, and
// -1 means never, which lets the lineage grow.
func CheckpointInterval(iterations int) Option {
	return optionFunc(func(s *settings) { s.checkpointInterval = iterations })
}

const (
	maxTopics = 10_000
	// Concentrations outside these bounds would leave the range of single precision.
	minConcentration, maxConcentration = 1e-12, 1e12
)

type settings struct {
	optimizer  Optimizer
	k, maxIter int
	seed       int64
	// These are nil until they are set or resolved. After that, alphas has a value for each topic.
	alphas []float64
	eta    *float64
	// vocabulary is nil if the documents decide it.
	vocabulary *int

	learningOffset, learningDecay, subsamplingRate float64
	optimizeAlpha                                  bool
	checkpointInterval                             int
	leak                                           bool
	// converge holds until an option names an optimizer or a schedule.
	converge bool
}

// defaultSettings returns spark.ml's defaults, apart from those that depend on k and the optimizer.
func defaultSettings() settings {
	return settings{
		k: 10, maxIter: 20, converge: true, checkpointInterval: 10,
		learningOffset: 1024, learningDecay: 0.51, subsamplingRate: 0.05, optimizeAlpha: true,
	}
}

func newSettings(options []Option) (settings, error) {
	s := defaultSettings()
	for _, option := range options {
		if option == nil {
			return s, errors.New("lda: an option is nil")
		}
		option.apply(&s)
	}
	if err := s.validate(); err != nil {
		return s, err
	}
	s.resolveConcentrations()
	return s, s.validateConcentrations()
}

func (s *settings) validate() error {
	switch {
	case s.optimizer != Online && s.optimizer != EM:
		return fmt.Errorf("lda: %v is neither lda.EM nor lda.Online", s.optimizer)
	case s.k < 2 || s.k > maxTopics:
		return fmt.Errorf("lda: k is %d, but must be at least 2 and at most %d", s.k, maxTopics)
	case s.maxIter < 0:
		return fmt.Errorf("lda: MaxIter is %d, but must not be negative", s.maxIter)
	case s.vocabulary != nil && *s.vocabulary < 1:
		return fmt.Errorf("lda: VocabSize is %d, but must be at least 1", *s.vocabulary)
	case s.leak && s.optimizer != EM:
		return errors.New("lda: ReproduceLeak needs lda.EM: the online optimizer builds no graph and has no leak")
	case !finitePositive(s.learningOffset):
		return fmt.Errorf("lda: LearningOffset is %v, but must be finite and above 0", s.learningOffset)
	case !finitePositive(s.learningDecay):
		return fmt.Errorf("lda: LearningDecay is %v, but must be finite and above 0", s.learningDecay)
	case !finitePositive(s.subsamplingRate) || s.subsamplingRate > 1:
		return fmt.Errorf("lda: SubsamplingRate is %v, but must be above 0 and at most 1", s.subsamplingRate)
	case s.checkpointInterval < 1 && s.checkpointInterval != -1:
		return fmt.Errorf("lda: CheckpointInterval is %d, but must be at least 1, or -1 for never", s.checkpointInterval)
	case s.vocabulary != nil:
		return checkWeights(s.k, *s.vocabulary)
	}
	return nil
}

func finitePositive(x float64) bool { return x > 0 && !math.IsInf(x, 1) }

func (s *settings) resolveConcentrations() {
	alpha, eta := 1/float64(s.k), 1/float64(s.k)
	if s.optimizer == EM {
		alpha, eta = 50/float64(s.k)+1, 1.1
	}
	if s.alphas == nil {
		s.alphas = []float64{alpha}
	}
	if len(s.alphas) == 1 {
		s.alphas = slices.Repeat(s.alphas, s.k)
	}
	if s.eta == nil {
		s.eta = &eta
	}
}

func (s *settings) validateConcentrations() error {
	if len(s.alphas) != s.k {
		return fmt.Errorf("lda: DocConcentration has %d values, but needs one, or one for each of the %d topics", len(s.alphas), s.k)
	}
	for _, alpha := range s.alphas {
		if err := s.optimizer.checkConcentration("DocConcentration", alpha); err != nil {
			return err
		}
		if s.optimizer == EM && alpha != s.alphas[0] {
			return errors.New("lda: DocConcentration differs among the topics, which only lda.Online allows")
		}
	}
	return s.optimizer.checkConcentration("TopicConcentration", *s.eta)
}

func (o Optimizer) checkConcentration(name string, value float64) error {
	floor := 0.0
	if o == EM {
		floor = 1
	}
	if value-floor >= minConcentration && value <= maxConcentration {
		return nil
	}
	return fmt.Errorf("lda: %s is %v, but for %v must be above %v (by %v or more) and at most %v",
		name, value, o, floor, minConcentration, maxConcentration)
}
