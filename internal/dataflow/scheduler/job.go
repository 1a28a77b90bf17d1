package scheduler

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/sluice/sluice/internal/dataflow/diagnosis"
	"github.com/sluice/sluice/internal/dataflow/lineage"
	"github.com/sluice/sluice/internal/dataflow/site"
	"github.com/sluice/sluice/internal/dataflow/storage"
	"github.com/sluice/sluice/internal/host"
	"github.com/sluice/sluice/internal/output/progress"
	"github.com/sluice/sluice/internal/value/batch"
)

// Job is what an action wants done with the partitions of a data set.
type Job struct {
	Action string
	// Partitions are those to compute; nil means all.
	Partitions []int
	// FirstBatch, if not zero, is how many rows a task starts with, for an action that may need few.
	FirstBatch int
	// Serial runs the last stage's tasks one after another, on no core of the runtime's. It is for a job that takes
	// turns with its caller, who may start other jobs meanwhile.
	Serial bool
	// Open starts a task. It is called again for a partition whose task had to be repeated.
	// On a cluster it is called in the driver, to which the rows are brought, unless there is a Gather.
	Open func(t *lineage.Task) lineage.Sink
	// Limit, if not zero, is how many rows of a partition are worth bringing.
	Limit int
	// Gather takes the place of Open on a cluster. It is a func(*lineage.Task) (func(batch.Batch) bool, func() R) that
	// travels: it returns what takes a task's rows, and what then gives the result that Accept is called with.
	Gather any
	Accept func(partition int, result any)

	checkpoint *storage.Set
}

// whole reports whether the job is an action of its own on every partition, and not a later step of one.
func (job Job) whole(n *lineage.Node) bool {
	return !n.Survey && !job.Serial && (job.Partitions == nil || len(job.Partitions) == n.Partitions)
}

// attempts bounds how often a job recomputes blocks that were lost.
const attempts = 8

// Run returns when the job has ended. After an error, tasks that are stuck in a user function may still be running.
func Run(n *lineage.Node, job Job) (err error) {
	if n.Err != nil {
		return n.Err
	}
	rt := Of(n)
	action := &lineage.Dataset{Operator: job.Action, Made: site.Here()}
	if err := rt.admit(); err != nil {
		return fmt.Errorf("%s: %w", action.Describe(), err)
	}
	if err := n.CheckInputs(); err != nil {
		return err
	}
	defer func() { err = n.Explain(err) }()
	record := rt.begin(action)
	defer func() { rt.finish(record, err) }()
	work := progress.Begin(job.Action)
	defer work.End(&err)
	work.Follow(record.gauge.snapshot)
	record.passes = rt.tracker.BeginJob(n.Dataset, action, job.whole(n))
	defer func() { rt.tracker.EndJob(record.passes, err == nil) }()
	defer rt.store.Busy()()
	ctx, cancel := context.WithCancel(ContextOf(n))
	defer cancel()
	defer context.AfterFunc(rt.life, cancel)()
	ctx, verify := lineage.Watch(ctx)
	defer func() { err = cmp.Or(verify(), err) }()

	last := &stage{input: n.Dataset, output: action, todo: job.Partitions, firstBatch: job.FirstBatch, open: job.Open, serial: job.Serial}
	last.excused = n.Survey || job.FirstBatch != 0 && !job.Serial // Take and the like only look at the data.
	for p := 0; job.Partitions == nil && p < n.Partitions; p++ {
		last.todo = append(last.todo, p)
	}
	reclaimed := rt.store.Reclaimed()
	if rt.cluster != nil {
		err = rt.runOnCluster(ctx, record, job, last)
	} else {
		err = rt.runStages(ctx, record, last)
	}
	for attempt := 1; rt.cluster == nil && attempt < attempts && ctx.Err() == nil && rt.mend(err, reclaimed); attempt++ {
		reclaimed = rt.store.Reclaimed()
		err = rt.runStages(ctx, record, last)
	}
	switch {
	case err != nil && rt.life.Err() != nil:
		return fmt.Errorf("%s: %w: %w", action.Describe(), errClosed, context.Canceled)
	case err != nil && ctx.Err() != nil:
		return fmt.Errorf("%s: %w", action.Describe(), ctx.Err())
	case errors.Is(err, storage.ErrLost):
		return fmt.Errorf("%w; gave up after %d attempts, so check the disk and whatever cleans temporary files", err, attempts)
	case errors.Is(err, storage.ErrDisk):
		for _, s := range missingShuffles(n.Dataset) {
			s.Output.Clear() // Half a shuffle would keep the disk full.
		}
	}
	return err
}

// mend reports whether a job that failed with err is worth another attempt, and prepares for it.
func (rt *Runtime) mend(err error, reclaimedBefore int64) bool {
	if errors.Is(err, storage.ErrLost) {
		rt.store.Audit()
		return true
	}
	if !errors.Is(err, storage.ErrDisk) {
		return false
	}
	rt.store.Reclaim()
	return rt.store.Reclaimed() > reclaimedBefore
}

func (rt *Runtime) admit() error {
	if rt.life.Err() != nil {
		return errClosed
	}
	if InsideTask() {
		return errors.New("an action cannot run inside the function of a transformation; compute its result first, or use Join")
	}
	return nil
}

// ContextOf returns the context that an action on n obeys.
func ContextOf(n *lineage.Node) context.Context {
	if n.Ctx != nil {
		return n.Ctx
	}
	if cell := host.Current(); cell != nil {
		return cell.Context()
	}
	return context.Background()
}

func (rt *Runtime) runStages(ctx context.Context, job *record, last *stage) error {
	shuffles := missingShuffles(last.input)
	job.gauge.plan(shuffles, last)
	for _, s := range shuffles {
		if err := rt.runStage(ctx, job, shuffleStage(s)); err != nil {
			return err
		}
		s.Finished.Store(true)
	}
	return rt.runStage(ctx, job, last)
}

func shuffleStage(s *lineage.Shuffle) *stage {
	diagnosis.NameShuffle(s)
	return &stage{
		input: s.Parent, output: s.Child, todo: s.Output.Missing(), firstBatch: batch.Rows, excused: s.Survey || s.Finished.Load(),
		open: func(t *lineage.Task) lineage.Sink {
			w := s.Output.Writer(t.Partition)
			t.Defer(w.Abort)
			return s.Write(t, w)
		},
	}
}

// missingShuffles returns the shuffles to run before d, in an order that works. It looks no further back than a full
// cache or a complete shuffle, so the cost of a job does not grow with the history behind those.
func missingShuffles(d *lineage.Dataset) []*lineage.Shuffle {
	var missing []*lineage.Shuffle
	seen := map[*lineage.Dataset]bool{}
	for todo := []*lineage.Dataset{d}; len(todo) > 0; {
		d, todo = todo[len(todo)-1], todo[:len(todo)-1]
		if cache := d.Cache(); seen[d] || cache != nil && len(cache.Missing()) == 0 {
			continue
		}
		seen[d] = true
		plan := d.Plan()
		todo = append(todo, plan.Parents...)
		for _, s := range plan.Shuffles {
			if len(s.Output.Missing()) > 0 {
				missing, todo = append(missing, s), append(todo, s.Parent)
			}
		}
	}
	// A data set is always made after its ancestors.
	slices.SortStableFunc(missing, func(a, b *lineage.Shuffle) int { return a.Child.ID - b.Child.ID })
	return missing
}
