package op

import (
	"reflect"
	"slices"
	"sort"

	"github.com/sluice/sluice/internal/dataflow/lineage"
	"github.com/sluice/sluice/internal/dataflow/scheduler"
	"github.com/sluice/sluice/internal/dataflow/storage"
	"github.com/sluice/sluice/internal/value/batch"
	"github.com/sluice/sluice/internal/value/keys"
	"github.com/sluice/sluice/internal/value/udf"
)

// Spark's shuffle must know each row's partition when it is written, and the bounds are known only when all rows have
// been seen. So a first shuffle keeps each task's rows together, and sends the samples to one partition more. A second
// one divides the rows. The input is still computed once, and the partitions are those of the embedded engine.

// sampledRun is the part of a sortedRun that chooses bounds.
type sampledRun struct {
	samples batch.Batch
	weight  float64
}

// sortedRuns is the data set of the sorted runs of each partition of parent.
func (o ordering) sortedRuns(parent *lineage.Node) *lineage.Node {
	s := o.sorter(o.row, parent)
	s.recipe(o.sortedRuns, parent)
	s.Partitions = parent.Partitions
	output := s.shuffle(parent, s.row, func(t *lineage.Task, _ *storage.Writer) lineage.Sink {
		return s.keyedSink(t, s.inSortedRuns(t, func(rows batch.Batch, index []int32, run sortedRun) {
			t.Exchange.Send(t, t.Partition, rows.Gather(index))
			t.Exchange.Send(t, parent.Partitions, batch.Of([]sampledRun{{run.samples, run.weight}}))
		}, func() {}))
	})
	if s.Err == nil {
		s.plan.Shuffles[0].Outputs = parent.Partitions + 1
	}
	s.plan.Func = o.fn
	s.plan.Source = func(t *lineage.Task, _ []batch.Batch) lineage.Stream { return fetch(t, output, s.row) }
	return s.finish(s.plan)
}

// divide shuffles sorted runs into ranges, and sorts each.
func (o ordering) divide(runs *lineage.Node, result reflect.Type) *lineage.Node {
	s := o.sorter(result, runs)
	s.recipe(o.divide, runs, result)
	output := s.shuffle(runs, s.row, func(t *lineage.Task, _ *storage.Writer) lineage.Sink {
		var sampled []sortedRun
		next := t.Exchange.Fetch(t, runs.Plan().Shuffles[0].Output, runs.Partitions, batch.TypeOf(reflect.TypeFor[sampledRun]()))
		for one := next(); one.Len > 0; one = next() {
			run := batch.View[sampledRun](one)[0]
			sampled = append(sampled, sortedRun{samples: run.samples, weight: run.weight})
		}
		s.chooseBounds(sampled)
		return route(t, nil, newPile(t, s.row), s.Partitions, s.placeInRange)
	})
	s.plan.Source = func(t *lineage.Task, _ []batch.Batch) lineage.Stream {
		return s.values(s.sortAll(t, t.Rebatch(fetch(t, output, s.row))))
	}
	return s.finish(s.plan)
}

func (s *sorter) placeInRange(rows udf.Column, targets []int32) {
	for i := range targets {
		key := udf.At(&rows, i)
		targets[i] = int32(sort.Search(s.bounds.Len, func(b int) bool { return !s.follows(key, s.bounds.At(b)) }))
	}
}

// sortAll sorts a stream of any length, and keeps the order of equal keys.
func (s *sorter) sortAll(t *lineage.Task, next lineage.Stream) lineage.Stream {
	set, w := s.scratch(t, s.row)
	sorter := borrow(t, "sorter", func() *keys.Sorter { return &keys.Sorter{} })
	var sources []source
	perPage := batch.Rows
	sink := inRuns(newPile(t, s.row), func(rows batch.Batch) {
		tag := len(sources)
		perPage = min(perPage, pageRows(rows))
		for page := range slices.Chunk(sorter.Sort(s.order, rows.Column(), rows.Len), perPage) {
			t.Must(w.AddPicked(tag, rows, page))
		}
		sources = append(sources, func() (lineage.Stream, func()) {
			r, err := set.Open(0, tag, tag)
			t.Must(err)
			return t.Read(r), r.Close
		})
	}, func() { t.Must(w.Commit(nil)) })
	for rows := next(); rows.Len > 0; rows = next() {
		sink.Add(rows)
	}
	sink.Close()
	return s.mergeAll(t, sources, perPage)
}

func onCluster(n *lineage.Node) bool { return scheduler.Of(n) != nil && scheduler.Of(n).OnCluster() }
