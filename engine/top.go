package engine

import (
	"cmp"

	"github.com/sluice/sluice/internal/dataflow/op"
	"github.com/sluice/sluice/internal/value/udf"
)

// TakeOrdered returns the n smallest rows, smallest first, without sorting the rest. NaN is the largest number.
func TakeOrdered[T cmp.Ordered](r RDD[T], n int) ([]T, error) {
	return leading(r, n, op.Ranking{Action: "TakeOrdered"})
}

// TakeOrderedBy returns the n rows with the smallest keys, smallest first, in the order of [SortByKey].
func TakeOrderedBy[T any, K comparable](r RDD[T], n int, key func(T) K) ([]T, error) {
	return leading(r, n, op.Ranking{Action: "TakeOrderedBy", Func: udf.Of1x1(key)})
}

// TakeOrderedFunc is [TakeOrderedBy] with a comparison like that of [slices.SortFunc].
func (r RDD[T]) TakeOrderedFunc(n int, compare func(a, b T) int) ([]T, error) {
	return leading(r, n, op.Ranking{Action: "TakeOrderedFunc", Func: udf.Of2x1(compare)})
}

// Top returns the n largest rows, largest first, without sorting the rest. NaN is the largest number.
func Top[T cmp.Ordered](r RDD[T], n int) ([]T, error) {
	return leading(r, n, op.Ranking{Action: "Top", Largest: true})
}

// TopBy returns the n rows with the largest keys, largest first, in the [Descending] order of [SortByKey].
func TopBy[T any, K comparable](r RDD[T], n int, key func(T) K) ([]T, error) {
	return leading(r, n, op.Ranking{Action: "TopBy", Func: udf.Of1x1(key), Largest: true})
}

// TopFunc is [TopBy] with a comparison like that of [slices.SortFunc].
func (r RDD[T]) TopFunc(n int, compare func(a, b T) int) ([]T, error) {
	return leading(r, n, op.Ranking{Action: "TopFunc", Func: udf.Of2x1(compare), Largest: true})
}

// Min returns the smallest row, or [ErrEmpty]. NaN is the largest number.
func Min[T cmp.Ordered](r RDD[T]) (T, error) {
	one, err := op.Leader(node(r), op.Ranking{Action: "Min"})
	return one.([]T)[0], err
}

// Max returns the largest row, or [ErrEmpty]. NaN is the largest number.
func Max[T cmp.Ordered](r RDD[T]) (T, error) {
	one, err := op.Leader(node(r), op.Ranking{Action: "Max", Largest: true})
	return one.([]T)[0], err
}

func leading[T any](r RDD[T], n int, ranking op.Ranking) ([]T, error) {
	rows, err := op.Leading(node(r), n, ranking)
	return rows.([]T), err
}
