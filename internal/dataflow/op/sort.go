package op

import (
	"cmp"
	"math/rand/v2"
	"reflect"
	"sort"
	"sync"
	"unsafe"

	"github.com/sluice/sluice/internal/dataflow/lineage"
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

// SortFunc orders rows by a func(T, T) int.
func SortFunc(parent *lineage.Node, compare *udf.Func, options []Option) *lineage.Node {
	return ordering{"SortFunc", compare, parent.Type.Go, options}.sort(parent)
}

// ordering is a sort as it was asked for.
type ordering struct {
	operator string
	fn       *udf.Func // It gives a key or compares two rows. Nil if the rows are pairs already.
	row      reflect.Type
	options  []Option
}

func (o ordering) sort(parent *lineage.Node) *lineage.Node {
	s := o.sorter(parent)
	s.recipe(o.sort, parent)
	runs := s.shuffle(parent, s.row, s.write)
	runs.Ranges = s
	s.plan.Func = o.fn
	s.plan.Source = func(t *lineage.Task, _ []batch.Batch) lineage.Stream {
		return s.values(s.mergeAll(t, t.Exchange.FetchRuns(t, runs)))
	}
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
	fn         *udf.Func // Nil unless it gives the keys.
	compare    *udf.Func // If not nil, the rows are their own keys.
	inputs     int       // The number of partitions before.
	descending bool
	row        *batch.Type

	mu     sync.Mutex
	bounds batch.Batch // In sorted order, the largest key of each partition but the one with the largest of all.
}

func (o ordering) sorter(parent *lineage.Node) *sorter {
	d, s := derive(o.operator, parent.Type.Go, parent), &sorter{row: batch.TypeOf(o.row), inputs: parent.Partitions}
	if o.fn != nil && o.fn.Type.NumIn() == 2 {
		s.keyed, s.compare = &keyed{draft: d, key: keys.Uncompared(o.row), plan: &lineage.Plan{}}, o.fn
	} else {
		s.keyed, s.fn = withKey(d, o.row.Field(0).Type), o.fn
	}
	settings := d.settings(o.options, partitionsOption, string(Descending))
	d.Partitions, s.descending = cmp.Or(settings.partitions, parent.Partitions), settings.flags[Descending]
	return s
}

// order is for one task, which calls the user's comparison if there is one.
func (s *sorter) order(t *lineage.Task, descending bool) keys.Order {
	if s.compare == nil {
		return s.key.Order(descending)
	}
	return keys.OrderBy(comparison(t.Caller(s.compare)), descending)
}

// comparison calls a func(T, T) int.
func comparison(f *lineage.Caller) func(a, b unsafe.Pointer) int {
	verdict := make([]int, 1)
	return func(a, b unsafe.Pointer) int {
		f.Call(1, udf.Column{Base: a}, udf.Column{Base: b}, columnOf(verdict))
		return verdict[0]
	}
}

func (s *sorter) write(t *lineage.Task, out lineage.Outlet) lineage.Sink {
	sorter := borrow(t, "sorter", func() *keys.Sorter { return &keys.Sorter{} })
	// If every run were sampled at the same ranks, the samples would bunch.
	offsets := rand.New(rand.NewPCG(uint64(t.Partition), 0)) //nolint:gosec // It must repeat.
	runs, order := 0, s.order(t, s.descending)
	return s.keyedSink(t, inRuns(newPile(t, s.row), func(rows batch.Batch) {
		runs++
		index := sorter.Sort(order, rows.Column(), rows.Len)
		stride := max(1, rows.Len/max(128, 16*s.Partitions/(s.inputs*runs)))
		if s.compare != nil { // The samples are whole rows, which may be large.
			stride = max(stride, min(rows.Len, int(weigh(rows)/pageBytes)))
		}
		samples := s.Keys(stride, offsets.IntN(stride), rows, index)
		out.Sorted(rows, index, lineage.Sample{Keys: samples, Weight: float64(rows.Len) / float64(samples.Len)})
	}, out.Commit))
}

// Keys implements lineage.Ranges.
func (s *sorter) Keys(stride, first int, rows batch.Batch, index []int32) batch.Batch {
	var picked []int32
	for i := first; i < len(index); i += stride {
		picked = append(picked, index[i])
	}
	found := s.key.Make(len(picked))
	s.key.Copy(found.Len, found.Column(), batch.Pick(rows.Column(), picked))
	found.Detach()
	return found
}

// Bounds implements lineage.Ranges.
func (s *sorter) Bounds(t *lineage.Task, samples func() []lineage.Sample) batch.Batch {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.bounds.Type == nil {
		s.chooseBounds(t, samples())
	}
	return s.bounds
}

// chooseBounds cuts the samples into parts of equal weight. With few distinct keys, the last partitions stay empty.
func (s *sorter) chooseBounds(t *lineage.Task, runs []lineage.Sample) {
	samples, bounds, rising := s.key.Buffer(), s.key.Buffer(), s.order(t, false)
	var weights []float64
	var total, passed float64
	for _, run := range runs {
		samples.Append(run.Keys)
		for range run.Keys.Len {
			weights, total = append(weights, run.Weight), total+run.Weight
		}
	}
	for _, i := range new(keys.Sorter).Sort(rising, samples.Column(), samples.Len) {
		passed += weights[i]
		due := bounds.Len < s.Partitions-1 && passed >= total*float64(bounds.Len+1)/float64(s.Partitions)
		if due && (bounds.Len == 0 || rising.Compare(bounds.At(bounds.Len-1), samples.At(int(i))) < 0) {
			bounds.Append(samples.Slice(int(i), int(i)+1))
		}
	}
	s.bounds = bounds.Gather(new(keys.Sorter).Sort(s.order(t, s.descending), bounds.Column(), bounds.Len))
}

// mergeAll merges as many neighbouring runs as fit into a longer one, until all fit.
func (s *sorter) mergeAll(t *lineage.Task, runs []lineage.SortedRun) lineage.Stream {
	sorter := borrow(t, "sorter", func() *keys.Sorter { return &keys.Sorter{} })
	var longer []lineage.SortedRun
	for {
		m := &merger{order: s.order(t, s.descending), sorter: sorter, chunk: s.row.Buffer(), out: s.row.Buffer(), rows: batch.Rows}
		var frees []func()
		for ; len(runs) > 0 && !m.full(); runs = runs[1:] {
			frees = append(frees, m.add(runs[0]))
		}
		if len(runs) == 0 && longer == nil {
			return m.next // The task frees them.
		}
		longer = append(longer, s.store(t, m))
		for _, free := range frees {
			free()
		}
		if len(runs) == 0 {
			runs, longer = longer, nil
		}
	}
}

// store merges into a block of the task's own.
func (s *sorter) store(t *lineage.Task, m *merger) lineage.SortedRun {
	set, w := t.Scratch(s.Engine.Store(), s.row)
	for rows := m.next(); rows.Len > 0; rows = m.next() {
		t.Check()
		t.Must(w.Add(0, rows.Clone()))
	}
	t.Must(w.Commit(nil))
	return lineage.SortedRun{PageRows: m.rows, Open: func() (lineage.Stream, func()) {
		r, err := set.Open(0, 0, 0)
		t.Must(err)
		return t.Read(r), set.Release
	}}
}

// Before implements lineage.Ranges.
func (s *sorter) Before(t *lineage.Task, bounds batch.Batch, p int, rows batch.Batch) int {
	switch {
	case p == 0:
		return 0
	case p > bounds.Len:
		return rows.Len
	}
	order := s.order(t, s.descending)
	return sort.Search(rows.Len, func(i int) bool {
		c := order.Compare(rows.At(i), bounds.At(p-1))
		return c > 0 || c == 0 && s.descending
	})
}
