package scheduler

import (
	"cmp"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sluice/sluice/internal/dataflow/diagnosis"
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

// record gathers the summary of a running job.
type record struct {
	rt            *Runtime
	id            int
	action        *lineage.Dataset
	start         time.Time
	stages, tasks atomic.Int64
	passes        *diagnosis.Job
	timeline      []StageTimes
	gauge         *gauge
	// On a cluster, places has the place of each stage in the timeline, and tiers says how each function ran.
	places map[*lineage.Shuffle]int
	tiers  map[calledFunction]string

	mu    sync.Mutex
	calls []call
	full  atomic.Bool
}

type call struct {
	dataset *lineage.Dataset
	fn      *udf.Func
}

func (c call) tier() string {
	if c.fn.Tier == nil {
		return "compiled"
	}
	return c.fn.Tier()
}

func (rt *Runtime) begin(action *lineage.Dataset) *record {
	r := &record{rt: rt, id: int(rt.jobIDs.Add(1)), action: action, start: time.Now(), gauge: &gauge{}}
	rt.store.History().JobBegan(r.start)
	return r
}

func (r *record) called(d *lineage.Dataset, fn *udf.Func) {
	if r.full.Load() {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if c := (call{d, fn}); len(r.calls) < keptFunctions && !slices.Contains(r.calls, c) {
		r.calls = append(r.calls, c)
		r.full.Store(len(r.calls) == keptFunctions)
	}
}

// functions lists the calls in the order of their definition, which does not depend on the cores.
func (r *record) functions() []Function {
	r.mu.Lock()
	calls := slices.Clone(r.calls)
	r.mu.Unlock()
	// An action has the ID zero, which this makes the greatest.
	slices.SortStableFunc(calls, func(a, b call) int { return cmp.Compare(uint(a.dataset.ID-1), uint(b.dataset.ID-1)) })
	var functions []Function
	for _, c := range calls {
		functions = append(functions, Function{Operator: c.dataset.Operator, Site: c.dataset.Made, Tier: c.tier()})
	}
	return functions
}

func (rt *Runtime) finish(r *record, err error) {
	s := Summary{
		ID: r.id, Action: r.action.Operator, Site: r.action.Made, Duration: time.Since(r.start),
		Stages: int(r.stages.Load()), Tasks: int(r.tasks.Load()), Functions: r.functions(),
		Start: r.start, Timeline: r.timeline,
	}
	rt.store.History().JobEnded()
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
