package op

import (
	"sync"

	"github.com/sluice/sluice/internal/dataflow/lineage"
	"github.com/sluice/sluice/internal/value"
	"github.com/sluice/sluice/internal/value/batch"
	"github.com/sluice/sluice/internal/value/keys"
)

const (
	// runBytes is how much a task gathers before it hands a run of rows to the store, which may spill it. It is fixed,
	// because where runs end decides the order of keys, and the order in which values are combined.
	runBytes = 4 << 20
	// pageBytes is about the most that is stored as one segment. A merge holds a page of each run.
	pageBytes = 32 << 10
)

// collector gathers rows into a run.
type collector interface {
	add(rows batch.Batch)
	full() bool
	// take ends the run. Its rows are valid until the next add.
	take() batch.Batch
}

// filler feeds a collector, and asks whether it is full only where a gauge would end a batch. So where a run ends does
// not depend on how the rows were batched, which differs between a cache hit and a miss.
type filler struct {
	collector
	gauge value.Gauge
	rest  batch.Batch // What was left of a batch when the run filled.
}

// feed adds rows from rest, and reports whether it stopped because the run is full.
func (f *filler) feed() bool {
	for f.rest.Len > 0 {
		n := f.gauge.Add(f.rest)
		f.add(f.rest.Slice(0, n))
		if f.rest = f.rest.Slice(n, f.rest.Len); !f.gauge.Full() {
			continue
		}
		if f.gauge.Reset(); f.full() {
			return true
		}
	}
	return false
}

// fill adds rows from a stream, and reports whether the run was full before the stream ended.
func (f *filler) fill(next lineage.Stream) bool {
	for !f.feed() {
		if f.rest = next(); f.rest.Len == 0 {
			return false
		}
	}
	return true
}

// inRuns is a sink that writes each run of a collector.
func inRuns(c collector, write func(run batch.Batch), commit func()) lineage.Sink {
	f := &filler{collector: c}
	flush := func() {
		if run := c.take(); run.Len > 0 {
			write(run)
		}
	}
	return lineage.Sink{
		Add: func(rows batch.Batch) bool {
			for f.rest = rows; f.feed(); {
				flush()
			}
			return true
		},
		Close: func() { flush(); commit() },
	}
}

// pile is the collector that keeps every row.
type pile struct {
	rows  *batch.Buffer
	bytes int64
}

// spares holds a *sync.Pool for each kind of working memory. Garbage would let the heap grow to twice the budget.
var spares sync.Map

// borrow lends the task a value that an earlier task used for the same purpose, or else a fresh one.
func borrow[T any](t *lineage.Task, purpose any, fresh func() *T) *T {
	known, ok := spares.Load(purpose)
	if !ok {
		known, _ = spares.LoadOrStore(purpose, &sync.Pool{})
	}
	pool := known.(*sync.Pool)
	spare, ok := pool.Get().(*T)
	if !ok {
		spare = fresh()
	}
	t.Defer(func() { pool.Put(spare) })
	return spare
}

func newPile(t *lineage.Task, row *batch.Type) *pile {
	rows := borrow(t, row, row.Buffer)
	rows.Len = 0
	return &pile{rows: rows}
}

// table borrows a table for the keys, which is to be reset before use.
func (d *keyed) table(t *lineage.Task) *keys.Table {
	type tableOf struct{ key *batch.Type }
	return borrow(t, tableOf{d.key.Type}, d.key.NewTable)
}

// weigh returns the bytes of the rows, plus those of the indexes that sorting or grouping them takes.
func weigh(rows batch.Batch) int64 {
	return value.Size(rows) + max(0, 16-int64(rows.Type.Size))*int64(rows.Len)
}

func (p *pile) add(rows batch.Batch) {
	p.rows.Append(rows)
	p.bytes += weigh(rows)
	if rows.Len < batch.Rows/4 {
		// A few strings, such as those that pass a filter, may keep alive far more text than they hold.
		p.rows.Slice(p.rows.Len-rows.Len, p.rows.Len).Detach()
	}
}

func (p *pile) full() bool { return p.bytes >= runBytes }

func (p *pile) take() batch.Batch {
	run := p.rows.Batch
	p.rows.Len, p.bytes = 0, 0
	return run
}

// pageRows returns how many rows like these make a page.
func pageRows(rows batch.Batch) int {
	return max(1, int(pageBytes*int64(rows.Len)/max(1, weigh(rows))))
}

// grouping is a stable counting sort: the rows of group g are index[starts[g]:starts[g+1]].
type grouping struct{ index, starts []int32 }

func (g *grouping) sort(groups []int32, count int) {
	starts, index := resize(g.starts, count+2), resize(g.index, len(groups))
	clear(starts)
	for _, group := range groups {
		starts[group+2]++
	}
	for i := 2; i < len(starts); i++ {
		starts[i] += starts[i-1]
	}
	for row, group := range groups {
		index[starts[group+1]] = int32(row)
		starts[group+1]++
	}
	g.index, g.starts = index, starts[:count+1]
}

func (g *grouping) rows(group int) []int32 { return g.index[g.starts[group]:g.starts[group+1]] }
