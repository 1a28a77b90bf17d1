package scheduler

import (
	"cmp"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sluice/sluice/internal/dataflow/lineage"
	"github.com/sluice/sluice/internal/dataflow/site"
	"github.com/sluice/sluice/internal/value/udf"
)

// Limits on the history.
const (
	keptJobs      = 200
	keptFunctions = 100
)

// Summary describes a job that has ended. It refers to no data set, so it keeps no shuffle output alive.
type Summary struct {
	ID            int
	Action        string
	Site          site.Mark
	Stages, Tasks int
	Duration      time.Duration
	Error         string
	Functions     []Function
	Start         time.Time
	Timeline      []StageTimes // Nil once later jobs have needed the room.
}

// Function is a user function that a job called.
type Function struct {
	Operator string
	Site     site.Mark
	Tier     string
}

// Calls gathers the first user functions that tasks call. The zero value is ready, and tasks may share it.
type Calls struct {
	mu    sync.Mutex
	calls []Call
	full  atomic.Bool
}

// Call is a function, and the data set that it was called for.
type Call struct {
	Dataset *lineage.Dataset
	Func    *udf.Func
}

// Tier says how the function runs now.
func (c Call) Tier() string {
	if c.Func.Tier == nil {
		return "compiled"
	}
	return c.Func.Tier()
}

// Called serves as lineage.Task.Called.
func (c *Calls) Called(d *lineage.Dataset, fn *udf.Func) {
	if c.full.Load() {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if call := (Call{d, fn}); len(c.calls) < keptFunctions && !slices.Contains(c.calls, call) {
		c.calls = append(c.calls, call)
		c.full.Store(len(c.calls) == keptFunctions)
	}
}

// InOrder lists the calls in the order of their definition, which does not depend on the cores.
func (c *Calls) InOrder() []Call {
	c.mu.Lock()
	defer c.mu.Unlock()
	// An action has the ID zero, which this makes the greatest.
	return slices.SortedStableFunc(slices.Values(c.calls), func(a, b Call) int { return cmp.Compare(uint(a.Dataset.ID-1), uint(b.Dataset.ID-1)) })
}

func (rt *Runtime) finish(e *Execution, err error, judged bool) {
	rt.tracker.EndJob(e.passes, judged)
	rt.store.History().JobEnded()
	s := Summary{ID: e.id, Action: e.Action, Site: e.Output.Made, Start: e.start, Duration: time.Since(e.start)}
	s.Timeline, s.Tasks = e.log.close()
	s.Stages = len(s.Timeline)
	for _, c := range e.InOrder() {
		s.Functions = append(s.Functions, Function{c.Dataset.Operator, c.Dataset.Made, c.Tier()})
	}
	if err != nil {
		s.Error = err.Error()
	}
	rt.mu.Lock()
	defer rt.mu.Unlock()
	rt.history = append(rt.history[max(0, len(rt.history)+1-keptJobs):], s)
	rt.trimTimelines()
}

// Jobs returns the jobs that ended last, in ID order.
func (rt *Runtime) Jobs() []Summary {
	rt.mu.Lock()
	defer rt.mu.Unlock()
	return slices.SortedFunc(slices.Values(rt.history), func(a, b Summary) int { return cmp.Compare(a.ID, b.ID) })
}
