// Package flow has the steps shared by algorithms that keep one block of flat arrays in each partition.
package flow

import (
	"context"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/internal/dataflow/site"
	"github.com/sluice/sluice/internal/value/udf"
)

// Parcel is what one block sends to another. The key is the block that it goes to.
type Parcel[T any] = engine.Pair[int, T]

// Deliver moves each parcel to the partition of that number, out of n. They arrive in the order of their senders.
func Deliver[T any](parcels engine.RDD[Parcel[T]], n int) engine.RDD[T] {
	site.Helper()
	return engine.Values(engine.PartitionBy(parcels, engine.HashPartitioner(n)))
}

// Gather makes one block of each partition's rows, even if it has none.
func Gather[T, B any](rows engine.RDD[T], f func(ctx context.Context, index int, rows []T) (B, error)) engine.RDD[B] {
	site.Helper()
	return engine.TryMapPartitions(rows, udf.Closure(gatherer[T, B]{f}))
}

// Map makes a block from each block.
func Map[A, B any](blocks engine.RDD[A], f func(context.Context, A) (B, error)) engine.RDD[B] {
	site.Helper()
	return engine.TryMapPartitions(blocks, udf.Closure(mapper[A, B]{f}))
}

// Receive makes a block from each block and the rows of the like-numbered partition of inbox.
func Receive[A, T, B any](blocks engine.RDD[A], inbox engine.RDD[T], f func(context.Context, A, []T) (B, error)) engine.RDD[B] {
	site.Helper()
	return engine.TryZipPartitions(blocks, inbox, udf.Closure(receiver[A, T, B]{f}))
}

// A function literal in generic code cannot travel to a cluster, so these travel and make it there.
type (
	gatherer[T, B any] struct {
		f func(context.Context, int, []T) (B, error)
	}
	mapper[A, B any] struct {
		f func(context.Context, A) (B, error)
	}
	receiver[A, T, B any] struct {
		f func(context.Context, A, []T) (B, error)
	}
)

func (g gatherer[T, B]) Make() func(context.Context, int, []T) ([]B, error) {
	return func(ctx context.Context, index int, rows []T) ([]B, error) { return only(g.f(ctx, index, rows)) }
}

func (m mapper[A, B]) Make() func(context.Context, int, []A) ([]B, error) {
	return func(ctx context.Context, _ int, a []A) ([]B, error) { return only(m.f(ctx, a[0])) }
}

func (r receiver[A, T, B]) Make() func(context.Context, int, []A, []T) ([]B, error) {
	return func(ctx context.Context, _ int, a []A, rows []T) ([]B, error) { return only(r.f(ctx, a[0], rows)) }
}

func only[B any](block B, err error) ([]B, error) { return []B{block}, err }
