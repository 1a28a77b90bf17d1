package scheduler

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"time"

	"github.com/sluice/sluice/internal/dataflow/diagnosis"
	"github.com/sluice/sluice/internal/dataflow/lineage"
	"github.com/sluice/sluice/internal/dataflow/site"
	"github.com/sluice/sluice/internal/dataflow/spark"
	"github.com/sluice/sluice/internal/dataflow/storage"
	"github.com/sluice/sluice/internal/format/files"
	"github.com/sluice/sluice/internal/value/batch"
	"github.com/sluice/sluice/internal/value/ship"
	"github.com/sluice/sluice/internal/value/udf"
)

// The ends of stages, as they travel.
type (
	shuffleSink struct {
		child []byte // Its definition.
		index int
	}
	actionSink struct {
		input             *lineage.Dataset
		action            string
		made              site.Site
		gather            any
		firstBatch, limit int
		mostBytes         int64
	}
)

// resultType is the row in which the result of a gathering task travels.
var resultType = batch.TypeOf(reflect.TypeFor[any]())

// conversation is a worker's computing of one partition. It is the lineage.Exchange of its task.
type conversation struct {
	*worker
	*spark.Conversation
	datasets map[int]*lineage.Dataset
	writers  map[*storage.Set]int

	report report
	calls  []call
	frames int
	// bytes counts what has been emitted, which mostBytes bounds unless it is zero.
	bytes, mostBytes int64
}

// Compute implements spark.Handler.
func (w *worker) Compute(with *spark.Conversation) {
	c := &conversation{worker: w, Conversation: with, datasets: map[int]*lineage.Dataset{}, writers: map[*storage.Set]int{}}
	start := time.Now()
	s, err := c.prepare()
	if err != nil {
		c.end(err)
		return
	}
	defer enlist()()
	t := &lineage.Task{
		Ctx: c.Ctx, Partition: c.Partition, Running: s.output, BatchRows: cmp.Or(s.firstBatch, batch.Rows), MaxRows: batch.Rows,
		Called: c.called, Enlist: enlist, Exchange: c,
	}
	trail := diagnosis.NewTrail(s.output, false)
	if fetching := w.fetching[[2]int{s.input.ID, c.Partition}]; c.report.task == nil && fetching != nil {
		trail = fetching.Missed()
	}
	t.Pass = trail
	t.Run(func() { compute(t, s.input, s.open(t)) }, func(err error) {
		if task := c.report.task; task != nil {
			task.partition, task.duration, task.bytes, task.passes = c.Partition, time.Since(start), c.bytes, trail.Export()
		}
		c.end(err)
	})
}

func (c *conversation) prepare() (*stage, error) {
	if err := cmp.Or(c.apply(c.Preambles), c.Ctx.Err()); err != nil {
		return nil, err
	}
	if err := c.defineAncestors(); err != nil {
		return nil, err
	}
	root, err := c.inbox.Unpack(c.Recipes[0].Data, c)
	switch root := root.(type) {
	case definition:
		d, err := c.define(root, c.Recipes[0].Name)
		if err != nil {
			return nil, err
		}
		output := &lineage.Dataset{Operator: "caching " + d.Operator, Made: d.Made}
		return &stage{input: d, output: output, open: func(t *lineage.Task) lineage.Sink { return c.rows(t, 0) }}, nil
	case shuffleSink:
		child, err := c.defineFrom(root.child, "")
		if err != nil {
			return nil, err
		}
		s := child.Plan().Shuffles[root.index]
		c.report.task = &taskReport{dataset: child.ID, shuffle: root.index}
		return &stage{input: s.Parent, output: child, open: func(t *lineage.Task) lineage.Sink { return s.Write(t, nil) }}, nil
	case actionSink:
		c.report.task, c.mostBytes = &taskReport{}, root.mostBytes
		output := &lineage.Dataset{Operator: root.action, Made: site.Known(root.made)}
		return &stage{input: root.input, output: output, firstBatch: root.firstBatch, open: func(t *lineage.Task) lineage.Sink {
			if root.gather == nil {
				return c.rows(t, root.limit)
			}
			return c.gather(t, root.gather)
		}}, nil
	}
	return nil, err
}

// rows is the sink that gives Spark the rows themselves, or with a limit the first ones.
func (c *conversation) rows(t *lineage.Task, limit int) lineage.Sink {
	var frame []byte
	taken := 0
	return lineage.Sink{
		Add: func(rows batch.Batch) bool {
			if frame = c.encode(t, frame, rows); len(frame) >= spark.FrameBytes {
				c.emit(t, frame)
				frame = make([]byte, 0, min(len(frame)+len(frame)/8, 2*spark.FrameBytes))
			}
			taken += rows.Len
			return limit == 0 || taken < limit
		},
		Close: func() { c.emit(t, frame) },
	}
}

// gather is the sink that gives Spark one result. See Job.Gather.
func (c *conversation) gather(t *lineage.Task, open any) lineage.Sink {
	opened := reflect.ValueOf(open).Call([]reflect.Value{reflect.ValueOf(t)})
	return lineage.Sink{Add: opened[0].Interface().(func(batch.Batch) bool), Close: func() {
		c.emit(t, c.encode(t, nil, batch.Of([]any{opened[1].Call(nil)[0].Interface()})))
	}}
}

func (c *conversation) encode(t *lineage.Task, frame []byte, rows batch.Batch) []byte {
	frame, err := ship.AppendRows(frame, rows)
	if err != nil {
		t.Must(fmt.Errorf("a row cannot leave its worker: %w", err))
	}
	return frame
}

func (c *conversation) emit(t *lineage.Task, frame []byte) {
	if c.bytes += int64(len(frame)); c.mostBytes > 0 && c.bytes > c.mostBytes {
		t.Must(fmt.Errorf("the result is too large: Spark's driver and executors have room for %s of one partition; "+
			"use Take, Sample or a reduction, save the rows to files, or use more partitions", spell(c.mostBytes)))
	}
	if len(frame) > 0 {
		t.Must(c.Emit(frame))
	}
}

func (c *conversation) Send(t *lineage.Task, partition int, rows batch.Batch) {
	if rows.Len > 0 {
		c.frames++
		c.emit(t, c.encode(t, spark.AppendShuffleKey(nil, partition, c.Partition, c.frames), rows))
	}
}

func (c *conversation) Fetch(t *lineage.Task, output *storage.Set, partition int, row *batch.Type) lineage.Stream {
	return decodeFrames(t, row, spark.ShuffleKeySize, c.Read(c.writers[output], partition))
}

func (c *conversation) Tell(note lineage.Note)    { c.report.notes = append(c.report.notes, note) }
func (c *conversation) Count(share lineage.Share) { c.report.shares = append(c.report.shares, share) }

func (c *conversation) called(d *lineage.Dataset, fn *udf.Func) {
	if len(c.calls) < keptFunctions && !slices.Contains(c.calls, call{d, fn}) {
		c.calls = append(c.calls, call{d, fn})
	}
}

func (c *conversation) end(err error) {
	r := c.report
	r.err, r.printed, r.notes = err, c.takePrinted(), append(r.notes, lineage.Strays()...)
	r.passing = errors.Is(err, storage.ErrDisk) || errors.Is(err, storage.ErrLost) || files.MayPass(err)
	for _, call := range c.calls {
		r.calls = append(r.calls, calledFunction{call.dataset.ID, call.fn.Type.String(), call.tier()})
	}
	data, unsent := c.inbox.Pack(r)
	if unsent != nil {
		err = cmp.Or(err, fmt.Errorf("what a task added to an accumulator cannot leave its worker: %w", unsent))
		data, _ = c.inbox.Pack(report{err: err}) // Any error can travel.
	}
	if err != nil {
		c.Fail(err.Error(), data)
	} else {
		c.End(data)
	}
}
