package op

import (
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/sluice/sluice/internal/dataflow/lineage"
	"github.com/sluice/sluice/internal/dataflow/scheduler"
	"github.com/sluice/sluice/internal/value/batch"
)

// streamed finishes a data set whose source reads its parents for itself.
func (d draft) streamed(plan *lineage.Plan, parents ...*lineage.Node) *lineage.Node {
	plan.Streamed = true
	for _, parent := range parents {
		plan.Parents = append(plan.Parents, parent.Dataset)
	}
	return d.finish(plan)
}

// concatenated finishes a data set whose partitions are those of its parents, put end to end.
func (d draft) concatenated(parts func(partition int) []lineage.Part, parents ...*lineage.Node) *lineage.Node {
	return d.streamed(&lineage.Plan{Parts: parts, Source: func(t *lineage.Task, _ []batch.Batch) lineage.Stream {
		return readParts(t, parts(t.Partition))
	}}, parents...)
}

// readParts looks through parts that are themselves concatenations, so that a row of a union built up in a loop does
// not pass through every round.
func readParts(t *lineage.Task, todo []lineage.Part) lineage.Stream {
	slices.Reverse(todo)
	current := lineage.Once(batch.Batch{})
	return func() batch.Batch {
		for {
			if rows := current(); rows.Len > 0 || len(todo) == 0 {
				return rows
			}
			t.Check()
			part := todo[len(todo)-1]
			todo = todo[:len(todo)-1]
			if parts := part.Dataset.Plan().Parts; parts != nil && part.Dataset.Cache() == nil {
				inner := parts(part.Partition)
				slices.Reverse(inner)
				todo = append(todo, inner...)
			} else {
				current = scheduler.Read(t, part.Dataset, part.Partition)
			}
		}
	}
}

// Union has the partitions of each input in turn. Inputs that share a partitioner are joined partition by partition.
func Union(row reflect.Type, inputs []*lineage.Node) *lineage.Node {
	if len(inputs) == 0 {
		d := newDraft("Union", row)
		d.check(errors.New("there are no data sets; start from EmptyRDD"))
		return d.finish(&lineage.Plan{})
	}
	d := derive("Union", row, inputs...)
	d.recipe(Union, row, inputs)
	filled := slices.DeleteFunc(slices.Clone(inputs), func(n *lineage.Node) bool { return n.Partitions == 0 })
	differs := func(n *lineage.Node) bool { return !n.Partitioner.Equal(filled[0].Partitioner) }
	if len(filled) > 0 && !slices.ContainsFunc(filled, differs) {
		d.Partitioner, d.Partitions = filled[0].Partitioner, filled[0].Partitions
		return d.concatenated(func(p int) []lineage.Part {
			parts := make([]lineage.Part, len(filled))
			for i, input := range filled {
				parts[i] = lineage.Part{Dataset: input.Dataset, Partition: p}
			}
			return parts
		}, inputs...)
	}
	starts, total := make([]int, len(filled)), 0
	for i, input := range filled {
		starts[i], total = total, total+input.Partitions
	}
	d.setCombinedPartitions(total)
	return d.concatenated(func(p int) []lineage.Part {
		after, _ := slices.BinarySearch(starts, p+1)
		return []lineage.Part{{Dataset: filled[after-1].Dataset, Partition: p - starts[after-1]}}
	}, inputs...)
}

func (d draft) setCombinedPartitions(n int) {
	if d.Partitions = min(n, maxPartitions); n > maxPartitions {
		d.check(fmt.Errorf("the result would have %d partitions, and the limit is %d; Coalesce the inputs", n, maxPartitions))
	}
}

// Coalesce joins neighbouring partitions until there are at most n.
func Coalesce(parent *lineage.Node, n int) *lineage.Node {
	d := derive("Coalesce", parent.Type.Go, parent)
	d.recipe(Coalesce, parent, n)
	if n < 1 {
		d.check(checkPartitions(n))
	}
	d.Partitions = min(max(n, 1), parent.Partitions)
	return d.concatenated(func(p int) []lineage.Part {
		var parts []lineage.Part
		for i := share(parent.Partitions, p, d.Partitions); i < share(parent.Partitions, p+1, d.Partitions); i++ {
			parts = append(parts, lineage.Part{Dataset: parent.Dataset, Partition: i})
		}
		return parts
	}, parent)
}

// Cartesian has a partition for each pair of partitions. It holds the right one and streams the left past it.
func Cartesian(left, right *lineage.Node, pair reflect.Type) *lineage.Node {
	d := derive("Cartesian", pair, left, right)
	d.recipe(Cartesian, left, right, pair)
	d.setCombinedPartitions(left.Partitions * right.Partitions)
	reads := func(p int) []lineage.Part {
		return []lineage.Part{{Dataset: left.Dataset, Partition: p / right.Partitions}, {Dataset: right.Dataset, Partition: p % right.Partitions}}
	}
	return d.streamed(&lineage.Plan{Rereads: true, Reads: reads, Source: func(t *lineage.Task, _ []batch.Batch) lineage.Stream {
		held, next := right.Type.Buffer(), scheduler.Read(t, right.Dataset, t.Partition%right.Partitions)
		for rows := next(); rows.Len > 0; rows = next() {
			held.Append(rows)
		}
		next = scheduler.Read(t, left.Dataset, t.Partition/right.Partitions)
		pairs := newFanOut(d.Type, d.Type.Field(0), func(batch.Batch) batch.Batch { return held.Batch })
		return func() batch.Batch {
			for {
				if out := pairs.Next(); out.Len > 0 {
					return out
				}
				rows := next()
				if rows.Len == 0 {
					return rows
				}
				pairs.Feed(rows)
			}
		}
	}}, left, right)
}
