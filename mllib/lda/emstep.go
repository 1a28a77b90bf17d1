package lda

import (
	"context"

	"gonum.org/v1/gonum/floats"

	"github.com/sluice/sluice/internal/graph"
	"github.com/sluice/sluice/mllib/internal/seeded"
	"github.com/sluice/sluice/mllib/internal/vec"
)

// An edge runs from a document to a term and carries the count. A vertex holds its expected count for each topic.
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

// sendRandomShares shares each count among the topics at random, and sends the shares to both ends of its edge.
func (s emStep) sendRandomShares(ctx context.Context, edges edgeBlock, messages []float64) error {
	random, shares := seeded.New(s.Seed), make([]float64, s.K)
	for e, count := range edges.Attrs.([]float64) {
		if e%edgesPerCheck == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		doc, term := int(edges.Src[e]), int(edges.Dst[e])
		random.Select(edges.IDs[doc], edges.IDs[term])
		for i := range shares {
			shares[i] = random.Float64()
		}
		scale := count / floats.Sum(shares)
		floats.AddScaled(vec.Row(messages, doc, s.K), scale, shares)
		floats.AddScaled(vec.Row(messages, term, s.K), scale, shares)
	}
	return nil
}

// sendShares sends each count's expected shares to both ends of its edge. A share is a document's factor times a
// term's, so a vertex sums the other end's factors and multiplies by its own only once.
func (s emStep) sendShares(ctx context.Context, edges edgeBlock, messages []float64) error {
	factors, counts := s.factors(edges), edges.Attrs.([]float64)
	for start, end := 0, 0; start < len(edges.Src); start = end {
		if err := ctx.Err(); err != nil {
			return err
		}
		doc := edges.Src[start]
		for end < len(edges.Src) && edges.Src[end] == doc && end-start < edgesPerCheck {
			end++
		}
		vec.Responsibilities(vec.Row(factors, int(doc), s.K), factors, edges.Dst[start:end], counts[start:end],
			vec.Row(messages, int(doc), s.K), messages)
	}
	floats.Mul(messages, factors)
	return nil
}

func (s emStep) factors(edges edgeBlock) []float64 {
	perTopic := make([]float64, s.K)
	for k, total := range s.Totals {
		perTopic[k] = 1 / (total + float64(s.Vocabulary)*(s.Eta-1))
	}
	values := edges.Floats()
	factors := make([]float64, len(values))
	for i, id := range edges.IDs {
		row := vec.Row(factors, i, s.K)
		if id >= 0 {
			for k, n := range vec.Row(values, i, s.K) {
				row[k] = n + (s.Alpha - 1)
			}
			continue
		}
		for k, n := range vec.Row(values, i, s.K) {
			row[k] = (n + (s.Eta - 1)) * perTopic[k]
		}
	}
	return factors
}

// termRows are rows of a terms-by-topics matrix.
type termRows struct {
	Terms  []int32
	Values []float64
}

func termsOf(vertices vertexBlock) termRows {
	var rows termRows
	for _, id := range vertices.IDs {
		if id >= 0 {
			break
		}
		rows.Terms = append(rows.Terms, int32(termVertex(id)))
	}
	rows.Values = vertices.Floats()[:len(rows.Terms)*vertices.Width]
	return rows
}

// addTo adds the rows, times scale, to the whole matrix.
func (r termRows) addTo(matrix []float64, scale float64, k int) {
	for i, term := range r.Terms {
		floats.AddScaled(vec.Row(matrix, int(term), k), scale, vec.Row(r.Values, i, k))
	}
}

func columnSums(matrix []float64, k int) []float64 {
	sums := make([]float64, k)
	for i := range len(matrix) / k {
		floats.Add(sums, vec.Row(matrix, i, k))
	}
	return sums
}
