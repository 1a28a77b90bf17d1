package engine

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/sluice/sluice/internal/dataflow"
	"github.com/sluice/sluice/internal/dataflow/scheduler"
)

// Context owns the cores, the memory budget and the temporary files of its data sets. It is safe for concurrent use.
type Context scheduler.Runtime

// ContextOption is a setting of [NewContext]: a [Master], a [Memory], a [CheckpointDir], a [SparkConf] or a [Worker].
type ContextOption interface {
	configure(*dataflow.Config)
}

// Master says where tasks run: "local" on one core, "local[N]" on N, and "local[*]" on all of them. Any other of Spark's
// masters, such as "spark://host:7077" or "yarn", has Apache Spark run them; see [ServeTasks].
// The default is the variable SLUICE_MASTER, or else "local[*]".
type Master string

// Memory is the budget for cached partitions and shuffle output, such as "512m" or "4g".
// The default is the variable SLUICE_MEMORY, or else a quarter of the machine's or the container's memory.
type Memory string

// CheckpointDir is the folder under which checkpoints are written. They last no longer than the context.
// The default is the variable SLUICE_CHECKPOINT_DIR, or else the system's folder for temporary files.
type CheckpointDir string

func (d CheckpointDir) configure(c *dataflow.Config) { c.CheckpointDir = string(d) }
func (m Master) configure(c *dataflow.Config)        { c.Master = string(m) }
func (m Memory) configure(c *dataflow.Config)        { c.Memory = string(m) }

// NewContext starts an engine. Close it to remove its temporary files. It removes those that a process left
// by ending without that. With a Spark master it waits until Spark has started.
func NewContext(options ...ContextOption) (*Context, error) {
	var config dataflow.Config
	for _, option := range options {
		if option == nil {
			return nil, errors.New("an option of NewContext is nil")
		}
		option.configure(&config)
	}
	rt, err := dataflow.Start(config)
	if err != nil {
		return nil, err
	}
	if err := rt.Backend().Ready(context.Background()); err != nil {
		return nil, errors.Join(err, rt.Close())
	}
	return (*Context)(rt), nil
}

// Close cancels running jobs, releases every data set and removes the temporary files. Later actions fail.
// The context that a session gives its cells ends with the session, and Close only says so.
func (sc *Context) Close() error {
	rt := (*scheduler.Runtime)(sc)
	if rt.Lent() {
		fmt.Fprintln(os.Stderr, "note: sc stays open until the session ends; sc.UnpersistAll() frees what it keeps")
		return nil
	}
	return rt.Close()
}

// Cores returns how many tasks run at once.
func (sc *Context) Cores() int { return (*scheduler.Runtime)(sc).Backend().Cores() }

// String names the master, and the memory budget or the state of Spark.
func (sc *Context) String() string {
	return "Context(" + (*scheduler.Runtime)(sc).Backend().String() + ")"
}
