package scheduler

import (
	"cmp"
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/sluice/sluice/internal/dataflow/diagnosis"
	"github.com/sluice/sluice/internal/dataflow/lineage"
	"github.com/sluice/sluice/internal/dataflow/storage"
	"github.com/sluice/sluice/internal/value/batch"
)

// stage is a task for each of some partitions, with no shuffle in between.
type stage struct {
	input      *lineage.Dataset
	output     *lineage.Dataset // What the sinks work for.
	todo       []int            // The partitions that have not succeeded, in order.
	firstBatch int
	serial     bool
	excused    bool // Whether its work is neither a first computation nor a second.
	open       func(*lineage.Task) lineage.Sink
}

// grace is how long a failed stage waits for its earlier partitions. Their error takes precedence, so that the same
// bad row is reported whichever core was quicker.
const grace = time.Second

// stageRun is one attempt at a stage.
type stageRun struct {
	*stage
	job        *record
	index      int // In the job's gauge.
	partitions []int
	next       atomic.Int64
	outcomes   chan outcome // Has room for every task, so that an abandoned one does not block.
}

type outcome struct {
	index int
	err   error
	time  TaskTime
}

func (rt *Runtime) runStage(ctx context.Context, job *record, s *stage) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	run := &stageRun{stage: s, job: job, partitions: s.todo, outcomes: make(chan outcome, len(s.todo))}
	job.stages.Add(1)
	job.beginStage(s)
	run.index = job.gauge.beginStage(len(s.todo))
	if s.serial {
		go rt.drain(ctx, run)
		return run.wait(ctx)
	}
	// The workers start here, and not in a pool, to inherit the caller's cell.
	workers := min(rt.Cores(), len(s.todo))
	ended := make(chan struct{}, workers)
	for i := range workers {
		go func() {
			defer func() { ended <- struct{}{} }()
			rt.work(ctx, run, i == 0)
		}()
	}
	err := run.wait(ctx)
	if errors.Is(err, storage.ErrDisk) {
		// The files of tasks still running would fill the disk for the next attempt too.
		cancel()
		awaitWorkers(ended, workers)
	}
	return err
}

func awaitWorkers(ended <-chan struct{}, workers int) {
	for patience := time.After(grace); workers > 0; workers-- {
		select {
		case <-ended:
		case <-patience:
			return
		}
	}
}

func (run *stageRun) wait(ctx context.Context) error {
	succeeded := make([]bool, len(run.partitions))
	failure := outcome{index: len(succeeded)}
	var patience <-chan time.Time
	for prefix := 0; prefix < failure.index; {
		select {
		case o := <-run.outcomes:
			run.job.taskEnded(o.time)
			succeeded[o.index] = o.err == nil
			if o.err != nil && o.index < failure.index {
				failure, patience = o, time.After(grace)
			}
			for prefix < len(succeeded) && succeeded[prefix] {
				prefix++
			}
		case <-patience:
			prefix = failure.index
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	run.todo = nil
	for i, ok := range succeeded {
		if !ok {
			run.todo = append(run.todo, run.partitions[i])
		}
	}
	return failure.err
}

// work takes a core and runs tasks until none is left.
func (rt *Runtime) work(ctx context.Context, run *stageRun, first bool) {
	release := rt.takeCore(ctx, first)
	if release == nil {
		return
	}
	defer release()
	// A function that never returns must not keep its core from later jobs.
	defer context.AfterFunc(ctx, release)()
	rt.drain(ctx, run)
}

func (rt *Runtime) drain(ctx context.Context, run *stageRun) {
	defer enlist()()
	for ctx.Err() == nil {
		i := int(run.next.Add(1)) - 1
		if i >= len(run.partitions) {
			return
		}
		run.task(ctx, i)
		run.job.rt.tasksEnded.Add(1)
	}
}

func (run *stageRun) task(ctx context.Context, i int) {
	t := &lineage.Task{
		Ctx: ctx, Partition: run.partitions[i], Running: run.output,
		BatchRows: cmp.Or(run.firstBatch, batch.Rows), MaxRows: batch.Rows, Called: run.job.called, Enlist: enlist,
	}
	run.job.tasks.Add(1)
	run.job.gauge.taskBegan(run.index)
	trail := diagnosis.NewTrail(run.output, run.excused)
	t.Pass = trail
	start := time.Since(run.job.start)
	t.Run(func() { compute(t, run.input, run.open(t)) }, func(err error) {
		if err != nil {
			run.next.Store(int64(len(run.partitions)))
		} else {
			run.job.passes.Add(trail)
		}
		run.job.gauge.taskEnded(run.index, err)
		run.outcomes <- outcome{i, err, TaskTime{start, time.Since(run.job.start), int32(run.partitions[i]), err != nil}}
	})
}
