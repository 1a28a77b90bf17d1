// Package spark is the back end that has Apache Spark run jobs and keep their rows. It has the driver's side, and in the
// worker files that of the processes which compute partitions beside Spark's executors.
package spark

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"

	"github.com/sluice/sluice/internal/dataflow/diagnosis"
	"github.com/sluice/sluice/internal/dataflow/lineage"
	"github.com/sluice/sluice/internal/dataflow/op"
	"github.com/sluice/sluice/internal/dataflow/scheduler"
	"github.com/sluice/sluice/internal/dataflow/spark/bridge"
	"github.com/sluice/sluice/internal/dataflow/storage"
	"github.com/sluice/sluice/internal/format/files"
	"github.com/sluice/sluice/internal/value/batch"
	"github.com/sluice/sluice/internal/value/ship"
	"github.com/sluice/sluice/internal/value/udf"
)

type backend struct {
	rt           *scheduler.Runtime
	master       string
	spark        *bridge.Driver
	outbox       ship.Outbox
	restoreFiles func()
	// datasets maps an ID to a weak pointer, for the reports of workers.
	datasets sync.Map
	// sinks counts the RDDs that end stages.
	sinks         atomic.Int64
	largestResult atomic.Int64 // Zero until Spark has answered.

	// defining orders what Spark is told of data sets, and catchingUp the reports that outlast their jobs.
	defining, catchingUp sync.Mutex
	// refused has the data sets whose level Spark did not take. The lock for defining guards it.
	refused []*lineage.Dataset
	// mirroring orders what Spark tells of blocks, and guards the executors that it had then.
	mirroring sync.Mutex
	executors []string

	// mu guards what Spark has yet to be given.
	mu        sync.Mutex
	preambles [][]byte
	levels    []*lineage.Dataset
	renamed   []*lineage.Dataset
}

// Start returns a runtime at once, while Spark starts.
func Start(config bridge.Config) (*scheduler.Runtime, error) {
	if !servesTasks.Load() && config.Worker == "" {
		return nil, errors.New("executors will run this program, so with a Spark master its main must first call engine.ServeTasks")
	}
	ship.Sentinels(op.ErrEmpty)
	b := &backend{master: config.Master}
	if err := errors.Join(b.AddPreamble(thisBuild()), b.AddPreamble(ship.LocalZone())); err != nil {
		return nil, err
	}
	b.rt = scheduler.New(storage.New(config.DriverMemory, ""), b)
	b.spark = bridge.Start(config, b.catchUp)
	b.restoreFiles = files.SetBridge(b.spark.File)
	return b.rt, nil
}

func (b *backend) Close() {
	b.restoreFiles()
	b.spark.Close()
}

func (b *backend) Ready(ctx context.Context) error {
	status, err := b.spark.Status(ctx, false)
	if err == nil {
		b.largestResult.Store(status.LargestResult)
	}
	return err
}

func (b *backend) Cores() int {
	status, _ := b.spark.Status(context.Background(), false) // If Spark has gone, the next action says so.
	return max(1, status.Cores)
}

func (b *backend) String() string {
	s, err := b.spark.Status(context.Background(), false)
	if err != nil {
		return b.master + ", not running"
	}
	text := fmt.Sprintf("%s, Spark %s, %s", b.master, s.Version, diagnosis.Plural(len(s.Executors), "executor"))
	if s.UI != "" {
		text += ", " + s.UI
	}
	return text
}

// Discard leaves the output to Spark, which keeps it on disk.
func (*backend) Discard(*lineage.Shuffle) {}

// Prepare encodes a function for the workers, as it is now, or says why it cannot travel.
func (b *backend) Prepare(fn *udf.Func) error {
	_, err := b.outbox.Pack(fn, nil)
	return err
}

// AddPreamble has each worker apply p before any later task.
func (b *backend) AddPreamble(p ship.Preamble) error {
	data, err := ship.AppendRows(nil, batch.Of([]ship.Preamble{p}))
	if err != nil {
		return err
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.preambles = append(b.preambles, data)
	return nil
}

// AnswerWith names the function that answers AskDriver. Its calls may overlap.
func (b *backend) AnswerWith(answer func(question []byte) ([]byte, error)) {
	b.spark.AnswerWith(answer)
}

// inTurn calls tell with the lock for defining. If ctx ends first it returns, and tell goes on in its turn.
func (b *backend) inTurn(ctx context.Context, tell func() error) error {
	done := make(chan error, 1)
	go func() {
		b.defining.Lock()
		defer b.defining.Unlock()
		done <- tell()
	}()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// sendPreambles needs the lock for defining.
func (b *backend) sendPreambles() error {
	b.mu.Lock()
	waiting := b.preambles
	b.preambles = nil
	b.mu.Unlock()
	for _, data := range waiting {
		if err := b.spark.AddPreamble(data); err != nil {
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
