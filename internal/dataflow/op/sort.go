package op

import (
	"cmp"
	"math/rand/v2"
	"reflect"
	"slices"
	"sort"
	"sync"
	"unsafe"

	"github.com/sluice/sluice/internal/dataflow/lineage"
	"github.com/sluice/sluice/internal/dataflow/storage"
	"github.com/sluice/sluice/internal/value/batch"
	"github.com/sluice/sluice/internal/value/keys"
	"github.com/sluice/sluice/internal/value/udf"
)

// SortByKey orders pairs by key.
func SortByKey(parent *lineage.Node, options []Option) *lineage.Node {
	return ordering{"SortByKey", nil, parent.Type.Go, options}.sort(parent)
}

// SortBy orders rows by a func(T) K, which it calls once for each. They are sorted as pairs of the given type.
func SortBy(parent *lineage.Node, fn *udf.Func, pair reflect.Type, options []Option) *lineage.Node {
	return ordering{"SortBy", fn, pair, options}.sort(parent)
}

// ordering is a sort as it was asked for.
type ordering struct {
	operator string
	fn       *udf.Func // Nil if the rows are pairs already.
	row      reflect.Type
	options  []Option
}

func (o ordering) sort(parent *lineage.Node) *lineage.Node {
	if onCluster(parent) {
		return o.divide(o.sortedRuns(parent), parent.Type.Go)
	}
	s := o.sorter(parent.Type.Go, parent)
	s.output = s.shuffle(parent, s.row, s.write)
	s.plan.Func = o.fn
	s.plan.Source = func(t *lineage.Task, _ []batch.Batch) lineage.Stream { return s.values(s.read(t)) }
	return s.finish(s.plan)
}

// keyedSink puts the keys before the rows on their way to a sink, unless they have them.
func (s *sorter) keyedSink(t *lineage.Task, sink lineage.Sink) lineage.Sink {
	if s.fn == nil {
		return sink
	}
	f, pairs, value := t.Caller(s.fn), s.row.Buffer(), s.row.Field(1)
	return lineage.Sink{Close: sink.Close, Add: func(rows batch.Batch) bool {
		f.Call(rows.Len, rows.Column(), pairs.Resize(rows.Len).Column())
		value.Copy(rows.Len, pairs.Field(value), rows.Column())
		return sink.Add(pairs.Batch)
	}}
}

// values undoes keyedSink.
func (s *sorter) values(next lineage.Stream) lineage.Stream {
	if s.fn == nil {
		return next
	}
	value := s.row.Field(1)
	out := value.Buffer()
	return func() batch.Batch {
		pairs := next()
		value.Copy(pairs.Len, out.Resize(pairs.Len).Column(), pairs.Field(value))
		return out.Batch
	}
}

// sorter is an external merge sort. The first stage stores sorted runs, each with a sample of its keys. The samples
// then decide the partitions' bounds, and each partition merges its range of every run. So the input is computed once.
type sorter struct {
	*keyed
	fn             *udf.Func
	inputs, ranges int // The numbers of partitions before and after.
	descending     bool
	order          keys.Order
	row            *batch.Type
	output         *storage.Set

	once   sync.Once
	bounds batch.Batch // In sorted order, the largest key of each partition but the one with the largest of all.
}

func (o ordering) sorter(result reflect.Type, parent *lineage.Node) *sorter {
	d := withKey(derive(o.operator, result, parent), o.row.Field(0).Type)
	settings := d.settings(o.options, partitionsOption, string(Descending))
	d.Partitions = cmp.Or(settings.partitions, parent.Partitions)
	descending := settings.flags[Descending]
	return &sorter{
		keyed: d, fn: o.fn, descending: descending, order: d.key.Order(descending), row: batch.TypeOf(o.row),
		inputs: parent.Partitions, ranges: d.Partitions,
	}
}

// sortedRun describes rows stored as pages with consecutive tags.
type sortedRun struct {
	slot, firstTag int
	perPage        int
	fences         batch.Batch // The first key of each page.
	samples        batch.Batch
	weight         float64 // How many rows a sample stands for.
}

func (s *sorter) write(t *lineage.Task, w *storage.Writer) lineage.Sink {
	var runs []sortedRun
	tag := 0
	return s.keyedSink(t, s.inSortedRuns(t, func(rows batch.Batch, index []int32, run sortedRun) {
		run.slot, run.firstTag, run.perPage = t.Partition, tag, pageRows(rows)
		run.fences = s.every(run.perPage, 0, rows, index)
		for page := range slices.Chunk(index, run.perPage) {
			t.Must(w.AddPicked(tag, rows, page))
			tag++
		}
		runs = append(runs, run)
	}, func() { t.Must(w.Commit(runs)) }))
}

// inSortedRuns is a sink that writes each run, given its order and its samples.
func (s *sorter) inSortedRuns(t *lineage.Task, write func(batch.Batch, []int32, sortedRun), commit func()) lineage.Sink {
	sorter := borrow(t, "sorter", func() *keys.Sorter { return &keys.Sorter{} })
	// If every run were sampled at the same ranks, the samples would bunch.
	offsets := rand.New(rand.NewPCG(uint64(t.Partition), 0)) //nolint:gosec // It must repeat.
	runs := 0
	return inRuns(newPile(t, s.row), func(rows batch.Batch) {
		runs++
		index := sorter.Sort(s.order, rows.Column(), rows.Len)
		stride := max(1, rows.Len/max(128, 16*s.ranges/(s.inputs*runs)))
		samples := s.every(stride, offsets.IntN(stride), rows, index)
		write(rows, index, sortedRun{samples: samples, weight: float64(rows.Len) / float64(samples.Len)})
	}, commit)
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
func (s *sorter) chooseBounds(runs []sortedRun) {
	samples, bounds, rising := s.key.Buffer(), s.key.Buffer(), s.key.Order(false)
	var weights []float64
	var total, passed float64
	for _, run := range runs {
		samples.Append(run.samples)
		for range run.samples.Len {
			weights, total = append(weights, run.weight), total+run.weight
		}
	}
	for _, i := range new(keys.Sorter).Sort(rising, samples.Column(), samples.Len) {
		passed += weights[i]
		due := bounds.Len < s.Partitions-1 && passed >= total*float64(bounds.Len+1)/float64(s.Partitions)
		if due && (bounds.Len == 0 || rising.Compare(bounds.At(bounds.Len-1), samples.At(int(i))) < 0) {
			bounds.Append(samples.Slice(int(i), int(i)+1))
		}
	}
	s.bounds = bounds.Gather(new(keys.Sorter).Sort(s.order, bounds.Column(), bounds.Len))
}

// fanIn is the most runs that are merged at once. It bounds the pages in memory and the open files.
const fanIn = 512

// source opens a sorted stream, and returns with it what frees its file or block.
type source func() (next lineage.Stream, free func())

func (s *sorter) read(t *lineage.Task) lineage.Stream {
	var runs []sortedRun
	for slot := range s.output.Len() {
		runs = append(runs, indexOf[[]sortedRun](t, s.output, slot)...)
	}
	if s.once.Do(func() { s.chooseBounds(runs) }); t.Partition > s.bounds.Len {
		return lineage.Once(batch.Batch{})
	}
	var sources []source
	perPage := batch.Rows
	for i := range runs {
		if s.before(t.Partition+1, runs[i].fences) > 0 {
			sources, perPage = append(sources, s.slice(t, &runs[i])), min(perPage, runs[i].perPage)
		}
	}
	return s.mergeAll(t, sources, perPage)
}

func (s *sorter) mergeAll(t *lineage.Task, sources []source, perPage int) lineage.Stream {
	for len(sources) > fanIn {
		var longer []source
		for some := range slices.Chunk(sources, fanIn) {
			longer = append(longer, s.store(t, some, perPage))
		}
		sources = longer
	}
	next, _ := s.merge(sources, perPage) // The task frees them.
	return next
}

func (s *sorter) merge(sources []source, perPage int) (lineage.Stream, []func()) {
	m := &merger{order: s.order, out: s.row.Buffer(), rows: perPage}
	var frees []func()
	for _, open := range sources {
		next, free := open()
		m.add(next)
		frees = append(frees, free)
	}
	return m.next, frees
}

// store merges some sources into a block of the task's own.
func (s *sorter) store(t *lineage.Task, sources []source, perPage int) source {
	set, w := s.scratch(t, s.row)
	next, frees := s.merge(sources, perPage)
	for rows := next(); rows.Len > 0; rows = next() {
		t.Check()
		t.Must(w.Add(0, rows.Clone()))
	}
	t.Must(w.Commit(nil))
	for _, free := range frees {
		free()
	}
	return func() (lineage.Stream, func()) {
		r, err := set.Open(0, 0, 0)
		t.Must(err)
		return t.Read(r), set.Release
	}
}

// before counts the sorted rows that belong to partitions before p.
func (s *sorter) before(p int, rows batch.Batch) int {
	switch {
	case p == 0:
		return 0
	case p > s.bounds.Len:
		return rows.Len
	}
	return sort.Search(rows.Len, func(i int) bool { return s.follows(rows.At(i), s.bounds.At(p-1)) })
}

// follows reports whether a key belongs to a partition after a bound.
func (s *sorter) follows(key, bound unsafe.Pointer) bool {
	c := s.order.Compare(key, bound)
	return c > 0 || c == 0 && s.descending
}

// slice is the source of the rows of a run that belong to the task's partition.
func (s *sorter) slice(t *lineage.Task, run *sortedRun) source {
	return func() (lineage.Stream, func()) {
		first, last := max(0, s.before(t.Partition, run.fences)-1), s.before(t.Partition+1, run.fences)-1
		r, err := s.output.Open(run.slot, run.firstTag+first, run.firstTag+last)
		t.Must(err)
		pages := t.Read(r)
		return func() batch.Batch {
			for {
				page := pages()
				if page.Len == 0 {
					return page
				}
				if rows := page.Slice(s.before(t.Partition, page), s.before(t.Partition+1, page)); rows.Len > 0 {
					return rows
				}
			}
		}, r.Close
	}
}
