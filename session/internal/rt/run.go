// Package rt is the run-time support of lowered code: calls, panics and deferred calls, interrupts, and the
// operations that yaegi is not trusted with. It knows reflect types and nothing of syntax.
package rt

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sluice/sluice/internal/host"
	"github.com/sluice/sluice/internal/output/live"
	"github.com/sluice/sluice/internal/output/mime"
	"github.com/sluice/sluice/internal/output/progress"
)

// Kind is the way in which a cell failed.
type Kind string

// The kinds of failure.
const (
	Panicked    Kind = "Panic"
	Errored     Kind = "Error"
	Interrupted Kind = "Interrupt"
	Exited      Kind = "Exit"
	// Finished ends a cell early and well, as os.Exit(0) does.
	Finished Kind = "Finished"
)

// Failure is what ended a cell or one of its goroutines.
type Failure struct {
	Kind    Kind
	Message string
	// Stack lists the calls in cells, innermost first.
	Stack []Location
	// Background says that it happened on a goroutine other than the cell's own.
	Background bool
}

const (
	// cleanupTime is how long deferred functions may run once their goroutine has been stopped.
	cleanupTime = 200 * time.Millisecond
	// abandonTime is how long a stopped cell may stay in compiled code before the session goes on without it.
	abandonTime = 400 * time.Millisecond
	// reclaimTime is how long a cell waits for the memory of a runaway recursion.
	reclaimTime = 5 * time.Second
)

// Run is one execution of a cell, with the goroutines that it starts.
type Run struct {
	// Show displays a value under the cell.
	Show func(mime.Bundle)
	// Progress shows the cell's slow jobs, unless it is nil.
	Progress *progress.Board
	// Late reports a failure of a goroutine that has outlived the cell.
	Late func(*Failure)
	// Sources finds the text of a cell by its name, unless it is nil.
	Sources func(name string) *host.Source

	// stop is read by lowered code at each loop, and after each call to compiled code.
	stop uint32
	// patience falls to zero along with it, so that an interpreted loop needs only one test.
	patience    int
	done        <-chan struct{}
	allowSwitch func() bool
	// step counts the work of the statements in progress.
	step atomic.Pointer[Heat]

	ctx    context.Context
	cancel context.CancelFunc
	// unwinding counts the goroutines that are running deferred calls because of a panic.
	unwinding atomic.Int32
	// overflowed counts the runaway recursions whose memory has yet to be given back.
	overflowed atomic.Int32
	// serving marks the run of a worker's tasks.
	serving bool

	mu      sync.Mutex
	failure *Failure
	ended   bool
}

// latest adopts the goroutines that no cell started, such as those of timers.
var latest atomic.Pointer[Run]

// NewRun returns a run that has not started.
func NewRun(show func(mime.Bundle), late func(*Failure)) *Run {
	r := &Run{Show: show, Late: late, patience: patience}
	r.ctx, r.cancel = context.WithCancel(context.Background())
	r.done = r.ctx.Done()
	return r
}

// Execute calls main on a goroutine of its own and returns its failure, if any. Cancelling ctx interrupts it.
func (r *Run) Execute(ctx context.Context, main func()) *Failure {
	latest.Store(r)
	done := make(chan struct{})
	go func() {
		defer close(done)
		t := newThread(r)
		t.main, t.bounds, t.leaves = true, t.goroutine, &never
		Main.Store(t)
		defer Main.CompareAndSwap(t, noMain)
		t.root(main)
	}()
	defer r.watchMemory()()
	select {
	case <-done:
	case <-r.ctx.Done():
	case <-ctx.Done():
		r.Stop(&Failure{Kind: Interrupted, Message: "interrupted"})
	}
	r.settle(done)
	r.Progress.EndCell()
	live.Flush()

	idle := NewRun(r.Show, r.Late)
	idle.Progress, idle.Sources = r.Progress, r.Sources
	idle.ended = true
	latest.CompareAndSwap(r, idle)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.ended = true
	if r.failure == nil {
		return nil
	}
	failure := *r.failure
	return &failure
}

// settle waits a little for the cell's goroutine, and for any other that has let it go on (by a deferred
// WaitGroup.Done, say) while panicking.
func (r *Run) settle(done <-chan struct{}) {
	deadline := time.Now().Add(abandonTime)
	select {
	case <-done:
	case <-time.After(abandonTime):
	}
	awaitZero(&r.unwinding, deadline)
	awaitZero(&r.overflowed, time.Now().Add(reclaimTime))
}

func awaitZero(count *atomic.Int32, deadline time.Time) {
	for count.Load() > 0 && time.Now().Before(deadline) {
		time.Sleep(time.Millisecond)
	}
}

// Stop fails the cell and ends all its goroutines, or reports the failure as late if the cell has ended.
func (r *Run) Stop(failure *Failure) {
	if r.record(failure) {
		if r.serving {
			latest.CompareAndSwap(r, newService())
		}
		r.raiseStop()
		r.cancel()
	}
}

// record keeps the first failure, and reports whether the cell is still running.
func (r *Run) record(failure *Failure) bool {
	r.mu.Lock()
	ended := r.ended
	if !ended && r.failure == nil {
		r.failure = failure
	}
	r.mu.Unlock()
	if ended && r.ctx.Err() == nil && failure.Kind != Finished {
		r.Late(failure)
	}
	return !ended
}

// locate says where the cell's own goroutine was when it noticed an interrupt.
func (r *Run) locate(stack func() []Location) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.failure != nil && r.failure.Kind == Interrupted && r.failure.Stack == nil {
		r.failure.Stack = stack()
	}
}

// raiseStop writes a word that interpreted code can only read with plain loads. It goes from 0 to 1 once, so a
// late reader is the worst that can happen.
//
//go:norace
//go:noinline
func (r *Run) raiseStop() { r.stop, r.patience = 1, 0 }
