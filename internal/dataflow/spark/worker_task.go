package spark

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"time"

	"github.com/sluice/sluice/internal/dataflow/diagnosis"
	"github.com/sluice/sluice/internal/dataflow/lineage"
	"github.com/sluice/sluice/internal/dataflow/scheduler"
	"github.com/sluice/sluice/internal/dataflow/site"
	"github.com/sluice/sluice/internal/dataflow/spark/bridge"
	"github.com/sluice/sluice/internal/dataflow/storage"
	"github.com/sluice/sluice/internal/format/files"
	"github.com/sluice/sluice/internal/value/batch"
	"github.com/sluice/sluice/internal/value/ship"
)

// The ends of stages, as they travel.
type (
	shuffleSink struct {
		child       []byte // Its definition.
		index, step int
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
	*bridge.Conversation
	datasets map[int]*lineage.Dataset
	writers  map[*lineage.Shuffle][]int

	report report
	calls  scheduler.Calls
	// bytes counts what has been emitted, which mostBytes bounds unless it is zero.
	bytes, mostBytes int64
}

// Compute implements bridge.Handler.
func (w *worker) Compute(with *bridge.Conversation) {
	c := &conversation{worker: w, Conversation: with, datasets: map[int]*lineage.Dataset{}, writers: map[*lineage.Shuffle][]int{}}
	start := time.Now()
	t, body, err := c.prepare()
	if err != nil {
		c.end(err)
		return
	}
	defer scheduler.Enlist()()
	trail := t.Pass.(*diagnosis.Pass)
	t.Run(body, func(err error) {
		if task := c.report.task; task != nil {
			task.partition, task.duration, task.bytes, task.passes = c.Partition, time.Since(start), c.bytes, trail.Export()
		}
		c.end(err)
	})
}

func (c *conversation) newTask(output *lineage.Dataset, firstBatch int) *lineage.Task {
	t := scheduler.NewTask(c.Ctx, c.Partition, output, firstBatch, c)
	t.Pass, t.Called = diagnosis.NewTrail(output, false), c.calls.Called
	return t
}

// prepare returns the task that the recipes ask for, and what it runs.
func (c *conversation) prepare() (t *lineage.Task, body func(), err error) {
	if err := cmp.Or(c.apply(c.Preambles), c.Ctx.Err()); err != nil {
		return nil, nil, err
	}
	if err := c.defineAncestors(); err != nil {
		return nil, nil, err
	}
	root, err := c.inbox.Unpack(c.Recipes[0].Data, c)
	switch root := root.(type) {
	case definition:
		d, err := c.define(root, c.Recipes[0].Name)
		if err != nil {
			return nil, nil, err
		}
		t = c.newTask(&lineage.Dataset{Operator: "caching " + d.Operator, Made: d.Made}, 0)
		if fetching := c.fetching[[2]int{d.ID, c.Partition}]; fetching != nil {
			t.Pass = fetching.Missed()
		}
		body = func() { scheduler.Compute(t, d, c.rows(t, 0)) }
	case shuffleSink:
		child, err := c.defineFrom(root.child, "")
		if err != nil {
			return nil, nil, err
		}
		ref := shuffleRef{child.ID, root.index}
		if t = c.newTask(child, 0); root.step == writing {
			c.report.task = &taskReport{shuffleRef: ref}
		}
		out := &outlet{conversation: c, task: t, shuffle: child.Plan().Shuffles[root.index]}
		body = func() { out.run(root.step, &writeReport{shuffleRef: ref}) }
	case actionSink:
		c.report.task, c.mostBytes = &taskReport{}, root.mostBytes
		t = c.newTask(&lineage.Dataset{Operator: root.action, Made: site.Known(root.made)}, root.firstBatch)
		body = func() { scheduler.Compute(t, root.input, c.rows(t, root.limit)) }
		if root.gather != nil {
			body = func() { scheduler.Compute(t, root.input, c.gather(t, root.gather)) }
		}
	}
	return t, body, err
}

// rows is the sink that gives Spark the rows themselves, or with a limit the first ones.
func (c *conversation) rows(t *lineage.Task, limit int) lineage.Sink {
	var frame []byte
	taken := 0
	return lineage.Sink{
		Add: func(rows batch.Batch) bool {
			if frame = c.encode(t, frame, rows); len(frame) >= bridge.FrameBytes {
				c.emit(t, frame)
				frame = make([]byte, 0, min(len(frame)+len(frame)/8, 2*bridge.FrameBytes))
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
			"use Take, Sample or a reduction, save the rows to files, or use more partitions", scheduler.Spell(c.mostBytes)))
	}
	if len(frame) > 0 {
		t.Must(c.Emit(frame))
	}
}

func (c *conversation) Tell(note lineage.Note) { c.report.notes = append(c.report.notes, note) }
func (c *conversation) Count(share lineage.Share, _ *lineage.Dataset) {
	c.report.shares = append(c.report.shares, share)
}

func (c *conversation) end(err error) {
	r := c.report
	r.err, r.printed, r.notes = err, c.takePrinted(), append(r.notes, lineage.Strays()...)
	r.passing = errors.Is(err, storage.ErrDisk) || errors.Is(err, storage.ErrLost) || files.MayPass(err)
	for _, call := range c.calls.InOrder() {
		r.calls = append(r.calls, calledFunction{call.Dataset.ID, call.Func.Type.String(), call.Tier()})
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
