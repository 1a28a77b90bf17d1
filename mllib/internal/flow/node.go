package flow

import (
	"context"
	"errors"
	"unsafe"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/internal/dataflow/lineage"
	"github.com/sluice/sluice/internal/dataflow/op"
	"github.com/sluice/sluice/internal/dataflow/scheduler"
	"github.com/sluice/sluice/internal/dataflow/site"
	"github.com/sluice/sluice/internal/host"
	"github.com/sluice/sluice/internal/value/batch"
)

// This file reaches below the engine's public API, for what libraries need and users do not.

// An RDD must be nothing but its node for Wrap to be sound; this fails to compile otherwise.
var _ [unsafe.Sizeof(engine.RDD[int]{})]byte = [unsafe.Sizeof((*lineage.Node)(nil))]byte{}

// Wrap returns a handle to n, whose rows must be of type T.
func Wrap[T any](n *lineage.Node) engine.RDD[T] {
	handle := n.Handle()
	return *(*engine.RDD[T])(unsafe.Pointer(&handle))
}

// SetOwner records the model that holds r.
func SetOwner[T any](r engine.RDD[T], owner string) { lineage.Of(r).SetOwner(owner) }

// Detach returns a handle to r without the context that was given by WithContext, for a model that outlives its fit.
func Detach[T any](r engine.RDD[T]) engine.RDD[T] {
	return Wrap[T](&lineage.Node{Dataset: lineage.Of(r).Dataset})
}

// Context returns the context that r's actions would run in, for long work on the driver.
func Context[T any](r engine.RDD[T]) context.Context {
	if ctx := lineage.Of(r).Ctx; ctx != nil {
		return ctx
	}
	if cell := host.Current(); cell != nil {
		return cell.Context()
	}
	return context.Background()
}

// OnCluster reports whether r's tasks run in other processes.
func OnCluster[T any](r engine.RDD[T]) bool {
	n := lineage.Of(r)
	return n.Engine != nil && scheduler.Of(n).OnCluster()
}

// Checkpoint cuts r's lineage. A cluster that has nowhere to keep checkpoints keeps the lineage instead, as Spark does.
func Checkpoint[T any](r engine.RDD[T]) (cut bool, err error) {
	site.Helper()
	if err = r.Checkpoint(); errors.Is(err, scheduler.ErrNoCheckpointFolder) {
		return false, nil
	}
	return err == nil, err
}

// Fetch brings the block in one partition to the driver.
func Fetch[B any](blocks engine.RDD[B], index int) (block B, err error) {
	site.Helper()
	found, err := op.Gather(lineage.Of(blocks), scheduler.Job{Action: "Collect", Partitions: []int{index}}, keepBlock)
	if err != nil {
		return block, err
	}
	return batch.View[B](found[index].(batch.Batch))[0], nil
}

func keepBlock(*lineage.Task) (func(batch.Batch) bool, func() any) {
	var kept batch.Batch
	return func(rows batch.Batch) bool { kept = rows.Clone(); return true }, func() any { return kept }
}

// Read streams the rows of some text files, which must be of type T.
func Read[T any](sc *engine.Context, path string, options []engine.Option, reader op.Reader) engine.RDD[T] {
	site.Helper()
	return Wrap[T](reader.Read((*scheduler.Runtime)(sc), path, op.Options(options)))
}
