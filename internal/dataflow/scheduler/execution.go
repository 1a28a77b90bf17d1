package scheduler

import (
	"slices"
	"sync"
	"time"

	"github.com/sluice/sluice/internal/dataflow/diagnosis"
	"github.com/sluice/sluice/internal/dataflow/lineage"
	"github.com/sluice/sluice/internal/output/progress"
)

// Execution is a running job. Its back end reports tasks to its stages, and from those events alone come the job's
// progress, timeline and diagnosis.
type Execution struct {
	Job
	// Input is what the job computes, and Output stands for its action.
	Input, Output *lineage.Dataset
	// Last is the action's stage.
	Last *Stage

	id     int
	start  time.Time
	passes *diagnosis.Job
	log    *jobLog
	Calls
}

// jobLog refers to no data set, since a progress display outlives its job.
type jobLog struct {
	mu       sync.Mutex
	gauges   []*progress.Stage // Those of the stages that were planned.
	timeline []StageTimes
	tasks    int
	closed   bool // Whether the timeline has gone to the history.
}

// Stage is a task for each of some partitions, with no shuffle in between.
type Stage struct {
	// Shuffle is what the tasks write, or nil if they work for the action.
	Shuffle       *lineage.Shuffle
	Input, Output *lineage.Dataset
	// Todo lists the partitions that have not succeeded, in order.
	Todo []int

	job     *Execution
	excused bool // Whether its work is neither a first computation nor a second.
	gauge   *progress.Stage
	times   int // Its place in the timeline, once it has begun.
}

// Plan returns the stages of an attempt at the job, in an order that works.
func (e *Execution) Plan() (stages []*Stage) {
	for _, s := range MissingShuffles(e.Input) {
		stages = append(stages, e.StageOf(s))
	}
	last := *e.Last
	e.Last, last.gauge = &last, &progress.Stage{Name: e.Output.Operator, Total: len(last.Todo)}
	stages = append(stages, e.Last)
	e.log.mu.Lock()
	defer e.log.mu.Unlock()
	e.log.gauges = slices.DeleteFunc(e.log.gauges, func(g *progress.Stage) bool { return g.Began.IsZero() })
	for _, s := range stages {
		e.log.gauges = append(e.log.gauges, s.gauge)
	}
	return stages
}

// StageOf returns a stage that writes a shuffle. Unless it comes from Plan, the job's progress leaves it out.
func (e *Execution) StageOf(s *lineage.Shuffle) *Stage {
	gauge := &progress.Stage{Name: s.Child.Operator, Total: s.Parent.Partitions}
	return &Stage{Shuffle: s, Input: s.Parent, Output: s.Child, job: e, excused: s.Survey, gauge: gauge}
}

// Begin starts the stage, unless it has begun.
func (s *Stage) Begin(at time.Time) {
	log := s.job.log
	log.mu.Lock()
	defer log.mu.Unlock()
	if !s.gauge.Began.IsZero() {
		return
	}
	if s.Shuffle != nil {
		s.Todo = s.Shuffle.Output.Missing()
	}
	s.gauge.Total, s.gauge.Began, s.times = len(s.Todo), at, len(log.timeline)
	log.timeline = append(log.timeline, StageTimes{Operator: s.Output.Operator, Site: s.Output.Made, Tasks: make([]TaskTime, 0, len(s.Todo))})
}

// BeginTask counts a task of a stage that has begun, and returns the trail for its passes.
func (s *Stage) BeginTask(partition int) *diagnosis.Pass {
	log := s.job.log
	log.mu.Lock()
	defer log.mu.Unlock()
	log.tasks++
	s.gauge.Running++
	repeat := s.Shuffle != nil && (s.Shuffle.Finished.Load() || s.Shuffle.Output.Block(partition) != nil)
	return diagnosis.NewTrail(s.Output, s.excused || repeat)
}

// EndTask takes the outcome of a task, and reports whether the stage has no more to do. A nil trail is not judged.
func (s *Stage) EndTask(partition int, began time.Time, trail *diagnosis.Pass, err error) (done bool) {
	log, start, now := s.job.log, s.job.start, time.Now()
	if err == nil && trail != nil {
		s.job.passes.Add(trail)
	}
	log.mu.Lock()
	defer log.mu.Unlock()
	if s.gauge.Running--; err == nil {
		s.gauge.Done, s.gauge.Advanced = min(s.gauge.Done+1, s.gauge.Total), now
	}
	if times := &log.timeline[s.times]; !log.closed {
		times.Tasks = append(times.Tasks, TaskTime{max(0, began.Sub(start)), now.Sub(start), int32(partition), err != nil})
	}
	return s.gauge.Done == s.gauge.Total
}

func (log *jobLog) progress() []progress.Stage {
	log.mu.Lock()
	defer log.mu.Unlock()
	stages := make([]progress.Stage, len(log.gauges))
	for i, g := range log.gauges {
		stages[i] = *g
	}
	return stages
}

func (log *jobLog) close() (timeline []StageTimes, tasks int) {
	log.mu.Lock()
	defer log.mu.Unlock()
	log.closed = true
	return log.timeline, log.tasks
}
