package scheduler

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"time"

	"github.com/sluice/sluice/internal/dataflow/lineage"
	"github.com/sluice/sluice/internal/dataflow/spark"
	"github.com/sluice/sluice/internal/value/batch"
	"github.com/sluice/sluice/internal/value/ship"
)

// clusterJob is a job that Spark runs.
type clusterJob struct {
	Job
	*cluster
	record *record
	last   *stage
	// stages has the place in the job's gauge and timeline of each shuffle, and under nil of the last stage.
	stages   map[*lineage.Shuffle]int
	computed map[lineage.Part]bool
}

func (rt *Runtime) runOnCluster(ctx context.Context, record *record, job Job, last *stage) error {
	if len(last.todo) == 0 && job.checkpoint == nil {
		return nil
	}
	if rt.cluster.status.Load() == nil {
		if err := rt.Ready(ctx); err != nil {
			return fmt.Errorf("%s: %w", last.output.Describe(), err)
		}
	}
	j := &clusterJob{job, rt.cluster, record, last, map[*lineage.Shuffle]int{}, map[lineage.Part]bool{}}
	j.planStages()
	err := j.run(ctx)
	if len(rt.Persisted()) > 0 && ctx.Err() == nil {
		_ = rt.mirror(ctx, j.computed) // The figures are asked for again when they are wanted.
	}
	if _, fromTask := errors.AsType[taskError](err); err != nil && !fromTask {
		return fmt.Errorf("%s: %w", last.output.Describe(), err)
	}
	return err
}

// taskError already names the operator at fault.
type taskError struct{ error }

func (e taskError) Unwrap() error { return e.error }

func (j *clusterJob) run(ctx context.Context) error {
	input, action := j.last.input, j.last.output
	handle, err := j.defineSink()
	if err != nil {
		return err
	}
	defer runtime.KeepAlive(input)
	defer j.spark.Forget(handle)
	if j.checkpoint != nil {
		call, err := j.spark.Checkpoint(ctx, handle, input.ID, describe(action))
		return j.follow(ctx, call, err)
	}
	round := len(j.last.todo)
	if j.Serial {
		round = 1
	}
	for partitions := range slices.Chunk(j.last.todo, round) {
		call, err := j.spark.Run(ctx, handle, partitions, describe(action))
		if err := j.follow(ctx, call, err); err != nil {
			return err
		}
	}
	return nil
}

func (j *clusterJob) defineSink() (handle int, err error) {
	input, action := j.last.input, j.last.output
	sink := actionSink{input, j.Action, action.Made.Resolve(), j.Gather, j.FirstBatch, j.Limit, j.status.Load().LargestResult}
	if j.checkpoint != nil {
		sink.mostBytes = 0
	}
	packet, err := j.outbox.Pack(sink, driverHandles{})
	if err != nil {
		return 0, fmt.Errorf("it cannot be sent to the cluster: %w", err)
	}
	j.defining.Lock()
	defer j.defining.Unlock()
	if err := j.sendPreambles(); err != nil {
		return 0, err
	}
	if err := j.define(input); err != nil {
		return 0, err
	}
	handle = j.newSink()
	return handle, j.send(handle, input.Partitions, describe(action), packet, []spark.Input{{Handle: input.ID}})
}

// follow handles the news of one of Spark's jobs until it ends. A task that fails ends it at once, where Spark would
// try the same rows again.
func (j *clusterJob) follow(ctx context.Context, call *spark.Call, err error) error {
	if err != nil {
		return err
	}
	defer time.AfterFunc(15*time.Second, j.explainWait).Stop()
	for {
		event, err := call.Next(ctx)
		switch {
		case event.Ended:
			return err
		case err != nil:
		case event.Report != nil:
			err = j.takeReport(event.Report)
		default:
			err = j.takeResult(ctx, event.Partition, event.Frames)
		}
		if err != nil {
			call.Cancel()
			go j.drain(call)
			return err
		}
	}
}

// drain counts what the tasks of an abandoned job have cached or shuffled, since no later job will repeat it.
func (j *clusterJob) drain(call *spark.Call) {
	for event := (spark.Event{}); !event.Ended; event, _ = call.Next(context.Background()) {
		if event.Report == nil {
			continue
		}
		if r, err := j.outbox.Unpack(event.Report); err == nil {
			// A note may call a user's function, whose panic must not end the process.
			late := &lineage.Task{Ctx: context.Background(), Running: j.last.output}
			late.Run(func() { j.tell(r.(report)) }, func(err error) {
				if err != nil {
					fmt.Fprintln(os.Stderr, "warning:", err)
				}
			})
		}
	}
}

func (j *clusterJob) explainWait() {
	if status, err := j.spark.Status(context.Background()); err == nil && len(status.Executors) == 0 {
		fmt.Fprintln(os.Stderr, "note: the job is waiting, because the cluster has given this application no executor")
	}
}

// takeResult gives the driver's side of an action what a task has sent.
func (j *clusterJob) takeResult(ctx context.Context, partition int, frames [][]byte) (err error) {
	t := &lineage.Task{Ctx: ctx, Partition: partition, Running: j.last.output, BatchRows: batch.Rows, MaxRows: batch.Rows}
	t.Run(func() {
		row := j.last.input.Type
		if j.Gather != nil {
			row = resultType
		}
		next := decodeFrames(t, row, 0, func() (frame []byte, err error) {
			if len(frames) > 0 {
				frame, frames[0] = frames[0], nil
				frames = frames[1:]
			}
			return frame, nil
		})
		if j.Gather != nil {
			j.Accept(partition, batch.View[any](next())[0])
			return
		}
		sink := j.Open(t)
		for rows := next(); rows.Len > 0 && sink.Add(rows); rows = next() {
			t.Check()
		}
		if sink.Close != nil {
			sink.Close()
		}
	}, func(failure error) {
		if failure != nil {
			err = taskError{failure}
		}
	})
	return err
}

// decodeFrames streams the rows of some frames, each of which starts with so many bytes that are not rows.
func decodeFrames(t *lineage.Task, row *batch.Type, skip int, next func() ([]byte, error)) lineage.Stream {
	var rest []byte
	return func() batch.Batch {
		if len(rest) == 0 {
			frame, err := next()
			if t.Must(err); frame == nil {
				return batch.Batch{}
			}
			rest = frame[skip:]
		}
		rows, after, err := ship.ReadRows(rest, row)
		t.Must(err)
		rest = after
		return rows
	}
}
