package rt

import (
	"reflect"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/sluice/sluice/internal/goruntime"
	"github.com/sluice/sluice/session/internal/rtype"
)

// NativeFolder begins the name of the file that native code claims to come from. Lines.Module ends it.
const NativeFolder = "/sluice-native/"

// maxNativeCalls bounds the traceback of a runaway recursion.
const maxNativeCalls = 1000

// Lines says what each line of a module's file stands for. So the source, and with it the cached build, does not
// depend on where in a notebook a function stands.
type Lines struct {
	Module string
	At     []Location
}

var (
	// latestLines holds the Lines with which each module was last linked.
	latestLines sync.Map
	anyNative   atomic.Bool
)

// Publish lets tracebacks name the module's functions wherever they are called from.
func (l *Lines) Publish() {
	latestLines.Store(l.Module, l)
	anyNative.Store(true)
	Main.CompareAndSwap(nil, noMain)
}

// Native is the compiled form of a Code.
type Native struct {
	Lines *Lines
	Body  Body
	// Resume, given a frame, a loop head and the addresses of the values that are live there, finishes a call that the
	// interpreter began.
	Resume Body
	// Symbols points to what the function refers to, which begins with its *Code.
	Symbols unsafe.Pointer
	// ValueCode is the code of the function as a value, and MethodCode as an interface calls it. Each may be zero.
	ValueCode, MethodCode uintptr
}

// Publish lets ClosureOf see through the function's native values. It precedes any call that may make one.
func (n *Native) Publish() {
	if n.ValueCode != 0 {
		goruntime.Claim(n.ValueCode, func(fn unsafe.Pointer) goruntime.Callable { return closureAt(fn) })
	}
}

// Install makes later calls of the code native, and the calls in progress at their next loop head.
func (c *Code) Install(n *Native) { c.native.Store(n) }

// Native returns the code's compiled form, or nil.
func (c *Code) Native() *Native { return c.native.Load() }

// valueLayout returns what a native function value points to: its code, its symbols and its captured variables.
func (c *Code) valueLayout() reflect.Type {
	c.layoutOnce.Do(func() {
		fields := []reflect.StructField{{Name: "Code", Type: reflect.TypeFor[uintptr]()}, {Name: "Symbols", Type: rtype.PointerShape}}
		for i, shape := range c.Free {
			fields = append(fields, reflect.StructField{Name: "F" + strconv.Itoa(i), Type: shape})
		}
		c.layout = reflect.StructOf(fields)
	})
	return c.layout
}

// nativeValue returns the closure as a native function value.
func (c *Closure) nativeValue(n *Native) unsafe.Pointer {
	v := reflect.New(c.Code.valueLayout()).Elem()
	v.Field(0).SetUint(uint64(n.ValueCode))
	v.Field(1).SetPointer(n.Symbols)
	for i, free := range c.Free {
		v.Field(2 + i).Set(free)
	}
	return v.Addr().UnsafePointer()
}

// closureAt is the inverse of nativeValue.
func closureAt(fn unsafe.Pointer) *Closure {
	c := &Closure{Code: *(*[2]**Code)(fn)[1], fn: fn}
	c.redirected.Store(true)
	for i := range c.Code.Free {
		c.Free = append(c.Free, rtype.At(c.Code.valueLayout(), fn).Field(2+i))
	}
	return c
}

// Framed returns a function that calls a native function value in a frame of its own.
func Framed(fn unsafe.Pointer) unsafe.Pointer {
	c := closureAt(fn)
	return goruntime.Word(reflect.MakeFunc(c.Code.Signature, c.Call).Interface())
}

// shortcut is a native method as a function value. Package native repeats it.
type shortcut struct {
	code     uintptr
	symbols  unsafe.Pointer
	replaced *bool
	find     func() unsafe.Pointer
}

// Shortcut returns the function by which interfaces call a method of which n is some version. Unless that is the
// present one, or the caller needs a frame or has pinned the method, it calls what find returns.
func (s *Slot) Shortcut(n *Native, find func() unsafe.Pointer) unsafe.Pointer {
	if v := s.current.Load(); v.closure.Code.Native() == n {
		return unsafe.Pointer(&shortcut{n.MethodCode, n.Symbols, &v.replaced, find})
	}
	return unsafe.Pointer(&shortcut{n.MethodCode, n.Symbols, new(true), find})
}

// Threads is where native code looks first for the thread of its goroutine.
var Threads [1 << 12]atomic.Pointer[thread]

// ThreadShift drops the bits of a goroutine's address in which it need not differ from its neighbour.
const ThreadShift = 8

func (t *thread) slot() *atomic.Pointer[thread] {
	return &Threads[uintptr(unsafe.Pointer(t.goroutine))>>ThreadShift%uintptr(len(Threads))]
}

// share offers the innermost frame to native functions that compiled code calls.
func (t *thread) share() {
	if t.shared = t.top; t.top != nil && t.top.careful {
		t.shared = nil
	}
	if t.leaves = &never; t.top != nil && len(t.methods) == 0 {
		t.leaves = &t.run.stop
	}
}

var (
	// Main is the thread of the running cell. Native code can tell that it is on it from an address on its stack.
	Main   atomic.Pointer[thread]
	never  = uint32(1)
	noMain = &thread{bounds: new(goruntime.Goroutine), leaves: &never}
)

// SharedFrame returns the frame in which a native function value may run, or nil if it needs its own.
func SharedFrame() *Frame {
	if t := inherited(); t != nil && t.owned() && t.run.stop == 0 {
		return t.shared
	}
	return nil
}

// nowhereInCells is the code of a frame that belongs to no function.
var nowhereInCells = &Code{Signature: reflect.TypeFor[func()]()}

// Within calls native code in a frame of its own.
func Within(n *Native, f func(*Frame)) {
	fr := currentThread().enter(nowhereInCells)
	fr.enterNative(n)
	if p := fr.try(func() { f(fr) }); p != nil {
		fr.unwind(p)
		return
	}
	fr.leave()
}

func (fr *Frame) enterNative(n *Native) {
	fr.native, fr.Pos = n, 0
	fr.thread.effort.Entries++
}

// Check is called by native code that has seen an interrupt or too large a stack.
func Check(fr *Frame) {
	Poll(fr)
	fr.thread.watchStack(fr.nativeLimit)
	fr.StackLimit = min(fr.nativeLimit, fr.thread.nextLook)
}

// Halt ends a goroutine that was waiting for a channel when its cell was stopped.
func Halt(fr *Frame) { fr.thread.halt() }

// noteNativeCalls records the native calls of a number of frames. The first must be the innermost.
func (fr *Frame) noteNativeCalls(frames int) {
	for calls := range fr.readStack {
		fr.nativeCalls = calls
		if fr, frames = fr.parent, frames-1; frames == 0 {
			break
		}
	}
}

// readStack yields the native calls of the innermost frame, and then of its parents. Each began with a call of try.
func (fr *Frame) readStack(yield func([]Location) bool) {
	if !anyNative.Load() {
		return
	}
	try := goruntime.FuncName(goruntime.Word((*Frame).try))
	var calls []Location
	var callers [50]uintptr
	for skip, n := 2, len(callers); n == len(callers) && skip < maxNativeCalls; skip += n {
		n = runtime.Callers(skip, callers[:])
		for frames, more := runtime.CallersFrames(callers[:n]), true; more; {
			var frame runtime.Frame
			if frame, more = frames.Next(); frame.Function != try {
				calls = fr.appendLocation(calls, frame)
				continue
			}
			if !yield(calls) || fr.parent == nil {
				return
			}
			fr, calls = fr.parent, nil
		}
	}
	yield(calls)
}

func (fr *Frame) appendLocation(calls []Location, frame runtime.Frame) []Location {
	_, module, ok := strings.Cut(frame.File, NativeFolder)
	if !ok {
		return calls
	}
	latest, _ := latestLines.Load(module)
	lines, _ := latest.(*Lines)
	if fr.native != nil && fr.native.Lines.Module == module {
		lines = fr.native.Lines
	}
	if lines != nil && frame.Line < len(lines.At) && lines.At[frame.Line].Position.IsValid() {
		return append(calls, lines.At[frame.Line])
	}
	return calls
}
