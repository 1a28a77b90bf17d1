package graph

import (
	"github.com/sluice/sluice/engine"
	core "github.com/sluice/sluice/internal/dataflow/graph"
	"github.com/sluice/sluice/internal/dataflow/lineage"
)

// Checkpointer keeps the memory and the lineage of a loop over graphs bounded. Only the latest graph stays persisted.
// Unlike Spark's, it releases the edges that were persisted, whatever has become of a graph's view.
// It is not safe for concurrent use.
type Checkpointer[V, E any] struct{ c core.Checkpointer }

// NewCheckpointer returns a checkpointer that checkpoints one graph in every interval.
func NewCheckpointer[V, E any](interval int) *Checkpointer[V, E] {
	return &Checkpointer[V, E]{core.Checkpointer{Interval: interval, Keep: 1}}
}

// Update persists g at engine.MemoryAndDisk unless it is persisted, computes it, and then releases the graph before it.
func (c *Checkpointer[V, E]) Update(g Graph[V, E]) error { return c.c.Update(unwrap(g).Snapshot()) }

// Release releases the latest graph, and any whose Update failed.
func (c *Checkpointer[V, E]) Release() { c.c.Release() }

// RDDCheckpointer is [Checkpointer] for a loop over data sets.
type RDDCheckpointer[T any] struct{ c core.Checkpointer }

// NewRDDCheckpointer returns a checkpointer that checkpoints one data set in every interval.
func NewRDDCheckpointer[T any](interval int) *RDDCheckpointer[T] {
	return &RDDCheckpointer[T]{core.Checkpointer{Interval: interval, Keep: 1}}
}

// Update persists r at engine.MemoryAndDisk unless it is persisted, computes it, and then releases the one before it.
func (c *RDDCheckpointer[T]) Update(r engine.RDD[T]) error {
	return c.c.Update(core.Single{Node: lineage.Of(r).Handle()})
}

// Release releases the latest data set, and any whose Update failed.
func (c *RDDCheckpointer[T]) Release() { c.c.Release() }
