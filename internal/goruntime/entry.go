package goruntime

import (
	"sync/atomic"
	"unsafe"
)

// A method table holds bare code addresses, whereas a function made at run time also needs its context in a
// register. Entry point i, in assembly, loads targets[i] as that context and jumps to its code.
const entryPoints = 1 << 16

var (
	targets     [entryPoints]unsafe.Pointer
	usedTargets atomic.Int32
)

// EntryPoint is a function as a method table refers to it. The zero value stands for none.
type EntryPoint struct{ offset, index int32 }

// NewEntryPoint returns an entry point that calls the function value, unless all are in use.
func NewEntryPoint(fn unsafe.Pointer) (EntryPoint, bool) {
	i := usedTargets.Add(1) - 1
	if i >= entryPoints {
		return EntryPoint{}, false
	}
	targets[i] = fn
	return EntryPoint{offsetOf(unsafe.Add(firstEntryPoint(), i*entryPointSize)), i}, true
}

// Redirect makes the entry point call another function value from now on.
func (e EntryPoint) Redirect(fn unsafe.Pointer) { atomic.StorePointer(&targets[e.index], fn) }

// IsEntryPoint reports whether the code of a function value is an entry point.
func IsEntryPoint(fn unsafe.Pointer) bool {
	return Code(fn)-uintptr(firstEntryPoint()) < entryPoints*entryPointSize
}
