package op

import (
	"fmt"
	"reflect"
	"slices"
	"unsafe"

	"github.com/sluice/sluice/internal/dataflow/lineage"
	"github.com/sluice/sluice/internal/value"
	"github.com/sluice/sluice/internal/value/batch"
	"github.com/sluice/sluice/internal/value/udf"
)

// Filter applies a func(T) bool.
func Filter(parent *lineage.Node, fn *udf.Func) *lineage.Node {
	d := derive("Filter", parent.Type.Go, parent)
	d.recipe(Filter, parent, fn)
	d.Partitioner = parent.Partitioner
	return d.step(parent, fn, func(_ *lineage.Task, f *lineage.Caller) lineage.Step {
		var verdicts []uint8 // Booleans read as 0 or 1, which spares a branch that cannot be predicted.
		var index []int32
		out := d.Type.Buffer()
		return lineage.Transform(func(in batch.Batch) batch.Batch {
			verdicts, index = resize(verdicts, in.Len), resize(index, in.Len)
			f.Call(in.Len, in.Column(), columnOf(verdicts))
			kept := positions(verdicts, index)
			if kept == in.Len {
				return in
			}
			in.Type.Copy(kept, out.Resize(kept).Column(), batch.Pick(in.Column(), index))
			return out.Batch
		})
	})
}

// positions stores the places of the ones in index, and counts them.
func positions(verdicts []uint8, index []int32) (kept int) {
	for i, verdict := range verdicts {
		index[kept] = int32(i)
		kept += int(verdict)
	}
	return kept
}

func resize[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }

func columnOf[T any](s []T) udf.Column {
	return udf.Column{Base: unsafe.Pointer(unsafe.SliceData(s)), Stride: unsafe.Sizeof(s[0])}
}

// FlatMap applies a func(T) []U.
func FlatMap(parent *lineage.Node, fn *udf.Func) *lineage.Node {
	d := derive("FlatMap", fn.Type.Out(0).Elem(), parent)
	d.recipe(FlatMap, parent, fn)
	return d.step(parent, fn, func(_ *lineage.Task, f *lineage.Caller) lineage.Step {
		s := &flatMap{out: d.Type.Buffer(), calls: 1, settled: fn.Access.Settled}
		s.f = f.Taking(s.take)
		return s
	})
}

type flatMap struct {
	f       *lineage.Caller
	in      batch.Batch
	calls   int // How many rows to expand at once for about a batch of results.
	wanted  int // The size of the last batch fed tells how eager the consumer is.
	results []batch.Header
	out     *batch.Buffer
	settled bool
	border  value.Border
	gauge   value.Gauge
}

func (s *flatMap) take(result unsafe.Pointer) {
	list := (*batch.Header)(result)
	added := s.out.Extend(list.Len)
	if added.CopyFrom(batch.Batch{Type: added.Type, Base: list.Base, Len: list.Len}); !s.settled {
		s.border.Receive(added)
	}
}

func (s *flatMap) Feed(rows batch.Batch) { s.in, s.wanted = rows, min(rows.Len, batch.Rows/2) }

func (s *flatMap) Next() batch.Batch {
	const mostCalls = 64 // What they make is weighed only afterwards.
	s.out.Len = 0
	for s.gauge.Reset(); s.in.Len > 0 && s.out.Len < s.wanted && !s.gauge.Full(); {
		n, before := min(s.calls, s.in.Len), s.out.Len
		s.results = resize(s.results, n)
		s.f.Call(n, s.in.Column(), columnOf(s.results))
		s.in = s.in.Slice(n, s.in.Len)
		made := s.out.Slice(before, s.out.Len)
		if fit := s.gauge.Add(made); s.gauge.Full() {
			s.calls = max(1, n*fit/made.Len/2)
		} else {
			s.calls = min(2*s.calls, mostCalls)
		}
	}
	return s.out.Batch
}

// MapPartitions applies a function of a slice from each parent. Before those it may take the partition's number, and
// before that a context; after its rows it may return an error.
func MapPartitions(operator string, fn *udf.Func, options []Option, parents ...*lineage.Node) *lineage.Node {
	d := derive(operator, fn.Type.Out(0).Elem(), parents...)
	d.recipe(MapPartitions, operator, fn, options, parents)
	if d.settings(options, string(PreservePartitioning)).flags[PreservePartitioning] {
		d.Partitioner = parents[0].Partitioner
	}
	plan := &lineage.Plan{Func: fn, Source: func(t *lineage.Task, inputs []batch.Batch) lineage.Stream {
		ctx, partition := t.Ctx, t.Partition
		var result batch.Header
		var err error
		columns := []udf.Column{{Base: unsafe.Pointer(&ctx)}, {Base: unsafe.Pointer(&partition)}}
		columns = columns[len(columns)+len(inputs)-fn.Type.NumIn():]
		for _, in := range inputs {
			columns = append(columns, lendPartition(in, fn, len(columns)))
		}
		columns = append(columns, udf.Column{Base: unsafe.Pointer(&result)}, udf.Column{Base: unsafe.Pointer(&err)})
		t.Caller(fn).Bare().Call(1, columns[:fn.Type.NumIn()+fn.Type.NumOut()]...)
		t.Must(err)
		t.Check() // A cancelled function may have returned only some of its rows.
		return receivePartition(t, batch.Batch{Type: d.Type, Base: result.Base, Len: result.Len}, fn)
	}}
	for _, parent := range parents {
		plan.Parents = append(plan.Parents, parent.Dataset)
		d.checkAligned(parent)
	}
	return d.finish(plan)
}

// lendPartition makes a shallow copy of a partition into an argument of fn.
func lendPartition(rows batch.Batch, fn *udf.Func, parameter int) udf.Column {
	if fn.Access.Reads&(1<<parameter) == 0 {
		value.Lend(rows)
	}
	return udf.Column{Base: unsafe.Pointer(&batch.Header{Base: rows.Base, Len: rows.Len, Cap: rows.Len})}
}

// receivePartition streams the rows that fn has returned.
func receivePartition(t *lineage.Task, rows batch.Batch, fn *udf.Func) lineage.Stream {
	if fn.Access.Settled || !value.Changeable(rows.Type.Go) {
		return lineage.Once(rows)
	}
	next, out, border := t.Rebatch(lineage.Once(rows)), rows.Type.Buffer(), new(value.Border)
	return func() batch.Batch {
		out.Len = 0
		out.Append(next())
		border.Receive(out.Batch)
		return out.Batch
	}
}

func (d draft) checkAligned(parent *lineage.Node) {
	if parent.Partitions != d.Partitions {
		d.check(fmt.Errorf("the inputs have %d and %d partitions, and must have equally many", d.Partitions, parent.Partitions))
	}
}

// Glom makes each partition one row.
func Glom(parent *lineage.Node) *lineage.Node {
	d := derive("Glom", reflect.SliceOf(parent.Type.Go), parent)
	d.recipe(Glom, parent)
	return d.finish(&lineage.Plan{
		Parents: []*lineage.Dataset{parent.Dataset},
		Source: func(_ *lineage.Task, inputs []batch.Batch) lineage.Stream {
			rows, out := inputs[0], d.Type.Make(1)
			if rows.Len == 0 {
				rows = parent.Type.Make(0)
			}
			out.Value().Index(0).Set(rows.Value())
			return lineage.Once(out)
		},
	})
}
