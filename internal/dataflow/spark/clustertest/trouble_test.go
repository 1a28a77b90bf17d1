//go:build linux

package clustertest

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	e "github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/internal/dataflow/spark/sparktest"
	"github.com/sluice/sluice/internal/dataflow/storage"
)

// stat returns the state and the parent of a process, or nothing if it is gone.
func stat(pid int) (state string, parent int) {
	text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	_, _ = fmt.Sscan(string(text[strings.LastIndexByte(string(text), ')')+1:]), &state, &parent)
	return state, parent
}

func gone(pid int) bool {
	state, _ := stat(pid)
	return state == "" || state == "Z"
}

func workerIDs(t *testing.T, sc *e.Context) map[int]int64 {
	pids, err := e.CountByValue(e.Map(sc.Range(0, 8), func(int) int { return os.Getpid() }))
	if err != nil {
		t.Fatal(err)
	}
	return pids
}

// marker is a file through which tasks and the test signal.
type marker string

func (m marker) spin(int) {
	_ = os.WriteFile(string(m), []byte(strconv.Itoa(os.Getpid())), 0o600)
	for {
		os.Getpid()
	}
}

// killOnce has the first task that calls it kill its own executor.
func (m marker) killOnce(p e.Pair[bool, int]) int {
	if _, err := os.OpenFile(string(m), os.O_CREATE|os.O_EXCL, 0o600); err == nil {
		_ = syscall.Kill(os.Getppid(), syscall.SIGKILL)
		select {}
	}
	return p.Value
}

func TestCancellingEndsAStuckWorker(t *testing.T) {
	sc, m := sparktest.Context(t), marker(filepath.Join(t.TempDir(), "pid"))
	if pids := workerIDs(t, sc); len(pids) > 2 {
		t.Errorf("8 tasks on 2 cores ran in the workers %v", pids)
	}
	kept := e.Map(sc.Range(0, 1), times(3)).Cache()
	defer kept.Unpersist()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	failure := make(chan error)
	go func() { failure <- kept.WithContext(ctx).Foreach(m.spin) }()
	var pid int
	eventually(t, "the task starts", func() bool {
		text, _ := os.ReadFile(string(m))
		pid, _ = strconv.Atoi(string(text))
		return pid != 0
	})
	if cancel(); !errors.Is(<-failure, context.Canceled) {
		t.Error("the job was not cancelled")
	}
	eventually(t, "the worker has gone", func() bool { return gone(pid) })
	if got := shown(kept.Count()); got != "1" || sc.PersistentRDDs()[len(sc.PersistentRDDs())-1].Hits != 1 {
		t.Errorf("afterwards: %s, %+v", got, sc.PersistentRDDs())
	}
}

// failOnce has the first task that calls it find its disk full.
func (m marker) failOnce(n int) (int, error) {
	if _, err := os.OpenFile(string(m), os.O_CREATE|os.O_EXCL, 0o600); err == nil {
		return 0, storage.ErrDisk
	}
	return n, nil
}

func TestAFaultOfTheMachineIsTriedAgain(t *testing.T) {
	m := marker(filepath.Join(t.TempDir(), "failed"))
	got := inOrder(e.TryMap(sparktest.Context(t).Range(0, 2), m.failOnce))
	if _, err := os.Stat(string(m)); err != nil || got != "[0 1]" {
		t.Errorf("got %s; the fault: %v", got, err)
	}
}

func TestACrashedWorkerIsExplained(t *testing.T) {
	err := sparktest.Context(t).Range(0, 1).Foreach(func(int) { os.Exit(7) })
	if got := shown(0, err); !strings.Contains(got, "the Go worker ended with status 7") {
		t.Error(got)
	}
}

func TestLosingAnExecutorChangesNoAnswer(t *testing.T) {
	sc, m := sparktest.Context(t), marker(filepath.Join(t.TempDir(), "killed"))
	seen := counter{e.Accumulator(0)}
	numbers := e.Map(sc.Range(0, 1000, e.Partitions(6)), seen.pass).Cache()
	defer numbers.Unpersist()
	got := anyOrder(e.Map(e.ReduceByKey(e.KeyBy(numbers, even), plus), m.killOnce))
	if _, err := os.Stat(string(m)); err != nil || got != "[249500 250000]" || seen.total.Value() != 499500 {
		t.Errorf("got %s and counted %d; the kill: %v", got, seen.total.Value(), err)
	}
}

// It comes last in the package, since it ends the cluster.
func TestLosingTheBridgeIsAnErrorAndLeavesNoProcess(t *testing.T) {
	sc := sparktest.Context(t)
	var processes []int
	var bridge int
	for worker := range workerIDs(t, sc) {
		_, executor := stat(worker)
		_, bridge = stat(executor)
		processes = append(processes, worker, executor)
	}
	if _, parent := stat(bridge); parent != os.Getpid() {
		t.Fatalf("process %d is not the bridge", bridge)
	}
	if err := syscall.Kill(bridge, syscall.SIGKILL); err != nil {
		t.Fatal(err)
	}
	if got := shown(sc.Range(0, 1).Count()); !strings.Contains(got, "the bridge to Spark has ended") {
		t.Error(got)
	}
	for _, pid := range processes {
		eventually(t, "every process has gone", func() bool { return gone(pid) })
	}
	if err := sparktest.Stop(); err != nil {
		t.Error(err)
	}
}
