package scheduler

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/sluice/sluice/internal/batch"
	"github.com/sluice/sluice/internal/lineage"
	"github.com/sluice/sluice/internal/site"
	"github.com/sluice/sluice/internal/storage"
)

// Persist changes the level of a data set. One that can never be computed has nothing to keep, and is not listed.
func Persist(n *lineage.Node, level storage.Level) {
	rt := Of(n)
	if n.Err != nil || n.Level() == level {
		return
	}
	var cache *lineage.Cache
	if level != storage.None && rt.life.Err() == nil {
		cache = &lineage.Cache{Set: rt.store.NewSet(n.Type, n.Partitions, level), Level: level, Site: site.Here()}
	}
	rt.mu.Lock()
	old := n.SwapCache(cache)
	if cache == nil {
		delete(rt.persisted, n.ID)
	} else {
		rt.persisted[n.ID] = n.Dataset
	}
	rt.mu.Unlock()
	if old != nil {
		old.Release()
	}
}

// Persisted returns the persisted data sets in ID order.
func (rt *Runtime) Persisted() []*lineage.Dataset {
	rt.mu.Lock()
	defer rt.mu.Unlock()
	return slices.SortedFunc(maps.Values(rt.persisted), func(a, b *lineage.Dataset) int { return cmp.Compare(a.ID, b.ID) })
}

// Checkpoint computes a data set into files and makes them its whole lineage.
func Checkpoint(n *lineage.Node) error {
	if n.Err != nil || n.Checkpointed() {
		return n.Err
	}
	files := Of(n).store.NewCheckpoint(n.Type, n.Partitions)
	err := Run(n, Job{Action: "Checkpoint", Open: func(t *lineage.Task) lineage.Sink {
		w := files.Writer(t.Partition)
		t.Defer(w.Abort)
		return lineage.Sink{
			Add:   func(rows batch.Batch) bool { t.Must(w.Append(rows)); return true },
			Close: func() { t.Must(w.Commit(nil)) },
		}
	}})
	if err != nil {
		files.Release()
		return err
	}
	n.SetPlan(&lineage.Plan{Checkpoint: files, Source: func(t *lineage.Task, _ []batch.Batch) lineage.Stream {
		r, err := files.Open(t.Partition, 0, 0)
		t.Must(lostCheckpoint(err))
		t.Defer(r.Close)
		return func() batch.Batch {
			rows, err := r.Next()
			if t.Must(lostCheckpoint(err)); rows.Len == 0 {
				r.Close()
			}
			return rows
		}
	}})
	return nil
}

// lostCheckpoint does not wrap err, since no further attempt can help.
func lostCheckpoint(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("its checkpoint cannot be read and its lineage is gone, so define it again: %s", err.Error())
}
