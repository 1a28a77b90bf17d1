package op

import (
	"cmp"
	"unsafe"

	"github.com/sluice/sluice/internal/dataflow/lineage"
	"github.com/sluice/sluice/internal/value/batch"
	"github.com/sluice/sluice/internal/value/keys"
)

// merger interleaves sorted streams. Of equal keys, that of the stream added first comes first.
type merger struct {
	order   keys.Order
	cursors []cursor
	heap    []head
	out     *batch.Buffer
	rows    int // How many to give at a time.
}

type cursor struct {
	next lineage.Stream
	rows batch.Batch
	at   int
}

type head struct {
	rank   uint64
	cursor int
}

func (m *merger) key(h head) unsafe.Pointer {
	c := &m.cursors[h.cursor]
	return c.rows.At(c.at)
}

func (m *merger) less(a, b head) bool {
	if a.rank != b.rank {
		return a.rank < b.rank
	}
	return m.breakTie(a, b)
}

func (m *merger) breakTie(a, b head) bool {
	return cmp.Or(m.order.Compare(m.key(a), m.key(b)), a.cursor-b.cursor) < 0
}

func (m *merger) add(next lineage.Stream) {
	rows := next()
	if rows.Len == 0 {
		return
	}
	m.heap = append(m.heap, head{m.order.Rank(rows.Base), len(m.cursors)})
	m.cursors = append(m.cursors, cursor{next: next, rows: rows})
	for i := len(m.heap) - 1; i > 0 && m.less(m.heap[i], m.heap[(i-1)/2]); i = (i - 1) / 2 {
		m.heap[i], m.heap[(i-1)/2] = m.heap[(i-1)/2], m.heap[i]
	}
}

func (m *merger) next() batch.Batch {
	out, n := m.out.Resize(m.rows), 0
	for ; n < out.Len && len(m.heap) > 0; n++ {
		c := &m.cursors[m.heap[0].cursor]
		out.Slice(n, n+1).CopyFrom(c.rows.Slice(c.at, c.at+1))
		if c.at++; c.at == c.rows.Len {
			c.rows, c.at = c.next(), 0
		}
		if last := len(m.heap) - 1; c.rows.Len == 0 {
			m.heap[0], m.heap = m.heap[last], m.heap[:last]
		} else {
			m.heap[0].rank = m.order.Rank(c.rows.At(c.at))
		}
		m.sink()
	}
	return out.Slice(0, n)
}

// sink moves the top of the heap down to its place. The calls through container/heap's interface would cost more than
// the rest of the merge.
func (m *merger) sink() {
	for h, i := m.heap, 0; 2*i+1 < len(h); {
		child := 2*i + 1
		if child+1 < len(h) && m.less(h[child+1], h[child]) {
			child++
		}
		if !m.less(h[child], h[i]) {
			return
		}
		h[i], h[child], i = h[child], h[i], child
	}
}
