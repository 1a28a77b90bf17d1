package engine

import (
	"iter"

	"github.com/sluice/sluice/internal/dataflow/op"
	"github.com/sluice/sluice/internal/value/udf"
)

// Rows returns the rows in order, for a result too large to collect:
//
//	for row, err := range r.Rows() {
//
// Each loop runs a job that computes one partition after another, a batch ahead of the loop at most, and that stops
// when the loop does. An error comes last, with a zero row. The body of the loop may run other actions.
func (r RDD[T]) Rows() iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		cursor := op.NewCursor(node(r))
		defer cursor.Close()
		for {
			next, err := cursor.Next()
			rows := next.([]T)
			if err != nil {
				var zero T
				yield(zero, err)
			}
			if len(rows) == 0 {
				return
			}
			for _, row := range rows {
				if !yield(row, nil) {
					return
				}
			}
		}
	}
}

// MapPartitionsSeq is [MapPartitions] for partitions that need not fit in memory. The function ranges once over the
// rows and passes each result to yield, both on its own goroutine. When yield returns false no more is wanted, and
// the rows end early. It takes [PreservePartitioning].
func MapPartitionsSeq[T, U any](
	r RDD[T], f func(partition int, rows iter.Seq[T], yield func(U) bool) error, options ...MapOption,
) RDD[U] {
	return wrap[U](op.MapPartitionsSeq(node(r), udf.OfSeqYield(f), udf.Closure(mapPipe[T, U]{}), op.Options(options)))
}

// ForeachPartition calls f for each partition, on several goroutines at once. The function ranges once over the
// rows. If stored data is lost during the job, f is abandoned as by a panic and called again for that partition.
func (r RDD[T]) ForeachPartition(f func(partition int, rows iter.Seq[T]) error) error {
	return op.ForeachPartition(node(r), udf.Of2x1(f), udf.Closure(foreachPipe[T]{}))
}

// These make the arguments of a function of sequences.
type (
	mapPipe[T, U any]  struct{}
	foreachPipe[T any] struct{}
)

func (mapPipe[T, U]) Make() func(*op.Pipe) []any {
	return func(p *op.Pipe) []any { return []any{pipeRows[T](p), pipeYield[U](p)} }
}

func (foreachPipe[T]) Make() func(*op.Pipe) []any {
	return func(p *op.Pipe) []any { return []any{pipeRows[T](p)} }
}

func pipeRows[T any](p *op.Pipe) iter.Seq[T] {
	return func(yield func(T) bool) {
		for p.Begin(); p.More(); {
			if !yield(*(*T)(p.Row())) {
				return
			}
		}
	}
}

func pipeYield[T any](p *op.Pipe) func(T) bool {
	return func(row T) bool {
		*(*T)(p.Slot()) = row
		return p.Put()
	}
}
