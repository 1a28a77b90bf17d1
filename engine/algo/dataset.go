package algo

import (
	"context"
	"errors"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/internal/dataflow/lineage"
	"github.com/sluice/sluice/internal/dataflow/op"
	"github.com/sluice/sluice/internal/dataflow/scheduler"
)

// Dataset is an [engine.RDD] of any type of row. Nothing else may implement it.
type Dataset interface {
	ID() int
	NumPartitions() int
	Level() engine.Level
}

func nodes(all []Dataset) []*lineage.Node {
	found := make([]*lineage.Node, len(all))
	for i, d := range all {
		found[i] = lineage.Of(d)
	}
	return found
}

// Err returns the mistake in the definition of d that would fail any action on it, or nil. It runs no job.
func Err(d Dataset) error { return lineage.Of(d).Err }

// Context returns the context that d's actions would run in, for long work on the driver.
func Context(d Dataset) context.Context { return scheduler.ContextOf(lineage.Of(d)) }

// Detach returns a handle to r without the context that [engine.RDD.WithContext] gave it or its ancestors, for a
// result that outlives the call that made it.
func Detach[T any](r engine.RDD[T]) (detached engine.RDD[T]) {
	lineage.Of(r).WithContext(nil).Into(&detached) //nolint:staticcheck // A node has no context until it is given one.
	return detached
}

// Own records that a model, such as "als.Model", holds the data sets. [engine.Context.PersistentRDDs] shows that, how
// long they are kept raises no finding, and they no longer stand for the files that they came from.
func Own(owner string, held ...Dataset) {
	for _, n := range nodes(held) {
		n.SetOwner(owner)
	}
}

// Checkpoint is [engine.RDD.Checkpoint], except that where there is no folder for checkpoints it does nothing, as
// Spark's algorithms do. It reports whether the lineage was cut.
func Checkpoint(d Dataset) (cut bool, err error) {
	if err = scheduler.Checkpoint(lineage.Of(d)); errors.Is(err, scheduler.ErrNoCheckpointFolder) {
		return false, nil
	}
	return err == nil, err
}

// Fetch returns the rows of some partitions, or of all if none is given, by a job with the name of the action.
func Fetch[T any](action string, r engine.RDD[T], partitions ...int) ([]T, error) {
	rows, err := op.Fetch(lineage.Of(r), action, partitions)
	return rows.([]T), err
}

// Materialize computes one or more data sets, which have equally many partitions, in one job.
func Materialize(parts ...Dataset) error { return op.Materialize(nodes(parts)) }

// DropShuffle says that the nearest shuffle before d, by way of last inputs, has served its purpose, so that its
// output may be freed early. Should it be needed after all, the engine shuffles again.
func DropShuffle(d Dataset) { op.DropShuffle(lineage.Of(d)) }

// Survey says that the shuffle which makes the new data set d only measures its input, so that reading that input
// again is no finding.
func Survey(d Dataset) {
	if n := lineage.Of(d); n.Err == nil && len(n.Plan().Shuffles) > 0 {
		n.Plan().Shuffles[0].Survey = true
	}
}

// Watch makes the source d stand for something outside the engine, such as files. Once changed returns an error, so
// does every action on d and on what is later made from it, even if a cache could answer.
func Watch(d Dataset, changed func() error) {
	n := lineage.Of(d)
	n.Inputs = &lineage.Input{Source: n.ID, Changed: changed}
}

// Changed returns the error of any source of d that has changed. It runs no job.
func Changed(d Dataset) error { return lineage.Of(d).CheckInputs() }

// Budget returns the bytes of memory that the context of d may use for caches and shuffles.
func Budget(d Dataset) int64 {
	if n := lineage.Of(d); n.Engine != nil {
		return n.Engine.Store().Budget()
	}
	return 0
}

// Hold keeps the partitions of d at MemoryAndDisk as they are computed, until the result is called.
// It is for a part of a model that the user is not to see among the persisted data sets.
func Hold(d Dataset) (release func()) {
	if n := lineage.Of(d); n.Err == nil {
		return scheduler.Borrow(n.Dataset)
	}
	return func() {}
}
