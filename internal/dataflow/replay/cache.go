package replay

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/sluice/sluice/internal/dataflow/diagnosis"
	"github.com/sluice/sluice/internal/dataflow/lineage"
	"github.com/sluice/sluice/internal/dataflow/storage"
	"github.com/sluice/sluice/internal/format/sparklog"
)

// cache is an RDD between the first stage that shows it persisted and its release.
type cache struct {
	*lineage.Cache
	blocks map[int]*block
	// first and last order the jobs that used it. The jobs of one query count as one.
	first, last int
	// excused means that a lack of hits is no mistake, since blocks were lost or the log has a gap.
	excused bool
}

// block is a partition of a cache.
type block struct {
	cache     *cache
	partition int
	replicas  []replica

	// filled and emptied are the events at which a task last computed it, and at which its last replica went.
	filled, emptied int
	// unclaimed means that an update has shown it stored, and the task that computed it has yet to end.
	unclaimed bool
	lost      bool   // With an executor, and not computed since.
	sourced   int64  // The input bytes of the task that computed it, if that read no cache.
	prefilled string // The query that filled it in a job of its own, and has yet to read it.
}

type replica struct {
	executor     string
	memory, disk int64
}

// holdings is all that is cached.
type holdings struct{ blocks, bytes int64 }

func (c *cache) block(partition int) *block {
	b := c.blocks[partition]
	if b == nil {
		b = &block{cache: c, partition: partition}
		c.blocks[partition] = b
	}
	return b
}

func (b *block) size() (memory, disk int64) {
	for _, r := range b.replicas {
		memory, disk = memory+r.memory, disk+r.disk
	}
	return memory, disk
}

func levelOf(l sparklog.Level) storage.Level {
	switch {
	case !l.Memory:
		return storage.DiskOnly
	case l.Disk && l.Deserialized:
		return storage.MemoryAndDisk
	case l.Disk:
		return storage.MemoryAndDiskSerialized
	case l.Deserialized:
		return storage.MemoryOnly
	}
	return storage.MemoryOnlySerialized
}

// persist gives the cache the site of its RDD, since a log has none for persist or unpersist.
func (p *player) persist(r *rdd, l sparklog.Level) {
	d, level := &r.dataset, levelOf(l)
	r.cache = &cache{
		Cache:  &lineage.Cache{Set: p.store.NewCache(noRows, d.Partitions, level), Level: level, Site: d.Made},
		blocks: map[int]*block{},
	}
	p.tracker.Persisted(d, r.cache.Cache)
	d.SwapCache(r.cache.Cache)
	p.caches[d.ID] = r
	p.record()
}

func (p *player) release(r *rdd) {
	c, d := r.cache, &r.dataset
	// What running jobs have computed came before the release, and must be judged before it.
	for _, id := range slices.Sorted(maps.Keys(p.running)) {
		if j := p.running[id]; j.round <= c.last {
			p.judge(j)
		}
	}
	c.Site = d.Made
	d.SwapCache(nil)
	// One that no task reached was made for a job that was skipped or cut short.
	p.tracker.Released(diagnosis.Release{Dataset: d, Cache: c.Cache, Site: d.Made, Sweep: c.excused || c.first == 0, LastID: p.lastID})
	delete(p.caches, d.ID)
	for _, b := range c.blocks {
		p.place(b, nil)
	}
	r.cache = nil
	c.Release()
	p.record()
}

// place sets the replicas of a block, and mirrors it.
func (p *player) place(b *block, replicas []replica) {
	p.count(b, -1)
	b.replicas = replicas
	if p.count(b, 1); len(replicas) == 0 {
		b.emptied, b.unclaimed = p.events, false
		b.cache.Vacate(b.partition, false)
		return
	}
	memory, disk := b.size()
	b.cache.Mirror(b.partition, memory, disk)
}

func (p *player) count(b *block, sign int64) {
	for _, r := range b.replicas {
		if p.held.bytes += sign * (r.memory + r.disk); sign < 0 {
			delete(p.holding[r.executor], b)
		} else if blocks := p.holding[r.executor]; blocks != nil {
			blocks[b] = true
		} else {
			p.holding[r.executor] = map[*block]bool{b: true}
		}
	}
	if len(b.replicas) > 0 {
		p.held.blocks += sign
	}
}

func (b *block) without(executor string) []replica {
	return slices.DeleteFunc(slices.Clone(b.replicas), func(r replica) bool { return r.executor == executor })
}

// evict notes that a block left for lack of memory, or never fitted.
func (p *player) evict(b *block) {
	p.place(b, nil)
	b.cache.Vacate(b.partition, true)
	b.cache.excused = true
}

// record adds the present holdings to the history.
func (p *player) record() {
	reading := storage.Reading{Bytes: p.held.bytes, Entries: int64(len(p.caches))}
	if !p.totals.Sized {
		reading.Bytes = p.held.blocks
	}
	p.history.Record(p.clock.busy, reading)
	p.totals.PeakBytes, p.totals.PeakCaches = max(p.totals.PeakBytes, p.held.bytes), max(p.totals.PeakCaches, len(p.caches))
}

// updateBlock takes an event that only spark.eventLog.logBlockUpdates.enabled writes. Each stage broadcasts its code,
// so such a log has one before its first task ends.
func (p *player) updateBlock(u sparklog.Block) error {
	p.totals.Sized = true
	name, ofRDD := strings.CutPrefix(u.ID, "rdd_")
	if !ofRDD {
		return nil
	}
	first, second, _ := strings.Cut(name, "_")
	id, badID := strconv.Atoi(first)
	partition, badPartition := strconv.Atoi(second)
	r := p.caches[id]
	switch {
	case badID != nil || badPartition != nil || r == nil:
		return nil
	case partition < 0 || partition >= r.dataset.Partitions || u.Memory < 0 || u.Disk < 0:
		return fmt.Errorf("the log is damaged: RDD %d can have no such block", id)
	}
	b := r.cache.block(partition)
	was, replicas := len(b.replicas) > 0, b.without(u.Manager.Executor)
	if u.Level.Stored() {
		// An update for a block that has moved to disk gives the memory that it had.
		if !u.Level.Memory {
			u.Memory = 0
		}
		replicas, b.unclaimed = append(replicas, replica{u.Manager.Executor, u.Memory, u.Disk}), b.unclaimed || !was
	}
	if was && len(replicas) == 0 { // A release has no updates: its executors do not report the blocks that they drop.
		p.evict(b)
	} else {
		p.place(b, replicas)
	}
	p.record()
	return nil
}

func (p *player) loseExecutor(executor string) {
	p.losses++
	for _, b := range slices.Collect(maps.Keys(p.holding[executor])) {
		if p.place(b, b.without(executor)); len(b.replicas) == 0 {
			b.lost, b.cache.excused = true, true
		}
	}
	delete(p.holding, executor)
	if len(p.caches) > 0 {
		p.record()
	}
}
