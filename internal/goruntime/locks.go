package goruntime

import (
	"os"
	"reflect"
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

// Reading reports whether a goroutine is inside a read of f.
func Reading(f *os.File) bool {
	const readLocked = 1 << 1
	return fileLock(f).Load()&readLocked != 0
}

// fileLock finds the word in which package poll records who is using a file.
func fileLock(f *os.File) *atomic.Uint64 {
	v := reflect.ValueOf(f)
	for _, field := range []string{"file", "pfd", "fdmu", "state"} {
		v = reflect.Indirect(v).FieldByName(field)
	}
	return (*atomic.Uint64)(v.Addr().UnsafePointer())
}
