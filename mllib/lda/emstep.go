package lda

import (
	"context"
	"slices"

	"github.com/sluice/sluice/mllib/graph"
	"github.com/sluice/sluice/mllib/internal/seeded"
	"github.com/sluice/sluice/mllib/internal/vec"
)

// An edge runs from a document to a term and carries the count. A vertex holds its expected count for each topic. After
// those, a document holds its log likelihood under the graph that sent it the counts.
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

// sendRandomShares shares each count among the topics at random, and sends the shares to both ends of its edge.
func (s emStep) sendRandomShares(ctx context.Context, edges edgeBlock, messages []float32) error {
	const partBits = 16
	width := s.width()
	random, shares := seeded.New(s.Seed), make([]float32, width)
	for e, count := range edges.Attrs.([]float32) {
		if e%edgesPerCheck == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		doc, term := int(edges.Src[e]), int(edges.Dst[e])
		random.Select(edges.IDs[doc], edges.IDs[term])
		var bits, total uint64
		for topic := range shares[:s.K] {
			if topic%(64/partBits) == 0 {
				bits = random.Uint64()
			}
			part := bits%(1<<partBits) + 1
			shares[topic], total, bits = float32(int32(part)), total+part, bits>>partBits
		}
		scale := count / float32(total)
		for topic := range shares[:s.K] {
			shares[topic] *= scale
		}
		vec.AddLanes(vec.Row(messages, doc, width), shares)
		vec.AddLanes(vec.Row(messages, term, width), shares)
	}
	return nil
}

// sendShares sends each count's expected shares to both ends of its edge. A share is a document's factor times a
// term's, so a vertex sums the other end's factors and multiplies by its own only once.
func (s emStep) sendShares(ctx context.Context, edges edgeBlock, messages []float32) error {
	width, factors, counts := s.width(), s.factors(edges), edges.Attrs.([]float32)
	for start, end := 0, 0; start < len(edges.Src); start = end {
		if err := ctx.Err(); err != nil {
			return err
		}
		doc := edges.Src[start]
		for end < len(edges.Src) && edges.Src[end] == doc && end-start < edgesPerCheck {
			end++
		}
		theta, sums := vec.Row(factors, int(doc), width), vec.Row(messages, int(doc), width)
		logLikelihood := vec.Share(theta, factors, edges.Dst[start:end], counts[start:end], sums, messages)
		sums[s.K] += float32(logLikelihood)
	}
	vec.MulLanes(messages, factors)
	return nil
}

// factors returns θ for each document of the block, and φ for each term. After its topics a document has a 1 and a term
// a 0, which lets the likelihood through to the one and leaves the products as they are.
func (s emStep) factors(edges edgeBlock) []float32 {
	width, values := s.width(), edges.Values.([]float32)
	factors, scale, shift := make([]float32, len(values)), make([]float32, width), make([]float32, width)
	for topic, total := range s.Totals {
		smoothed := total + float64(s.Vocabulary)*(s.Eta-1)
		scale[topic], shift[topic] = float32(1/smoothed), float32((s.Eta-1)/smoothed)
	}
	for _, home := range edges.Homes {
		firstDoc := home.Start + countTerms(edges.IDs[home.Start:home.End])
		vec.ScaleShiftRows(factors[home.Start*width:], values[home.Start*width:firstDoc*width], scale, shift)
		for doc := firstDoc; doc < home.End; doc++ {
			theta := vec.Row(factors, doc, width)
			smoothMixture(theta, vec.Row(values, doc, width)[:s.K], s.Alpha)
			theta[s.K] = 1
		}
	}
	return factors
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
	values := b.Values.([]float32)
	terms := countTerms(b.IDs)
	sum := summary{Totals: vec.SumRows(values[:terms*s.width()], s.width())[:s.K]}
	for doc := terms; doc < len(b.IDs); doc++ {
		sum.LogLikelihood += float64(values[doc*s.width()+s.K])
	}
	return sum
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
