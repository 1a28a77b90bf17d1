package rt

import (
	"context"
	"fmt"
	"reflect"
	"runtime"
	"runtime/debug"
	"time"
	"unsafe"

	"github.com/sluice/sluice/internal/host"
	"github.com/sluice/sluice/internal/output/mime"
	"github.com/sluice/sluice/internal/output/progress"
	"github.com/sluice/sluice/session/internal/rtype"
)

const (
	// MaxDepth is the number of nested calls at which recursion counts as runaway.
	MaxDepth = 200_000
	// maxStack leaves room below the largest stack that the runtime will grow, 1 GiB.
	maxStack = 960 << 20
	// maxNativeStack is the stack that native code may add, a few million calls.
	maxNativeStack = 256 << 20
)

func init() {
	debug.SetMaxStack(2 << 30)
	host.Current = func() host.Cell {
		if t := inherited(); t != nil {
			return caller{t}
		}
		return nil
	}
}

// thread is the state of a goroutine that runs lowered code. It is kept in the goroutine's profiler labels, which
// is how a new goroutine learns its cell even when compiled code starts it.
type thread struct {
	// labels is an empty list for profilers to read, whose address tells a thread from real labels.
	labels    [][2]string
	goroutine *rtype.Goroutine
	run       *Run
	main      bool

	top   *Frame
	depth int
	// guards counts the compiled callers that are known to recover.
	guards  int
	methods map[*Slot]*Slot
	// raised is the panic on its way from one frame to the next.
	raised    *panicRecord
	unwinding bool

	haltedAt   time.Time
	skipDefers bool
}

var labelMark [1][2]string

func newThread(run *Run) *thread {
	t := &thread{labels: labelMark[:0], goroutine: rtype.CurrentGoroutine(), run: run}
	rtype.SetLabels(unsafe.Pointer(t))
	return t
}

// child returns what a goroutine that t is starting calls to get its thread. A worker has no live variables, so there
// it keeps to the same versions of methods.
func (t *thread) child() func() *thread {
	run, methods := t.run, t.methods
	return func() *thread {
		started := newThread(run)
		if run.serving {
			started.methods = methods
		}
		return started
	}
}

// inherited returns the thread of this goroutine or of its nearest ancestor that has one.
func inherited() *thread {
	if p := rtype.Labels(); p != nil && unsafe.SliceData(*(*[][2]string)(p)) == &labelMark[0] {
		return (*thread)(p)
	}
	return nil
}

// owned reports whether t belongs to the calling goroutine. The runtime reuses the record of a goroutine that has
// ended, which then left no frame behind.
//
//go:norace
func (t *thread) owned() bool {
	return t.goroutine == rtype.CurrentGoroutine() && (t.top != nil || t.guards > 0)
}

func currentThread() *thread {
	t := inherited()
	switch {
	case t == nil:
		return newThread(latest.Load())
	case t.owned():
		return t
	case t.run.serving && t.goroutine != rtype.CurrentGoroutine() && t.run.Stopped():
		// An earlier task's failure is not this one's.
		return newThread(latest.Load())
	}
	return newThread(t.run)
}

// root runs the first function of a goroutine, so that nothing escapes from it.
func (t *thread) root(f func()) {
	fr := t.newFrame(&Code{})
	t.top = fr
	if p := fr.try(f); p != nil {
		t.report(p)
	}
	t.top = nil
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
	t.guards++
	defer func() { t.guards-- }()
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
		t.top.noteNativeCalls()
	}
	return t.top.stack()
}

// Guard calls f on behalf of compiled code that recovers, so a panic in f is passed on to it.
// While it runs, calls through interfaces reach the given versions of methods.
func Guard(methods map[*Slot]*Slot, f func()) {
	t := currentThread()
	outer := t.methods
	t.guards, t.methods = t.guards+1, methods
	defer func() { t.guards, t.methods = t.guards-1, outer }()
	f()
}

// Pinned returns the version of a method that the calling goroutine is to reach through an interface.
func Pinned(method *Slot) *Slot {
	if t := inherited(); t != nil && t.owned() && t.methods[method] != nil {
		return t.methods[method]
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
			fr.Stop = &r.stop
		}
	}
}

// PanicStack returns the calls through which the panic now being recovered has come.
func PanicStack() []Location {
	if t := inherited(); t != nil && t.goroutine == rtype.CurrentGoroutine() && t.raised != nil {
		return t.raised.origin.stack()
	}
	return nil
}

// caller is a thread as the libraries see it.
type caller struct{ t *thread }

func (c caller) Context() context.Context { return c.t.run.ctx }

func (c caller) Show(bundle mime.Bundle) { c.t.run.Show(bundle) }

func (c caller) Progress() *progress.Board { return c.t.run.Progress }

func (c caller) Position() (string, int) {
	if !c.t.owned() {
		return "", 0
	}
	for fr := c.t.top; fr != nil; fr = fr.parent {
		if calls := fr.code.nativeCalls(64); len(calls) > 0 {
			return calls[0].Position.Filename, calls[0].Position.Line
		}
		if at, ok := fr.location(); ok {
			return at.Position.Filename, at.Position.Line
		}
	}
	return "", 0
}
