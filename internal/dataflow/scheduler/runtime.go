// Package scheduler is what every back end shares: it plans jobs, computes the partition of a task, tracks what is
// persisted, and passes what happens on to diagnosis.
package scheduler

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"

	"github.com/sluice/sluice/internal/dataflow/diagnosis"
	"github.com/sluice/sluice/internal/dataflow/lineage"
	"github.com/sluice/sluice/internal/dataflow/storage"
	"github.com/sluice/sluice/internal/value/udf"
)

var errClosed = errors.New("the engine's context is closed")

// Runtime is the state behind an engine.Context.
type Runtime struct {
	_       udf.Driver
	backend Backend
	store   *storage.Store
	ids     atomic.Int64
	life    context.Context
	end     context.CancelFunc

	jobIDs atomic.Int64
	lent   atomic.Bool

	tracker *diagnosis.Tracker
	quiet   atomic.Bool
	manual  atomic.Bool // Whether automatic persistence is off.
	planned atomic.Bool // Whether it has had anything to judge.

	mu        sync.Mutex
	persisted map[int]*lineage.Dataset
	history   []Summary
	untrimmed int // The weight of the timelines added since the last trim.
}

// New returns a runtime on a back end.
func New(store *storage.Store, backend Backend) *Runtime {
	rt := &Runtime{backend: backend, store: store, tracker: diagnosis.New(store), persisted: map[int]*lineage.Dataset{}}
	rt.life, rt.end = context.WithCancel(context.Background())
	return rt
}

// Of returns the runtime of a node, or nil if it is unset.
func Of(n *lineage.Node) *Runtime {
	rt, _ := n.Engine.(*Runtime)
	return rt
}

// NextID numbers a new data set.
func (rt *Runtime) NextID() int { return int(rt.ids.Add(1)) }

// Store returns the blocks.
func (rt *Runtime) Store() *storage.Store { return rt.store }

// Backend returns what runs the jobs.
func (rt *Runtime) Backend() Backend { return rt.backend }

// Admit implements lineage.Engine.
func (rt *Runtime) Admit(d *lineage.Dataset, recipe lineage.Recipe) error {
	return rt.backend.Admit(d, recipe)
}

// Renamed implements lineage.Engine.
func (rt *Runtime) Renamed(d *lineage.Dataset) { rt.backend.Renamed(d) }

// Lend says that the runtime's user does not own it, as a cell does not own its session's.
func (rt *Runtime) Lend() { rt.lent.Store(true) }

// Lent reports whether Lend has been called.
func (rt *Runtime) Lent() bool { return rt.lent.Load() }

// Close cancels the jobs and releases everything stored.
func (rt *Runtime) Close() error {
	rt.end()
	rt.backend.Close()
	for _, d := range rt.Persisted() {
		rt.Sweep(d)
	}
	return rt.store.Close()
}
