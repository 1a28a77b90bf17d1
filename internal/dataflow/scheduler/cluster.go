package scheduler

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"

	"github.com/sluice/sluice/internal/dataflow/spark"
	"github.com/sluice/sluice/internal/format/files"
	"github.com/sluice/sluice/internal/value/batch"
	"github.com/sluice/sluice/internal/value/ship"
	"github.com/sluice/sluice/internal/value/udf"
)

// ErrNoCheckpointFolder means that a cluster's executors have no folder in common.
var ErrNoCheckpointFolder = spark.ErrNoCheckpointFolder

// cluster is the part of a runtime that has Spark run its jobs and keep its data.
type cluster struct {
	master       string
	spark        *spark.Driver
	outbox       ship.Outbox
	restoreFiles func()
	// datasets maps an ID to a weak pointer, for the reports of workers.
	datasets sync.Map
	// sinks counts the RDDs that end stages.
	sinks  atomic.Int64
	status atomic.Pointer[spark.Status]

	// defining orders what Spark is told of data sets, and mirroring what it tells of their blocks.
	defining, mirroring sync.Mutex

	mu        sync.Mutex
	preambles [][]byte // Those that Spark has yet to be given.
}

func startCluster(config Config, checkpoints string, budget int64) (*cluster, error) {
	if !servesTasks.Load() && config.Worker == "" {
		return nil, errors.New("executors will run this program, so with a Spark master its main must first call engine.ServeTasks")
	}
	c := &cluster{master: config.master()}
	if err := errors.Join(c.addPreamble(thisBuild()), c.addPreamble(ship.LocalZone())); err != nil {
		return nil, err
	}
	c.spark = spark.Start(spark.Config{
		Master: c.master, Conf: config.Conf, Worker: config.Worker, CheckpointDir: checkpoints, DriverMemory: budget,
	})
	c.restoreFiles = files.SetBridge(c.spark.File)
	return c, nil
}

func (c *cluster) close() {
	c.restoreFiles()
	c.spark.Close()
}

// OnCluster reports whether Spark runs the jobs.
func (rt *Runtime) OnCluster() bool { return rt.cluster != nil }

// Ready waits until jobs can run, or says why they cannot.
func (rt *Runtime) Ready(ctx context.Context) error {
	if rt.cluster == nil {
		return nil
	}
	return rt.mirror(ctx, nil)
}

// Prepare encodes a function for the cluster's workers, as it is now, or says why it cannot travel.
func (rt *Runtime) Prepare(fn *udf.Func) error {
	_, err := rt.cluster.outbox.Pack(fn, nil)
	return err
}

// AddPreamble has each worker apply p before any later task.
func (rt *Runtime) AddPreamble(p ship.Preamble) error { return rt.cluster.addPreamble(p) }

func (c *cluster) addPreamble(p ship.Preamble) error {
	data, err := ship.AppendRows(nil, batch.Of([]ship.Preamble{p}))
	if err != nil {
		return err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.preambles = append(c.preambles, data)
	return nil
}

// sendPreambles needs the lock for defining.
func (c *cluster) sendPreambles() error {
	c.mu.Lock()
	waiting := c.preambles
	c.preambles = nil
	c.mu.Unlock()
	for _, data := range waiting {
		if err := c.spark.AddPreamble(data); err != nil {
			return err
		}
	}
	return nil
}

// build says which program a process is, whatever its platform.
type build struct{ compiler, module, revision string }

func thisBuild() build {
	b := build{compiler: runtime.Version()}
	if info, ok := debug.ReadBuildInfo(); ok {
		b.module = info.Path
		for _, setting := range info.Settings {
			if setting.Key == "vcs.revision" {
				b.revision = setting.Value
			}
		}
	}
	return b
}

// Apply refuses a worker that would misread the driver's values. Not every build records its revision.
func (driver build) Apply() error {
	worker := thisBuild()
	if worker.compiler != driver.compiler || worker.module != driver.module ||
		worker.revision != driver.revision && worker.revision != "" && driver.revision != "" {
		return fmt.Errorf("the worker is %v and the driver is %v; build both from the same source with the same Go", worker, driver)
	}
	return nil
}

func (b build) String() string { return fmt.Sprintf("%s %.12s (%s)", b.module, b.revision, b.compiler) }
