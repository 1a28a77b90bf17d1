package spark

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"time"

	"github.com/sluice/sluice/internal/dataflow/embedded"
	"github.com/sluice/sluice/internal/dataflow/lineage"
	"github.com/sluice/sluice/internal/dataflow/scheduler"
	"github.com/sluice/sluice/internal/dataflow/spark/bridge"
	"github.com/sluice/sluice/internal/value/batch"
	"github.com/sluice/sluice/internal/value/ship"
)

// job is one that Spark runs.
type job struct {
	*scheduler.Execution
	*backend
	planned []*scheduler.Stage
	// stages has that of each shuffle, and under nil the last.
	stages   map[*lineage.Shuffle]*scheduler.Stage
	computed map[lineage.Part]bool
	// tiers says how each function ran.
	tiers map[calledFunction]string
}

func (b *backend) Run(ctx context.Context, e *scheduler.Execution) error {
	if len(e.Last.Todo) == 0 && e.Checkpoint == nil {
		return nil
	}
	if b.largestResult.Load() == 0 {
		if err := b.Ready(ctx); err != nil {
			return fmt.Errorf("%s: %w", e.Output.Describe(), err)
		}
	}
	j := &job{e, b, e.Plan(), map[*lineage.Shuffle]*scheduler.Stage{}, map[lineage.Part]bool{}, map[calledFunction]string{}}
	for _, s := range j.planned {
		j.stages[s.Shuffle] = s
	}
	j.planned[0].Begin(time.Now())
	err := j.run(ctx)
	b.catchUp()
	if len(b.rt.Persisted()) > 0 && ctx.Err() == nil {
		_ = b.mirror(ctx, j.computed) // The figures are asked for again when they are wanted.
	}
	if errors.Is(err, bridge.ErrNoCheckpointFolder) {
		err = scheduler.ErrNoCheckpointFolder
	}
	if _, fromTask := errors.AsType[taskError](err); err != nil && !fromTask {
		return fmt.Errorf("%s: %w", e.Output.Describe(), err)
	}
	return err
}

// taskError already names the operator at fault.
type taskError struct{ error }

func (e taskError) Unwrap() error { return e.error }

func (j *job) run(ctx context.Context) error {
	input, action := j.Input, j.Output
	handle, err := j.defineSink(ctx)
	if err != nil {
		return err
	}
	defer runtime.KeepAlive(input)
	defer j.spark.Forget(handle)
	if j.Checkpoint != nil {
		call, err := j.spark.Checkpoint(ctx, handle, input.ID, describe(action))
		return j.follow(ctx, call, err)
	}
	round := len(j.Last.Todo)
	if j.Serial {
		round = 1
	}
	for partitions := range slices.Chunk(j.Last.Todo, round) {
		call, err := j.spark.Run(ctx, handle, partitions, describe(action))
		if err := j.follow(ctx, call, err); err != nil {
			return err
		}
	}
	return nil
}

func (j *job) defineSink(ctx context.Context) (handle int, err error) {
	input, action := j.Input, j.Output
	sink := actionSink{input, j.Action, action.Made.Resolve(), j.Gather, j.FirstBatch, j.Limit, j.largestResult.Load()}
	if j.Checkpoint != nil {
		sink.mostBytes = 0
	}
	packet, err := j.outbox.Pack(sink, driverHandles{})
	if err != nil {
		return 0, fmt.Errorf("it cannot be sent to the cluster: %w", err)
	}
	handle = j.newSink()
	return handle, j.inTurn(ctx, func() error {
		j.sendNames()
		unsent := j.retryLevels()
		if err := cmp.Or(j.sendPreambles(), j.define(input), unsent, ctx.Err()); err != nil {
			return err
		}
		return j.send(handle, input.Partitions, describe(action), packet, []bridge.Input{{Handle: input.ID}})
	})
}

// follow handles the news of one of Spark's jobs until it ends. A task that fails ends it at once, where Spark would
// try the same rows again.
func (j *job) follow(ctx context.Context, call *bridge.Call, err error) error {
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
			return err
		}
	}
}

func (j *job) explainWait() {
	if status, err := j.spark.Status(context.Background(), false); err == nil && len(status.Executors) == 0 {
		fmt.Fprintln(os.Stderr, "note: the job is waiting, because the cluster has given this application no executor")
	}
}

// takeResult gives the driver's side of an action what a task has sent.
func (j *job) takeResult(ctx context.Context, partition int, frames [][]byte) (err error) {
	t := scheduler.NewTask(ctx, partition, j.Output, 0, embedded.Exchange{})
	t.Run(func() {
		row := j.Input.Type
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
