package scheduler

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"
)

// Config holds the settings as the user wrote them. An empty one takes its default.
type Config struct {
	Master        string
	Memory        string
	CheckpointDir string
}

const maxCores = 4096

var localMaster = regexp.MustCompile(`^local\[\s*(\d+)\s*\]$`)

func (c Config) cores() (int, error) {
	master := strings.ToLower(strings.TrimSpace(c.Master))
	switch master {
	case "", "local[*]":
		return runtime.GOMAXPROCS(0), nil
	case "local":
		return 1, nil
	}
	match := localMaster.FindStringSubmatch(master)
	if match == nil {
		return 0, fmt.Errorf("master %q is not supported: use local, local[N] or local[*]", c.Master)
	}
	n, err := strconv.Atoi(match[1])
	if err != nil || n < 1 || n > maxCores {
		return 0, fmt.Errorf("master %q: the number of cores must be from 1 to %d", c.Master, maxCores)
	}
	return n, nil
}

const units = "kmgt"

var memorySize = regexp.MustCompile(`^(\d+(?:\.\d+)?) ?([` + units + `])(?:i?b)?$`)

func (c Config) budget() (int64, error) {
	memory := strings.ToLower(strings.TrimSpace(c.Memory))
	if memory == "" {
		return defaultBudget(processMemory()), nil
	}
	if match := memorySize.FindStringSubmatch(memory); match != nil {
		n, err := strconv.ParseFloat(match[1], 64)
		if n *= float64(int64(1024) << (10 * strings.Index(units, match[2]))); err == nil && n >= 1 && n < 1<<60 {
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
	if err := os.MkdirAll(c.CheckpointDir, 0o750); err != nil {
		return "", fmt.Errorf("the checkpoint folder cannot be used: %w", err)
	}
	return filepath.Abs(c.CheckpointDir)
}

// Budget returns the memory budget as a setting would spell it.
func (rt *Runtime) Budget() string { return spell(rt.store.Budget()) }

func spell(bytes int64) string {
	n, unit := float64(bytes)/1024, 0
	for ; n >= 1024 && unit < len(units)-1; unit++ {
		n /= 1024
	}
	return fmt.Sprintf("%.4g%c", n, units[unit])
}
