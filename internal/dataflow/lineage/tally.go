package lineage

import (
	"cmp"
	"errors"
	"reflect"
	"slices"
	"sort"
	"sync"
	"unsafe"
	"weak"

	"github.com/sluice/sluice/internal/value"
	"github.com/sluice/sluice/internal/value/batch"
	"github.com/sluice/sluice/internal/value/udf"
)

// Tally is the state of an accumulator. It keeps the share of each partition apart, so that a partition which is
// computed again replaces its share, and so that shares are merged in an order that no timing affects.
type Tally struct {
	_       udf.Shared
	initial batch.Batch
	merge   *udf.Func

	// original is false in a worker's copy.
	original bool `ship:"-"`
	counted  `ship:"-"`
}

type counted struct {
	mu      sync.Mutex
	direct  total // The initial value and what was added outside tasks.
	sources []*source
	index   map[weak.Pointer[Dataset]]*source
}

// source holds the shares of one data set or action, in partition order.
type source struct {
	id     int
	shares []*share
}

// NewTally starts from the only value in a slice. merge is a func(T, T) T, or nil to add numbers.
func NewTally(initial any, merge *udf.Func) *Tally {
	t := &Tally{initial: owned(batch.Of(initial)), original: true}
	if merge == nil {
		merge = sums[t.initial.Type.Go.Kind()]
	}
	if merge.Err != nil {
		panic(merge.Err)
	}
	t.merge = merge
	t.clear()
	return t
}

// sums are compiled, which a sum written in generic code would not be in a cell.
var sums = map[reflect.Kind]*udf.Func{
	reflect.Int: sum[int](), reflect.Int8: sum[int8](), reflect.Int16: sum[int16](), reflect.Int32: sum[int32](),
	reflect.Int64: sum[int64](), reflect.Uint: sum[uint](), reflect.Uint8: sum[uint8](), reflect.Uint16: sum[uint16](),
	reflect.Uint32: sum[uint32](), reflect.Uint64: sum[uint64](), reflect.Uintptr: sum[uintptr](),
	reflect.Float32: sum[float32](), reflect.Float64: sum[float64](),
}

func sum[T cmp.Ordered]() *udf.Func {
	return adding[T]{}.Func()
}

type adding[T cmp.Ordered] struct{}

func (a adding[T]) Func() *udf.Func {
	return &udf.Func{Remake: a, Loop: func(_ int, c []udf.Column, _ *int) {
		*(*T)(c[2].Base) = *(*T)(c[0].Base) + *(*T)(c[1].Base)
	}}
}

// total is a running merge. It is empty until the first value, so a merge function needs no identity.
type total struct {
	value   batch.Batch
	columns [3]udf.Column
	at      int
}

// add gives the merge a copy of the value, which it may keep or change.
func (r *total) add(t *Tally, at unsafe.Pointer) {
	if one := (batch.Batch{Type: t.initial.Type, Base: at, Len: 1}); r.value.Len == 0 {
		r.value = owned(one)
		return
	} else if one.Type.Mutable && t.merge.Access.Drops&2 == 0 {
		at = value.Clone(one).Base
	}
	r.columns[0].Base, r.columns[1].Base, r.columns[2].Base = r.value.Base, at, r.value.Base
	t.merge.Loop(1, r.columns[:], &r.at)
}

// owned returns a copy that a merge may update.
func owned(one batch.Batch) batch.Batch {
	one = one.Clone()
	if err := value.Own(one); err != nil {
		panic(err)
	}
	return one
}

func (t *Tally) mustExist() {
	if t == nil {
		panic(errors.New("the accumulator is unset; make one with engine.Accumulator"))
	}
}

func (t *Tally) mustBeOutsideTasks(method string) {
	if t.mustExist(); currentTask() != nil || !t.original {
		panic(errors.New("a task can only add to an accumulator; call " + method + " after the action"))
	}
}

// Add merges the value at an address into the share of the running task, or outside one into the total.
func (t *Tally) Add(at unsafe.Pointer) {
	t.mustExist()
	if task := currentTask(); task != nil {
		task.calling.share(t).add(at)
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.direct.add(t, at)
	if !t.original {
		strays.Store(t, true)
	}
}

// accept takes a finished share. Of two passes over a partition the longer counts, since an action may stop early.
func (t *Tally) accept(s *share) {
	t.mu.Lock()
	defer t.mu.Unlock()
	from := t.index[s.origin.dataset]
	if from == nil {
		from = &source{id: s.origin.id}
		t.index[s.origin.dataset] = from
		t.sources = slices.Insert(t.sources, sort.Search(len(t.sources), func(i int) bool { return t.sources[i].id > from.id }), from)
	}
	end := sort.Search(len(from.shares), func(i int) bool { return from.shares[i].origin.follows(s.origin) })
	for i := end - 1; i >= 0 && !s.origin.follows(from.shares[i].origin); i-- {
		if old := from.shares[i]; old.origin == s.origin {
			if s.adds > old.adds {
				from.shares[i] = s
			}
			return
		}
	}
	from.shares = slices.Insert(from.shares, end, s)
}

func (o origin) follows(p origin) bool {
	if o.sink != p.sink {
		return p.sink
	}
	return o.partition > p.partition
}

// Value returns a slice of one value: a copy of the merge of everything counted.
func (t *Tally) Value() any {
	t.mustBeOutsideTasks("Value")
	t.mu.Lock()
	all := total{value: value.Clone(t.direct.value)}
	var shares []*share
	for _, from := range t.sources {
		shares = append(shares, from.shares...)
	}
	t.mu.Unlock()
	for _, s := range shares {
		all.add(t, s.value.Base)
	}
	return all.value.Value().Interface()
}

// Reset returns to the initial value, and forgets which partitions were counted.
func (t *Tally) Reset() {
	t.mustBeOutsideTasks("Reset")
	t.clear()
}

func (t *Tally) clear() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.direct, t.sources, t.index = total{value: value.Clone(t.initial)}, nil, map[weak.Pointer[Dataset]]*source{}
}
