package graph

import (
	"errors"
	"fmt"
	"slices"

	"github.com/sluice/sluice/internal/dataflow/lineage"
	"github.com/sluice/sluice/internal/dataflow/scheduler"
	"github.com/sluice/sluice/internal/dataflow/storage"
)

// Round is the persisted state of one round of a loop. A [*Graph] is one, and so is a [Single].
type Round interface {
	// Parts returns data sets with equally many partitions.
	Parts() []*lineage.Node
}

// Single is the round that consists of one data set.
type Single struct{ Node *lineage.Node }

// Parts returns the data set.
func (s Single) Parts() []*lineage.Node { return []*lineage.Node{s.Node} }

// Checkpointer keeps a loop's memory and lineage bounded.
type Checkpointer struct {
	// Interval is the number of rounds from one checkpoint to the next.
	Interval int
	// Keep is how many of the latest rounds stay persisted.
	Keep int

	rounds int
	held   []Round
}

// Update persists the next round unless it is persisted, computes it, and only then releases the rounds that are no
// longer kept, since it is made from them. Even if Update fails, Release releases next.
func (c *Checkpointer) Update(next Round) error {
	return c.UpdateBy(next, func() error { return materialize(next) })
}

// UpdateBy is Update for a caller who wants figures from the round: compute is a job that reads all of it.
func (c *Checkpointer) UpdateBy(next Round, compute func() error) error {
	if c.Interval < 1 {
		return fmt.Errorf("graph: the checkpoint interval must be at least 1, not %d", c.Interval)
	}
	if single, ok := next.(Single); ok {
		next = Single{single.Node.Handle()} // It is not dead while it is kept.
	}
	c.held = append(c.held, next)
	c.rounds++
	for _, part := range next.Parts() {
		if part.Cache() == nil {
			scheduler.Persist(part, storage.MemoryAndDisk)
		}
	}
	if err := compute(); err != nil {
		return err
	}
	c.releaseAllBut(c.Keep)
	if c.rounds%c.Interval != 0 {
		return nil
	}
	// As in Spark, a cluster that has nowhere to keep checkpoints keeps the lineage.
	if err := checkpoint(next); !errors.Is(err, scheduler.ErrNoCheckpointFolder) {
		return err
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
		release(slices.DeleteFunc(oldest.Parts(), c.holds)...)
	}
}

// holds reports whether a round that is kept has the data set, as when a loop hands in the same one twice.
func (c *Checkpointer) holds(n *lineage.Node) bool {
	return slices.ContainsFunc(c.held, func(r Round) bool {
		return slices.ContainsFunc(r.Parts(), func(part *lineage.Node) bool { return part.Dataset == n.Dataset })
	})
}
