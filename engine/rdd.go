package engine

import (
	"context"
	"reflect"

	"github.com/sluice/sluice/internal/dataflow/lineage"
	"github.com/sluice/sluice/internal/dataflow/scheduler"
)

// RDD is a lazy, immutable data set of rows of type T, split into partitions. It is a small handle: copy it freely.
// Every action on the zero RDD fails.
type RDD[T any] struct {
	_ [0]*T // Makes a conversion between element types a compile error.
	n *lineage.Node
}

// Cells interpret the generic functions of this package from source. So they do no work per row, and they reach the
// compiled code only through exported names of internal packages.

func wrap[T any](n *lineage.Node) RDD[T] { return RDD[T]{n: n.Handle()} }

func node[T any](r RDD[T]) *lineage.Node { return lineage.OrUnset(r.n, reflect.TypeFor[T]()) }

// Context returns the context that r was made in, or nil for the zero RDD.
func (r RDD[T]) Context() *Context { return (*Context)(scheduler.Of(node(r))) }

// ID identifies r within its context. Later data sets have larger IDs.
func (r RDD[T]) ID() int { return node(r).ID }

// NumPartitions returns the number of partitions. It runs no job.
func (r RDD[T]) NumPartitions() int { return node(r).Partitions }

// Name returns the name given by SetName, or "".
func (r RDD[T]) Name() string { return node(r).Name() }

// SetName names r in errors and in [Context.PersistentRDDs], and returns r.
func (r RDD[T]) SetName(name string) RDD[T] {
	node(r).SetName(name)
	return r
}

// WithContext returns a handle to the same data set whose actions stop when ctx is done, as do those of the data sets
// derived from that handle. Without one, an action in a cell stops when the cell is interrupted.
func (r RDD[T]) WithContext(ctx context.Context) RDD[T] { return wrap[T](node(r).WithContext(ctx)) }

// String gives the element type, the partitions and the name. It runs no job.
func (r RDD[T]) String() string { return node(r).String() }

// DebugString lists the data sets that r is computed from, by stage, with what is persisted or checkpointed.
// Each appears once. It runs no job, and its format is for people and may change.
func (r RDD[T]) DebugString() string { return node(r).DebugString() }
