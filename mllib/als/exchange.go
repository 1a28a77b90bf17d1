package als

import (
	"context"
	"sync"

	"github.com/sluice/sluice/mllib/internal/flow"
	"github.com/sluice/sluice/mllib/internal/vec"
)

// A shipment is the padded factors that one block sends to another.
type shipment struct {
	Values []float32
	// Rows lists the rows of Values that are meant, or is empty if all are.
	Rows []int32
}

// send returns a block's shipments. Those that need most of the block share it, where copies would multiply its memory
// by the number of blocks.
func (h halfStep) send(links []outLink, f factorBlock) []flow.Parcel[shipment] {
	var values []float32
	if h.Basis != nil {
		values = h.Basis.express(f.Values, h.Rank)
	} else {
		values = padded(f.Values, h.Rank)
	}
	parcels := make([]flow.Parcel[shipment], len(links))
	for i, link := range links {
		s := shipment{Values: values, Rows: link.Rows}
		if 2*len(link.Rows) < len(f.IDs) {
			s = shipment{Values: vec.Gather(values, link.Rows, vec.Stride(h.Rank))}
		}
		parcels[i] = flow.Parcel[shipment]{Key: link.Block, Value: s}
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
		if len(s.Rows) == 0 {
			fixed = append(fixed, s.Values...)
		}
		for rows := s.Rows; len(rows) > 0; {
			run := 1
			for run < len(rows) && rows[run] == rows[run-1]+1 {
				run++
			}
			fixed, rows = append(fixed, s.Values[int(rows[0])*width:][:run*width]...), rows[run:]
		}
	}
	return h.solve(ctx, in, fixed)
}
