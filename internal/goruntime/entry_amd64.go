package goruntime

import "unsafe"

const entryPointSize = 9

func firstEntryPoint() unsafe.Pointer

func bareCode() (forward, goroutine, promote uintptr)

// CurrentGoroutine returns the calling goroutine.
func CurrentGoroutine() *Goroutine
