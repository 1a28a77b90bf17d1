// Package flow has the steps shared by algorithms that keep one block of flat arrays in each partition.
package flow

import (
	"context"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/internal/site"
)

// Parcel is what one block sends to another. The key is the block that it goes to.
type Parcel[T any] = engine.Pair[int, T]

// Deliver moves each parcel to the partition of that number, out of n. They arrive in the order of their senders.
func Deliver[T any](parcels engine.RDD[Parcel[T]], n int) engine.RDD[T] {
	site.Helper()
	return engine.Map(engine.PartitionBy(parcels, engine.HashPartitioner(n)), func(p Parcel[T]) T { return p.Value })
}

// Gather makes one block of each partition's rows, even if it has none.
func Gather[T, B any](rows engine.RDD[T], f func(ctx context.Context, index int, rows []T) (B, error)) engine.RDD[B] {
	site.Helper()
	return engine.TryMapPartitions(rows, func(ctx context.Context, index int, rows []T) ([]B, error) {
		block, err := f(ctx, index, rows)
		return []B{block}, err
	})
}

// Map makes a block from each block.
func Map[A, B any](blocks engine.RDD[A], f func(context.Context, A) (B, error)) engine.RDD[B] {
	site.Helper()
	return Gather(blocks, func(ctx context.Context, _ int, a []A) (B, error) { return f(ctx, a[0]) })
}

// Receive makes a block from each block and the rows of the like-numbered partition of inbox.
func Receive[A, T, B any](blocks engine.RDD[A], inbox engine.RDD[T], f func(context.Context, A, []T) (B, error)) engine.RDD[B] {
	site.Helper()
	return engine.TryZipPartitions(blocks, inbox, func(ctx context.Context, _ int, a []A, rows []T) ([]B, error) {
		block, err := f(ctx, a[0], rows)
		return []B{block}, err
	})
}
