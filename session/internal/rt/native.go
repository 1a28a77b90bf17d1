package rt

import (
	"runtime"
	"strings"

	"github.com/sluice/sluice/internal/goruntime"
)

// NativeFile is the file that native code claims to come from. Its line numbers index Code.Native, so the source,
// and with it the cached build, does not depend on where in a notebook a function stands.
const NativeFile = "/sluice-native"

// maxNativeCalls bounds the traceback of a runaway recursion.
const maxNativeCalls = 1000

// CurrentFrame returns the frame within which a compiled closure is called.
func CurrentFrame() *Frame {
	t := currentThread()
	if t.top == nil {
		return t.newFrame(&Code{})
	}
	return t.top
}

// Within calls native code in a frame of its own.
func (c *Code) Within(f func(*Frame)) {
	fr := currentThread().enter(c)
	if p := fr.try(func() { f(fr) }); p != nil {
		fr.unwind(p)
		return
	}
	fr.leave()
}

// Check is called by native code that has seen an interrupt or too large a stack.
func Check(fr *Frame) {
	Poll(fr)
	fr.thread.watchStack(fr.nativeLimit)
	fr.StackLimit = min(fr.nativeLimit, fr.thread.nextLook)
}

// noteNativeCalls must be called while the frame is the innermost.
func (fr *Frame) noteNativeCalls() { fr.nativeCalls = fr.code.nativeCalls(maxNativeCalls) }

// nativeCalls reads the Go stack as far as the innermost Frame.
func (c *Code) nativeCalls(limit int) (calls []Location) {
	lines := c.Native.Load()
	if lines == nil {
		return nil
	}
	callers, try := make([]uintptr, limit), goruntime.FuncName(goruntime.Word((*Frame).try))
	for frames, more := runtime.CallersFrames(callers[:runtime.Callers(2, callers)]), true; more; {
		var frame runtime.Frame
		if frame, more = frames.Next(); frame.Function == try {
			break
		}
		if strings.HasSuffix(frame.File, NativeFile) && frame.Line < len(*lines) && (*lines)[frame.Line].Position.IsValid() {
			calls = append(calls, (*lines)[frame.Line])
		}
	}
	return calls
}
