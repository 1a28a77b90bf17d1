package algo

import (
	"context"
	"fmt"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/internal/dataflow/lineage"
	"github.com/sluice/sluice/internal/dataflow/op"
	"github.com/sluice/sluice/internal/value/batch"
	"github.com/sluice/sluice/internal/value/udf"
)

// SharedRow is implemented by a type of row, such as a block, that nobody writes to once it is a row. The engine then
// hands it to functions and actions as it is, where it would otherwise copy all that it points to.
type SharedRow interface{ SharedRow() }

// Gather makes one block of each partition's rows, even if it has none.
func Gather[T, B any](rows engine.RDD[T], f func(ctx context.Context, index int, rows []T) (B, error)) engine.RDD[B] {
	return engine.TryMapPartitions(rows, udf.Closure(gatherer[T, B]{f}))
}

// Map makes a block from the one block in each partition.
func Map[A, B any](blocks engine.RDD[A], f func(context.Context, A) (B, error)) engine.RDD[B] {
	return engine.TryMapPartitions(blocks, udf.Closure(mapper[A, B]{f}))
}

// Receive makes a block from each block and the rows of the like-numbered partition of inbox.
func Receive[A, T, B any](blocks engine.RDD[A], inbox engine.RDD[T], f func(context.Context, A, []T) (B, error)) engine.RDD[B] {
	return engine.TryZipPartitions(blocks, inbox, udf.Closure(receiver[A, T, B]{f}))
}

// Deliver moves the value of each parcel to the partition that its key names, out of n. They arrive in the order of
// their senders.
//
// A value may be a view of much more memory than its receiver needs. If it has a method Compact() T, the result of
// that is sent in its place whenever it has to leave the process.
func Deliver[T any](parcels engine.RDD[engine.Pair[int, T]], n int) engine.RDD[T] {
	var compact func(batch.Batch)
	if _, ok := any(*new(T)).(interface{ Compact() T }); ok {
		compact = udf.Closure(compacter[T]{})
	}
	op.Deliver(lineage.Of(parcels), n, compact).Into(&parcels)
	return engine.Values(parcels)
}

// Place returns the partition that p gives each id. With no ids it only checks that p can place keys of type int.
// Otherwise call it in a task, since it may run the user's function.
func Place(p engine.Partitioner, ids []int) ([]int32, error) { return op.PlaceInts(p, ids) }

// A function literal in generic code cannot travel to a cluster, so these travel and make it there.
type (
	gatherer[T, B any] struct {
		f func(context.Context, int, []T) (B, error)
	}
	mapper[A, B any] struct {
		f func(context.Context, A) (B, error)
	}
	receiver[A, T, B any] struct {
		f func(context.Context, A, []T) (B, error)
	}
	compacter[T any] struct{}
)

func (g gatherer[T, B]) Make() func(context.Context, int, []T) ([]B, error) {
	return func(ctx context.Context, index int, rows []T) ([]B, error) { return only(g.f(ctx, index, rows)) }
}

func (m mapper[A, B]) Make() func(context.Context, int, []A) ([]B, error) {
	return func(ctx context.Context, _ int, a []A) ([]B, error) {
		if len(a) != 1 {
			return nil, notOneBlock(len(a))
		}
		return only(m.f(ctx, a[0]))
	}
}

func (r receiver[A, T, B]) Make() func(context.Context, int, []A, []T) ([]B, error) {
	return func(ctx context.Context, _ int, a []A, rows []T) ([]B, error) {
		if len(a) != 1 {
			return nil, notOneBlock(len(a))
		}
		return only(r.f(ctx, a[0], rows))
	}
}

func (compacter[T]) Make() func(batch.Batch) {
	return func(rows batch.Batch) {
		for i := range rows.Len {
			parcel := (*engine.Pair[int, T])(rows.At(i))
			parcel.Value = any(parcel.Value).(interface{ Compact() T }).Compact()
		}
	}
}

func only[B any](block B, err error) ([]B, error) { return []B{block}, err }

func notOneBlock(rows int) error {
	return fmt.Errorf("the partition has %d rows, and must have one block; make blocks with algo.Gather", rows)
}
