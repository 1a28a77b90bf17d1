package lda

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mathext"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/sluice/sluice/mllib/internal/seeded"
	"github.com/sluice/sluice/mllib/internal/vec"
)

// gammaShape is the shape of the distribution, of mean 1, from which Spark draws the first λ and γ.
const gammaShape = 100

// onlineStep is the state of online variational Bayes. Tasks only read it; advance returns a new one.
type onlineStep struct {
	Seed            int64
	SubsamplingRate float64
	Alpha           []float64
	// Lambda is terms by topics, and Totals its column sums.
	Lambda, Totals []float64
	// Draw numbers the batch, and Updates counts the earlier batches that were not empty.
	Draw, Updates int
}

func newOnlineStep(ctx context.Context, s settings, vocabulary int) (onlineStep, error) {
	step := onlineStep{Seed: s.seed, SubsamplingRate: s.subsamplingRate, Alpha: s.alphas, Lambda: make([]float64, vocabulary*s.k)}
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

func fillNearOne[F float32 | float64](x []F, random seeded.Stream) {
	gamma := distuv.Gamma{Alpha: gammaShape, Beta: gammaShape, Src: random}
	for i := range x {
		x[i] = F(gamma.Rand())
	}
}

// batchStats is what one block's share of a batch says about the topics.
type batchStats struct {
	Documents int
	Score     score
	// Counts has a padded row for each of the terms that occurred, with its expected count in each topic.
	Terms  []int32
	Counts []float32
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
	in := newInference(s.Alpha, s.weightsOf(terms))
	stats := batchStats{Terms: terms, Counts: make([]float32, len(in.weights.Rows)), LogTheta: make([]float64, k)}
	for _, doc := range docs {
		in.load(doc.rows, doc.counts)
		random.Select(-2-s.Draw, doc.position)
		fillNearOne(in.gamma[:k], random)
		if err := in.converge(ctx); err != nil {
			return batchStats{}, err
		}
		stats.Score.add(score{in.bound(doc.copies, stats.Counts), doc.copies * in.tokens})
		floats.AddScaled(stats.LogTheta, doc.copies, in.logTheta)
		stats.Documents += int(doc.copies)
	}
	vec.MulLanes(stats.Counts, in.weights.Rows)
	return stats, nil
}

// draw samples with replacement, and also returns the terms that the sample has.
func (s onlineStep) draw(block corpusBlock, random seeded.Stream) (docs []drawn, terms []int32) {
	// A term's place is one more than its row, so that zero means not yet met.
	places := make([]int32, len(s.Lambda)/len(s.Alpha))
	none := math.Exp(-s.SubsamplingRate)
	for i, position := range block.Positions {
		random.Select(s.Draw, position)
		// A Poisson variate is the number of uniform factors that a product takes before it falls to exp(-rate).
		copies := 0.0
		for product := random.Float64(); product > none; product *= random.Float64() {
			copies++
		}
		if copies == 0 {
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
		counts := make([]float32, end-start)
		narrow(counts, block.Counts[start:end])
		docs = append(docs, drawn{position, copies, rows, counts})
	}
	return docs, terms
}

// weightsOf works out the weights of some terms only, since a batch meets few of them.
func (s onlineStep) weightsOf(terms []int32) termWeights {
	k := len(s.Alpha)
	width := vec.PadToLanes(k)
	rows := make([]float32, len(terms)*width)
	for i, term := range terms {
		narrow(vec.Row(rows, i, width), vec.Row(s.Lambda, int(term), k))
	}
	return weigh(rows, s.Totals)
}

// advance returns the state after a batch drawn from a corpus of the given size.
func (s onlineStep) advance(batch []batchStats, with settings, corpusSize int) onlineStep {
	s.Draw++
	k := len(s.Alpha)
	documents, logTheta := 0, make([]float64, k)
	for _, part := range batch {
		documents += part.Documents
		floats.Add(logTheta, part.LogTheta)
	}
	if documents == 0 {
		return s
	}
	s.Updates++
	rate := math.Pow(with.learningOffset+float64(s.Updates), -with.learningDecay)

	s.Lambda = floats.ScaleTo(make([]float64, len(s.Lambda)), 1-rate, s.Lambda)
	floats.AddConst(rate**with.eta, s.Lambda)
	toCorpus := float64(corpusSize) / math.Ceil(s.SubsamplingRate*float64(corpusSize))
	for _, part := range batch {
		addRows(s.Lambda, k, part.Terms, part.Counts, rate*toCorpus)
	}
	s.Totals = columnSums(s.Lambda, k)

	if with.optimizeAlpha {
		floats.Scale(1/float64(documents), logTheta)
		s.Alpha = newtonStep(s.Alpha, logTheta, rate)
	}
	return s
}

// addRows adds padded rows, times scale, to those terms' rows of a terms-by-topics matrix.
func addRows(matrix []float64, k int, terms []int32, rows []float32, scale float64) {
	for i, term := range terms {
		sum := vec.Row(matrix, int(term), k)[:k]
		for topic, v := range vec.Row(rows, i, len(rows)/len(terms))[:k] {
			sum[topic] += scale * float64(v)
		}
	}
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
		if !(next[k] >= minConcentration && next[k] <= maxConcentration) {
			return alpha
		}
	}
	return next
}
