package op

import (
	"cmp"
	"slices"

	"github.com/sluice/sluice/internal/dataflow/lineage"
	"github.com/sluice/sluice/internal/dataflow/storage"
	"github.com/sluice/sluice/internal/value/batch"
)

// newShuffle returns a shuffle of rows of a type from parent to the draft.
func (d draft) newShuffle(parent *lineage.Node, row *batch.Type, write func(*lineage.Task, lineage.Outlet) lineage.Sink) *lineage.Shuffle {
	s := &lineage.Shuffle{Parent: parent.Dataset, Child: d.Dataset, Write: write, PageRows: pageRows}
	if d.Err == nil {
		s.Output = d.Engine.Store().NewSet(row, parent.Partitions, storage.MemoryAndDisk)
	}
	return s
}

// router is the map side of a shuffle.
type router struct {
	targets, partitions, firsts []int32
	grouping
}

// route returns a sink that sends each run of a collector to the partitions that place chooses.
func route(t *lineage.Task, out lineage.Outlet, c collector, partitions int, place placer) lineage.Sink {
	r := borrow(t, "router", func() *router { return &router{} })
	return inRuns(c, func(rows batch.Batch) {
		r.targets = resize(r.targets, rows.Len)
		place(rows.Column(), r.targets)
		r.arrange(partitions)
		out.Route(rows, r.index, r.partitions, r.firsts)
	}, out.Commit)
}

// arrange orders the rows by their targets, at a cost that follows the rows however many partitions there are.
func (r *router) arrange(partitions int) {
	r.partitions, r.firsts = r.partitions[:0], r.firsts[:0]
	if partitions <= 16*len(r.targets) {
		r.sort(r.targets, partitions)
		for p, end := range r.starts[1:] {
			if end > r.starts[p] {
				r.partitions, r.firsts = append(r.partitions, int32(p)), append(r.firsts, r.starts[p])
			}
		}
	} else {
		r.index = resize(r.index, len(r.targets))
		for i := range r.index {
			r.index[i] = int32(i)
		}
		slices.SortFunc(r.index, func(a, b int32) int { return cmp.Or(int(r.targets[a]-r.targets[b]), int(a-b)) })
		for i, row := range r.index {
			if i == 0 || r.targets[row] != r.targets[r.index[i-1]] {
				r.partitions, r.firsts = append(r.partitions, r.targets[row]), append(r.firsts, int32(i))
			}
		}
	}
	r.firsts = append(r.firsts, int32(len(r.targets)))
}

// routeAll returns a sink that sends every row to one partition.
func routeAll(out lineage.Outlet, partition int) lineage.Sink {
	var index []int32
	return lineage.Sink{Close: out.Commit, Add: func(rows batch.Batch) bool {
		for len(index) < rows.Len {
			index = append(index, int32(len(index)))
		}
		out.Route(rows, index[:rows.Len], []int32{int32(partition)}, []int32{0, int32(rows.Len)})
		return true
	}}
}

// fetch streams the task's partition of a shuffle.
func fetch(t *lineage.Task, s *lineage.Shuffle) lineage.Stream {
	return t.Exchange.Fetch(t, s, t.Partition)
}

// PartitionBy moves pairs to the partitions of their keys.
func PartitionBy(parent *lineage.Node, p Partitioner) *lineage.Node {
	return partitionBy(parent, p, nil)
}

func partitionBy(parent *lineage.Node, p Partitioner, compact func(batch.Batch)) *lineage.Node {
	d := deriveKeyed("PartitionBy", parent.Type.Go, parent)
	d.recipe(partitionBy, parent, p, compact)
	if d.partition([]Option{p}, parent); d.inPlace(parent) {
		return d.step(parent, nil, func(*lineage.Task, *lineage.Caller) lineage.Step {
			return lineage.Transform(func(rows batch.Batch) batch.Batch { return rows })
		})
	}
	in := d.rows(parent)
	for _, s := range d.plan.Shuffles {
		s.Compact = compact
	}
	d.plan.Source = func(t *lineage.Task, _ []batch.Batch) lineage.Stream { return in(t).next }
	return d.finish(d.plan)
}

// Repartition deals the rows of each partition in turn to n new ones.
func Repartition(parent *lineage.Node, n int) *lineage.Node {
	d := &keyed{draft: derive("Repartition", parent.Type.Go, parent), plan: &lineage.Plan{}}
	d.recipe(Repartition, parent, n)
	d.Partitions = cmp.Or(d.settings([]Option{Partitions(n)}, partitionsOption).partitions, 1)
	inputs := parent.Partitions
	dealt := d.shuffle(parent, d.Type, func(t *lineage.Task, out lineage.Outlet) lineage.Sink {
		// Tasks start evenly apart, so that the odd rows of each do not all go to the same partitions.
		return route(t, out, newPile(t, d.Type), n, placeInTurn(int(int64(t.Partition)*int64(n)/int64(inputs)), n))
	})
	dealt.ByPosition = true
	d.plan.Source = func(t *lineage.Task, _ []batch.Batch) lineage.Stream { return fetch(t, dealt) }
	return d.finish(d.plan)
}
