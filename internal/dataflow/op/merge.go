package op

import (
	"sort"
	"unsafe"

	"github.com/sluice/sluice/internal/dataflow/lineage"
	"github.com/sluice/sluice/internal/value"
	"github.com/sluice/sluice/internal/value/batch"
	"github.com/sluice/sluice/internal/value/keys"
)

// merger interleaves sorted streams. Of equal keys, that of the stream added first comes first.
//
// It takes from every stream the rows that nothing still to be read can precede, and sorts those together. They fit
// in the cache, where a radix sort costs a fraction of what a heap's comparisons do.
type merger struct {
	order   keys.Order
	sorter  *keys.Sorter
	cursors []cursor
	bytes   int64 // Of the streams' first pages.
	rows    int   // How many to give at a time.

	chunk, out *batch.Buffer
	index      []int32 // The rows of chunk that are still to be given.
}

type cursor struct {
	lineage.SortedRun
	next lineage.Stream // Nil once rows has the last.
	rows batch.Batch
}

// read turns the page. A short one is most likely the last, and knowing that saves a round.
func (c *cursor) read() {
	if c.rows = c.next(); c.rows.Len >= c.PageRows {
		return
	}
	both := c.rows
	if both.Len > 0 {
		held := both.Type.Buffer()
		held.Append(both)
		held.Append(c.next())
		both = held.Batch
	}
	if both.Len == c.rows.Len {
		c.next = nil
	}
	c.rows = both
}

func (c *cursor) last() unsafe.Pointer { return c.rows.At(c.rows.Len - 1) }

// add opens a run, and returns what frees it.
func (m *merger) add(run lineage.SortedRun) (free func()) {
	c := cursor{SortedRun: run}
	c.next, free = run.Open()
	if c.read(); c.rows.Len > 0 {
		m.cursors, m.rows = append(m.cursors, c), min(m.rows, run.PageRows)
		m.bytes += value.Size(c.rows)
	}
	return free
}

// A merge holds a page and a file of each run.
const (
	fanIn      = 512
	mergeBytes = 32 << 20
)

func (m *merger) full() bool {
	return len(m.cursors) >= fanIn || len(m.cursors) > 1 && m.bytes >= mergeBytes
}

func (m *merger) next() batch.Batch {
	if len(m.index) == 0 {
		m.gather()
		m.index = m.sorter.Sort(m.order, m.chunk.Column(), m.chunk.Len)
	}
	out := m.out.Resize(min(m.rows, len(m.index)))
	out.Type.Copy(out.Len, out.Column(), batch.Pick(m.chunk.Column(), m.index))
	m.index = m.index[out.Len:]
	return out
}

// gather fills the chunk with the rows up to the end of the page that ends first.
func (m *merger) gather() {
	first, limit := -1, unsafe.Pointer(nil)
	for i := range m.cursors {
		c := &m.cursors[i]
		if c.rows.Len == 0 && c.next != nil {
			c.read()
		}
		if c.next != nil && (limit == nil || m.order.Compare(c.last(), limit) < 0) {
			first, limit = i, c.last()
		}
	}
	m.chunk.Len = 0
	for i := range m.cursors {
		rows := m.cursors[i].rows
		n := rows.Len
		if limit != nil && i != first {
			n = m.before(rows, limit, i < first)
		}
		if n > 0 {
			m.chunk.Append(rows.Slice(0, n))
			m.cursors[i].rows = rows.Slice(n, rows.Len)
		}
	}
}

// before counts the rows that precede a key, and those equal to it if asked. Few do, so it searches from the start.
func (m *merger) before(rows batch.Batch, key unsafe.Pointer, orEqual bool) int {
	past := func(i int) bool {
		c := m.order.Compare(rows.At(i), key)
		return c > 0 || c == 0 && !orEqual
	}
	from, to := 0, 0
	for to < rows.Len && !past(to) {
		from, to = to+1, 2*to+16
	}
	return from + sort.Search(min(to, rows.Len)-from, func(i int) bool { return past(from + i) })
}
