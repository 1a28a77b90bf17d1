// Package scheduler runs jobs: it cuts lineage into stages, runs their tasks on the cores, and tracks what is persisted.
package scheduler

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"

	"github.com/sluice/sluice/internal/dataflow/diagnosis"
	"github.com/sluice/sluice/internal/dataflow/lineage"
	"github.com/sluice/sluice/internal/dataflow/spark"
	"github.com/sluice/sluice/internal/dataflow/storage"
	"github.com/sluice/sluice/internal/value/udf"
)

var errClosed = errors.New("the engine's context is closed")

// Runtime is the state behind an engine.Context. It has no goroutine of its own between jobs.
type Runtime struct {
	_     udf.Driver
	cores chan struct{} // Holds a token for each running worker.
	store *storage.Store
	// cluster is nil for the embedded engine.
	cluster *cluster
	ids     atomic.Int64
	life    context.Context
	end     context.CancelFunc

	jobIDs, tasksEnded atomic.Int64

	tracker *diagnosis.Tracker
	quiet   atomic.Bool
	manual  atomic.Bool // Whether automatic persistence is off.
	planned atomic.Bool // Whether it has had anything to judge.

	mu        sync.Mutex
	persisted map[int]*lineage.Dataset
	history   []Summary
	untrimmed int // The weight of the timelines added since the last trim.
}

// New checks the settings and returns a runtime. With a Spark master, that is still starting: see Ready.
func New(config Config) (*Runtime, error) {
	cores, err := config.cores()
	if err != nil {
		return nil, err
	}
	budget, err := config.budget()
	if err != nil {
		return nil, err
	}
	checkpoints, err := config.checkpointFolder()
	if err != nil {
		return nil, err
	}
	if err := config.checkConf(); err != nil {
		return nil, err
	}
	rt := &Runtime{cores: make(chan struct{}, cores), persisted: map[int]*lineage.Dataset{}}
	if spark.IsMaster(config.master()) {
		if rt.cluster, err = startCluster(config, checkpoints, budget); err != nil {
			return nil, err
		}
		checkpoints = ""
	}
	rt.store = storage.New(budget, checkpoints)
	rt.tracker = diagnosis.New(rt.store)
	rt.life, rt.end = context.WithCancel(context.Background())
	return rt, nil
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

// Cores returns how many tasks run at once.
func (rt *Runtime) Cores() int {
	if rt.cluster != nil && rt.Ready(rt.life) == nil {
		return rt.cluster.status.Load().Cores
	}
	return cap(rt.cores)
}

// Close cancels the jobs and releases everything stored.
func (rt *Runtime) Close() error {
	if rt.end(); rt.cluster != nil {
		rt.cluster.close()
	}
	for _, d := range rt.Persisted() {
		rt.Sweep(d)
	}
	return rt.store.Close()
}
