package op

import (
	"cmp"
	"errors"
	"fmt"
	"math/bits"
	"reflect"

	"github.com/sluice/sluice/internal/dataflow/lineage"
	"github.com/sluice/sluice/internal/dataflow/scheduler"
	"github.com/sluice/sluice/internal/value"
	"github.com/sluice/sluice/internal/value/batch"
	"github.com/sluice/sluice/internal/value/ship"
)

// defaultPartitions depends on the data and not on the cores, so that results do not either.
func defaultPartitions(rows int) int { return max(1, min(rows, 8), min(rows/(1<<17), 256)) }

// share returns where part i of n begins among the rows.
func share(rows, i, n int) int {
	high, low := bits.Mul64(uint64(rows), uint64(i))
	start, _ := bits.Div64(high, low, uint64(n))
	return int(start)
}

// Parallelize makes a data set from a deep copy of a slice.
func Parallelize(rt *scheduler.Runtime, slice any, options []Option) *lineage.Node {
	rows := value.Clone(batch.Of(slice))
	d := root(rt, "Parallelize", rows.Type.Go)
	d.Partitions = cmp.Or(d.settings(options, partitionsOption).partitions, defaultPartitions(rows.Len))
	parts := make([]*ship.Lazy, d.Partitions)
	for p := range parts {
		parts[p] = ship.NewLazy(rows.Slice(share(rows.Len, p, len(parts)), share(rows.Len, p+1, len(parts))))
	}
	return d.holds(rt, parts)
}

func heldParts(rt *scheduler.Runtime, row reflect.Type, parts []*ship.Lazy) *lineage.Node {
	return root(rt, "Parallelize", row).holds(rt, parts)
}

// holds finishes a source of batches at hand. They are lazy so that a worker is sent only those that it computes.
func (d draft) holds(rt *scheduler.Runtime, parts []*ship.Lazy) *lineage.Node {
	d.Partitions = len(parts)
	d.recipe(heldParts, rt, d.Type.Go, parts)
	return d.finish(&lineage.Plan{InMemory: true, Source: func(t *lineage.Task, _ []batch.Batch) lineage.Stream {
		rows, err := parts[t.Partition].Get()
		t.Must(err)
		return lineage.Once(rows.(batch.Batch))
	}})
}

// Empty makes a data set with no partitions.
func Empty(rt *scheduler.Runtime, row reflect.Type) *lineage.Node {
	d := root(rt, "EmptyRDD", row)
	d.recipe(Empty, rt, row)
	return d.finish(&lineage.Plan{})
}

// Step sets the distance between the integers of a range.
type Step int

const stepOption = "Step"

func (n Step) apply(s *settings) (string, error) {
	if s.step = int(n); n == 0 {
		return stepOption, errors.New("the step cannot be 0")
	}
	return stepOption, nil
}

// rangeLength is negative when the length overflows an int.
func rangeLength(start, end, step int) int {
	switch {
	case step > 0 && start < end:
		return int((uint(end-start)-1)/uint(step) + 1)
	case step < 0 && start > end:
		return int((uint(start-end)-1)/uint(-step) + 1)
	}
	return 0
}

// Range makes the integers from start towards end.
func Range(rt *scheduler.Runtime, start, end int, options []Option) *lineage.Node {
	d := root(rt, "Range", reflect.TypeFor[int]())
	d.recipe(Range, rt, start, end, options)
	s := d.settings(options, partitionsOption, stepOption)
	step := s.step
	count := rangeLength(start, end, step)
	if count < 0 {
		d.check(fmt.Errorf("there are too many integers from %d to %d", start, end))
	}
	d.Partitions = cmp.Or(s.partitions, defaultPartitions(count))
	return d.finish(&lineage.Plan{InMemory: true, Source: func(t *lineage.Task, _ []batch.Batch) lineage.Stream {
		next, stop := share(count, t.Partition, d.Partitions), share(count, t.Partition+1, d.Partitions)
		out := d.Type.Buffer()
		return func() batch.Batch {
			number, numbers := start+next*step, batch.View[int](out.Resize(min(stop-next, batch.Rows)))
			for i := range numbers {
				numbers[i], number = number, number+step
			}
			next += len(numbers)
			return out.Batch
		}
	}})
}
