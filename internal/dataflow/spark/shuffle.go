package spark

import (
	"reflect"
	"slices"

	"github.com/sluice/sluice/internal/dataflow/lineage"
	"github.com/sluice/sluice/internal/dataflow/scheduler"
	"github.com/sluice/sluice/internal/dataflow/spark/bridge"
	"github.com/sluice/sluice/internal/value/batch"
	"github.com/sluice/sluice/internal/value/digest"
)

// Spark's shuffle must know each row's partition when it is written, and a sort's bounds are known only when all rows
// have been seen. So a sort takes three of Spark's shuffles, whose writers are these steps. The input is still computed
// and sorted once, and the partitions are those of the embedded engine.
const (
	// writing keeps each task's sorted runs together, and sends their samples to one partition more.
	writing = iota
	// bounding is one task, which reads the samples and sends the bounds to every task of the next step.
	bounding
	// dividing cuts each run at the bounds.
	dividing
)

// writersOf returns the RDDs that write a shuffle, one for each step, with only their inputs and sizes set.
func writersOf(s *lineage.Shuffle, handles []int) []bridge.RDD {
	n := s.Parent.Partitions
	writers := []bridge.RDD{{Partitions: n, Inputs: []bridge.Input{{Handle: s.Parent.ID}}}}
	if s.Ranges == nil {
		return writers
	}
	runs, bounds := bridge.Input{Handle: handles[writing], Outputs: n + 1}, bridge.Input{Handle: handles[bounding], Outputs: max(1, n)}
	return append(writers, bridge.RDD{Partitions: 1, Inputs: []bridge.Input{runs}}, bridge.RDD{Partitions: n, Inputs: []bridge.Input{runs, bounds}})
}

var sampleType = batch.TypeOf(reflect.TypeFor[lineage.Sample]())

// outlet gives Spark what a task writes to a shuffle.
type outlet struct {
	*conversation
	task    *lineage.Task
	shuffle *lineage.Shuffle
	frames  int
}

func (o *outlet) send(partition int, rows batch.Batch) {
	if rows.Len > 0 {
		o.frames++
		o.emit(o.task, o.encode(o.task, bridge.AppendShuffleKey(nil, partition, o.Partition, o.frames), rows))
	}
}

func (o *outlet) Route(rows batch.Batch, index, partitions, starts []int32) {
	for i, p := range partitions {
		share := rows.Gather(index[starts[i]:starts[i+1]])
		if o.shuffle.Compact != nil {
			o.shuffle.Compact(share)
		}
		o.send(int(p), share)
	}
}

func (o *outlet) Sorted(rows batch.Batch, index []int32, sample lineage.Sample) {
	o.send(o.Partition, rows.Gather(index))
	o.send(o.shuffle.Parent.Partitions, batch.Of([]lineage.Sample{sample}))
}

func (*outlet) Commit() {}

// run does a step, and reports the digest of whatever decides where its rows go.
func (o *outlet) run(step int, written *writeReport) {
	t, s := o.task, o.shuffle
	var sum digest.Digest
	switch written.writer = t.Partition; step {
	case writing:
		scheduler.Compute(t, s.Parent, s.Digesting(&sum, s.Write(t, o)))
	case bounding:
		bounds := s.Ranges.Bounds(t, func() []lineage.Sample { return o.samples(writing, s.Parent.Partitions) })
		for p := 0; p < s.Parent.Partitions && bounds.Len > 0; p++ {
			o.send(p, batch.Of([]lineage.Sample{{Keys: bounds}}))
		}
		sum.Add(bounds)
		written.writer = s.Parent.Partitions
	case dividing:
		o.divide()
		return
	}
	written.digest, o.report.written = sum.Sum, written
}

func (o *outlet) samples(step, partition int) (all []lineage.Sample) {
	next := o.fetch(o.task, o.writers[o.shuffle][step], partition, sampleType)
	for one := next(); one.Len > 0; one = next() {
		all = append(all, batch.View[lineage.Sample](one)...)
	}
	return all
}

func (o *outlet) divide() {
	s := o.shuffle
	var bounds batch.Batch
	for _, sent := range o.samples(bounding, o.Partition) {
		bounds = sent.Keys
	}
	next := o.fetch(o.task, o.writers[s][writing], o.Partition, s.Output.Type())
	for run := next(); run.Len > 0; run = next() {
		for p, from := 0, 0; from < run.Len; p++ {
			to := s.Ranges.Before(o.task, bounds, p+1, run)
			o.send(p, run.Slice(from, to))
			from = to
		}
	}
}

func (c *conversation) fetch(t *lineage.Task, writer, partition int, row *batch.Type) lineage.Stream {
	return decodeFrames(t, row, bridge.ShuffleKeySize, c.Read(writer, partition))
}

func (c *conversation) Fetch(t *lineage.Task, s *lineage.Shuffle, partition int) lineage.Stream {
	return c.fetch(t, c.writers[s][len(c.writers[s])-1], partition, s.Output.Type())
}

// FetchRuns stores the runs, since Spark gives them one after another and a merge reads them side by side.
func (c *conversation) FetchRuns(t *lineage.Task, s *lineage.Shuffle) (runs []lineage.SortedRun) {
	set, w := t.Scratch(c.rt.Store(), s.Output.Type())
	next := c.Fetch(t, s, t.Partition)
	var index []int32
	for rows := next(); rows.Len > 0; rows = next() {
		for len(index) < rows.Len {
			index = append(index, int32(len(index)))
		}
		tag, perPage := len(runs), s.PageRows(rows)
		for page := range slices.Chunk(index[:rows.Len], perPage) {
			t.Must(w.AddPicked(tag, rows, page))
		}
		runs = append(runs, lineage.SortedRun{PageRows: perPage, Open: func() (lineage.Stream, func()) {
			r, err := set.Open(0, tag, tag)
			t.Must(err)
			return t.Read(r), r.Close
		}})
	}
	t.Must(w.Commit(nil))
	return runs
}
