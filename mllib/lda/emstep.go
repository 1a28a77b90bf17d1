package lda

import (
	"context"
	"slices"
	"sync"

	"github.com/sluice/sluice/internal/value/batch"
	"github.com/sluice/sluice/mllib/graph"
	"github.com/sluice/sluice/mllib/internal/seeded"
	"github.com/sluice/sluice/mllib/internal/vec"
)

// An edge runs from a document to a term and carries the count. A vertex holds its expected count for each topic. After
// those, the terms hold between them the log likelihood under the graph that sent the counts.
type (
	edgeBlock   = graph.EdgeBlock
	vertexBlock = graph.VertexBlock
)

// termVertex maps a term to its vertex and back. As in Spark, documents count up from 0 and terms down from -1.
func termVertex(term int) int { return -term - 1 }

// edgesPerCheck is how many edges are visited between looks at the context.
const edgesPerCheck = 1024

// emStep is one iteration of smoothed EM, from Asuncion et al., "On smoothing and inference for topic models" (2009).
// The count of term w in document j is shared among the topics in proportion to
//
//	(N_wk + η - 1) (N_kj + α - 1) / (N_k + W(η - 1)).
type emStep struct {
	K, Vocabulary int
	Alpha, Eta    float64
	Seed          int64
	// Totals is N_k.
	Totals []float64
}

func (s emStep) width() int { return vec.PadToLanes(s.K + 1) }

func (s emStep) randomShares() graph.Vectors {
	return graph.Vectors{Width: s.width(), Add: vec.AddLanes, Send: s.sendRandomShares}
}

func (s emStep) shares() graph.Vectors {
	return graph.Vectors{Width: s.width(), Add: vec.AddLanes, Send: s.sendShares, NeedValues: true}
}

// eachStretch divides the block's terms into stretches of about edgesPerCheck edges, and looks at the context before each.
func eachStretch(ctx context.Context, edges edgeBlock, visit func(first, end int)) error {
	for _, home := range edges.Homes {
		last := home.Start + countTerms(edges.IDs[home.Start:home.End])
		for first, end := home.Start, home.Start; first < last; first = end {
			if err := ctx.Err(); err != nil {
				return err
			}
			for end < last && edges.Starts[end]-edges.Starts[first] < edgesPerCheck {
				end++
			}
			visit(first, end)
		}
	}
	return nil
}

// sendRandomShares shares each count among the topics at random, and sends the shares to both ends of its edge.
func (s emStep) sendRandomShares(ctx context.Context, edges edgeBlock, messages []float32) error {
	width, counts := s.width(), edges.Attrs.([]float32)
	random, shares := seeded.New(s.Seed), make([]float32, width)
	return eachStretch(ctx, edges, func(first, end int) {
		for term := first; term < end; term++ {
			for e := edges.Starts[term]; e < edges.Starts[term+1]; e++ {
				doc := int(edges.Src[e])
				random.Select(edges.IDs[doc], edges.IDs[term])
				shareAtRandom(shares[:s.K], counts[e], random)
				vec.AddLanes(vec.Row(messages, doc, width), shares)
				vec.AddLanes(vec.Row(messages, term, width), shares)
			}
		}
	})
}

func shareAtRandom(shares []float32, count float32, random seeded.Stream) {
	const partBits = 16
	var bits, total uint64
	for topic := range shares {
		if topic%(64/partBits) == 0 {
			bits = random.Uint64()
		}
		part := bits%(1<<partBits) + 1
		shares[topic], total, bits = float32(int32(part)), total+part, bits>>partBits
	}
	scale := count / float32(total)
	for topic := range shares {
		shares[topic] *= scale
	}
}

// scratches recycles the rows that a task works on.
var scratches = sync.Pool{New: func() any { return new([]float32) }}

// sendShares sends each count's expected shares to both ends of its edge. A share is a document's factor times a
// term's, so a vertex sums the other end's factors and multiplies by its own only once.
func (s emStep) sendShares(ctx context.Context, edges edgeBlock, messages []float32) error {
	scratch, _ := scratches.Get().(*[]float32)
	defer scratches.Put(scratch)
	*scratch = slices.Grow((*scratch)[:0], len(messages))[:len(messages)]
	width, factors, counts := s.width(), *scratch, edges.Attrs.([]float32)
	s.setFactors(factors, edges)
	err := eachStretch(ctx, edges, func(first, end int) {
		terms := vec.Groups{Width: width, Starts: edges.Starts[first : end+1], X: factors[first*width:], Sums: messages[first*width:]}
		logLikelihood := vec.Share(terms, factors, edges.Src, counts, messages)
		terms.Sums[s.K] += float32(logLikelihood)
	})
	vec.MulLanes(messages, factors)
	return err
}

// setFactors stores θ for each document of the block, and φ for each term. After its topics a term has a 1 and a document
// a 0, which lets the likelihood through to the one and leaves the products as they are.
func (s emStep) setFactors(factors []float32, edges edgeBlock) {
	width := s.width()
	scale, shift := make([]float32, width), make([]float32, width)
	shift[s.K] = 1
	for topic, total := range s.Totals {
		smoothed := total + float64(s.Vocabulary)*(s.Eta-1)
		scale[topic], shift[topic] = float32(1/smoothed), float32((s.Eta-1)/smoothed)
	}
	for i, home := range edges.Homes {
		shipped := edges.Values.([]graph.Shipped)[i]
		to, terms := factors[home.Start*width:], countTerms(edges.IDs[home.Start:home.End])
		for run := range batch.Runs(shipped.Rows[:terms]) {
			vec.ScaleShiftRows(to, shipped.Values[int(run[0])*width:][:len(run)*width], scale, shift)
			to = to[len(run)*width:]
		}
		for doc, row := range shipped.Rows[terms:] {
			theta := vec.Row(to, doc, width)
			smoothMixture(theta, vec.Row(shipped.Values, int(row), width)[:s.K], s.Alpha)
			clear(theta[s.K:])
		}
	}
}

// countTerms returns how many of some ascending vertices are terms, which come first.
func countTerms(ids []int) int {
	n, _ := slices.BinarySearch(ids, 0)
	return n
}

// summary is what the driver needs of the vertices in each iteration.
type summary struct {
	Totals        []float64
	LogLikelihood float64
}

func (s emStep) summaryOf(b vertexBlock) summary {
	sums := vec.SumRows(b.Values.([]float32)[:countTerms(b.IDs)*s.width()], s.width())
	return summary{Totals: sums[:s.K], LogLikelihood: sums[s.K]}
}

// summaryBeside is summaryOf for a job that is to compute the edges too.
func (s emStep) summaryBeside(vertices []vertexBlock, _ []edgeBlock) []summary {
	return []summary{s.summaryOf(vertices[0])}
}

// result is what the model needs of the last vertices.
type result struct {
	// Counts has a padded row for each of the vertices in Terms.
	Terms            []int
	Counts           []float32
	MixturesLogPrior float64
}

func (s emStep) resultOf(b vertexBlock) result {
	values := b.Values.([]float32)
	terms, theta := countTerms(b.IDs), make([]float64, s.K)
	r := result{Terms: b.IDs[:terms], Counts: values[:terms*s.width()]}
	for doc := terms; doc < len(b.IDs); doc++ {
		widen(theta, vec.Row(values, doc, s.width()))
		smoothMixture(theta, theta, s.Alpha)
		r.MixturesLogPrior += mixtureLogPrior(theta, s.Alpha)
	}
	return r
}
