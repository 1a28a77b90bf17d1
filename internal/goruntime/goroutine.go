package goruntime

import (
	"slices"
	"sync"
	"unsafe"
)

// Goroutine is the beginning of the runtime's record of a goroutine. Its address identifies the goroutine.
type Goroutine struct{ _, stackHigh uintptr }

// GoroutineFunc returns CurrentGoroutine as a function value that takes one instruction.
func GoroutineFunc() func() *Goroutine {
	fn := &goroutineCode
	return *(*func() *Goroutine)(unsafe.Pointer(&fn))
}

// StackTop points to the address from which the stack grows down. That changes whenever the stack is moved.
func (g *Goroutine) StackTop() *uintptr { return &g.stackHigh }

// StackSize returns the number of bytes of stack in use. Only the goroutine itself may ask.
//
//go:nosplit
//go:norace
func (g *Goroutine) StackSize() uintptr {
	var here byte
	return g.stackHigh - uintptr(unsafe.Pointer(&here))
}

// A goroutine's profiler labels are the one word of state that a new goroutine inherits.

//go:linkname getLabels runtime/pprof.runtime_getProfLabel
func getLabels() *[]label

//go:linkname setLabels runtime/pprof.runtime_setProfLabel
func setLabels(labels *[]label)

type label struct{ key, value string }

// local stands in for a goroutine's labels. Profilers read its list, just past the end of which is localMark.
type local struct {
	labels []label
	value  any
}

var localMark = []label{{key: "a local value follows these labels"}}

// held maps a goroutine to the value that it keeps whatever happens to its labels.
var held sync.Map

// SetLocal gives the calling goroutine a value, which the goroutines that it starts inherit.
func SetLocal(value any) {
	labels := localMark
	if current := getLabels(); current != nil && len(*current) > 0 {
		labels = slices.Concat(*current, localMark)
	}
	l := &local{labels[:len(labels)-1], value}
	setLabels(&l.labels)
}

// Local returns the calling goroutine's value, or nil.
func Local() any {
	if p := getLabels(); p != nil && cap(*p) > len(*p) && (*p)[:len(*p)+1][len(*p)].key == localMark[0].key {
		return (*local)(unsafe.Pointer(p)).value
	}
	value, ok := held.Load(CurrentGoroutine())
	if ok {
		SetLocal(value)
	}
	return value
}

// HoldLocal makes Local return the value even after code such as pprof.Do has replaced the goroutine's labels. The
// goroutine must call ReleaseLocal before it ends.
func HoldLocal(value any) { held.Store(CurrentGoroutine(), value) }

// ReleaseLocal undoes HoldLocal.
func ReleaseLocal() { held.Delete(CurrentGoroutine()) }
