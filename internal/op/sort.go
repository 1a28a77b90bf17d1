package op

import (
	"cmp"
	"math"
	"sort"
	"sync"
	"unsafe"

	"github.com/sluice/sluice/internal/batch"
	"github.com/sluice/sluice/internal/keys"
	"github.com/sluice/sluice/internal/lineage"
	"github.com/sluice/sluice/internal/storage"
)

// SortByKey is an external merge sort. The first stage stores sorted runs, each with a sample of its keys. The samples
// then decide the partitions' bounds, and each partition merges its range of every run. So the input is computed once.
func SortByKey(parent *lineage.Node, options []Option) *lineage.Node {
	d := deriveKeyed("SortByKey", parent.Type.Go, parent)
	settings := d.settings(options, partitionsOption, string(Descending))
	d.Partitions = cmp.Or(settings.partitions, parent.Partitions)
	s := &sorter{key: d.key, order: d.key.Order(settings.flags[Descending]), row: d.Type, partitions: d.Partitions}
	s.output = d.shuffle(parent, s.write)
	d.plan.Source = s.read
	return d.finish(d.plan)
}

type sorter struct {
	key        *keys.Type
	order      keys.Order
	row        *batch.Type
	partitions int
	output     *storage.Set

	once   sync.Once
	bounds batch.Batch // The last key of each partition but the final one.
}

// sortedRun describes rows stored under consecutive tags, a page of batch.Rows to each.
type sortedRun struct {
	firstTag int
	fences   batch.Batch // The first key of each page.
	samples  batch.Batch
	weight   float64 // How many rows a sample stands for.
}

func (s *sorter) write(t *lineage.Task, w *storage.Writer) lineage.Sink {
	var runs []sortedRun
	tag := 0
	return inRuns(pileOf(s.row)(t), func(rows batch.Batch) {
		index := s.order.Sort(rows.Column(), rows.Len)
		run := sortedRun{firstTag: tag, fences: s.every(batch.Rows, 0, rows, index)}
		stride := max(1, rows.Len/max(128, 4*s.partitions))
		run.samples = s.every(stride, stride/2, rows, index)
		run.weight = float64(rows.Len) / float64(run.samples.Len)
		for from := 0; from < rows.Len; from, tag = from+batch.Rows, tag+1 {
			t.Must(w.Add(tag, rows.Gather(index[from:min(from+batch.Rows, rows.Len)])))
		}
		runs = append(runs, run)
	}, func() { t.Must(w.Commit(runs)) })
}

// every copies the keys at regular places in the sorted order.
func (s *sorter) every(stride, first int, rows batch.Batch, index []int32) batch.Batch {
	var picked []int32
	for i := first; i < len(index); i += stride {
		picked = append(picked, index[i])
	}
	found := s.key.Make(len(picked))
	s.key.Copy(found.Len, found.Column(), batch.Pick(rows.Column(), picked))
	found.Detach()
	return found
}

// chooseBounds cuts the samples into parts of equal weight. With few distinct keys, the last partitions stay empty.
func (s *sorter) chooseBounds(blocks [][]sortedRun) {
	samples, bounds := s.key.Buffer(), s.key.Buffer()
	var weights []float64
	var total, passed float64
	for _, runs := range blocks {
		for _, run := range runs {
			samples.Append(run.samples)
			for range run.samples.Len {
				weights, total = append(weights, run.weight), total+run.weight
			}
		}
	}
	for _, i := range s.order.Sort(samples.Column(), samples.Len) {
		passed += weights[i]
		due := bounds.Len < s.partitions-1 && passed >= total*float64(bounds.Len+1)/float64(s.partitions)
		if due && (bounds.Len == 0 || s.order.Compare(bounds.At(bounds.Len-1), samples.At(int(i))) < 0) {
			bounds.Append(samples.Slice(int(i), int(i)+1))
		}
	}
	s.bounds = bounds.Batch
}

func (s *sorter) read(t *lineage.Task, _ []batch.Batch) lineage.Stream {
	blocks := make([][]sortedRun, s.output.Len())
	for i := range blocks {
		if block := s.output.Block(i); block != nil {
			blocks[i] = block.Index.([]sortedRun)
		} else {
			t.Must(storage.ErrLost)
		}
	}
	s.once.Do(func() { s.chooseBounds(blocks) })
	if t.Partition > s.bounds.Len {
		return lineage.Once(batch.Batch{})
	}
	m := &merger{order: s.order, out: s.row.Buffer()}
	for i, runs := range blocks {
		r, err := s.output.Open(i, 0, math.MaxInt)
		t.Must(err)
		t.Defer(r.Close)
		for _, run := range runs {
			m.add(s.slice(t, r, run))
		}
	}
	return m.next
}

// slice streams the rows of a run that belong to the task's partition.
func (s *sorter) slice(t *lineage.Task, block *storage.Reader, run sortedRun) lineage.Stream {
	// before counts the sorted rows that belong to partitions before p.
	before := func(p int, rows batch.Batch) int {
		switch {
		case p == 0:
			return 0
		case p > s.bounds.Len:
			return rows.Len
		}
		return sort.Search(rows.Len, func(i int) bool { return s.order.Compare(rows.At(i), s.bounds.At(p-1)) > 0 })
	}
	first, last := max(0, before(t.Partition, run.fences)-1), before(t.Partition+1, run.fences)-1
	pages := block.Part(run.firstTag+first, run.firstTag+last)
	return func() batch.Batch {
		for {
			page, err := pages.Next()
			if t.Must(err); page.Len == 0 {
				return page
			}
			if rows := page.Slice(before(t.Partition, page), before(t.Partition+1, page)); rows.Len > 0 {
				return rows
			}
		}
	}
}

// merger interleaves sorted streams. Of equal keys, that of the stream added first comes first.
type merger struct {
	order   keys.Order
	cursors []cursor
	heap    []head
	out     *batch.Buffer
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
	out, n := m.out.Resize(batch.Rows), 0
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
