//go:build !amd64 && !arm64

package goruntime

import "unsafe"

// Verify refuses these processors. The engine runs on them all the same.
const entryPointSize = 0

func firstEntryPoint() unsafe.Pointer { return nil }

func bareCode() (forward, goroutine, promote uintptr) { return 0, 0, 0 }

// CurrentGoroutine returns nil.
func CurrentGoroutine() *Goroutine { return nil }
