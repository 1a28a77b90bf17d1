package engine

import (
	"reflect"

	"github.com/sluice/sluice/internal/dataflow/op"
)

// Distinct returns one of each set of equal rows. The rows must be of a type that can be a key; see [Pair].
// It takes [Partitions] or a [Partitioner] of whole rows, as do [Intersection] and [Subtract].
func Distinct[T comparable](r RDD[T], options ...ShuffleOption) RDD[T] {
	return wrap[T](op.Distinct(node(r), op.Options(options)))
}

// Intersection returns the distinct rows that are in both a and b.
func Intersection[T comparable](a, b RDD[T], options ...ShuffleOption) RDD[T] {
	return wrap[T](op.Intersection(node(a), node(b), op.Options(options)))
}

// Subtract returns the rows of a that are not in b, with their repeats.
func Subtract[T comparable](a, b RDD[T], options ...ShuffleOption) RDD[T] {
	return wrap[T](op.Subtract(node(a), node(b), op.Options(options)))
}

// CountByValue returns how often each row occurs.
func CountByValue[T comparable](r RDD[T]) (map[T]int64, error) {
	counts, err := op.CountByValue(node(r), reflect.TypeFor[Pair[T, int64]](), reflect.TypeFor[map[T]int64]())
	return counts.(map[T]int64), err
}
