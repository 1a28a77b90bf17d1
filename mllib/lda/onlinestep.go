package lda

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mathext"

	"github.com/sluice/sluice/internal/value/batch"
	"github.com/sluice/sluice/mllib/internal/seeded"
	"github.com/sluice/sluice/mllib/internal/vec"
)

// onlineStep is the state of online variational Bayes. Tasks only read it.
type onlineStep struct {
	Seed                   int64
	Documents              int
	Offset, Decay, Sampled float64
	Eta                    float64
	Alpha                  []float64
	LearnAlpha             bool
	// Whole makes each batch all the documents, and gives it all the weight.
	Whole bool
	// λ is Scale·Lambda + Shift, so that a batch changes only the rows of its own terms. Lambda has a padded row for
	// each term, and Totals holds the sum of λ for each topic.
	Lambda       []float32
	Scale, Shift float64
	Totals       []float64
	// Draw numbers the batch, and Updates counts the earlier batches that were not empty.
	Draw, Updates int
}

func newOnlineStep(ctx context.Context, s settings, size corpusSize) (onlineStep, error) {
	width := vec.PadToLanes(s.k)
	step := onlineStep{
		Seed: s.seed, Documents: size.Documents, Offset: s.learningOffset, Decay: s.learningDecay, Sampled: s.subsamplingRate,
		Eta: *s.eta, Alpha: s.alphas, LearnAlpha: s.optimizeAlpha, Lambda: make([]float32, size.Vocabulary*width), Scale: 1,
	}
	random := seeded.New(s.seed)
	for term := range size.Vocabulary {
		if err := ctx.Err(); err != nil {
			return step, err
		}
		random.Select(-1, term)
		fillNearOne(vec.Row(step.Lambda, term, width)[:s.k], random)
	}
	step.Totals = vec.SumRows(step.Lambda, width)[:s.k]
	return step, nil
}

// fillNearOne draws values with the mean, 1, and the deviation, 0.1, of the gamma distribution from which Spark takes the
// first λ and γ. Each is a sum of four uniform parts.
func fillNearOne(x []float32, random seeded.Stream) {
	const part, rootOf3 = 1<<16 - 1, 1.7320508
	for i := range x {
		bits := random.Uint64()
		sum := int32(bits&part + bits>>16&part + bits>>32&part + bits>>48)
		x[i] = 1 + float32(sum-2*part)*(0.1*rootOf3/part)
	}
}

func (s onlineStep) width() int { return vec.PadToLanes(len(s.Alpha)) }

// rate returns the weight of the batch that is being drawn.
func (s onlineStep) rate() float64 {
	if s.Whole {
		return 1
	}
	return math.Pow(s.Offset+float64(s.Updates+1), -s.Decay)
}

// resolve turns rows of Lambda into those of λ.
func (s onlineStep) resolve(rows []float32) {
	vec.ScaleShiftRows(rows, rows, filled(len(s.Alpha), s.width(), s.Scale), filled(len(s.Alpha), s.width(), s.Shift))
}

// next returns the scale and the shift after the batch, or false if Lambda must be resolved to stay in range.
func (s onlineStep) next() (scale, shift float64, ok bool) {
	const leastScale = 1e-3
	keep := 1 - s.rate()
	return keep * s.Scale, keep*s.Shift + s.rate()*s.Eta, keep*s.Scale >= leastScale
}

// filled returns a row of a width that has the value for each of k topics.
func filled(k, width int, value float64) []float32 {
	row := make([]float32, width)
	for topic := range k {
		row[topic] = float32(value)
	}
	return row
}

// batchStats is what one block's share of a batch says about the topics.
type batchStats struct {
	Documents int
	Score     score
	// Gains has a padded row for each of the terms that occurred, with what its expected counts add to Lambda. Totals is
	// their sum.
	Terms  []int32
	Gains  []float32
	Totals []float64
	// LogTheta is the sum over the documents of E[log θ].
	LogTheta []float64
}

// expect draws the block's share of the batch and infers each document's topics.
func (s onlineStep) expect(ctx context.Context, block corpusBlock) (batchStats, error) {
	k, random := len(s.Alpha), seeded.New(s.Seed)
	docs, terms := s.draw(block, random)
	rows, _ := scratches.Get().(*[]float32)
	defer scratches.Put(rows)
	*rows = slices.Grow((*rows)[:0], len(terms)*s.width())
	for run := range batch.Runs(terms) {
		*rows = append(*rows, s.Lambda[int(run[0])*s.width():][:len(run)*s.width()]...)
	}
	s.resolve(*rows)
	in := newInference(s.Alpha, weigh(*rows, s.Totals))
	in.momentum = fitMomentum
	stats := batchStats{Terms: terms, Gains: make([]float32, len(*rows)), LogTheta: make([]float64, k)}
	clear(stats.Gains) // A fresh page that is read first takes two faults.
	for _, doc := range docs {
		in.load(doc.rows, doc.counts)
		random.Select(-2-s.Draw, doc.position)
		fillNearOne(in.gamma[:k], random)
		if err := in.converge(ctx); err != nil {
			return batchStats{}, err
		}
		stats.Score.add(score{in.bound(doc.copies, stats.Gains), doc.copies * in.tokens})
		floats.AddScaled(stats.LogTheta, doc.copies, in.logTheta)
		stats.Documents += int(doc.copies)
	}
	vec.MulLanes(stats.Gains, in.weights.Rows)
	toCorpus := float64(s.Documents) / math.Ceil(s.Sampled*float64(s.Documents))
	if scale, _, ok := s.next(); ok {
		toCorpus /= scale
	}
	vec.ScaleShiftRows(stats.Gains, stats.Gains, filled(k, s.width(), s.rate()*toCorpus), make([]float32, s.width()))
	stats.Totals = vec.SumRows(stats.Gains, s.width())[:k]
	return stats, nil
}

// advance returns the state after a batch, which takes over the memory of λ.
func (s onlineStep) advance(parts []batchStats) onlineStep {
	s.Draw++
	k, width, rate := len(s.Alpha), s.width(), s.rate()
	documents, logTheta := 0, make([]float64, k)
	for _, part := range parts {
		documents += part.Documents
		floats.Add(logTheta, part.LogTheta)
	}
	if documents == 0 {
		return s
	}
	var inRange bool
	if s.Scale, s.Shift, inRange = s.next(); !inRange {
		s.resolve(s.Lambda)
		s.Scale, s.Shift = 1, 0
	}
	s.Updates++

	s.Totals = slices.Clone(s.Totals)
	floats.Scale(1-rate, s.Totals)
	floats.AddConst(rate*s.Eta*float64(len(s.Lambda)/width), s.Totals)
	for _, part := range parts {
		floats.AddScaled(s.Totals, s.Scale, part.Totals)
		gains := part.Gains
		for run := range batch.Runs(part.Terms) {
			vec.AddLanes(s.Lambda[int(run[0])*width:], gains[:len(run)*width])
			gains = gains[len(run)*width:]
		}
	}

	if s.LearnAlpha {
		floats.Scale(1/float64(documents), logTheta)
		next, ok := newtonStep(s.Alpha, logTheta, rate)
		for ; s.Whole && !ok && rate > 1e-3; rate /= 2 { // The next pass would only try the same step.
			next, ok = newtonStep(s.Alpha, logTheta, rate/2)
		}
		s.Alpha = next
	}
	return s
}

// newtonStep moves a Dirichlet's parameter towards the one whose mean logarithms are meanLog, unless that would make
// it invalid. The Hessian is diagonal plus a constant, so it inverts in linear time: Minka, "Estimating a Dirichlet
// distribution" (2000).
func newtonStep(alpha, meanLog []float64, rate float64) (_ []float64, moved bool) {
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
		if !(next[k] >= minConcentration && next[k] <= maxConcentration) {
			return alpha, false
		}
	}
	return next, true
}
