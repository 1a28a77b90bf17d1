package rt

import (
	"cmp"
	"fmt"
	"reflect"
	"runtime"
	"time"

	"github.com/sluice/sluice/internal/goruntime"
	"github.com/sluice/sluice/internal/host"
	"github.com/sluice/sluice/session/internal/rtype"
)

// thread is the state of a goroutine that runs lowered code. It is the goroutine's host.Cell, which is how a new
// goroutine learns its cell even when compiled code starts it.
type thread struct {
	// Package native repeats these four. A native function that compiled code calls runs in shared, unless that is nil.
	goroutine *goruntime.Goroutine
	shared    *Frame
	// For the cell's own goroutine, bounds is goroutine again, which begins with the bounds of the stack. A native
	// function that needs no frame may run on it while leaves points to zero.
	bounds *goruntime.Goroutine
	leaves *uint32

	run  *Run
	main bool

	top   *Frame
	spare *Frame
	depth int
	// guards counts the compiled callers that are known to recover.
	guards  int
	methods map[*Slot]*Slot
	// task is set while the engine calls a function.
	task   *Heat
	effort Effort
	// raised is the panic on its way from one frame to the next.
	raised    *panicRecord
	unwinding bool

	// nextLook is the size of stack at which watchStack acts next, and turn is the frame that holds deepTurn.
	nextLook   uintptr
	turn       *Frame
	overflowed bool

	haltedAt   time.Time
	skipDefers bool
}

func newThread(run *Run) *thread {
	t := &thread{goroutine: goruntime.CurrentGoroutine(), run: run, nextLook: deepStack}
	host.Enter(t)
	return t
}

// set records the goroutine's innermost frame and its guards. While it has either, it keeps its thread whatever
// compiled code does to its profiler labels.
func (t *thread) set(top *Frame, guards int) {
	if t.turn != nil && t.turn == t.top && top == t.top.parent {
		t.turn = nil
		<-deepTurn
	}
	was := t.busy()
	t.top, t.guards = top, guards
	t.share()
	switch busy := t.busy(); {
	case busy && !was:
		goruntime.HoldLocal(t)
		t.slot().Store(t)
	case was && !busy:
		goruntime.ReleaseLocal()
		t.slot().CompareAndSwap(t, nil)
		t.flushEffort()
		if t.overflowed {
			t.overflowed = false
			t.run.reclaim()
		}
	}
}

//go:norace
func (t *thread) busy() bool { return t.top != nil || t.guards > 0 }

// child returns what a goroutine that t is starting calls to get its thread. A worker has no live variables, so there
// it keeps to the same versions of methods.
func (t *thread) child() func() *thread {
	run, methods, task := t.run, t.methods, t.task
	return func() *thread {
		started := newThread(run)
		started.task = task
		if run.serving {
			started.methods = methods
		}
		return started
	}
}

// inherited returns the thread of this goroutine or of its nearest ancestor that has one.
func inherited() *thread {
	t, _ := goruntime.Local().(*thread)
	return t
}

// owned reports whether t belongs to the calling goroutine. The runtime reuses the record of a goroutine that has
// ended, which then left no frame behind.
//
//go:norace
func (t *thread) owned() bool {
	return t.goroutine == goruntime.CurrentGoroutine() && t.busy()
}

func currentThread() *thread {
	t := inherited()
	switch {
	case t == nil:
		return newThread(latest.Load())
	case t.owned():
		return t
	case t.run.serving && t.goroutine != goruntime.CurrentGoroutine() && t.run.Stopped():
		// An earlier task's failure is not this one's.
		return newThread(latest.Load())
	}
	return newThread(t.run)
}

// root runs the first function of a goroutine, so that nothing escapes from it.
func (t *thread) root(f func()) {
	fr := t.newFrame(nowhereInCells)
	t.set(fr, 0)
	defer t.set(nil, 0)
	if p := fr.try(f); p != nil {
		t.report(p)
	}
}

func (t *thread) report(p *panicRecord) {
	t.fail(&Failure{Kind: Panicked, Message: "panic: " + t.describe(p.value), Stack: p.origin.stack()})
	t.setUnwinding(false)
}

func (t *thread) setUnwinding(unwinding bool) {
	switch {
	case unwinding && !t.unwinding:
		t.run.unwinding.Add(1)
	case !unwinding && t.unwinding:
		t.run.unwinding.Add(-1)
	}
	t.unwinding = unwinding
}

func (t *thread) fail(failure *Failure) {
	if failure.Background = !t.main; t.main {
		t.run.record(failure)
	} else {
		t.run.Stop(failure)
	}
}

// describe prints a panic's value as the runtime does. Its methods are the user's, and fmt contains their panics.
func (t *thread) describe(value any) string {
	t.set(t.top, t.guards+1)
	defer func() { t.set(t.top, t.guards-1) }()
	switch value.(type) {
	case error, fmt.Stringer:
		return fmt.Sprint(value)
	}
	switch typ := reflect.TypeOf(value); rtype.Basic[typ.Kind()] {
	case typ:
		return fmt.Sprint(value)
	case nil:
		return fmt.Sprintf("%#v", value)
	}
	return fmt.Sprintf("%T(%#[1]v)", value)
}

// halt ends the goroutine. Unlike a panic it cannot be recovered, by the cell or by compiled code, and it unwinds
// yaegi's frames in linear time.
func (t *thread) halt() {
	t.setUnwinding(false)
	if t.haltedAt.IsZero() {
		t.haltedAt = time.Now()
		if t.main {
			t.run.locate(t.stack)
		}
	}
	runtime.Goexit()
}

func (t *thread) cleaningUp() bool {
	return !t.haltedAt.IsZero() && time.Since(t.haltedAt) < cleanupTime
}

// Poll ends the goroutine if its cell has been stopped.
func Poll(fr *Frame) {
	if *fr.Stop != 0 && !fr.thread.cleaningUp() {
		fr.thread.halt()
	}
}

// Abort fails the calling goroutine's cell at its current line, and does not return.
func Abort(kind Kind, message string) { currentThread().abort(kind, message) }

func (t *thread) abort(kind Kind, message string) {
	t.fail(&Failure{Kind: kind, Message: message, Stack: t.stack()})
	t.halt()
}

// stack returns the calls in progress.
func (t *thread) stack() []Location {
	if t.top != nil {
		t.top.noteNativeCalls(t.depth + 1)
	}
	return t.top.stack()
}

// Guard calls f on behalf of compiled code that recovers, so a panic in f is passed on to it.
// While it runs, calls through interfaces reach the given versions of methods, and its work heats the task, if any.
func Guard(methods map[*Slot]*Slot, task *Heat, f func()) {
	t := currentThread()
	outerMethods, outerTask := t.methods, t.task
	t.methods, t.task = methods, task
	t.set(t.top, t.guards+1)
	defer func() {
		t.methods, t.task = outerMethods, outerTask
		t.set(t.top, t.guards-1)
	}()
	f()
}

// Pinned returns the version of a method that the calling goroutine is to reach through an interface.
func Pinned(method *Slot) *Slot {
	if t := inherited(); t != nil && t.owned() {
		return cmp.Or(t.methods[method], method)
	}
	return method
}

// CurrentRun returns the run that the calling goroutine belongs to.
func CurrentRun() *Run { return currentThread().run }

// Stopped reports whether the run has been stopped.
func (r *Run) Stopped() bool { return r.ctx.Err() != nil }

// Done is closed when the run is stopped.
func (r *Run) Done() <-chan struct{} { return r.ctx.Done() }

// Join moves the calling goroutine, and its calls in progress, to the run.
func (r *Run) Join() {
	if t := currentThread(); t.run != r {
		t.run = r
		for fr := t.top; fr != nil; fr = fr.parent {
			fr.Stop, fr.Done, fr.Patience = &r.stop, r.done, &r.patience
		}
	}
}
