// Package progress shows slow jobs and fits under the cell that started them.
//
// A back end or a library wraps what it does in a [Work]. The cell's [Board] looks at that a few times a second, once
// it has lasted half a second.
package progress

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/petermattis/goid"

	"github.com/sluice/sluice/internal/host"
)

// Stage is the state of a stage of a job, in terms that any back end can give.
type Stage struct {
	Name                 string
	Done, Running, Total int
	// Began is zero until the stage starts. Advanced is when its latest task ended.
	Began, Advanced time.Time
}

// Work is a job, or a library call with all the jobs that its goroutine runs. A nil Work does nothing.
type Work struct {
	board     *Board
	cell      context.Context
	goroutine int64
	timer     *time.Timer
	depth     int // The calls of Begin that have not ended. Only the goroutine touches it.

	mu     sync.Mutex
	state  snapshot
	stages func() []Stage

	// These belong to the board's lock.
	display *display
	over    bool
}

// open maps a goroutine's number to its Work.
var open sync.Map

// Begin starts work with a title such as "Count" or "als.Fit", or joins the work that the goroutine has in hand.
// The same goroutine must call End. Outside a cell the result is nil.
func Begin(title string) *Work {
	cell, ok := host.Current().(interface {
		host.Cell
		Progress() *Board
	})
	if !ok || cell.Progress() == nil {
		return nil
	}
	w := Current()
	if w == nil {
		w = cell.Progress().begin(cell.Context(), title)
		w.goroutine = goid.Get()
		open.Store(w.goroutine, w)
	}
	w.depth++
	return w
}

// Current returns the work that the calling goroutine has in hand, or nil.
func Current() *Work {
	found, _ := open.Load(goid.Get())
	w, _ := found.(*Work)
	return w
}

// End is deferred with the address of the error result. When it returns, the last line has been shown.
func (w *Work) End(err *error) {
	host.Mark(err)
	if w == nil {
		return
	}
	if w.depth--; w.depth > 0 {
		return
	}
	open.Delete(w.goroutine)
	switch {
	case w.cell.Err() != nil:
		w.board.finish(w, interrupted)
	case errors.Is(*err, context.Canceled):
		w.board.finish(w, stopped)
	case *err != nil:
		w.board.finish(w, failed)
	default:
		w.board.finish(w, succeeded)
	}
}

func (w *Work) change(f func(*snapshot)) {
	if w != nil {
		w.mu.Lock()
		defer w.mu.Unlock()
		f(&w.state)
	}
}

// Follow says that a job has started. Its function is called from any goroutine, and returns a slice of its own.
func (w *Work) Follow(stages func() []Stage) {
	w.change(func(s *snapshot) { s.jobs, w.stages = s.jobs+1, stages })
}

// Iterate says that the first of exactly n iterations starts now.
func (w *Work) Iterate(n int) {
	w.change(func(s *snapshot) { s.loop = loop{total: n, began: time.Now()} })
}

// Converge says that the first of at most n iterations starts now. Zero means that there is no limit.
func (w *Work) Converge(n int) {
	w.change(func(s *snapshot) { s.loop = loop{total: n, mayStop: true, began: time.Now()} })
}

// Step says that an iteration has ended.
func (w *Work) Step() {
	w.change(func(s *snapshot) { s.loop.done, s.loop.advanced = s.loop.done+1, time.Now() })
}

// keptValues is the length of the trend that is drawn beside a measure.
const keptValues = 24

// Measure gives the latest value of what the iterations improve, such as "loss".
func (w *Work) Measure(name string, value float64) {
	w.change(func(s *snapshot) {
		values := s.loop.values
		s.loop.measure, s.loop.values = name, append(values[max(0, len(values)+1-keptValues):], value)
	})
}

func (w *Work) snapshot() snapshot {
	w.mu.Lock()
	s, stages := w.state, w.stages
	w.mu.Unlock()
	if s.now = time.Now(); stages != nil {
		s.stages = stages()
	}
	return s
}
