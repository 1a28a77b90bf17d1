package lda

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mathext"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/sluice/sluice/mllib/internal/seeded"
	"github.com/sluice/sluice/mllib/internal/vec"
)

// The constants of Spark's online optimizer.
const (
	batchFraction  = 0.05
	learningOffset = 1024
	learningDecay  = 0.51
	gammaShape     = 100
	tolerance      = 1e-3
	// Spark has no such limit. It ends the search where counts are so large that rounding exceeds the tolerance.
	maxInferenceRounds = 10_000
)

// onlineStep is the state of online variational Bayes, from Hoffman, Blei and Bach, "Online learning for latent
// Dirichlet allocation" (2010). Tasks only read it; advance returns a new one.
type onlineStep struct {
	K     int
	Seed  int64
	Alpha []float64
	Eta   float64
	// Lambda is terms by topics, and Totals its column sums.
	Lambda, Totals []float64
	// Draw numbers the batch, and Updates counts the earlier batches that were not empty.
	Draw, Updates int
}

func newOnlineStep(ctx context.Context, s settings, vocabulary int) (onlineStep, error) {
	step := onlineStep{
		K: s.k, Seed: s.seed, Alpha: slices.Repeat([]float64{*s.alpha}, s.k), Eta: *s.eta,
		Lambda: make([]float64, vocabulary*s.k),
	}
	random := seeded.New(s.seed)
	for term := range vocabulary {
		if err := ctx.Err(); err != nil {
			return step, err
		}
		random.Select(-1, term)
		fillNearOne(vec.Row(step.Lambda, term, s.k), random)
	}
	step.Totals = columnSums(step.Lambda, s.k)
	return step, nil
}

func fillNearOne(x []float64, random seeded.Stream) {
	gamma := distuv.Gamma{Alpha: gammaShape, Beta: gammaShape, Src: random}
	for i := range x {
		x[i] = gamma.Rand()
	}
}

// batchStats is what one block's share of a batch says about the topics.
type batchStats struct {
	Documents int
	// Counts holds the expected count of each term that occurred, by topic.
	Counts termRows
	// LogTheta is the sum over the documents of E[log θ].
	LogTheta []float64
}

// expect draws the block's share of the batch, with replacement, and infers each document's topics.
func (s onlineStep) expect(ctx context.Context, block corpusBlock) (batchStats, error) {
	in := newInference(s)
	for i, position := range block.Positions {
		in.random.Select(s.Draw, position)
		copies := distuv.Poisson{Lambda: batchFraction, Src: in.random}.Rand()
		if copies == 0 {
			continue
		}
		start, end := block.Offsets[i], block.Offsets[i+1]
		if err := in.add(ctx, block.Terms[start:end], block.Counts[start:end], copies); err != nil {
			return batchStats{}, err
		}
	}
	floats.Mul(in.stats.Counts.Values, in.beta)
	return in.stats, nil
}

// inference is one task's working memory.
type inference struct {
	onlineStep
	random seeded.Stream
	stats  batchStats
	// beta holds exp(E[log β]) for the terms met so far, and rowOf finds them.
	beta       []float64
	rowOf      map[int32]int32
	topicScale []float64
	rows       []int32

	gamma, theta, sum, scale []float64
}

func newInference(s onlineStep) *inference {
	vector := func() []float64 { return make([]float64, s.K) }
	in := &inference{
		onlineStep: s, random: seeded.New(s.Seed), stats: batchStats{LogTheta: vector()}, rowOf: map[int32]int32{},
		topicScale: vector(), gamma: vector(), theta: vector(), sum: vector(), scale: vector(),
	}
	for k, total := range s.Totals {
		in.topicScale[k] = math.Exp(-mathext.Digamma(total))
	}
	return in
}

// add infers one document's topics and adds that many copies of it to the statistics.
func (in *inference) add(ctx context.Context, terms []int32, counts []float64, copies float64) error {
	in.locate(terms)
	fillNearOne(in.gamma, in.random)
	in.updateTheta()
	for round, change := 0, math.Inf(1); change > tolerance*float64(in.K) && round < maxInferenceRounds; round++ {
		if err := ctx.Err(); err != nil {
			return err
		}
		clear(in.sum)
		vec.Responsibilities(in.theta, in.beta, in.rows, counts, in.sum, nil)
		change = 0
		for k, old := range in.gamma {
			in.gamma[k] = in.theta[k]*in.sum[k] + in.Alpha[k]
			change += math.Abs(in.gamma[k] - old)
		}
		in.updateTheta()
	}
	weighted := floats.ScaleTo(make([]float64, len(counts)), copies, counts)
	vec.Responsibilities(in.theta, in.beta, in.rows, weighted, in.sum, in.stats.Counts.Values)
	whole := mathext.Digamma(floats.Sum(in.gamma))
	for k, g := range in.gamma {
		in.stats.LogTheta[k] += copies * (mathext.Digamma(g) - whole)
	}
	in.stats.Documents += int(copies)
	return nil
}

// updateTheta sets theta to exp(E[log θ]).
func (in *inference) updateTheta() {
	scale := math.Exp(-mathext.Digamma(floats.Sum(in.gamma)))
	for k := range in.scale {
		in.scale[k] = scale
	}
	vec.ExpDigamma(in.theta, in.gamma, in.scale)
}

// locate sets rows to the terms' rows of beta. A batch meets few of the terms, so only those are computed.
func (in *inference) locate(terms []int32) {
	in.rows = in.rows[:0]
	counts := &in.stats.Counts
	for _, term := range terms {
		row, ok := in.rowOf[term]
		if !ok {
			row = int32(len(counts.Terms))
			in.rowOf[term], counts.Terms = row, append(counts.Terms, term)
			counts.Values = append(counts.Values, make([]float64, in.K)...)
			in.beta = append(in.beta, make([]float64, in.K)...)
			vec.ExpDigamma(vec.Row(in.beta, int(row), in.K), vec.Row(in.Lambda, int(term), in.K), in.topicScale)
		}
		in.rows = append(in.rows, row)
	}
}

// advance returns the state after a batch drawn from a corpus of the given size.
func (s onlineStep) advance(batch []batchStats, corpusSize int) onlineStep {
	s.Draw++
	documents, logTheta := 0, make([]float64, s.K)
	for _, part := range batch {
		documents += part.Documents
		floats.Add(logTheta, part.LogTheta)
	}
	if documents == 0 {
		return s
	}
	s.Updates++
	rate := math.Pow(float64(learningOffset+s.Updates), -learningDecay)

	s.Lambda = floats.ScaleTo(make([]float64, len(s.Lambda)), 1-rate, s.Lambda)
	floats.AddConst(rate*s.Eta, s.Lambda)
	toCorpus := float64(corpusSize) / math.Ceil(batchFraction*float64(corpusSize))
	for _, part := range batch {
		part.Counts.addTo(s.Lambda, rate*toCorpus, s.K)
	}
	s.Totals = columnSums(s.Lambda, s.K)

	floats.Scale(1/float64(documents), logTheta)
	s.Alpha = newtonStep(s.Alpha, logTheta, rate)
	return s
}

// newtonStep moves a Dirichlet's parameter towards the one whose mean logarithms are meanLog, unless that would make
// it invalid. The Hessian is diagonal plus a constant, so it inverts in linear time: Minka, "Estimating a Dirichlet
// distribution" (2000).
func newtonStep(alpha, meanLog []float64, rate float64) []float64 {
	trigamma := func(x float64) float64 { return mathext.Zeta(2, x) }
	total := floats.Sum(alpha)
	gradient, diagonal := make([]float64, len(alpha)), make([]float64, len(alpha))
	above, below := 0.0, 1/trigamma(total)
	for k, a := range alpha {
		gradient[k], diagonal[k] = mathext.Digamma(total)-mathext.Digamma(a)+meanLog[k], -trigamma(a)
		above += gradient[k] / diagonal[k]
		below += 1 / diagonal[k]
	}
	next := make([]float64, len(alpha))
	for k, a := range alpha {
		next[k] = a - rate*(gradient[k]-above/below)/diagonal[k]
		if !(next[k] > 0) || math.IsInf(next[k], 1) {
			return alpha
		}
	}
	return next
}
