package scheduler

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/sluice/sluice/internal/dataflow/lineage"
	"github.com/sluice/sluice/internal/dataflow/site"
	"github.com/sluice/sluice/internal/dataflow/storage"
	"github.com/sluice/sluice/internal/host"
	"github.com/sluice/sluice/internal/output/progress"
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
	// A back end whose tasks run elsewhere brings their rows to it, unless there is a Gather.
	Open func(t *lineage.Task) lineage.Sink
	// Limit, if not zero, is how many rows of a partition are worth bringing.
	Limit int
	// Gather can take the place of Open there. It is a func(*lineage.Task) (func(batch.Batch) bool, func() R) that
	// travels: it returns what takes a task's rows, and what then gives the result that Accept is called with.
	Gather any
	Accept func(partition int, result any)

	// Checkpoint, if not nil, is the set that Open fills. A back end may write files of its own, and mirror them there.
	Checkpoint *storage.Set
}

// whole reports whether the job is an action of its own on every partition, and not a later step of one.
func (job Job) whole(n *lineage.Node) bool {
	return !n.Survey && !job.Serial && (job.Partitions == nil || len(job.Partitions) == n.Partitions)
}

// Run returns when the job has ended. After an error, tasks that are stuck in a user function may still be running.
func Run(n *lineage.Node, job Job) (err error) {
	defer host.Mark(&err)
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
	e := rt.begin(n, job, action)
	spoiled := false // Then every task has succeeded, and diagnosis can name the data set whose rows changed.
	defer func() { rt.finish(e, err, err == nil || spoiled) }()
	work := progress.Begin(job.Action)
	defer work.End(&err)
	work.Follow(e.log.progress)
	defer rt.store.Busy()()
	ctx, cancel := context.WithCancel(ContextOf(n))
	defer cancel()
	defer context.AfterFunc(rt.life, cancel)()
	ctx, verify := lineage.Watch(lineage.WithMemos(ctx))
	defer func() { err = cmp.Or(verify(), err) }()

	if err = rt.backend.Run(ctx, e); err == nil {
		err = n.CheckSpoiled() // Another job may have found that out meanwhile.
		spoiled = err != nil
	}
	switch {
	case err != nil && rt.life.Err() != nil:
		return fmt.Errorf("%s: %w: %w", action.Describe(), errClosed, context.Canceled)
	case err != nil && ctx.Err() != nil:
		return fmt.Errorf("%s: %w", action.Describe(), ctx.Err())
	}
	return err
}

func (rt *Runtime) begin(n *lineage.Node, job Job, action *lineage.Dataset) *Execution {
	e := &Execution{Job: job, Input: n.Dataset, Output: action, id: int(rt.jobIDs.Add(1)), start: time.Now(), log: &jobLog{}}
	looks := job.FirstBatch != 0 && !job.Serial // Take and the like only look at the data.
	e.Last = &Stage{Input: e.Input, Output: action, Todo: job.Partitions, job: e, excused: n.Survey || looks}
	for p := 0; job.Partitions == nil && p < n.Partitions; p++ {
		e.Last.Todo = append(e.Last.Todo, p)
	}
	rt.store.History().JobBegan(e.start)
	e.passes = rt.tracker.BeginJob(e.Input, action, job.whole(n))
	return e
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
	return cellContext()
}

func cellContext() context.Context {
	if cell := host.Current(); cell != nil {
		return cell.Context()
	}
	return context.Background()
}

// MissingShuffles returns the shuffles to run before d, in an order that works. It looks no further back than a full
// cache or a complete shuffle, so the cost of a job does not grow with the history behind those.
func MissingShuffles(d *lineage.Dataset) []*lineage.Shuffle {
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
