package rt

import (
	"runtime/debug"
	"time"
)

// Go doubles a stack that is full, so each limit on its size lies just under a power of two.
const (
	// maxDepth is the number of nested calls at which recursion counts as runaway.
	maxDepth     = 200_000
	maxStack     = 960 << 20
	maxTaskStack = 500 << 20
	// maxNativeStack is the stack that native code may add, a few million calls.
	maxNativeStack = 250 << 20

	// deepStack is the size at which a stack is first looked at. The next look comes just after it has doubled.
	deepStack = 33 << 20
	// maxTurnWait keeps two deep goroutines that wait for each other from waiting for ever.
	maxTurnWait = 10 * time.Second
)

// deepTurn lets one goroutine at a time, besides the cell's own, have a deep stack. A function that runs away in every
// task then takes its memory once, and not once for each core.
var deepTurn = make(chan struct{}, 1)

func (t *thread) stackLimit() uintptr {
	if t.guards > 0 && !t.main {
		return maxTaskStack
	}
	return maxStack
}

// watchStack ends a runaway recursion, and keeps down what a deep one costs.
func (t *thread) watchStack(limit uintptr) {
	size := t.goroutine.StackSize()
	if size > limit {
		t.overflow()
	}
	if size <= t.nextLook {
		return
	}
	t.nextLook *= 2
	if t.turn == nil && t.top != nil && !t.main {
		select {
		case deepTurn <- struct{}{}:
			t.turn = t.top
		case <-t.run.Done():
		case <-time.After(maxTurnWait):
		}
	}
	if size > 128<<20 {
		// The stacks that this one has outgrown are together as large as it is.
		debug.FreeOSMemory()
	}
}

func (t *thread) overflow() {
	if !t.overflowed {
		t.overflowed = true
		t.run.overflowed.Add(1)
	}
	t.abort(Panicked, "stack overflow: is the recursion unbounded?")
}

// reclaim gives the system the stack of a goroutine that has overflowed and left its last frame.
func (r *Run) reclaim() {
	// The stack is freed only once the goroutine has ended.
	time.AfterFunc(20*time.Millisecond, func() {
		debug.FreeOSMemory()
		r.overflowed.Add(-1)
	})
}
