package engine

import (
	"github.com/sluice/sluice/internal/dataflow/op"
	"github.com/sluice/sluice/internal/value/udf"
)

// ErrEmpty is the error of an action that needs a row and finds none.
var ErrEmpty = op.ErrEmpty

// Collect returns every row, in partition order.
func (r RDD[T]) Collect() ([]T, error) {
	rows, err := op.Collect(node(r))
	return rows.([]T), err
}

// Count returns the number of rows.
func (r RDD[T]) Count() (int64, error) { return op.Count(node(r)) }

// Take returns the first n rows, or all if there are fewer. It computes little more than it returns.
func (r RDD[T]) Take(n int) ([]T, error) {
	rows, err := op.Take(node(r), n)
	return rows.([]T), err
}

// First returns the first row, or [ErrEmpty].
func (r RDD[T]) First() (T, error) {
	one, err := op.First(node(r))
	return one.([]T)[0], err
}

// Reduce combines all rows, in order, with an associative function. With no rows it returns [ErrEmpty].
func (r RDD[T]) Reduce(f func(a, b T) T) (T, error) {
	one, err := op.Reduce(node(r), udf.Of2x1(f))
	return one.([]T)[0], err
}

// IsEmpty reports whether there are no rows. It stops at the first.
func (r RDD[T]) IsEmpty() (bool, error) { return op.IsEmpty(node(r)) }

// Foreach calls f with each row, on several goroutines at once. If stored data is lost during the job, some rows may
// be given twice.
func (r RDD[T]) Foreach(f func(T)) error { return op.Foreach(node(r), udf.Of1x0(f)) }
