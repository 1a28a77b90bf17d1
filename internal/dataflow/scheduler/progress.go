package scheduler

import (
	"slices"
	"sync"
	"time"

	"github.com/sluice/sluice/internal/dataflow/lineage"
	"github.com/sluice/sluice/internal/output/progress"
)

// gauge keeps the state of a job's stages for its progress display. It refers to no data set.
type gauge struct {
	mu      sync.Mutex
	stages  []progress.Stage
	started int // How many of the stages have.
}

// plan lists the stages of an attempt at the job, after those of earlier attempts.
func (g *gauge) plan(shuffles []*lineage.Shuffle, last *stage) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.stages = slices.Grow(g.stages[:g.started], len(shuffles)+1)
	for _, s := range shuffles {
		g.stages = append(g.stages, progress.Stage{Name: s.Child.Operator, Total: s.Parent.Partitions})
	}
	g.stages = append(g.stages, progress.Stage{Name: last.output.Operator, Total: len(last.todo)})
}

// beginStage starts the next stage of the plan, and returns its index.
func (g *gauge) beginStage(tasks int) int {
	g.mu.Lock()
	defer g.mu.Unlock()
	s := &g.stages[g.started]
	s.Total, s.Began = tasks, time.Now()
	g.started++
	return g.started - 1
}

func (g *gauge) taskBegan(stage int) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.stages[stage].Running++
}

func (g *gauge) taskEnded(stage int, err error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	s := &g.stages[stage]
	if s.Running--; err == nil {
		s.Done, s.Advanced = s.Done+1, time.Now()
	}
}

// advance serves a cluster, which tells only of tasks that have ended. A stage that is done starts the next.
func (g *gauge) advance(stage, tasks int, began time.Time) {
	g.mu.Lock()
	defer g.mu.Unlock()
	s := &g.stages[stage]
	if s.Began.IsZero() {
		s.Began = began
	}
	if tasks > 0 {
		s.Done, s.Advanced = min(s.Done+tasks, s.Total), time.Now()
	}
	if next := stage + 1; s.Done == s.Total && next < len(g.stages) && g.stages[next].Began.IsZero() {
		g.stages[next].Began = time.Now()
	}
}

func (g *gauge) snapshot() []progress.Stage {
	g.mu.Lock()
	defer g.mu.Unlock()
	return slices.Clone(g.stages)
}
