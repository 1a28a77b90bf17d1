package scheduler

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"sync/atomic"

	"github.com/KimMachineGun/automemlimit/memlimit"

	"github.com/sluice/sluice/internal/value"
	"github.com/sluice/sluice/internal/value/batch"
)

var machineMemory = sync.OnceValue(func() int64 {
	const assumed = 4 << 30
	limit := uint64(1 << 60)
	for _, provider := range []memlimit.Provider{memlimit.FromCgroup, memlimit.FromSystem} {
		if bytes, err := provider(); err == nil && bytes > 0 {
			limit = min(limit, bytes)
		}
	}
	if limit == 1<<60 {
		return assumed
	}
	return int64(limit)
})

// processMemory is what the process may use: the least of the machine's memory, its container's and GOMEMLIMIT.
func processMemory() int64 { return min(machineMemory(), debug.SetMemoryLimit(-1)) }

// defaultBudget is a quarter of the memory, since the collector lets the heap double and tasks need room too.
func defaultBudget(memory int64) int64 {
	step := int64(1 << 20)
	if memory >= 4<<30 {
		step = 512 << 20
	}
	return max(step, (memory/4+step/2)/step*step)
}

// DefaultBudget returns the budget for this machine.
func DefaultBudget() int64 { return defaultBudget(processMemory()) }

// Units are the letters of a memory setting, for powers of 1024.
const Units = "kmgt"

// Spell writes bytes as a memory setting would.
func Spell(bytes int64) string {
	n, unit := float64(bytes)/1024, 0
	for ; n >= 1024 && unit < len(Units)-1; unit++ {
		n /= 1024
	}
	return fmt.Sprintf("%.4g%c", n, Units[unit])
}

// Haul watches over the rows that an action brings to its caller. The zero value is ready, and tasks may share it.
type Haul struct {
	rows, shallow, deep atomic.Int64
	next                atomic.Int64 // The size at which to look at the heap again.
	mu                  sync.Mutex
	refusal             error
}

// Add counts rows that are about to be kept. It fails once they, the one slice that they will be copied into and as
// much again for garbage would take the heap past four fifths of the memory.
func (h *Haul) Add(rows batch.Batch) error {
	const unwatched = 4 << 20
	h.rows.Add(int64(rows.Len))
	shallow, deep := h.shallow.Add(int64(rows.Len)*int64(rows.Type.Size)), h.deep.Add(value.Size(rows))
	if deep < max(unwatched, h.next.Load()) {
		return nil
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	memory := processMemory()
	fits := func() bool {
		heap := heapBytes()
		return heap+shallow+min(deep, heap) <= memory/5*4 // What many rows share is in deep many times.
	}
	if h.refusal == nil && !fits() {
		if runtime.GC(); !fits() {
			h.refusal = fmt.Errorf("the result is too large for this process's %s of memory (stopped after %d rows, %s); "+
				"use Take, Sample or a reduction, iterate over the rows, or save them to files",
				Spell(memory), h.rows.Load(), Spell(deep))
		}
	}
	if h.refusal == nil {
		h.next.Store(deep + memory/128)
	}
	return h.refusal
}

func heapBytes() int64 {
	sample := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(sample)
	return int64(min(sample[0].Value.Uint64(), 1<<62))
}
