package engine

import (
	"context"
	"errors"

	"github.com/sluice/sluice/internal/dataflow/scheduler"
)

// Context owns the cores, the memory budget and the temporary files of its data sets. It is safe for concurrent use.
type Context scheduler.Runtime

// ContextOption is a setting of [NewContext]: a [Master], a [Memory], a [CheckpointDir], a [SparkConf] or a [Worker].
type ContextOption interface {
	configure(*scheduler.Config)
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

func (d CheckpointDir) configure(c *scheduler.Config) { c.CheckpointDir = string(d) }
func (m Master) configure(c *scheduler.Config)        { c.Master = string(m) }
func (m Memory) configure(c *scheduler.Config)        { c.Memory = string(m) }

// NewContext starts an engine. Close it to remove its temporary files. It removes those that a process left
// by ending without that. With a Spark master it waits until Spark has started.
func NewContext(options ...ContextOption) (*Context, error) {
	var config scheduler.Config
	for _, option := range options {
		option.configure(&config)
	}
	rt, err := scheduler.New(config.WithDefaults())
	if err != nil {
		return nil, err
	}
	if err := rt.Ready(context.Background()); err != nil {
		return nil, errors.Join(err, rt.Close())
	}
	return (*Context)(rt), nil
}

// Close cancels running jobs, releases every data set and removes the temporary files. Later actions fail.
func (sc *Context) Close() error { return (*scheduler.Runtime)(sc).Close() }

// Cores returns how many tasks run at once.
func (sc *Context) Cores() int { return (*scheduler.Runtime)(sc).Cores() }

// String names the master, and the memory budget or the state of Spark.
func (sc *Context) String() string { return "Context(" + (*scheduler.Runtime)(sc).Describe() + ")" }
