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

// lineup is data sets whose partitions are numbered in one row.
type lineup struct {
	inputs []*lineage.Dataset
	ends   []int
}

func (l *lineup) add(d *lineage.Dataset) {
	if d.Partitions > 0 {
		l.inputs, l.ends = append(l.inputs, d), append(l.ends, l.partitions()+d.Partitions)
	}
}

func (l *lineup) partitions() int {
	if len(l.ends) == 0 {
		return 0
	}
	return l.ends[len(l.ends)-1]
}

func (l *lineup) parts(p int) []lineage.Part {
	i, _ := slices.BinarySearch(l.ends, p+1)
	return []lineage.Part{{Dataset: l.inputs[i], Partition: p - l.ends[i] + l.inputs[i].Partitions}}
}

// flattened returns the inputs of a union and of the unions among them. It holds for one job only, since any of those
// may later be cached or checkpointed.
func flattened(t *lineage.Task, union *lineage.Dataset, inputs []*lineage.Dataset) *lineup {
	return lineage.PerJob(t, union, func() any {
		all, todo := new(lineup), slices.Clone(inputs)
		for slices.Reverse(todo); len(todo) > 0; {
			d := todo[len(todo)-1]
			todo = todo[:len(todo)-1]
			if plan := d.Plan(); plan.EndToEnd && d.Cache() == nil && d.Partitions > 0 {
				todo = append(todo, plan.Parents...)
				slices.Reverse(todo[len(todo)-len(plan.Parents):])
			} else {
				all.add(d)
			}
		}
		return all
	}).(*lineup)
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
			switch plan := part.Dataset.Plan(); {
			case plan.Parts == nil || part.Dataset.Cache() != nil:
				current = scheduler.Read(t, part.Dataset, part.Partition)
			case plan.EndToEnd:
				todo = append(todo, flattened(t, part.Dataset, plan.Parents).parts(part.Partition)...)
			default:
				inner := plan.Parts(part.Partition)
				slices.Reverse(inner)
				todo = append(todo, inner...)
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
	all := new(lineup)
	for _, input := range inputs {
		all.add(input.Dataset)
	}
	d.setCombinedPartitions(all.partitions())
	return d.streamed(&lineage.Plan{Parts: all.parts, EndToEnd: true, Source: func(t *lineage.Task, _ []batch.Batch) lineage.Stream {
		return readParts(t, flattened(t, d.Dataset, all.inputs).parts(t.Partition))
	}}, inputs...)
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
