package lda

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mathext"

	"github.com/sluice/sluice/mllib/internal/vec"
)

const (
	// tolerance is Spark's: inference ends when γ moves by less than this, on average over the topics.
	tolerance = 1e-3
	// resolution is the share of a document's length below which a change of γ is lost in rounding.
	resolution = 0x1p-22
	// maxRounds ends a search that rounding keeps from settling. Spark has no such limit.
	maxRounds = 10_000
	// fitMomentum halves the rounds of a fit. It can lead a document to another optimum, so a finished model does without,
	// and places documents as Spark does.
	fitMomentum = 0.6
	// absent is the offset that keeps a row's padding from ever being its peak.
	absent = 1e35
)

// termWeights holds exp(E[log β]) for some terms, in padded rows. Each row is divided by its greatest entry, which
// changes no topic's share of the term and keeps the row in the range of single precision.
type termWeights struct {
	Rows []float32
	// Peaks holds the logarithm of each row's divisor.
	Peaks []float32
}

// weigh turns padded rows of λ into weights, in place. Totals is the sum of λ over all terms.
func weigh(rows []float32, totals []float64) termWeights {
	offset := padding(len(totals))
	for k, total := range totals {
		offset[k] = float32(mathext.Digamma(total))
		if total < vec.LeastDigammaArgument {
			offset[k] = absent
		}
	}
	w := termWeights{Rows: rows, Peaks: make([]float32, len(rows)/len(offset))}
	vec.ExpDigammaRows(rows, rows, offset, w.Peaks)
	return w
}

// padding returns a row of offsets that are zero for the k topics.
func padding(k int) []float32 {
	offset := slices.Repeat([]float32{absent}, vec.PadToLanes(k))
	clear(offset[:k])
	return offset
}

// allTermWeights returns a row for each term of a terms-by-topics matrix.
func allTermWeights(lambda []float64, k int) termWeights {
	width, vocabulary := vec.PadToLanes(k), len(lambda)/k
	rows := make([]float32, vocabulary*width)
	for term := range vocabulary {
		narrow(vec.Row(rows, term, width), vec.Row(lambda, term, k))
	}
	return weigh(rows, columnSums(lambda, k))
}

func narrow(dst []float32, x []float64) {
	dst = dst[:len(x)]
	for i, v := range x {
		dst[i] = float32(v)
	}
}

func widen(dst []float64, x []float32) {
	for i := range dst {
		dst[i] = float64(x[i])
	}
}

func columnSums(matrix []float64, k int) []float64 {
	sums := make([]float64, k)
	for i := range len(matrix) / k {
		floats.Add(sums, vec.Row(matrix, i, k))
	}
	return sums
}

// inference finds the variational parameter γ of one document at a time, as in Hoffman, Blei and Bach, "Online learning
// for latent Dirichlet allocation" (2010). It belongs to one task.
type inference struct {
	alpha    []float64
	logBeta  float64 // The logarithm of the Dirichlet's normalising constant at alpha.
	weights  termWeights
	logTheta []float64 // E[log θ], once bound has been called.
	// momentum is the share of each round's change that the next one repeats.
	momentum float32

	// The current document has these rows of the weights, and counts that are padded with zeros. The panel holds the
	// same rows as columns, so that the kernel's lanes run over terms, of which there are many.
	rows                  []int32
	counts, panel, ratios []float32
	tokens                float64
	starts                [2]int32

	// theta is exp(ψ(γ) - peak).
	alpha32, gamma, theta, sums, offset, previous []float32
	peak                                          [1]float32
}

func newInference(alpha []float64, weights termWeights) *inference {
	k := len(alpha)
	row := func() []float32 { return make([]float32, vec.PadToLanes(k)) }
	in := &inference{
		alpha: alpha, logBeta: logBeta(alpha), weights: weights, logTheta: make([]float64, k),
		alpha32: row()[:k], gamma: row(), theta: row(), sums: row(), previous: row(), offset: padding(k),
	}
	narrow(in.alpha32, alpha)
	return in
}

func logBeta(alpha []float64) float64 {
	sum := -logGamma(floats.Sum(alpha))
	for _, a := range alpha {
		sum += logGamma(a)
	}
	return sum
}

func logGamma(x float64) float64 {
	y, _ := math.Lgamma(x)
	return y
}

// resize returns n zeros, in the array of x if it is large enough.
func resize(x []float32, n int) []float32 { return append(x[:0], make([]float32, n)...) }

// load makes a document the current one.
func (in *inference) load(rows []int32, counts []float32) {
	k, n := vec.PadToColumnGroup(len(in.alpha)), vec.PadToLanes(len(rows))
	in.rows, in.counts, in.ratios = append(in.rows[:0], rows...), resize(in.counts, n), resize(in.ratios, n)
	copy(in.counts, counts)
	in.panel, in.tokens = slices.Grow(in.panel[:0], n*k)[:n*k], 0
	for _, count := range counts {
		in.tokens += float64(count)
	}
	for len(in.rows) < n { // The padding has no count.
		in.rows = append(in.rows, rows[0])
	}
	vec.Transpose(in.panel, in.weights.Rows, in.rows, len(in.theta))
	in.rows = in.rows[:len(rows)]
}

// converge iterates from the γ that is set to the current document's.
func (in *inference) converge(ctx context.Context) error {
	k := len(in.alpha)
	enough := float32(max(tolerance*float64(k), resolution*in.tokens))
	gamma, theta, sums, previous := in.gamma[:k], in.theta[:k], in.sums[:k], in.previous[:k]
	var momentum float32
	grouped := in.theta[:vec.PadToColumnGroup(k)]
	vec.ExpDigammaRows(in.theta, in.gamma, in.offset, in.peak[:])
	for round := range maxRounds {
		if round%16 == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		vec.ShareColumns(grouped, in.panel, in.counts, in.ratios, in.sums)
		var change float32
		for topic, alpha := range in.alpha32[:k] {
			next := theta[topic]*sums[topic] + alpha
			change += float32(math.Abs(float64(next - gamma[topic])))
			// A step never goes more than half way to α, below which γ means nothing.
			gamma[topic], previous[topic] = next+max(momentum*(next-previous[topic]), (alpha-next)/2), next
		}
		momentum = in.momentum
		vec.ExpDigammaRows(in.theta, in.gamma, in.offset, in.peak[:])
		if change <= enough {
			break
		}
	}
	return nil
}

// bound returns the current document's part of the variational bound, times copies. It adds to each term's row of
// shares what, multiplied by the term's weights, is the expected count of the term in that many copies.
func (in *inference) bound(copies float64, shares []float32) float64 {
	k, counts := len(in.alpha), in.ratios[:len(in.rows)]
	var peaks, total float64
	for j, row := range in.rows {
		counts[j] = float32(copies) * in.counts[j]
		peaks += float64(in.counts[j]) * float64(in.weights.Peaks[row])
	}
	for _, g := range in.gamma[:k] {
		total += float64(g)
	}
	whole := mathext.Digamma(total)
	rest := peaks + in.tokens*(float64(in.peak[0])-whole) - in.logBeta - logGamma(total)
	for topic, alpha := range in.alpha32 {
		g := float64(in.gamma[topic])
		in.logTheta[topic] = vec.RoughDigamma(g) - whole
		rest += (float64(alpha)-g)*in.logTheta[topic] + logGamma(g)
	}
	clear(in.theta[k:])
	in.starts[1] = int32(len(in.rows))
	document := vec.Groups{Width: len(in.theta), Starts: in.starts[:], X: in.theta, Sums: in.sums}
	return copies*rest + vec.Share(document, in.weights.Rows, in.rows, counts, shares)
}
