package scheduler

import (
	"bytes"
	"runtime"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/petermattis/goid"
)

// A job started from a task would wait for the core that its own caller holds. Such a job is refused where the
// goroutine gives it away, and elsewhere it gets a core on loan.

var (
	workers     sync.Map // The numbers of the goroutines that run tasks, in all runtimes.
	workerCount atomic.Int64
)

// Enlist marks the calling goroutine as one that runs tasks, until the result is called.
func Enlist() (leave func()) {
	id := goid.Get()
	workers.Store(id, true)
	workerCount.Add(1)
	return func() {
		workerCount.Add(-1)
		workers.Delete(id)
	}
}

// InsideTask reports whether the calling goroutine is a worker or was started by one.
func InsideTask() bool {
	if workerCount.Load() == 0 {
		return false
	}
	_, own := workers.Load(goid.Get())
	_, inherited := workers.Load(parentGoroutine())
	return own || inherited
}

// parentGoroutine reads the end of the caller's trace, "created by f in goroutine 7". It returns 0 if there is none.
func parentGoroutine() int64 {
	buffer := traces.Get().(*[64 << 10]byte) // A trace has at most 100 frames.
	defer traces.Put(buffer)
	_, origin, _ := bytes.Cut(buffer[:runtime.Stack(buffer[:], false)], []byte("\ncreated by "))
	origin, _, _ = bytes.Cut(origin, []byte("\n"))
	_, number, _ := bytes.Cut(origin, []byte(" in goroutine "))
	id, _ := strconv.ParseInt(string(number), 10, 64)
	return id
}

var traces = sync.Pool{New: func() any { return new([64 << 10]byte) }}
