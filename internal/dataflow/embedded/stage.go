package embedded

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sluice/sluice/internal/dataflow/diagnosis"
	"github.com/sluice/sluice/internal/dataflow/lineage"
	"github.com/sluice/sluice/internal/dataflow/scheduler"
	"github.com/sluice/sluice/internal/dataflow/storage"
)

// grace is how long a failed stage waits for its earlier partitions. Their error takes precedence, so that the same
// bad row is reported whichever core was quicker.
const grace = time.Second

// stageRun is one attempt at a stage.
type stageRun struct {
	*scheduler.Stage
	backend    *backend
	job        *scheduler.Execution
	partitions []int
	next       atomic.Int64
	outcomes   chan outcome // Has room for every task, so that an abandoned one does not block.
}

type outcome struct {
	index int
	err   error
}

func (b *backend) runStage(ctx context.Context, job *scheduler.Execution, s *scheduler.Stage) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	s.Begin(time.Now())
	run := &stageRun{Stage: s, backend: b, job: job, partitions: s.Todo, outcomes: make(chan outcome, len(s.Todo))}
	if s.Shuffle != nil {
		diagnosis.NameShuffle(s.Shuffle)
	} else if job.Serial {
		go run.drain(ctx)
		return run.wait(ctx)
	}
	// The workers start here, and not in a pool, to inherit the caller's cell.
	workers := min(b.Cores(), len(s.Todo))
	ended := make(chan struct{}, workers)
	for i := range workers {
		go func() {
			defer func() { ended <- struct{}{} }()
			run.work(ctx, i == 0)
		}()
	}
	err := run.wait(ctx)
	if err == nil || errors.Is(err, storage.ErrDisk) {
		// A worker that lingers keeps the lineage and its files alive, which could fill the disk for the next attempt or job.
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
	run.Todo = nil
	for i, ok := range succeeded {
		if !ok {
			run.Todo = append(run.Todo, run.partitions[i])
		}
	}
	return failure.err
}

// work takes a core and runs tasks until none is left.
func (run *stageRun) work(ctx context.Context, first bool) {
	release := run.backend.takeCore(ctx, first)
	if release == nil {
		return
	}
	defer release()
	// A function that never returns must not keep its core from later jobs.
	defer context.AfterFunc(ctx, release)()
	run.drain(ctx)
}

func (run *stageRun) drain(ctx context.Context) {
	defer scheduler.Enlist()()
	for ctx.Err() == nil {
		i := int(run.next.Add(1)) - 1
		if i >= len(run.partitions) {
			return
		}
		run.task(ctx, i)
		run.backend.tasksEnded.Add(1)
	}
}

func (run *stageRun) task(ctx context.Context, i int) {
	partition, firstBatch, open := run.partitions[i], run.job.FirstBatch, run.job.Open
	if run.Shuffle != nil {
		firstBatch, open = 0, func(t *lineage.Task) lineage.Sink { return write(t, run.Shuffle) }
	}
	t, trail, began := scheduler.NewTask(ctx, partition, run.Output, firstBatch, Exchange{}), run.BeginTask(partition), time.Now()
	t.Pass, t.Called = trail, run.job.Called
	t.Run(func() { scheduler.Compute(t, run.Input, open(t)) }, func(err error) {
		if err != nil {
			run.next.Store(int64(len(run.partitions)))
		}
		run.EndTask(partition, began, trail, err)
		run.outcomes <- outcome{i, err}
	})
}

// standstill is how long a stage waits for a core while no task ends, before it runs one worker without.
const standstill = 2 * time.Second

// takeCore returns the function that gives the core back, or nil if ctx is done first.
func (b *backend) takeCore(ctx context.Context, mayBorrow bool) (release func()) {
	for {
		var patience <-chan time.Time
		if mayBorrow {
			patience = time.After(standstill)
		}
		ended := b.tasksEnded.Load()
		select {
		case b.cores <- struct{}{}:
			return sync.OnceFunc(func() { <-b.cores })
		case <-ctx.Done():
			return nil
		case <-patience:
			if b.tasksEnded.Load() == ended {
				return func() {}
			}
		}
	}
}
