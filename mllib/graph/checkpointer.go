package graph

import (
	"fmt"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/engine/algo"
)

// Checkpointer keeps the memory and the lineage of a loop over graphs bounded. Only the latest graph stays persisted.
// It is not safe for concurrent use.
type Checkpointer[V, E any] struct{ c algo.Checkpointer }

// NewCheckpointer returns a checkpointer that checkpoints one graph in every interval.
func NewCheckpointer[V, E any](interval int) *Checkpointer[V, E] {
	return &Checkpointer[V, E]{algo.Checkpointer{Interval: interval}}
}

// Update persists g at engine.MemoryAndDisk unless it is persisted, computes it, and then releases the graph before it.
func (c *Checkpointer[V, E]) Update(g Graph[V, E]) error { return update(&c.c, unwrap(g)) }

// Release releases the latest graph, and any whose Update failed.
func (c *Checkpointer[V, E]) Release() { c.c.Release() }

// RDDCheckpointer is [Checkpointer] for a loop over data sets.
type RDDCheckpointer[T any] struct{ c algo.Checkpointer }

// NewRDDCheckpointer returns a checkpointer that checkpoints one data set in every interval.
func NewRDDCheckpointer[T any](interval int) *RDDCheckpointer[T] {
	return &RDDCheckpointer[T]{algo.Checkpointer{Interval: interval}}
}

// Update persists r at engine.MemoryAndDisk unless it is persisted, computes it, and then releases the one before it.
func (c *RDDCheckpointer[T]) Update(r engine.RDD[T]) error { return update(&c.c, algo.Parts{r}) }

// Release releases the latest data set, and any whose Update failed.
func (c *RDDCheckpointer[T]) Release() { c.c.Release() }

func update(c *algo.Checkpointer, next algo.Round) error {
	if c.Interval < 1 {
		return fmt.Errorf("graph: the checkpoint interval must be at least 1, not %d", c.Interval)
	}
	return c.Update(next, nil)
}
