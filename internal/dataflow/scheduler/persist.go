package scheduler

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/sluice/sluice/internal/dataflow/diagnosis"
	"github.com/sluice/sluice/internal/dataflow/lineage"
	"github.com/sluice/sluice/internal/dataflow/site"
	"github.com/sluice/sluice/internal/dataflow/storage"
	"github.com/sluice/sluice/internal/value/batch"
)

// Persist changes the level of a data set. One that can never be computed has nothing to keep, and is not listed.
// It panics if the level is none of those declared, since a statement that persists has no result to carry an error.
func Persist(n *lineage.Node, level storage.Level) {
	rt := Of(n)
	switch {
	case !level.Known():
		panic(fmt.Errorf("Persist: %v is not a storage level; use engine.MemoryOnly, engine.MemoryAndDisk or another of those constants", level))
	case n.Err != nil || rt.life.Err() != nil:
	case level == storage.None:
		if where := site.Here(); !rt.release(ContextOf(n), n.Dataset, where, false) {
			rt.tracker.ReleasedNothing(n.Dataset, where)
		}
	case level != n.Level():
		rt.persist(ContextOf(n), n.Dataset, rt.newCache(n.Dataset, level))
	default:
		rt.tracker.PersistedAgain(n.Dataset, site.Here())
	}
}

func (rt *Runtime) newCache(d *lineage.Dataset, level storage.Level) *lineage.Cache {
	return &lineage.Cache{Set: rt.store.NewCache(d.Type, d.Partitions, level), Level: level, Site: site.Here()}
}

func (rt *Runtime) persist(ctx context.Context, d *lineage.Dataset, cache *lineage.Cache) {
	rt.tracker.Persisted(d, cache)
	if old := rt.swapCache(ctx, d, cache); old != nil {
		old.Release()
	}
}

// Borrow keeps the partitions of d until the result is called. It does not count as persisting d, which is the user's:
// if d is computed again later, what was missing is the user's Persist.
func Borrow(d *lineage.Dataset) (end func()) {
	rt := d.Engine.(*Runtime)
	swap := func(old, cache *lineage.Cache) {
		d.CompareAndSwapCache(old, cache)
		rt.backend.Persisted(cellContext(), d)
	}
	cache := rt.newCache(d, storage.MemoryAndDisk)
	swap(nil, cache)
	return func() {
		swap(cache, nil)
		cache.Release()
	}
}

// Sweep releases a data set as a remedy, which is not judged to be late or needless. It reports whether it was persisted.
func (rt *Runtime) Sweep(d *lineage.Dataset) bool {
	return rt.release(cellContext(), d, site.Here(), true)
}

func (rt *Runtime) release(ctx context.Context, d *lineage.Dataset, where site.Mark, sweep bool) bool {
	old := rt.swapCache(ctx, d, nil)
	if old == nil {
		return false
	}
	defer old.Release()
	r := diagnosis.Release{Dataset: d, Cache: old, Site: where, Sweep: sweep, LastID: int(rt.ids.Load())}
	if !sweep {
		r.Others = rt.Persisted()
	}
	rt.tracker.Released(r)
	return true
}

func (rt *Runtime) swapCache(ctx context.Context, d *lineage.Dataset, cache *lineage.Cache) *lineage.Cache {
	if cache != nil || d.Cache() != nil {
		defer rt.backend.Persisted(ctx, d)
	}
	rt.mu.Lock()
	defer rt.mu.Unlock()
	if cache == nil {
		delete(rt.persisted, d.ID)
	} else {
		rt.persisted[d.ID] = d
	}
	rt.store.History().SetEntries(len(rt.persisted))
	return d.SwapCache(cache)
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
	err := Run(n, Job{Action: "Checkpoint", Checkpoint: files, Open: func(t *lineage.Task) lineage.Sink {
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
