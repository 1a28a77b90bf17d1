package als

import (
	"context"
	"slices"
	"sync"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/internal/value/batch"
	"github.com/sluice/sluice/mllib/internal/vec"
)

// A shipment is the factors that one block sends to another.
type shipment struct {
	// Values has rows of Width values: padded, or cut to the Rank.
	Values      []float32
	Width, Rank int
	// Rows lists the rows of Values that are meant, or is empty if all are.
	Rows []int32
}

// Compact returns the shipment with no more than its receiver needs.
func (s shipment) Compact() shipment {
	var own []float32
	if len(s.Rows) > 0 {
		own = vec.Gather(s.Values, s.Rows, s.Width)
	} else {
		own = slices.Clone(s.Values)
	}
	return shipment{Values: unpadded(own, s.Rank), Width: s.Rank, Rank: s.Rank}
}

// A sender ships the fixed side's factors.
type sender struct {
	rank  int
	basis *basis
}

// send returns the shipments of a partition's one block. Those that need most of the block share it, where copies would
// multiply its memory by the number of blocks.
func (s sender) send(links [][]outLink, factors []factorBlock) []engine.Pair[int, shipment] {
	f, all := factors[0], shipment{Width: vec.Stride(s.rank), Rank: s.rank}
	if s.basis == nil {
		all.Values = padded(f.Values, s.rank)
	} else {
		all.Values = s.basis.express(f.Values, s.rank)
	}
	parcels := make([]engine.Pair[int, shipment], len(links[0]))
	for i, link := range links[0] {
		sent := all
		if 2*len(link.Rows) < len(f.IDs) {
			sent.Values = vec.Gather(all.Values, link.Rows, all.Width)
		} else {
			sent.Rows = link.Rows
		}
		parcels[i] = engine.Pair[int, shipment]{Key: link.Block, Value: sent}
	}
	return parcels
}

// inboxes recycles the largest allocation of a task, which would otherwise be most of a fit's garbage.
var inboxes = sync.Pool{New: func() any { return new([]float32) }}

// receive returns a block's new factors, given the shipments of its peers in order.
func (h halfStep) receive(ctx context.Context, in inLinks, shipments []shipment) (factorBlock, error) {
	inbox, _ := inboxes.Get().(*[]float32)
	defer inboxes.Put(inbox)
	width := vec.Stride(h.Rank)
	size := len(in.ColumnIDs) * width
	if cap(*inbox) < size {
		*inbox = make([]float32, 0, size+size/16) // The next block may be a little larger.
	}
	fixed := (*inbox)[:0]
	for _, s := range shipments {
		if s.Width < width {
			fixed = appendPadded(fixed, s.Values, h.Rank)
		} else if len(s.Rows) == 0 {
			fixed = append(fixed, s.Values...)
		}
		for run := range batch.Runs(s.Rows) {
			fixed = append(fixed, s.Values[int(run[0])*width:][:len(run)*width]...)
		}
	}
	return h.solve(ctx, in, fixed)
}
