package rt

import (
	"go/token"
	"reflect"
	"unsafe"

	"github.com/sluice/sluice/internal/goruntime"
	"github.com/sluice/sluice/session/internal/rtype"
)

// Frame is one call of a lowered function, which receives it as its first argument. The calls that native code makes
// share the frame in which it was entered. Package native repeats the exported fields.
type Frame struct {
	// Pos is the token.Pos of the operation in progress.
	Pos int
	// Stop points to a word that is not zero once the cell has been stopped, and Done is then closed.
	Stop *uint32
	Done <-chan struct{}
	// Patience points to the number of times that interpreted code goes round its loops between calls to Tick.
	Patience *int
	// StackTop points to the address at which the goroutine's stack begins. Native code calls Check once it uses more
	// than StackLimit bytes, and counts as runaway past nativeLimit.
	StackTop   *uintptr
	StackLimit uintptr
	// Task says that the engine made the call, and Pinned that it keeps to versions of methods of its own.
	Task, Pinned bool
	// Own is set until a native function that recovers has learnt from it that the frame was made for this very call.
	Own bool

	// careful says that a function called from here may recover, and so needs a frame even if it is native.
	careful     bool
	nativeLimit uintptr

	code   *Code
	parent *Frame
	thread *thread
	// native is the compiled code that was entered in this frame, if any, and state what the interpreter hands it.
	native *Native
	state  []unsafe.Pointer

	// arguments has room for those of most calls.
	arguments [4]reflect.Value
	deferred  []Pending
	// results point to the variables that are returned after a panic is recovered.
	results   []unsafe.Pointer
	panicking *panicRecord
	// nativeCalls are the calls that native code had made within the frame, innermost first, when it met noted.
	nativeCalls []Location
	noted       *panicRecord
}

// Location is a line of a cell in a traceback.
type Location struct {
	Function string
	Position token.Position
}

type panicRecord struct {
	value any
	// origin is the frame that raised the value. The frames above it keep their positions while they unwind.
	origin *Frame
}

func (p *panicRecord) holds(value any) bool {
	return *(*goruntime.Iface)(unsafe.Pointer(&p.value)) == *(*goruntime.Iface)(unsafe.Pointer(&value))
}

func (fr *Frame) location() (Location, bool) {
	if fr.code.Files == nil || fr.Pos == 0 {
		return Location{}, false
	}
	return Location{fr.code.Name, fr.code.Files.Position(token.Pos(fr.Pos))}, true
}

func (fr *Frame) stack() []Location {
	var stack []Location
	for ; fr != nil; fr = fr.parent {
		stack = append(stack, fr.nativeCalls...)
		if at, ok := fr.location(); ok {
			stack = append(stack, at)
		}
	}
	return stack
}

func (t *thread) newFrame(code *Code) *Frame {
	limit := min(t.goroutine.StackSize()+maxNativeStack, t.stackLimit())
	fr := t.spare
	if t.spare = nil; fr == nil {
		fr = new(Frame)
	}
	*fr = Frame{
		Stop: &t.run.stop, Done: t.run.done, Patience: &t.run.patience,
		StackTop: t.goroutine.StackTop(), StackLimit: min(limit, t.nextLook), nativeLimit: limit,
		Task: t.task != nil && t.guards > 0, Pinned: len(t.methods) > 0, careful: code.Wrapper && t.top != nil && t.top.careful,
		code: code, parent: t.top, thread: t,
	}
	return fr
}

func (t *thread) enter(code *Code) *Frame {
	fr := t.newFrame(code)
	if t.run.stop != 0 {
		Poll(fr)
	}
	if t.depth >= maxDepth && !t.cleaningUp() {
		t.overflow()
	}
	t.watchStack(t.stackLimit())
	t.set(fr, t.guards)
	t.depth++
	return fr
}

func (fr *Frame) leave() {
	fr.thread.set(fr.parent, fr.thread.guards)
	fr.thread.depth--
}

// recycle leaves a frame whose call has returned, and keeps it for the next.
func (fr *Frame) recycle() {
	fr.leave()
	t := fr.thread
	// The traceback of a panic that compiled code has recovered may still lead here.
	*fr = Frame{code: nowhereInCells}
	t.spare = fr
}

// try calls f and returns its panic, if any. Recovering in every frame keeps unwinding linear in the depth.
func (fr *Frame) try(f func()) (p *panicRecord) {
	returned := false
	defer func() {
		if returned {
			return
		}
		if value := recover(); value != nil {
			p = fr.identify(value)
		} else {
			fr.exit()
		}
	}()
	f()
	returned = true
	return nil
}

// identify tells a panic that a callee passed on from one that began here.
func (fr *Frame) identify(value any) *panicRecord {
	p := fr.thread.raised
	fr.thread.raised = nil
	if p == nil || !p.holds(value) {
		p = &panicRecord{value, fr}
	}
	if fr.noted != p {
		fr.noted = p
		fr.noteNativeCalls(1)
	}
	return p
}

// exit runs the deferred calls of a frame whose goroutine is ending.
func (fr *Frame) exit() {
	t := fr.thread
	fr.panicking = nil
	for len(fr.deferred) > 0 {
		call := fr.pop()
		fr.callExiting(call.invoke, ClosureOf(call.Function) == nil)
	}
	if t.top == fr {
		fr.leave()
	}
}

// callExiting makes a deferred call on a goroutine that is ending. Only compiled code is called however late it is.
func (fr *Frame) callExiting(call func(), compiled bool) {
	if t := fr.thread; !t.skipDefers && (t.haltedAt.IsZero() || t.cleaningUp() || compiled) {
		if p := fr.try(call); p != nil && t.haltedAt.IsZero() {
			t.report(p)
		}
	}
}

// callUnwinding makes a deferred call after a panic, which it may recover or replace.
func (fr *Frame) callUnwinding(call Pending) {
	if fr.panicking != nil && call.compiled() {
		fr.offerPanic(call)
	} else if next := fr.try(call.invoke); next != nil {
		fr.panicking = next
	}
}

// unwind runs the deferred calls after a panic, and returns the function's results if one of them recovered.
func (fr *Frame) unwind(p *panicRecord) []reflect.Value {
	t := fr.thread
	t.setUnwinding(!t.main && t.guards == 0)
	fr.careful = true
	t.share()
	for fr.panicking = p; len(fr.deferred) > 0; {
		fr.callUnwinding(fr.pop())
	}
	if fr.panicking != nil && fr.parent == nil && t.guards == 0 {
		// Compiled code started this goroutine, and passing the panic to it would end the process.
		defer fr.leave()
		t.report(fr.panicking)
		if fr.code.Signature.NumOut() > 0 {
			t.halt()
		}
		return nil
	}
	fr.leave()
	if fr.panicking != nil {
		t.raised = fr.panicking
		panic(fr.panicking.value)
	}
	t.setUnwinding(false)
	results := make([]reflect.Value, fr.code.Signature.NumOut())
	for i := range results {
		results[i] = rtype.At(fr.code.Signature.Out(i), fr.results[i])
	}
	return results
}

// offerPanic runs a deferred call of compiled code, whose recover sees only a panic of the runtime's.
func (fr *Frame) offerPanic(call Pending) {
	p, calls := fr.panicking, fr.nativeCalls
	// A function of a cell that the compiled one calls is not the deferred one, and so cannot recover.
	fr.panicking = nil
	fr.panicking = fr.try(func() { goruntime.PanicInto(p.value, call.Signature, call.Function, call.Args) })
	if fr.panicking != nil && fr.panicking.holds(p.value) {
		fr.panicking, fr.nativeCalls = p, calls
	}
}

// Pending is a call whose function and arguments have been evaluated.
type Pending struct {
	Function unsafe.Pointer
	// Signature is the function's, in shapes.
	Signature reflect.Type
	Args      []reflect.Value
}

func (p Pending) compiled() bool {
	return p.Function != nil && ClosureOf(p.Function) == nil && !goruntime.IsEntryPoint(p.Function)
}

func (p Pending) invoke() {
	if p.Function == nil {
		NilPanic()
	}
	goruntime.FromWord(p.Signature, p.Function).Call(p.Args)
}

func (fr *Frame) pop() Pending {
	last := fr.deferred[len(fr.deferred)-1]
	fr.deferred = fr.deferred[:len(fr.deferred)-1]
	return last
}

// Defer is the defer statement.
func Defer(fr *Frame, call Pending) { fr.deferred = append(fr.deferred, call) }

// Go is the go statement.
func Go(fr *Frame, call Pending) {
	start := fr.thread.child()
	go func() { start().root(call.invoke) }()
}

// RunDeferred runs the deferred calls of a function that is returning.
func RunDeferred(fr *Frame) {
	for len(fr.deferred) > 0 {
		fr.pop().invoke()
	}
}

// KeepResult notes the address of the function's next result variable.
func KeepResult(fr *Frame, result unsafe.Pointer) { fr.results = append(fr.results, result) }

// Recover is the built-in recover.
func Recover(fr *Frame) any {
	caller := fr.parent
	for caller != nil && caller.code.Wrapper {
		caller = caller.parent
	}
	if caller == nil || caller.panicking == nil {
		return nil
	}
	value := caller.panicking.value
	caller.panicking = nil
	return value
}

// Panic is the built-in panic.
func Panic(value any) { panic(value) }

// NilPanic raises the runtime's own error for a nil dereference.
func NilPanic() { *nowhere = 0 }

var nowhere *int

// runtimeError is an error that the runtime raises but does not let others construct.
type runtimeError string

func (e runtimeError) Error() string { return string(e) }
func (runtimeError) RuntimeError()   {}
