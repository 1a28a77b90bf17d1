package goruntime

import "unsafe"

const entryPointSize = 8

func firstEntryPoint() unsafe.Pointer

// CurrentGoroutine returns the calling goroutine.
func CurrentGoroutine() *Goroutine
