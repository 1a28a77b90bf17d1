package rtype

import (
	"sync"
	"sync/atomic"
	"unsafe"
)

// rwMutex is the layout of sync.RWMutex.
type rwMutex struct {
	_       sync.Mutex
	_       [2]uint32
	readers atomic.Int32
}

// HasReaders reports whether m is locked for reading, or has readers waiting.
func HasReaders(m *sync.RWMutex) bool {
	// A writer subtracts this from the count of readers.
	const writerBias = 1 << 30
	readers := (*rwMutex)(unsafe.Pointer(m)).readers.Load()
	return readers != 0 && readers != -writerBias
}
