package op

import (
	"errors"
	"reflect"
	"sync/atomic"

	"github.com/sluice/sluice/internal/dataflow/lineage"
	"github.com/sluice/sluice/internal/dataflow/scheduler"
	"github.com/sluice/sluice/internal/value/batch"
)

// Zip pairs the rows at the same place in two data sets.
func Zip(left, right *lineage.Node, pair reflect.Type) *lineage.Node {
	d := derive("Zip", pair, left, right)
	d.recipe(Zip, left, right, pair)
	d.checkAligned(right)
	key, value := d.Type.Field(0), d.Type.Field(1)
	return d.streamed(&lineage.Plan{Source: func(t *lineage.Task, _ []batch.Batch) lineage.Stream {
		nextA, nextB := scheduler.Read(t, left.Dataset, t.Partition), scheduler.Read(t, right.Dataset, t.Partition)
		var a, b batch.Batch
		out := d.Type.Buffer()
		return func() batch.Batch {
			if a.Len == 0 {
				a = nextA()
			}
			if b.Len == 0 {
				b = nextB()
			}
			if (a.Len == 0) != (b.Len == 0) {
				t.Must(errors.New("the inputs have different numbers of rows in this partition; use ZipWithIndex and Join"))
			}
			if n := out.Resize(min(a.Len, b.Len)).Len; n > 0 {
				key.Copy(n, out.Field(key), a.Column())
				value.Copy(n, out.Field(value), b.Column())
				a, b = a.Slice(n, a.Len), b.Slice(n, b.Len)
			}
			return out.Batch
		}
	}}, left, right)
}

// numberRows pairs rows with an int64 that starts at first and grows by step.
func numberRows(pair *batch.Type, first, step int64) func(batch.Batch) batch.Batch {
	key, value, out := pair.Field(0), pair.Field(1), pair.Buffer()
	var numbers []int64
	return func(in batch.Batch) batch.Batch {
		numbers = resize(numbers, in.Len)
		for i := range numbers {
			numbers[i], first = first, first+step
		}
		key.Copy(in.Len, out.Resize(in.Len).Field(key), in.Column())
		value.Copy(in.Len, out.Field(value), columnOf(numbers))
		return out.Batch
	}
}

// ZipWithUniqueID numbers the rows of partition p of n with p, p+n, p+2n and so on.
func ZipWithUniqueID(parent *lineage.Node, pair reflect.Type) *lineage.Node {
	return zipWithUniqueID(parent, pair, lineage.NewWitness(nil))
}

func zipWithUniqueID(parent *lineage.Node, pair reflect.Type, w *lineage.Witness) *lineage.Node {
	d := derive("ZipWithUniqueID", pair, parent)
	d.recipe(zipWithUniqueID, parent, pair, w)
	return d.byPosition(parent, w, func(t *lineage.Task) lineage.Step {
		return lineage.Transform(numberRows(d.Type, int64(t.Partition), int64(d.Partitions)))
	})
}

// ZipWithIndex numbers the rows from 0. A stage of the first job that needs it counts the rows of each partition.
func ZipWithIndex(parent *lineage.Node, pair reflect.Type) *lineage.Node {
	return zipWithIndex(parent, pair, lineage.NewWitness(nil))
}

func zipWithIndex(parent *lineage.Node, pair reflect.Type, w *lineage.Witness) *lineage.Node {
	d := derive("ZipWithIndex", pair, parent)
	d.recipe(zipWithIndex, parent, pair, w)
	if d.Err != nil || d.Partitions < 2 {
		return d.byPosition(parent, w, func(*lineage.Task) lineage.Step { return lineage.Transform(numberRows(d.Type, 0, 1)) })
	}
	w.For(d.Dataset)
	counts := &rowCounts{shuffle: d.newShuffle(parent, countType, countRows)}
	counts.shuffle.Width, counts.shuffle.Survey = d.Partitions, true
	return d.streamed(&lineage.Plan{
		Shuffles: []*lineage.Shuffle{counts.shuffle},
		Source: func(t *lineage.Task, _ []batch.Batch) lineage.Stream {
			starts := counts.starts(t)
			left, number := starts[t.Partition+1]-starts[t.Partition], numberRows(d.Type, starts[t.Partition], 1)
			next, pass := scheduler.Read(t, parent.Dataset, t.Partition), w.Begin(t)
			return func() batch.Batch {
				rows := next()
				if left -= int64(rows.Len); left < 0 || rows.Len == 0 && left > 0 {
					t.Must(errors.New("the input gave a different number of rows the second time; Checkpoint it first"))
				}
				if pass.Saw(rows); rows.Len == 0 {
					pass.End()
					return rows
				}
				return number(rows)
			}
		},
	}, parent)
}

var countType = batch.TypeOf(reflect.TypeFor[int64]())

func countRows(_ *lineage.Task, out lineage.Outlet) lineage.Sink {
	count := make([]int64, 1)
	return lineage.Sink{
		Add:   func(rows batch.Batch) bool { count[0] += int64(rows.Len); return true },
		Close: func() { sink := routeAll(out, 0); sink.Add(batch.Of(count)); sink.Close() },
	}
}

// rowCounts has a shuffle to which each partition writes its length.
type rowCounts struct {
	shuffle *lineage.Shuffle
	known   atomic.Pointer[[]int64]
}

// starts returns the index of the first row of each partition, and then the number of rows.
func (c *rowCounts) starts(t *lineage.Task) []int64 {
	if known := c.known.Load(); known != nil {
		return *known
	}
	starts, next := []int64{0}, t.Exchange.Fetch(t, c.shuffle, 0)
	for rows := next(); rows.Len > 0; rows = next() {
		starts = append(starts, starts[len(starts)-1]+batch.View[int64](rows)[0])
	}
	c.known.Store(&starts)
	return starts
}
