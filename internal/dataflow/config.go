// Package dataflow starts an engine on the back end that its settings name. The parts are in the packages below it.
package dataflow

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"

	"github.com/sluice/sluice/internal/dataflow/embedded"
	"github.com/sluice/sluice/internal/dataflow/scheduler"
	"github.com/sluice/sluice/internal/dataflow/spark"
	"github.com/sluice/sluice/internal/dataflow/spark/bridge"
	"github.com/sluice/sluice/internal/format/files"
)

// Config holds the settings as the user wrote them. An empty one takes its default.
type Config struct {
	Master        string
	Memory        string
	CheckpointDir string
	// Conf, as "key=value", and Worker apply to a Spark master.
	Conf   []string
	Worker string
}

// Start checks the settings and chooses the back end, which may still be starting: see scheduler.Backend.Ready.
func Start(c Config) (*scheduler.Runtime, error) {
	c = c.withDefaults()
	cores, noCores := c.cores()
	budget, noBudget := c.budget()
	if err := cmp.Or(noCores, noBudget, c.checkConf()); err != nil {
		return nil, err
	}
	checkpoints, err := c.checkpointFolder()
	if err != nil {
		return nil, err
	}
	if bridge.IsMaster(c.master()) {
		return spark.Start(bridge.Config{Master: c.master(), Conf: c.Conf, Worker: c.Worker, CheckpointDir: checkpoints, DriverMemory: budget})
	}
	return embedded.Start(cores, budget, checkpoints), nil
}

// withDefaults fills the empty settings from their variables.
func (c Config) withDefaults() Config {
	c.Master = cmp.Or(c.Master, os.Getenv("SLUICE_MASTER"))
	c.Memory = cmp.Or(c.Memory, os.Getenv("SLUICE_MEMORY"))
	c.CheckpointDir = cmp.Or(c.CheckpointDir, os.Getenv("SLUICE_CHECKPOINT_DIR"))
	c.Worker = cmp.Or(c.Worker, os.Getenv("SLUICE_WORKER"))
	return c
}

// master forgives spaces and, outside an address, capitals.
func (c Config) master() string {
	kind, address, found := strings.Cut(strings.TrimSpace(c.Master), "://")
	if !found {
		return strings.ToLower(kind)
	}
	return strings.ToLower(kind) + "://" + strings.TrimSuffix(address, "/")
}

func (c Config) checkConf() error {
	for _, property := range c.Conf {
		if key, _, found := strings.Cut(property, "="); !found || !strings.HasPrefix(key, "spark.") {
			return fmt.Errorf("conf %q is not a property of Spark's and its value, such as spark.executor.memory=4g", key)
		}
	}
	return nil
}

const maxCores = 4096

var localMaster = regexp.MustCompile(`^local\[\s*(\d+)\s*\]$`)

func (c Config) cores() (int, error) {
	master := c.master()
	if bridge.IsMaster(master) {
		return 1, nil
	}
	switch master {
	case "", "local[*]":
		return runtime.GOMAXPROCS(0), nil
	case "local":
		return 1, nil
	}
	match := localMaster.FindStringSubmatch(master)
	if match == nil {
		return 0, fmt.Errorf("master %q is not supported: use local, local[N] or local[*], or for Spark "+
			"spark://HOST:PORT, yarn, k8s://ADDRESS or local-cluster[EXECUTORS,CORES,MEGABYTES]", c.Master)
	}
	n, err := strconv.Atoi(match[1])
	if err != nil || n < 1 || n > maxCores {
		return 0, fmt.Errorf("master %q: the number of cores must be from 1 to %d", c.Master, maxCores)
	}
	return n, nil
}

var memorySize = regexp.MustCompile(`^(\d+(?:\.\d+)?) ?([` + scheduler.Units + `])(?:i?b)?$`)

func (c Config) budget() (int64, error) {
	memory := strings.ToLower(strings.TrimSpace(c.Memory))
	if memory == "" {
		return scheduler.DefaultBudget(), nil
	}
	if match := memorySize.FindStringSubmatch(memory); match != nil {
		n, err := strconv.ParseFloat(match[1], 64)
		if n *= float64(int64(1024) << (10 * strings.Index(scheduler.Units, match[2]))); err == nil && n >= 1 && n < 1<<60 {
			return int64(n), nil
		}
	}
	return 0, fmt.Errorf("memory %q is not a size: write a positive number and a unit, such as 512m or 4g", c.Memory)
}

// checkpointFolder makes the folder, and returns a path that a change of the working folder does not affect.
func (c Config) checkpointFolder() (string, error) {
	if c.CheckpointDir == "" {
		return "", nil
	}
	if strings.Contains(c.CheckpointDir, "://") {
		if !bridge.IsMaster(c.master()) {
			return "", fmt.Errorf("the checkpoint folder %s needs a Spark master", c.CheckpointDir)
		}
		return c.CheckpointDir, nil
	}
	folder := files.ExpandHome(c.CheckpointDir)
	if err := os.MkdirAll(folder, 0o750); err != nil {
		return "", fmt.Errorf("the checkpoint folder cannot be used: %w", err)
	}
	return filepath.Abs(folder)
}
