package lda

import (
	"errors"
	"fmt"
	"math"
)

// Option adjusts a call of [Fit]. Of two options that set the same thing, the later counts.
type Option interface{ apply(*settings) }

type optionFunc func(*settings)

func (f optionFunc) apply(s *settings) { f(s) }

// Optimizer is a way of fitting a model. Each is an [Option].
type Optimizer int

const (
	// Online is variational Bayes on small random batches of documents, and the default.
	Online Optimizer = iota
	// EM is expectation maximisation on the graph of documents and terms.
	EM
)

func (o Optimizer) apply(s *settings) { s.optimizer = o }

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

// MaxIter sets the number of iterations: passes over the corpus for [EM], batches for [Online]. The default is 20.
func MaxIter(n int) Option { return optionFunc(func(s *settings) { s.maxIter = n }) }

// Seed sets the seed of the starting point and of the batches. The default is 0.
func Seed(seed int64) Option { return optionFunc(func(s *settings) { s.seed = seed }) }

// DocConcentration sets α, the Dirichlet prior on each document's topics. For [EM] it must exceed 1 and defaults to
// 50/k + 1. For [Online] it must be positive, defaults to 1/k, and is only the start: it is learnt with the topics.
func DocConcentration(alpha float64) Option {
	return optionFunc(func(s *settings) { s.alpha = &alpha })
}

// TopicConcentration sets η, the Dirichlet prior on each topic's terms. For [EM] it must exceed 1 and defaults to 1.1.
// For [Online] it must be positive and defaults to 1/k.
func TopicConcentration(eta float64) Option { return optionFunc(func(s *settings) { s.eta = &eta }) }

const maxTopics = 10_000

type settings struct {
	optimizer  Optimizer
	k, maxIter int
	seed       int64
	alpha, eta *float64
	leak       bool
}

// newSettings applies the options over spark.ml's defaults.
func newSettings(options []Option) (settings, error) {
	s := settings{k: 10, maxIter: 20}
	for _, option := range options {
		if option == nil {
			return s, errors.New("lda: an option is nil")
		}
		option.apply(&s)
	}
	alpha, eta, floor := 1/float64(s.k), 1/float64(s.k), 0.0
	if s.optimizer == EM {
		alpha, eta, floor = 50/float64(s.k)+1, 1.1, 1
	}
	if s.alpha == nil {
		s.alpha = &alpha
	}
	if s.eta == nil {
		s.eta = &eta
	}
	return s, s.validate(floor)
}

func (s settings) validate(concentrationFloor float64) error {
	inRange := func(x float64) bool { return x > concentrationFloor && !math.IsInf(x, 1) }
	switch {
	case s.optimizer != Online && s.optimizer != EM:
		return fmt.Errorf("lda: %v is neither lda.EM nor lda.Online", s.optimizer)
	case s.k < 2 || s.k > maxTopics:
		return fmt.Errorf("lda: k is %d, but must be at least 2 and at most %d", s.k, maxTopics)
	case s.maxIter < 0:
		return fmt.Errorf("lda: MaxIter is %d, but must not be negative", s.maxIter)
	case s.leak && s.optimizer != EM:
		return errors.New("lda: ReproduceLeak needs lda.EM: the online optimizer builds no graph and has no leak")
	case !inRange(*s.alpha):
		return fmt.Errorf("lda: DocConcentration is %v, but must be finite and above %v for %v", *s.alpha, concentrationFloor, s.optimizer)
	case !inRange(*s.eta):
		return fmt.Errorf("lda: TopicConcentration is %v, but must be finite and above %v for %v", *s.eta, concentrationFloor, s.optimizer)
	}
	return nil
}
