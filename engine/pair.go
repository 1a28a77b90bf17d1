package engine

import (
	"cmp"
	"reflect"

	"github.com/sluice/sluice/internal/op"
	"github.com/sluice/sluice/internal/udf"
)

// Pair is a row with a key. An operation by key accepts booleans, numbers, strings, and structs and arrays of them.
// It refuses pointers, channels and interfaces. All NaNs are one key.
type Pair[K, V any] = struct {
	Key   K
	Value V
}

// Joined holds the values that [Join] matched.
type Joined[V, W any] = struct {
	Left  V
	Right W
}

// Partitioner assigns keys to partitions. It is also an [Option] of [ReduceByKey], [GroupByKey] and [Join], which
// do not shuffle an input that already has their partitioner.
type Partitioner = op.Partitioner

// HashPartitioner spreads keys over n partitions by a hash that is the same in every process.
// A key k of type int or int32 from 0 to n-1 goes to partition k.
func HashPartitioner(n int) Partitioner { return op.HashPartitioner(n) }

// NewPartitioner sends each key to partition f(key), which must be from 0 to n-1.
// Two data sets are partitioned alike only if they use the result of the same call.
func NewPartitioner[K comparable](n int, f func(K) int) Partitioner {
	return op.NewPartitioner(n, udf.Of1x1(f))
}

// MapToPair makes a pair from the key and value that f returns for each row.
func MapToPair[T, K, V any](r RDD[T], f func(T) (K, V)) RDD[Pair[K, V]] {
	return wrap[Pair[K, V]](op.MapToPair(node(r), udf.Of1x2(f), reflect.TypeFor[Pair[K, V]]()))
}

// MapValues replaces each value with f of it, and keeps the partitioner.
func MapValues[K, V, W any](r RDD[Pair[K, V]], f func(V) W) RDD[Pair[K, W]] {
	return wrap[Pair[K, W]](op.MapValues(node(r), udf.Of1x1(f), reflect.TypeFor[Pair[K, W]]()))
}

// PartitionBy moves each row to the partition of its key. Rows keep their relative order.
func PartitionBy[K comparable, V any](r RDD[Pair[K, V]], p Partitioner) RDD[Pair[K, V]] {
	return wrap[Pair[K, V]](op.PartitionBy(node(r), p))
}

// ReduceByKey combines the values of each key, in row order, with an associative function.
// It takes [Partitions] or a [Partitioner].
func ReduceByKey[K comparable, V any](r RDD[Pair[K, V]], f func(a, b V) V, options ...Option) RDD[Pair[K, V]] {
	return wrap[Pair[K, V]](op.ReduceByKey(node(r), udf.Of2x1(f), options))
}

// GroupByKey gathers the values of each key, in row order. It takes [Partitions] or a [Partitioner].
func GroupByKey[K comparable, V any](r RDD[Pair[K, V]], options ...Option) RDD[Pair[K, []V]] {
	return wrap[Pair[K, []V]](op.GroupByKey(node(r), reflect.TypeFor[Pair[K, []V]](), options))
}

// Join returns a row for each left and right row with equal keys. It holds a partition of right in memory and streams
// left past it. It takes [Partitions] or a [Partitioner].
func Join[K comparable, V, W any](
	left RDD[Pair[K, V]], right RDD[Pair[K, W]], options ...Option,
) RDD[Pair[K, Joined[V, W]]] {
	row := reflect.TypeFor[Pair[K, Joined[V, W]]]()
	return wrap[Pair[K, Joined[V, W]]](op.Join(node(left), node(right), row, options))
}

// SortByKey orders the rows by key, across partitions. Rows with equal keys keep their order, and NaN is the largest
// number. It takes [Partitions] and [Descending].
func SortByKey[K cmp.Ordered, V any](r RDD[Pair[K, V]], options ...Option) RDD[Pair[K, V]] {
	return wrap[Pair[K, V]](op.SortByKey(node(r), options))
}
