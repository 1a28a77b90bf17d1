package lineage

import (
	"fmt"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/petermattis/goid"

	"github.com/sluice/sluice/internal/value"
	"github.com/sluice/sluice/internal/value/batch"
	"github.com/sluice/sluice/internal/value/udf"
)

// Broadcast is the state of a broadcast variable. Nobody is given the original, unless it cannot be changed: tasks
// share one copy, and other code has another.
type Broadcast struct {
	_          udf.Shared
	original   batch.Batch
	changeable bool

	mu      sync.Mutex                 `ship:"-"`
	outside atomic.Pointer[sharedCopy] `ship:"-"`
	inside  atomic.Pointer[sharedCopy] `ship:"-"`
}

type sharedCopy struct {
	batch.Batch
	digest uint64
	// readers holds the goroutines of some tasks that already watch the copy, which spares looking them up for each row.
	readers [256]atomic.Int64
}

// NewBroadcast copies the only value in a slice.
func NewBroadcast(slice any) *Broadcast {
	one := batch.Of(slice)
	return &Broadcast{original: value.Clone(one), changeable: value.Changeable(one.Type.Go)}
}

// Value returns the address of the calling goroutine's copy. forTask says whether a task started the goroutine.
func (b *Broadcast) Value(forTask func() bool) unsafe.Pointer {
	if !b.changeable {
		return b.original.Base
	}
	id := goid.Get()
	if c := b.inside.Load(); c != nil && c.readers[uint8(id)].Load() == id {
		return c.Base
	}
	t := currentTask()
	if t == nil {
		return b.copyIn(b.placeFor(id, forTask)).Base
	}
	c := b.copyIn(&b.inside)
	if c.readers[uint8(id)].CompareAndSwap(0, id) {
		t.Defer(func() { c.readers[uint8(id)].Store(0) })
	}
	t.watch(c, t.calling.dataset, func() error { return b.check(c) })
	return c.Base
}

// origins remembers for some goroutines whether a task started them, which is costly to find out. It holds the number
// of one that a task did start, and the negative of any other's.
var origins [256]atomic.Int64

func (b *Broadcast) placeFor(id int64, forTask func() bool) *atomic.Pointer[sharedCopy] {
	known := origins[uint8(id)].Load()
	if known != id && known != -id {
		if known = -id; forTask() {
			known = id
		}
		origins[uint8(id)].Store(known)
	}
	if known == id {
		return &b.inside
	}
	return &b.outside
}

func (b *Broadcast) copyIn(place *atomic.Pointer[sharedCopy]) *sharedCopy {
	if c := place.Load(); c != nil {
		return c
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	c := place.Load()
	if c == nil {
		c = &sharedCopy{Batch: value.Lend(b.original.Clone())}
		c.digest = value.Digest(c.Type.Go, c.Base)
		place.Store(c)
	}
	return c
}

// check drops a copy that has changed, so that later jobs start from the original.
func (b *Broadcast) check(c *sharedCopy) error {
	if value.Digest(c.Type.Go, c.Base) == c.digest {
		return nil
	}
	b.inside.CompareAndSwap(c, nil)
	return fmt.Errorf("a function changed the %v that a broadcast holds, which all tasks share; "+
		"have it change a copy, and define the data set again", c.Type.Go)
}
