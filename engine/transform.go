package engine

import (
	"context"

	"github.com/sluice/sluice/internal/op"
	"github.com/sluice/sluice/internal/udf"
)

// Map returns f of each row.
func Map[T, U any](r RDD[T], f func(T) U) RDD[U] {
	return wrap[U](op.Map(node(r), udf.Of1x1(f)))
}

// TryMap is [Map] for a function that can fail. The action returns its error, wrapped.
func TryMap[T, U any](r RDD[T], f func(T) (U, error)) RDD[U] {
	return wrap[U](op.TryMap(node(r), udf.Of1x2(f)))
}

// FlatMap returns the elements of f of each row.
func FlatMap[T, U any](r RDD[T], f func(T) []U) RDD[U] {
	return wrap[U](op.FlatMap(node(r), udf.Of1x1(f)))
}

// Filter returns the rows for which keep is true.
func (r RDD[T]) Filter(keep func(T) bool) RDD[T] {
	return wrap[T](op.Filter(node(r), udf.Of1x1(keep)))
}

// MapPartitions calls f once with all the rows of each partition, which must fit in memory. The slice is f's own to
// reorder or return. It takes [PreservePartitioning], as do the other partition functions.
func MapPartitions[T, U any](r RDD[T], f func(rows []T) []U, options ...Option) RDD[U] {
	return wrap[U](op.MapPartitions("MapPartitions", udf.Of1x1(f), options, node(r)))
}

// MapPartitionsWithIndex is [MapPartitions] with the partition's number.
func MapPartitionsWithIndex[T, U any](r RDD[T], f func(partition int, rows []T) []U, options ...Option) RDD[U] {
	return wrap[U](op.MapPartitions("MapPartitionsWithIndex", udf.Of2x1(f), options, node(r)))
}

// TryMapPartitions is [MapPartitionsWithIndex] for a function that can fail or runs long. The context is done when
// the job is cancelled or has failed.
func TryMapPartitions[T, U any](
	r RDD[T], f func(ctx context.Context, partition int, rows []T) ([]U, error), options ...Option,
) RDD[U] {
	return wrap[U](op.MapPartitions("TryMapPartitions", udf.Of3x2(f), options, node(r)))
}

// ZipPartitions calls f with the rows of each pair of like-numbered partitions. The inputs must have equally many.
func ZipPartitions[A, B, U any](a RDD[A], b RDD[B], f func(a []A, b []B) []U, options ...Option) RDD[U] {
	return wrap[U](op.MapPartitions("ZipPartitions", udf.Of2x1(f), options, node(a), node(b)))
}

// TryZipPartitions is to [ZipPartitions] what [TryMapPartitions] is to [MapPartitions].
func TryZipPartitions[A, B, U any](
	a RDD[A], b RDD[B], f func(ctx context.Context, partition int, a []A, b []B) ([]U, error), options ...Option,
) RDD[U] {
	return wrap[U](op.MapPartitions("TryZipPartitions", udf.Of4x2(f), options, node(a), node(b)))
}
