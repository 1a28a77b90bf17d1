package rt

import (
	"fmt"
	"math"
	"runtime/debug"
	"runtime/metrics"
	"sync/atomic"
	"time"
)

// MemoryLimit is the number of bytes beyond which a cell fails, so that the system does not end the process.
var MemoryLimit = unlimited()

func unlimited() *atomic.Uint64 {
	limit := new(atomic.Uint64)
	limit.Store(math.MaxInt64)
	return limit
}

const (
	// largeAllocation is the size from which an allocation is checked before it is made.
	largeAllocation = 16 << 20
	watchInterval   = 100 * time.Millisecond
)

func memoryInUse() uint64 {
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	metrics.Read(samples)
	return samples[0].Value.Uint64() - samples[1].Value.Uint64()
}

// fits reports whether more bytes would stay within a limit, once garbage has been given back if need be.
func fits(more, limit uint64) bool {
	if memoryInUse()+more <= limit {
		return true
	}
	debug.FreeOSMemory()
	return memoryInUse()+more <= limit
}

// CheckAllocation panics if count values of the given size would pass the limit.
func CheckAllocation(count int, size uintptr) {
	bytes, limit := float64(count)*float64(size), MemoryLimit.Load()
	if bytes >= largeAllocation && (bytes > float64(limit) || !fits(uint64(bytes), limit)) {
		panic(runtimeError(fmt.Sprintf("runtime error: out of memory: cannot allocate %.3g GB with %.3g GB of %.3g GB in use",
			bytes/1e9, float64(memoryInUse())/1e9, float64(limit)/1e9)))
	}
}

// watchMemory stops the cell if it takes the process past the limit, until the returned function is called.
// A cell that starts past the limit gets a little more, so that it can free something.
func (r *Run) watchMemory() (stop func()) {
	done := make(chan struct{})
	timer := time.AfterFunc(watchInterval, func() {
		limit := MemoryLimit.Load()
		for limit = max(limit, memoryInUse()+limit/50); fits(0, limit); {
			select {
			case <-done:
				return
			case <-time.After(watchInterval):
			}
		}
		r.Stop(&Failure{Kind: Panicked, Message: fmt.Sprintf(
			"out of memory: the cell was stopped at %.3g GB; set large variables to nil or unpersist data sets", float64(limit)/1e9)})
	})
	return func() {
		timer.Stop()
		close(done)
	}
}
