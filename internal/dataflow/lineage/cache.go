package lineage

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/sluice/sluice/internal/dataflow/site"
	"github.com/sluice/sluice/internal/dataflow/storage"
)

// Cache is the state of a data set between being persisted and being unpersisted.
type Cache struct {
	*storage.Set
	Level storage.Level
	Site  site.Mark
	Hits  atomic.Int64
	// Reason says why the data set was persisted unasked, or is "".
	Reason string

	claims sync.Map // From a partition to a channel that is closed when its claim ends.
}

// Claim waits until no other task is filling a partition of the cache, and returns what ends the claim. So does the end
// of the task, or its cancellation, since its function may never return.
//
// A task that holds a claim must wait for nothing but the data set's ancestors. Then no tasks can wait for each other.
func (c *Cache) Claim(t *Task) (end func()) {
	ended, partition := make(chan struct{}), t.Partition
	for {
		other, taken := c.claims.LoadOrStore(partition, ended)
		if !taken {
			break
		}
		select {
		case <-other.(chan struct{}):
		case <-t.Ctx.Done():
		}
		t.Check()
	}
	free := sync.OnceFunc(func() {
		c.claims.Delete(partition)
		close(ended)
	})
	stop := context.AfterFunc(t.Ctx, free)
	end = func() { stop(); free() }
	t.Defer(end)
	return end
}
