package rtype

import "unsafe"

// Goroutine is the beginning of the runtime's record of a goroutine. Its address identifies the goroutine.
type Goroutine struct{ _, stackHigh uintptr }

// CurrentGoroutine returns the calling goroutine.
func CurrentGoroutine() *Goroutine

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

// Labels returns the goroutine's profiler labels: the one word of state that a new goroutine inherits.
//
//go:linkname Labels runtime/pprof.runtime_getProfLabel
func Labels() unsafe.Pointer

// SetLabels sets that word. It must point to a slice of pairs of strings.
//
//go:linkname SetLabels runtime/pprof.runtime_setProfLabel
func SetLabels(labels unsafe.Pointer)
