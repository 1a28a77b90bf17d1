package rt

import (
	"reflect"
	"sync/atomic"

	"github.com/sluice/sluice/session/internal/rtype"
)

// Interpreted work is counted in rounds of a short loop, which take about 0.2 µs.
const (
	// patience is the number of rounds between calls to Tick.
	patience = 32
	callWork = 8
	// A thread reports its work in portions, each of which is put down to the function that it was in last.
	portion = 256

	// warmWork is worth a look in the cache of builds, hotWork a build, and slowWork a word if there is none.
	warmWork = 4_000
	hotWork  = 100_000
	slowWork = 10_000_000
	// stiflingDepth is where an interpreted recursion waits for its build, since native calls can go much deeper.
	stiflingDepth = 110_000
)

// Compiler is told when interpreting something has taken enough work.
type Compiler interface {
	// Look installs a cached build, and Build makes one if need be. Neither waits.
	Look()
	Build()
	// Built is closed once Build has come to an end.
	Built() <-chan struct{}
	// Explain tells the user why, if it came to nothing.
	Explain()
}

// Heat counts the interpreted work of a function, or of all that a cell or a task calls.
type Heat struct {
	Compiler Compiler
	work     atomic.Int64
}

func (h *Heat) add(work int64) {
	if h == nil || h.Compiler == nil {
		return
	}
	switch total := h.work.Add(work); {
	case total/slowWork > (total-work)/slowWork:
		h.Compiler.Explain()
	case total >= hotWork && total-work < hotWork:
		h.Compiler.Build()
	case total >= warmWork && total-work < warmWork:
		h.Compiler.Look()
	}
}

// Await waits for a build, unless the calling goroutine's cell is stopped first.
func Await(c Compiler) {
	t := currentThread()
	c.Build()
	select {
	case <-c.Built():
	case <-t.run.done:
		t.halt()
	}
}

// heat returns the count of the task or the cell that the thread works for.
func (t *thread) heat() *Heat {
	if t.task != nil {
		return t.task
	}
	return t.run.step.Load()
}

func (t *thread) work(code *Code, work int64) {
	if t.effort.Work += work; t.effort.Work < portion {
		return
	}
	t.heat().add(t.effort.Work)
	if t.task == nil {
		// Counting half lets the build of the whole cell, which will usually have this function, come first.
		code.Heat.add(t.effort.Work / 2)
	}
	t.flushEffort()
}

// Step calls a cell's statements, and counts all that is interpreted meanwhile as their work.
func Step(code *Code, heat *Heat) {
	CurrentRun().step.Store(heat)
	(&Closure{Code: code}).Call(nil)
}

// AwaitHot waits for the build of the calling goroutine's cell or task, and reports whether one has been started.
func AwaitHot() bool {
	heat := currentThread().heat()
	hot := heat != nil && heat.Compiler != nil && heat.work.Load() >= hotWork
	if hot {
		Await(heat.Compiler)
	}
	return hot
}

// Tick is called at a loop head of interpreted code, and reports whether that is to call Keep and Resume.
func Tick(fr *Frame) bool {
	Poll(fr)
	fr.thread.work(fr.code, patience)
	n := fr.thread.run.nativeOf(fr.code)
	if n == nil || n.Resume == nil {
		return false
	}
	fr.enterNative(n)
	return true
}

// Keep notes values that are live at a loop head.
func Keep(fr *Frame, values []reflect.Value) {
	for _, v := range values {
		fr.state = append(fr.state, rtype.Spill(v))
	}
}

// Resume finishes the call in native code.
func Resume(fr *Frame, head int) []reflect.Value {
	state := fr.state
	fr.state = nil
	return fr.native.Resume([]reflect.Value{reflect.ValueOf(fr), reflect.ValueOf(head), reflect.ValueOf(state)})
}

func (r *Run) nativeOf(code *Code) *Native {
	if r.allowSwitch != nil && !r.allowSwitch() {
		return nil
	}
	return code.Native()
}

// SwitchWhen is for tests. Interpreted code asks allow, at each call and each loop head, whether to turn native.
func (r *Run) SwitchWhen(allow func() bool) { r.allowSwitch, r.patience = allow, 0 }

// Effort counts interpreted work, and the times that native code has been entered.
type Effort struct{ Work, Entries int64 }

var totalWork, totalEntries atomic.Int64

func (t *thread) flushEffort() {
	totalWork.Add(t.effort.Work)
	totalEntries.Add(t.effort.Entries)
	t.effort = Effort{}
}

// EffortSoFar counts for the whole process.
func EffortSoFar() Effort {
	if t := inherited(); t != nil && t.owned() {
		t.flushEffort()
	}
	return Effort{totalWork.Load(), totalEntries.Load()}
}

// Since returns the effort after an earlier reading.
func (e Effort) Since(before Effort) Effort {
	return Effort{e.Work - before.Work, e.Entries - before.Entries}
}

// Tier says what ran, given whether native code was running in any case. A few interpreted steps do not count.
func (e Effort) Tier(native bool) string {
	switch {
	case !native && e.Entries == 0:
		return "interpreted"
	case e.Work >= warmWork:
		return "interpreted, then native code"
	}
	return "native code"
}

// InNative reports whether the calling goroutine's innermost function is native.
func InNative() bool {
	fr := SharedFrame()
	return fr != nil && fr.native != nil
}
