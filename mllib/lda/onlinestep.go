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

// gammaShape is the shape of the distribution, of mean 1, from which Spark draws the first λ and γ.
const gammaShape = 100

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
	// Lambda has a padded row for each term, and Totals holds its sum for each topic.
	Lambda []float32
	Totals []float64
	// Draw numbers the batch, and Updates counts the earlier batches that were not empty.
	Draw, Updates int
}

func newOnlineStep(ctx context.Context, s settings, size corpusSize) (onlineStep, error) {
	width := vec.PadToLanes(s.k)
	step := onlineStep{
		Seed: s.seed, Documents: size.Documents, Offset: s.learningOffset, Decay: s.learningDecay, Sampled: s.subsamplingRate,
		Eta: *s.eta, Alpha: s.alphas, LearnAlpha: s.optimizeAlpha, Lambda: make([]float32, size.Vocabulary*width),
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

func fillNearOne(x []float32, random seeded.Stream) {
	gamma := distuv.Gamma{Alpha: gammaShape, Beta: gammaShape, Src: random}
	for i := range x {
		x[i] = float32(gamma.Rand())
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
	// Gains has a padded row for each of the terms that occurred, with what its expected counts add to λ.
	Terms []int32
	Gains []float32
	// LogTheta is the sum over the documents of E[log θ].
	LogTheta []float64
}

// drawn is a document of a batch.
type drawn struct {
	position int
	copies   float64
	// rows holds the places of the document's terms among those of the batch.
	rows   []int32
	counts []float32
}

// expect draws the block's share of the batch and infers each document's topics.
func (s onlineStep) expect(ctx context.Context, block corpusBlock) (batchStats, error) {
	k, random := len(s.Alpha), seeded.New(s.Seed)
	docs, terms := s.draw(block, random)
	rows, _ := scratches.Get().(*[]float32)
	defer scratches.Put(rows)
	*rows = slices.Grow((*rows)[:0], len(terms)*s.width())
	for _, term := range terms { // A batch meets few of them.
		*rows = append(*rows, vec.Row(s.Lambda, int(term), s.width())...)
	}
	in := newInference(s.Alpha, weigh(*rows, s.Totals))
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
	vec.ScaleShiftRows(stats.Gains, stats.Gains, filled(k, s.width(), s.rate()*toCorpus), make([]float32, s.width()))
	return stats, nil
}

// draw samples with replacement, and also returns the terms that the sample has.
func (s onlineStep) draw(block corpusBlock, random seeded.Stream) (docs []drawn, terms []int32) {
	// A term's place is one more than its row, so that zero means not yet met.
	places := make([]int32, len(s.Lambda)/s.width())
	none := math.Exp(-s.Sampled)
	for i, position := range block.Positions {
		random.Select(s.Draw, position)
		// A Poisson variate is the number of uniform factors that a product takes before it falls to exp(-rate).
		copies := 0.0
		for product := random.Float64(); product > none; product *= random.Float64() {
			copies++
		}
		if s.Whole {
			copies = 1
		} else if copies == 0 {
			continue
		}
		start, end := block.Offsets[i], block.Offsets[i+1]
		rows := make([]int32, end-start)
		for j, term := range block.Terms[start:end] {
			if places[term] == 0 {
				terms = append(terms, term)
				places[term] = int32(len(terms))
			}
			rows[j] = places[term] - 1
		}
		docs = append(docs, drawn{position, copies, rows, block.Counts[start:end]})
	}
	return docs, terms
}

// advance returns the state after a batch, which takes over the memory of λ.
func (s onlineStep) advance(batch []batchStats) onlineStep {
	s.Draw++
	k, width, rate := len(s.Alpha), s.width(), s.rate()
	documents, logTheta := 0, make([]float64, k)
	for _, part := range batch {
		documents += part.Documents
		floats.Add(logTheta, part.LogTheta)
	}
	if documents == 0 {
		return s
	}
	s.Updates++

	lambda := s.Lambda
	vec.ScaleShiftRows(lambda, s.Lambda, filled(k, width, 1-rate), filled(k, width, rate*s.Eta))
	for _, part := range batch {
		for i, term := range part.Terms {
			vec.AddLanes(vec.Row(lambda, int(term), width), vec.Row(part.Gains, i, width))
		}
	}
	s.Totals = vec.SumRows(lambda, width)[:k]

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
