package engine

import (
	"fmt"
	"os"

	"github.com/sluice/sluice/internal/scheduler"
)

// Context owns the cores, the memory budget and the temporary files of its data sets. It is safe for concurrent use.
type Context scheduler.Runtime

// ContextOption is a setting of [NewContext]: a [Master], a [Memory] or a [CheckpointDir].
type ContextOption interface {
	configure(*scheduler.Config)
}

// Master says where tasks run: "local" on one core, "local[N]" on N, and "local[*]" on all of them.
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
// by ending without that.
func NewContext(options ...ContextOption) (*Context, error) {
	var config scheduler.Config
	for _, option := range options {
		option.configure(&config)
	}
	if config.Master == "" {
		config.Master = os.Getenv("SLUICE_MASTER")
	}
	if config.Memory == "" {
		config.Memory = os.Getenv("SLUICE_MEMORY")
	}
	if config.CheckpointDir == "" {
		config.CheckpointDir = os.Getenv("SLUICE_CHECKPOINT_DIR")
	}
	rt, err := scheduler.New(config)
	return (*Context)(rt), err
}

// Close cancels running jobs, releases every data set and removes the temporary files. Later actions fail.
func (sc *Context) Close() error { return (*scheduler.Runtime)(sc).Close() }

// Cores returns how many tasks run at once.
func (sc *Context) Cores() int { return (*scheduler.Runtime)(sc).Cores() }

// String names the master and the memory budget.
func (sc *Context) String() string {
	return fmt.Sprintf("Context(local[%d], %s)", sc.Cores(), (*scheduler.Runtime)(sc).Budget())
}
