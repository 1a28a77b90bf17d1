package graph

import (
	"context"

	"github.com/sluice/sluice/internal/dataflow/lineage"
)

// Singles is [Vectors] in single precision, which halves what is shipped, with the caller's own kernel for adding.
type Singles struct {
	Width      int
	NeedValues bool
	Send       func(ctx context.Context, edges EdgeBlock, out []float32) error
	Add        func(sum, message []float32)
}

// SumMessages returns the sum of each vertex's messages, in blocks laid out like g's vertices.
func (g *Graph) SumMessages(v Singles) *lineage.Node {
	s := named("AggregateMessages")
	return g.exchange(sender{s, v.NeedValues, v.table}, s, v.sum)
}

func (v Singles) table(t *lineage.Task, b EdgeBlock) Table {
	out := make([]float32, len(b.IDs)*v.Width)
	t.Must(v.Send(t.Ctx, b, out))
	return Table{Values: out, Width: v.Width}
}

func (v Singles) sum(_ *lineage.Task, b VertexBlock, inbox []parcel) VertexBlock {
	sums := make([]float32, len(b.IDs)*v.Width)
	for i, p := range inbox {
		messages := p.Value.Values.([]float32)
		for j, row := range b.Routes[i].Rows {
			v.Add(sums[int(row)*v.Width:][:v.Width], messages[j*v.Width:][:v.Width])
		}
	}
	return b.with(Table{Values: sums, Width: v.Width})
}
