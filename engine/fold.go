package engine

import (
	"github.com/sluice/sluice/internal/dataflow/op"
	"github.com/sluice/sluice/internal/value/udf"
)

// Depth sets the most levels in which [TreeAggregate] and [RDD.TreeReduce] merge. The default is 2.
func Depth(levels int) TreeOption { return option{op.Depth(levels)} }

// Fold is [Aggregate] with one function for both steps.
func (r RDD[T]) Fold(zero T, f func(a, b T) T) (T, error) {
	fn := udf.Of2x1(f)
	one, err := op.Aggregate("Fold", node(r), []T{zero}, fn, fn, []op.Option{op.Depth(1)})
	return one.([]T)[0], err
}

// Aggregate adds the rows of each partition to zero, and then merges the results into zero, in order. So zero is used
// once more than there are partitions, and should change nothing. Each use has its own deep copy, and both functions
// may update and return their first argument.
func Aggregate[T, A any](r RDD[T], zero A, add func(A, T) A, merge func(a, b A) A) (A, error) {
	one, err := op.Aggregate("Aggregate", node(r), []A{zero}, udf.Of2x1(add), udf.Of2x1(merge), []op.Option{op.Depth(1)})
	return one.([]A)[0], err
}

// TreeAggregate is [Aggregate] for a costly merge, which must be associative: it merges groups of neighbouring
// partitions at once, and then the groups. It takes [Depth].
func TreeAggregate[T, A any](r RDD[T], zero A, add func(A, T) A, merge func(a, b A) A, options ...TreeOption) (A, error) {
	one, err := op.Aggregate("TreeAggregate", node(r), []A{zero}, udf.Of2x1(add), udf.Of2x1(merge), op.Options(options))
	return one.([]A)[0], err
}

// TreeReduce is to [RDD.Reduce] what [TreeAggregate] is to [Aggregate]. It takes [Depth].
func (r RDD[T]) TreeReduce(f func(a, b T) T, options ...TreeOption) (T, error) {
	fn := udf.Of2x1(f)
	one, err := op.Aggregate("TreeReduce", node(r), []T{}, fn, fn, op.Options(options))
	return one.([]T)[0], err
}
