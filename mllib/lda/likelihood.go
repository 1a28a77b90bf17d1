package lda

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mathext"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/engine/algo"
	"github.com/sluice/sluice/internal/value/udf"
	"github.com/sluice/sluice/mllib/internal/vec"
)

// score is the log likelihood of some tokens.
type score struct{ LogLikelihood, Tokens float64 }

func (s *score) add(other score) {
	s.LogLikelihood += other.LogLikelihood
	s.Tokens += other.Tokens
}

// total adds up the scores of the partitions.
func total(docs engine.RDD[Document], scoreOf func(context.Context, int, []Document) (score, error)) (score, error) {
	parts, err := algo.Gather(docs, scoreOf).Collect()
	var sum score
	for _, part := range parts {
		sum.add(part)
	}
	return sum, err
}

// LogLikelihood returns Spark's lower bound on the log likelihood of the documents. It includes a part for the topics
// that does not shrink with the documents, so it cannot compare optimizers; [Model.Perplexity] can.
//
// Spark takes EM's expected counts for the parameter λ, so its bound dives as a count nears 0, and is NaN there. Here
// a count below η, which no posterior has, is raised to η.
func (m *Model) LogLikelihood(docs engine.RDD[Document]) (_ float64, err error) {
	defer algo.Begin("LogLikelihood").End(&err)
	s, err := m.bound(docs)
	return s.LogLikelihood, err
}

// LogPerplexity returns minus [Model.LogLikelihood] over the number of tokens, as Spark does. It is not the logarithm
// of [Model.Perplexity].
func (m *Model) LogPerplexity(docs engine.RDD[Document]) (_ float64, err error) {
	defer algo.Begin("LogPerplexity").End(&err)
	s, err := m.bound(docs)
	return fraction(-s.LogLikelihood, s.Tokens), err
}

func (m *Model) bound(docs engine.RDD[Document]) (score, error) {
	lambda := slices.Clone(m.flatTopics())
	for i, weight := range lambda {
		if m.settings.optimizer == EM && weight < m.eta || weight < vec.LeastDigammaArgument {
			lambda[i] = m.eta
		}
	}
	sum, err := total(docs, (&boundScorer{alpha: m.alpha, weights: allTermWeights(lambda, m.K())}).score)
	if err != nil {
		return score{}, err
	}
	if sum.Tokens == 0 {
		return score{}, errors.New("lda: there is nothing to score: the documents are empty")
	}
	sum.LogLikelihood += topicsBound(lambda, m.K(), m.eta)
	return sum, nil
}

// A boundScorer gives the documents' part of the bound.
type boundScorer struct {
	_       udf.Shared
	alpha   []float64
	weights termWeights
}

func (b *boundScorer) score(ctx context.Context, _ int, docs []Document) (sum score, err error) {
	in, shares := newInference(b.alpha, b.weights), make([]float32, len(b.weights.Rows))
	err = eachChecked(ctx, docs, len(b.weights.Peaks), func(doc Document) error {
		if err := in.infer(ctx, doc); err != nil || len(in.rows) == 0 {
			return err
		}
		sum.add(score{in.bound(1, shares), in.tokens})
		return nil
	})
	return sum, err
}

// topicsBound returns E[log p(β | η) - log q(β | λ)].
func topicsBound(lambda []float64, k int, eta float64) float64 {
	sum, vocabulary := 0.0, float64(len(lambda)/k)
	wholes := columnSums(lambda, k)
	for topic, total := range wholes {
		sum += logGamma(eta*vocabulary) - vocabulary*logGamma(eta) - logGamma(total)
		wholes[topic] = mathext.Digamma(total)
	}
	for i, weight := range lambda {
		sum += (eta-weight)*(mathext.Digamma(weight)-wholes[i%k]) + logGamma(weight)
	}
	return sum
}

// Document completion uses the same smoothing for every model, so that only the topics are judged.
const (
	completionTermPrior  = 0.01
	completionTopicPrior = 0.1
	completionRounds     = 100
)

// Perplexity returns the perplexity of document completion: every other token of a document, in the order of its
// terms, gives its topics, and the rest are predicted from them. Lower is better, and guessing among n terms scores n.
// It is finite, and compares models whatever their optimizer, k or concentrations. Use documents that were held out.
func (m *Model) Perplexity(docs engine.RDD[Document]) (float64, error) {
	k, phi := m.K(), slices.Clone(m.flatTopics())
	floats.AddConst(completionTermPrior, phi)
	totals := columnSums(phi, k)
	for term := range m.VocabSize() {
		floats.Div(vec.Row(phi, term, k), totals)
	}
	sum, err := total(docs, (&completionScorer{phi: phi, k: k}).score)
	if err != nil {
		return 0, err
	}
	if sum.Tokens == 0 {
		return 0, errors.New("lda: there is nothing to predict: the documents are empty, or none has more than one token")
	}
	return math.Exp(-sum.LogLikelihood / sum.Tokens), nil
}

// A completionScorer has each term's probability under each of k topics.
type completionScorer struct {
	_   udf.Shared
	phi []float64
	k   int
}

func (c *completionScorer) score(ctx context.Context, _ int, docs []Document) (sum score, err error) {
	err = eachChecked(ctx, docs, len(c.phi)/c.k, func(doc Document) error {
		s, err := complete(ctx, c.phi, c.k, doc)
		sum.add(s)
		return err
	})
	return sum, err
}

// splitCount is a term's count in a document, divided between the tokens that are seen and those that are predicted.
type splitCount struct {
	term         int
	seen, hidden float64
}

// halve lays the counts end to end and deals them out a unit at a time, which also serves for fractions.
func halve(doc Document) []splitCount {
	var entries []splitCount
	for i, count := range doc.Counts {
		if count > 0 {
			entries = append(entries, splitCount{term: doc.term(i), seen: count})
		}
	}
	slices.SortStableFunc(entries, func(a, b splitCount) int { return cmp.Compare(a.term, b.term) })
	hiddenBelow := func(x float64) float64 { return math.Floor(x/2) + max(math.Mod(x, 2)-1, 0) }
	start := 0.0
	for i, e := range entries {
		hidden := hiddenBelow(start+e.seen) - hiddenBelow(start)
		entries[i].seen, entries[i].hidden = max(e.seen-hidden, 0), hidden
		start = math.Mod(start+e.seen, 2)
	}
	return entries
}

func complete(ctx context.Context, phi []float64, k int, doc Document) (score, error) {
	entries := halve(doc)
	theta, sums := slices.Repeat([]float64{1 / float64(k)}, k), make([]float64, k)
	for range completionRounds {
		if err := ctx.Err(); err != nil {
			return score{}, err
		}
		clear(sums)
		for _, e := range entries {
			if row := vec.Row(phi, e.term, k); e.seen > 0 {
				floats.AddScaled(sums, e.seen/floats.Dot(theta, row), row)
			}
		}
		floats.Mul(theta, sums)
		floats.AddConst(completionTopicPrior, theta)
		floats.Scale(1/floats.Sum(theta), theta)
	}
	var s score
	for _, e := range entries {
		s.add(score{e.hidden * math.Log(floats.Dot(theta, vec.Row(phi, e.term, k))), e.hidden})
	}
	return s, nil
}
