package engine

import (
	"reflect"

	"github.com/sluice/sluice/internal/dataflow/lineage"
	"github.com/sluice/sluice/internal/dataflow/op"
)

// Union returns the rows of r and then of the others; see the function [Union].
func (r RDD[T]) Union(others ...RDD[T]) RDD[T] { return Union(append([]RDD[T]{r}, others...)...) }

// Union returns the rows of one or more data sets, with any duplicates, and moves none. It has the partitions of each
// in turn. If all share a partitioner it keeps that, and joins their like-numbered partitions instead.
func Union[T any](all ...RDD[T]) RDD[T] {
	nodes := make([]*lineage.Node, len(all))
	for i, r := range all {
		nodes[i] = node(r)
	}
	return wrap[T](op.Union(reflect.TypeFor[T](), nodes))
}

// Coalesce joins neighbouring partitions so that there are at most n, without a shuffle. The rows keep their order.
// What comes before it, back to the last shuffle, then runs on at most n cores.
func (r RDD[T]) Coalesce(n int) RDD[T] { return wrap[T](op.Coalesce(node(r), n)) }

// Cartesian pairs each row of a with each row of b. It has a partition for each pair of partitions, for which it
// computes both and holds that of b in memory. So cache inputs that are costly.
func Cartesian[A, B any](a RDD[A], b RDD[B]) RDD[Pair[A, B]] {
	return wrap[Pair[A, B]](op.Cartesian(node(a), node(b), reflect.TypeFor[Pair[A, B]]()))
}

// Zip pairs the rows at the same place in a and b, which must have equally many partitions and rows in each.
func Zip[A, B any](a RDD[A], b RDD[B]) RDD[Pair[A, B]] {
	return wrap[Pair[A, B]](op.Zip(node(a), node(b), reflect.TypeFor[Pair[A, B]]()))
}

// ZipWithIndex pairs each row with its position, from 0. If r has several partitions, the first action computes it
// once more to count them.
func ZipWithIndex[T any](r RDD[T]) RDD[Pair[T, int64]] {
	return wrap[Pair[T, int64]](op.ZipWithIndex(node(r), reflect.TypeFor[Pair[T, int64]]()))
}

// ZipWithUniqueID pairs each row with a different number, without counting first. Of n partitions, the rows of
// partition p get p, p+n, p+2n and so on.
func ZipWithUniqueID[T any](r RDD[T]) RDD[Pair[T, int64]] {
	return wrap[Pair[T, int64]](op.ZipWithUniqueID(node(r), reflect.TypeFor[Pair[T, int64]]()))
}
