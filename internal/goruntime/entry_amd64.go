package goruntime

import "unsafe"

const entryPointSize = 10

func firstEntryPoint() unsafe.Pointer

// CurrentGoroutine returns the calling goroutine.
func CurrentGoroutine() *Goroutine
