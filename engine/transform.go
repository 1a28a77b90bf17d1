package engine

import (
	"context"
	"reflect"

	"github.com/sluice/sluice/internal/dataflow/op"
	"github.com/sluice/sluice/internal/value/udf"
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
func MapPartitions[T, U any](r RDD[T], f func(rows []T) []U, options ...MapOption) RDD[U] {
	return wrap[U](op.MapPartitions("MapPartitions", udf.Of1x1(f), op.Options(options), node(r)))
}

// MapPartitionsWithIndex is [MapPartitions] with the partition's number.
func MapPartitionsWithIndex[T, U any](r RDD[T], f func(partition int, rows []T) []U, options ...MapOption) RDD[U] {
	return wrap[U](op.MapPartitions("MapPartitionsWithIndex", udf.Of2x1(f), op.Options(options), node(r)))
}

// TryMapPartitions is [MapPartitionsWithIndex] for a function that can fail or runs long. The context is done when
// the job is cancelled or has failed.
func TryMapPartitions[T, U any](
	r RDD[T], f func(ctx context.Context, partition int, rows []T) ([]U, error), options ...MapOption,
) RDD[U] {
	return wrap[U](op.MapPartitions("TryMapPartitions", udf.Of3x2(f), op.Options(options), node(r)))
}

// ZipPartitions calls f with the rows of each pair of like-numbered partitions. The inputs must have equally many.
func ZipPartitions[A, B, U any](a RDD[A], b RDD[B], f func(a []A, b []B) []U, options ...MapOption) RDD[U] {
	return wrap[U](op.MapPartitions("ZipPartitions", udf.Of2x1(f), op.Options(options), node(a), node(b)))
}

// TryZipPartitions is to [ZipPartitions] what [TryMapPartitions] is to [MapPartitions].
func TryZipPartitions[A, B, U any](
	a RDD[A], b RDD[B], f func(ctx context.Context, partition int, a []A, b []B) ([]U, error), options ...MapOption,
) RDD[U] {
	return wrap[U](op.MapPartitions("TryZipPartitions", udf.Of4x2(f), op.Options(options), node(a), node(b)))
}

// Glom makes each partition one row, which must fit in memory.
func Glom[T any](r RDD[T]) RDD[[]T] { return wrap[[]T](op.Glom(node(r))) }

// KeyBy pairs each row with its key.
func KeyBy[T, K any](r RDD[T], key func(T) K) RDD[Pair[K, T]] {
	return wrap[Pair[K, T]](op.KeyBy(node(r), udf.Of1x1(key), reflect.TypeFor[Pair[K, T]]()))
}

// Keys returns the key of each pair.
func Keys[K, V any](r RDD[Pair[K, V]]) RDD[K] { return wrap[K](op.Project("Keys", node(r), 0)) }

// Values returns the value of each pair.
func Values[K, V any](r RDD[Pair[K, V]]) RDD[V] { return wrap[V](op.Project("Values", node(r), 1)) }

// FlatMapValues pairs each key with each element of f of its value, and keeps the partitioner.
func FlatMapValues[K, V, W any](r RDD[Pair[K, V]], f func(V) []W) RDD[Pair[K, W]] {
	return wrap[Pair[K, W]](op.FlatMapValues(node(r), udf.Of1x1(f), reflect.TypeFor[Pair[K, W]]()))
}
