package algo

import (
	"cmp"
	"fmt"
	"os"
	"slices"

	"github.com/sluice/sluice/internal/dataflow/lineage"
	"github.com/sluice/sluice/internal/dataflow/scheduler"
	"github.com/sluice/sluice/internal/dataflow/storage"
)

// Round is the state of one round of a loop.
type Round interface {
	// Parts returns one or more data sets with equally many partitions.
	Parts() []Dataset
}

// Parts is the [Round] of a fixed list of data sets.
type Parts []Dataset

// Parts returns the list.
func (p Parts) Parts() []Dataset { return p }

// Checkpointer keeps a loop's memory and lineage bounded. The zero value is ready for use, by one goroutine.
type Checkpointer struct {
	// Interval is the number of rounds from one checkpoint to the next. Zero means 10, and a negative one never.
	Interval int
	// Keep is how many of the latest rounds stay persisted. Zero means one.
	Keep int

	rounds int
	held   []Round
	warned bool
}

// longLoop is more rounds than a fit takes by default, and far fewer than Spark's lineage can bear.
const longLoop = 30

// Update persists the next round at MemoryAndDisk unless it is persisted, computes it, and only then releases
// the rounds that are no longer kept, since it is made from them. compute runs a job that reads all of the round, such
// as the one that tells whether to stop; nil means [Materialize]. Even if Update fails, Release releases next.
//
// On a cluster with no folder for checkpoints the loop goes on without them, and once it is long says so on standard error.
func (c *Checkpointer) Update(next Round, compute func() error) error {
	c.held = append(c.held, next)
	c.rounds++
	for _, part := range nodes(next.Parts()) {
		if part.Cache() == nil {
			scheduler.Persist(part, storage.MemoryAndDisk)
		}
	}
	if compute == nil {
		compute = func() error { return Materialize(next.Parts()...) }
	}
	if err := compute(); err != nil {
		return err
	}
	c.releaseAllBut(max(1, c.Keep))
	if c.Interval < 0 || c.rounds%cmp.Or(c.Interval, 10) != 0 {
		return nil
	}
	for _, part := range next.Parts() {
		cut, err := Checkpoint(part)
		if err != nil {
			return err
		}
		if !cut && !c.warned && c.rounds >= longLoop {
			c.warned = true
			fmt.Fprintf(os.Stderr, "note: this loop has run %d rounds with no checkpoint, so its lineage grows, "+
				"which slows each round and in the end fails; %v\n", c.rounds, scheduler.ErrNoCheckpointFolder)
		}
	}
	return nil
}

// Release releases every round that is still kept.
func (c *Checkpointer) Release() { c.releaseAllBut(0) }

func (c *Checkpointer) releaseAllBut(n int) {
	for len(c.held) > n {
		oldest := c.held[0]
		c.held[0] = nil // Its lineage must not stay reachable through the array.
		c.held = c.held[1:]
		Release(slices.DeleteFunc(slices.Clone(oldest.Parts()), c.holds)...)
	}
}

// holds reports whether a round that is kept has the data set, as when a loop hands in the same one twice.
func (c *Checkpointer) holds(d Dataset) bool {
	return slices.ContainsFunc(c.held, func(r Round) bool {
		return slices.ContainsFunc(r.Parts(), func(part Dataset) bool { return part.ID() == d.ID() })
	})
}

// Release unpersists the parts of something that its user can only release whole, such as a graph. So only the part
// that was used last can be found to have been needless or kept too long.
func Release(parts ...Dataset) {
	all := nodes(parts)
	persisted := slices.DeleteFunc(slices.Clone(all), func(n *lineage.Node) bool { return n.Cache() == nil })
	slices.SortStableFunc(persisted, func(a, b *lineage.Node) int {
		tracker := scheduler.Of(a).Tracker()
		return cmp.Or(tracker.LastUse(b.Dataset)-tracker.LastUse(a.Dataset), cmp.Compare(hits(b), hits(a)))
	})
	for _, n := range all {
		if slices.Index(persisted, n) > 0 {
			scheduler.Of(n).Sweep(n.Dataset)
		} else {
			scheduler.Persist(n, storage.None)
		}
	}
}

func hits(n *lineage.Node) int64 {
	if cache := n.Cache(); cache != nil {
		return cache.Hits.Load()
	}
	return 0
}
