package lda

import (
	"math"

	"github.com/sluice/sluice/engine/algo"
	"github.com/sluice/sluice/mllib/internal/vec"
)

const (
	// A fit has settled when a stretch of it gains less log likelihood per token than this, which is 0.3% of perplexity.
	// The stretch is settleSpan passes of EM, or one of variational Bayes, which costs about as much.
	settleGain = 0.003
	settleSpan = 10

	mostEMPasses, mostBayesPasses = 1000, 20
)

// settled reports whether EM has converged, given its history. From its even start EM first crosses a plateau, where the
// gains are small too, but growing.
func settled(history []float64) bool {
	const roundingError = 1e-6
	last := len(history) - 1
	if last < 3*settleSpan {
		return false
	}
	gain, before := history[last]-history[last-settleSpan], history[last-settleSpan]-history[last-2*settleSpan]
	return gain < settleGain && gain <= max(before, roundingError)
}

// fitToConvergence finds the topics by EM, whose passes are cheap and reach better optima, and then runs variational
// Bayes over the whole corpus, which brings in the user's priors and learns α. So the model is like one from Online.
func fitToConvergence(c corpus, s settings) (*Model, error) {
	blocks, err := c.hold(s.k)
	defer blocks.Unpersist()
	if err != nil {
		return nil, err
	}
	start, err := bestStart(c, s.forStart(c.corpusSize))
	if err != nil {
		return nil, err
	}
	step := s.wholeStep(start, c.Documents)
	for pass, bound := 0, math.Inf(-1); pass < mostBayesPasses; pass++ {
		batch, err := algo.Map(blocks, (&sharedStep{step: step}).expect).Collect()
		if err != nil {
			return nil, err
		}
		last := bound
		if step, bound = step.advance(batch), record(nil, 0, batch)[0]; bound-last < settleGain {
			break
		}
	}
	s.maxIter = len(start.history)
	return step.model(s, start.history)
}

// bestStart runs EM. That can end with one topic for two subjects, so where it is quick the likeliest of three is taken.
func bestStart(c corpus, s settings) (best *Model, _ error) {
	const quickWork, seedStep = 1 << 20, 0x2545f4914f6cdd1d
	starts := 1
	if (c.Entries+c.Vocabulary)*s.k <= quickWork {
		starts = 3
	}
	for range starts {
		model, err := fitEM(c, s)
		if err != nil {
			return nil, err
		}
		if model.Unpersist(); best == nil || model.training.LogLikelihood > best.training.LogLikelihood {
			best = model
		}
		s.seed += seedStep
	}
	return best, nil
}

// forStart returns the settings of EM. Spark's prior adds 50 tokens to each document, and drowns short ones. These add
// at most a tenth to the mean document, and a third to the mean weight of a term.
func (s settings) forStart(size corpusSize) settings {
	const least = 1e-9
	perTopic := size.Tokens / float64(s.k)
	s.optimizer, s.maxIter = EM, mostEMPasses
	s.alphas = []float64{1 + max(least, min(0.5, perTopic/float64(size.Documents)/10))}
	s.eta = new(1 + max(least, min(0.1, perTopic/float64(size.Vocabulary)/3)))
	return s
}

// wholeStep returns the state of variational Bayes that has a model's expected counts.
func (s settings) wholeStep(start *Model, documents int) onlineStep {
	step := onlineStep{Seed: s.seed, Documents: documents, Whole: true, Sampled: 1, Scale: 1, Eta: *s.eta, Alpha: s.alphas}
	step.LearnAlpha = s.optimizeAlpha
	width := step.width()
	step.Lambda = make([]float32, start.VocabSize()*width)
	for term := range start.VocabSize() {
		for topic, count := range start.topics.RawRowView(term) {
			step.Lambda[term*width+topic] = float32(count + step.Eta)
		}
	}
	step.Totals = vec.SumRows(step.Lambda, width)[:s.k]
	return step
}
