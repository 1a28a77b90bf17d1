package engine

import (
	"reflect"

	"github.com/sluice/sluice/internal/dataflow/op"
	"github.com/sluice/sluice/internal/value/udf"
)

// Pair is a row with a key. An operation by key accepts booleans, numbers, strings, times, and an [Optional], a struct
// or an array of them. It refuses pointers, channels and interfaces. All NaNs are one key. So are all absent Optionals, and
// times that are the same instant, for which a result has the first.
type Pair[K, V any] = struct {
	Key   K
	Value V
}

// MapToPair makes a pair from the key and value that f returns for each row.
func MapToPair[T, K, V any](r RDD[T], f func(T) (K, V)) RDD[Pair[K, V]] {
	return wrap[Pair[K, V]](op.MapToPair(node(r), udf.Of1x2(f), reflect.TypeFor[Pair[K, V]]()))
}

// MapValues replaces each value with f of it, and keeps the partitioner.
func MapValues[K, V, W any](r RDD[Pair[K, V]], f func(V) W) RDD[Pair[K, W]] {
	return wrap[Pair[K, W]](op.MapValues(node(r), udf.Of1x1(f), reflect.TypeFor[Pair[K, W]]()))
}

// ReduceByKey combines the values of each key, in row order, with an associative function.
// It takes [Partitions] or a [Partitioner].
func ReduceByKey[K comparable, V any](r RDD[Pair[K, V]], f func(a, b V) V, options ...ShuffleOption) RDD[Pair[K, V]] {
	return wrap[Pair[K, V]](op.ReduceByKey(node(r), udf.Of2x1(f), op.Options(options)))
}

// FoldByKey is [AggregateByKey] with one function.
func FoldByKey[K comparable, V any](r RDD[Pair[K, V]], zero V, f func(a, b V) V, options ...ShuffleOption) RDD[Pair[K, V]] {
	return wrap[Pair[K, V]](op.AggregateByKey(node(r), []V{zero}, udf.Of2x1(f), nil, reflect.TypeFor[Pair[K, V]](), op.Options(options)))
}

// AggregateByKey adds the values of each key, in row order, to a deep copy of zero, and merges such totals. A key may
// have several in one partition, so merging zero must change nothing. Both functions may update and return their first
// argument. It takes [Partitions] or a [Partitioner].
func AggregateByKey[K comparable, V, U any](
	r RDD[Pair[K, V]], zero U, add func(total U, value V) U, merge func(a, b U) U, options ...ShuffleOption,
) RDD[Pair[K, U]] {
	row := reflect.TypeFor[Pair[K, U]]()
	return wrap[Pair[K, U]](op.AggregateByKey(node(r), []U{zero}, udf.Of2x1(add), udf.Of2x1(merge), row, op.Options(options)))
}

// CombineByKey is [AggregateByKey] for totals that have no zero: create makes one from its first value.
func CombineByKey[K comparable, V, U any](
	r RDD[Pair[K, V]], create func(V) U, add func(total U, value V) U, merge func(a, b U) U, options ...ShuffleOption,
) RDD[Pair[K, U]] {
	row := reflect.TypeFor[Pair[K, U]]()
	return wrap[Pair[K, U]](op.CombineByKey(node(r), udf.Of1x1(create), udf.Of2x1(add), udf.Of2x1(merge), row, op.Options(options)))
}

// GroupByKey gathers the values of each key, in row order. It takes [Partitions] or a [Partitioner].
func GroupByKey[K comparable, V any](r RDD[Pair[K, V]], options ...ShuffleOption) RDD[Pair[K, []V]] {
	return wrap[Pair[K, []V]](op.GroupByKey(node(r), reflect.TypeFor[Pair[K, []V]](), op.Options(options)))
}

// SortByKey orders the rows by key, across partitions. Rows with equal keys keep their order, and NaN is the largest
// number. A struct goes by its fields in turn, false is before true, and an absent [Optional] is last in both directions.
// It takes [Partitions] and [Descending].
func SortByKey[K comparable, V any](r RDD[Pair[K, V]], options ...SortOption) RDD[Pair[K, V]] {
	return wrap[Pair[K, V]](op.SortByKey(node(r), op.Options(options)))
}

// SortBy orders the rows by f of each, as [SortByKey] does by key. It calls f once for each row.
func SortBy[T any, K comparable](r RDD[T], f func(T) K, options ...SortOption) RDD[T] {
	return wrap[T](op.SortBy(node(r), udf.Of1x1(f), reflect.TypeFor[Pair[K, T]](), op.Options(options)))
}

// SortFunc is [SortBy] with a comparison like that of [slices.SortFunc]. Join those of several keys with cmp.Or.
func (r RDD[T]) SortFunc(compare func(a, b T) int, options ...SortOption) RDD[T] {
	return wrap[T](op.SortFunc(node(r), udf.Of2x1(compare), op.Options(options)))
}

// Lookup returns the values of a key, in row order. If r has a partitioner, only the key's partition is computed.
func Lookup[K comparable, V any](r RDD[Pair[K, V]], key K) ([]V, error) {
	values, err := op.Lookup(node(r), []K{key})
	return values.([]V), err
}

// CountByKey returns the number of rows with each key.
func CountByKey[K comparable, V any](r RDD[Pair[K, V]]) (map[K]int64, error) {
	counts, err := op.CountByKey(node(r), reflect.TypeFor[Pair[K, int64]](), reflect.TypeFor[map[K]int64]())
	return counts.(map[K]int64), err
}

// CollectAsMap returns the last value of each key.
func CollectAsMap[K comparable, V any](r RDD[Pair[K, V]]) (map[K]V, error) {
	values, err := op.CollectAsMap(node(r), reflect.TypeFor[map[K]V]())
	return values.(map[K]V), err
}
