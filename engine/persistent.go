package engine

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/sluice/sluice/internal/dataflow/lineage"
	"github.com/sluice/sluice/internal/dataflow/scheduler"
)

// PersistentRDD describes a persisted data set.
type PersistentRDD struct {
	ID int
	// Name is the one given by SetName, or else that of a cell's variable that holds the data set.
	Name             string
	Level            Level
	Partitions       int
	CachedPartitions int
	// MemoryBytes counts the rows and all that they point to. What two data sets share is counted in both.
	MemoryBytes int64 `display:"bytes"`
	DiskBytes   int64 `display:"bytes"`
	// Hits counts the partitions that were read instead of being computed again.
	Hits int64
	// Recomputes counts the partitions that were computed again although persisted, and RecomputeTime is what that took.
	Recomputes    int64
	RecomputeTime time.Duration
	// Evictions counts the partitions that were dropped or moved to disk for lack of memory. EvictedBy describes what
	// last took the place of one, or is "".
	Evictions int64
	EvictedBy string
	// Owner is the type of the model that holds the data set, or else a variable that holds it or a descendant that
	// would read it, or else "program" for any other running code. It is "nobody" if the data set is dead.
	Owner string
	// Dead is true if nothing can ever read the data set again.
	Dead bool
	// Automatic is true if Sluice persisted the data set unasked, and Reason says why. See [Context.SetAutoPersist].
	Automatic bool
	Reason    string
	// Site is where the data set was persisted, and Made is where it was defined.
	Site Site
	Made Site `display:"-"`
	// Logged is true for an RDD in Spark's event log. Its bytes are then zero unless the log records sizes.
	Logged bool `display:"-"`

	storage *Storage // Set only in the spare element past the end of a list.
}

// PersistentRDDs is a list of persisted data sets. A cell shows those that are alike as one row.
type PersistentRDDs []PersistentRDD

// Storage is the bytes that a context keeps, in memory and on disk.
type Storage struct {
	CacheBytes      int64 `display:"bytes"`
	ShuffleBytes    int64 `display:"bytes"`
	CheckpointBytes int64 `display:"bytes"`
}

// Storage returns what the context keeps. Shuffle output and checkpoints stay until the garbage collector finds that
// no data set refers to them.
func (sc *Context) Storage() Storage {
	(*scheduler.Runtime)(sc).Backend().Refresh()
	return sc.retained()
}

func (sc *Context) retained() Storage {
	caches, shuffles, checkpoints := (*scheduler.Runtime)(sc).Store().Retained()
	return Storage{caches, shuffles, checkpoints}
}

// PersistentRDDs lists the persisted data sets in ID order, whether or not they have been computed. It runs the garbage
// collector if no cell's variable needs one of them.
func (sc *Context) PersistentRDDs() PersistentRDDs {
	rt := (*scheduler.Runtime)(sc)
	rt.Settle()
	rt.Backend().Refresh()
	persisted := rt.Persisted()
	list := make(PersistentRDDs, 0, len(persisted)+1)
	for i, standing := range rt.Tracker().Standings(persisted) {
		d := persisted[i]
		cache := d.Cache()
		if cache == nil {
			continue
		}
		usage := cache.Usage()
		entry := PersistentRDD{
			ID: d.ID, Name: cmp.Or(d.Name(), standing.Variable), Level: Level(cache.Level), Partitions: d.Partitions,
			CachedPartitions: usage.Blocks, MemoryBytes: usage.Memory, DiskBytes: usage.Disk, Hits: cache.Hits.Load(),
			Recomputes: int64(standing.Recomputes), RecomputeTime: standing.RecomputeTime, Evictions: cache.Evictions(),
			Owner: cmp.Or(d.Owner(), standing.Variable, standing.NeededBy, "program"), Dead: standing.Dead,
			Site: Site(cache.Site.Resolve()), Made: Site(d.Made.Resolve()), Automatic: cache.Reason != "", Reason: cache.Reason,
		}
		if entry.Dead {
			entry.Owner = "nobody"
		}
		if evictor := cache.Evictor(); evictor != nil {
			entry.EvictedBy = evictor.String()
		}
		list = append(list, entry)
	}
	// Even an empty list shows the shuffle and checkpoint bytes, so they travel in its spare capacity.
	storage := sc.retained()
	return append(list, PersistentRDD{storage: &storage})[:len(list)]
}

// SetAutoPersist says whether a matrix that is read from a file and reused is persisted unasked, as it is at first.
// What is already persisted stays so.
func (sc *Context) SetAutoPersist(on bool) { (*scheduler.Runtime)(sc).SetAutoPersist(on) }

// Unpersist releases the persisted data sets with these IDs. If any ID is not that of one, it releases none.
func (sc *Context) Unpersist(ids ...int) error {
	persisted := (*scheduler.Runtime)(sc).Persisted()
	var chosen []*lineage.Dataset
	for _, id := range ids {
		i, found := slices.BinarySearchFunc(persisted, id, func(d *lineage.Dataset, id int) int { return cmp.Compare(d.ID, id) })
		if !found {
			return fmt.Errorf("no persisted data set has the ID %d; PersistentRDDs lists them", id)
		}
		chosen = append(chosen, persisted[i])
	}
	sc.sweep(chosen)
	return nil
}

// UnpersistDead releases the data sets that nothing can read again, and returns how many there were.
func (sc *Context) UnpersistDead() int {
	rt := (*scheduler.Runtime)(sc)
	return rt.SweepAll(rt.Tracker().Dead)
}

// UnpersistAll releases every persisted data set, those of models too, and returns how many there were.
func (sc *Context) UnpersistAll() int { return sc.sweep((*scheduler.Runtime)(sc).Persisted()) }

func (sc *Context) sweep(datasets []*lineage.Dataset) (released int) {
	for _, d := range datasets {
		if (*scheduler.Runtime)(sc).Sweep(d) {
			released++
		}
	}
	return released
}
