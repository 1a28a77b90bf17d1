// Package embedded is the back end that runs tasks on this process's cores, and keeps their rows in its store.
package embedded

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/sluice/sluice/internal/dataflow/lineage"
	"github.com/sluice/sluice/internal/dataflow/scheduler"
	"github.com/sluice/sluice/internal/dataflow/storage"
)

type backend struct {
	rt         *scheduler.Runtime
	cores      chan struct{} // Holds a token for each running worker.
	tasksEnded atomic.Int64
}

// Start returns a runtime that has no goroutine of its own between jobs. Checkpoints go below the folder given, or
// with the temporary files if that is "".
func Start(cores int, budget int64, checkpoints string) *scheduler.Runtime {
	b := &backend{cores: make(chan struct{}, cores)}
	b.rt = scheduler.New(storage.New(budget, checkpoints), b)
	return b.rt
}

func (b *backend) Cores() int { return cap(b.cores) }

func (b *backend) String() string {
	return fmt.Sprintf("local[%d], %s", b.Cores(), scheduler.Spell(b.rt.Store().Budget()))
}

func (*backend) Discard(s *lineage.Shuffle) { s.Output.Clear() }

// Tasks see the data sets and the store themselves, so there is nobody to tell or to ask.

func (*backend) Ready(context.Context) error                  { return nil }
func (*backend) Admit(*lineage.Dataset, lineage.Recipe) error { return nil }
func (*backend) Renamed(*lineage.Dataset)                     {}
func (*backend) Persisted(context.Context, *lineage.Dataset)  {}
func (*backend) Refresh()                                     {}
func (*backend) Close()                                       {}

// attempts bounds how often a job recomputes blocks that were lost.
const attempts = 8

func (b *backend) Run(ctx context.Context, job *scheduler.Execution) (err error) {
	for attempt := 1; ; attempt++ {
		reclaimed := b.rt.Store().Reclaimed()
		if err = b.runStages(ctx, job); err == nil || ctx.Err() != nil {
			return err
		}
		if attempt == attempts || !b.mend(err, reclaimed) {
			break
		}
	}
	if errors.Is(err, storage.ErrLost) {
		return fmt.Errorf("%w; gave up after %d attempts, so check the disk and whatever cleans temporary files", err, attempts)
	}
	if errors.Is(err, storage.ErrDisk) {
		for _, s := range scheduler.MissingShuffles(job.Input) {
			b.Discard(s) // Half a shuffle would keep the disk full.
		}
	}
	return err
}

// mend reports whether a job that failed with err is worth another attempt, and prepares for it.
func (b *backend) mend(err error, reclaimedBefore int64) bool {
	store := b.rt.Store()
	if errors.Is(err, storage.ErrLost) {
		store.Audit()
		return true
	}
	if !errors.Is(err, storage.ErrDisk) {
		return false
	}
	store.Reclaim()
	return store.Reclaimed() > reclaimedBefore
}

func (b *backend) runStages(ctx context.Context, job *scheduler.Execution) error {
	for _, s := range job.Plan() {
		if err := b.runStage(ctx, job, s); err != nil {
			return err
		}
		if s.Shuffle != nil {
			s.Shuffle.Finished.Store(true)
		}
	}
	return nil
}
