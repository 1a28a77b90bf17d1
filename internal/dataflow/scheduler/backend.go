package scheduler

import (
	"context"
	"errors"

	"github.com/sluice/sluice/internal/dataflow/lineage"
)

// Backend runs the jobs of a runtime and keeps their rows. Packages embedded and spark each have one.
type Backend interface {
	// Ready waits until jobs can run, or says why they cannot.
	Ready(context.Context) error
	// Cores returns how many tasks run at once.
	Cores() int
	// String names the master and its state.
	String() string

	// Admit takes a data set whose plan is set, or says why it cannot be computed.
	Admit(*lineage.Dataset, lineage.Recipe) error
	// Renamed follows a change of a data set's name, and Persisted one of its cache. What goes wrong fails the next job.
	Renamed(*lineage.Dataset)
	Persisted(context.Context, *lineage.Dataset)
	// Discard may free a shuffle's output, which is written again if it is needed.
	Discard(*lineage.Shuffle)
	// Refresh brings the figures of the caches up to date.
	Refresh()

	// Run computes a job, and tells its stages of each task.
	Run(context.Context, *Execution) error
	Close()
}

// ErrNoCheckpointFolder means that the machines of a back end have no folder in common.
var ErrNoCheckpointFolder = errors.New("a checkpoint needs a folder that every executor can reach: " +
	"set SLUICE_CHECKPOINT_DIR or Spark's spark.checkpoint.dir")
