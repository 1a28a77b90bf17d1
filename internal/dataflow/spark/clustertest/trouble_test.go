//go:build linux

package clustertest

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	e "github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/internal/dataflow/spark/sparktest"
	"github.com/sluice/sluice/internal/dataflow/storage"
)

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
	seen := counter{e.Accumulator(0)}
	kept := e.Map(sc.Range(7, 8), seen.pass).Cache()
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
	eventually(t, "the worker has gone", func() bool { return sparktest.Gone(pid) })
	if got := shown(kept.Count()); got != "1" || sc.PersistentRDDs()[len(sc.PersistentRDDs())-1].Hits != 1 {
		t.Errorf("afterwards: %s, %+v", got, sc.PersistentRDDs())
	}
	if got := seen.total.Value(); got != 7 {
		t.Errorf("the partition that the cancelled task had cached counts %d", got)
	}
}

func TestUnpersistCanBeInterruptedWhileExecutorsAreSilent(t *testing.T) {
	sc := sparktest.Context(t)
	sc.UnpersistAll()
	kept := e.Map(sc.Range(0, 8), func(int) int { return os.Getppid() }).Cache()
	executors, err := e.CountByValue(kept)
	if err != nil {
		t.Fatal(err)
	}
	signal := func(s syscall.Signal) {
		for pid := range executors {
			_ = syscall.Kill(pid, s)
		}
	}
	signal(syscall.SIGSTOP)
	defer signal(syscall.SIGCONT)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	returned := make(chan struct{})
	go func() {
		kept.WithContext(ctx).Unpersist()
		kept.SetName("released")
		close(returned)
	}()
	select {
	case <-returned:
		t.Fatal("Unpersist did not wait for the executors")
	case <-time.After(300 * time.Millisecond):
	}
	cancel()
	select {
	case <-returned:
	case <-time.After(30 * time.Second):
		t.Fatal("Unpersist or SetName still waits")
	}
	signal(syscall.SIGCONT)
	if got := shown(kept.Count()); got != "8" || len(sc.PersistentRDDs()) > 0 {
		t.Errorf("afterwards: %s, %+v", got, sc.PersistentRDDs())
	}
	eventually(t, "Spark has dropped the blocks", func() bool { return len(sparkStorage(t, sc)) == 0 })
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

// unstable gives its partition in an order that it has not given before.
func (m marker) unstable(rows []int) []int {
	for by := 1; ; by++ {
		if os.Mkdir(fmt.Sprint(m, rows[0], "-", by), 0o700) == nil {
			return slices.Concat(rows[by:], rows[:by])
		}
	}
}

func TestLosingAnExecutorNeverDropsOrRepeatsRowsInUnstableOrder(t *testing.T) {
	sc, m := sparktest.Context(t), marker(filepath.Join(t.TempDir(), "killed"))
	numbers := sc.Range(0, 1200, e.Partitions(4))
	unstable := e.MapPartitions(numbers, m.unstable)
	dealt, sorted := unstable.Repartition(17), e.SortBy(unstable, times(-1))
	byKey := e.Values(e.PartitionBy(e.KeyBy(unstable, even), e.HashPartitioner(2)))
	// Each has a reader of the output that is about to be lost.
	for _, r := range []e.RDD[int]{dealt, sorted, byKey} {
		if _, err := r.First(); err != nil {
			t.Fatal(err)
		}
	}
	for worker := range workerIDs(t, sc) {
		executor, _ := sparktest.Process(worker)
		if err := syscall.Kill(executor, syscall.SIGKILL); err != nil {
			t.Fatal(err)
		}
	}
	want := anyOrder(numbers)
	for range 2 {
		if got := anyOrder(dealt); !strings.Contains(got, "Repartition at trouble_test.go") || !strings.Contains(got, "define it again") {
			t.Errorf("Repartition: %.300s", got)
		}
	}
	if got := anyOrder(sorted); got != want && !strings.Contains(got, "define it again") {
		t.Errorf("the sort: %.300s", got)
	}
	if got := anyOrder(byKey); got != want {
		t.Errorf("by key: %.300s", got)
	}
}

// It comes last in the package, since it ends the cluster.
func TestLosingTheBridgeIsAnErrorAndLeavesNoProcess(t *testing.T) {
	sc := sparktest.Context(t)
	var processes []int
	var bridge int
	for worker := range workerIDs(t, sc) {
		executor, _ := sparktest.Process(worker)
		bridge, _ = sparktest.Process(executor)
		processes = append(processes, worker, executor)
	}
	if parent, _ := sparktest.Process(bridge); parent != os.Getpid() {
		t.Fatalf("process %d is not the bridge", bridge)
	}
	if err := syscall.Kill(bridge, syscall.SIGKILL); err != nil {
		t.Fatal(err)
	}
	if got := shown(sc.Range(0, 1).Count()); !strings.Contains(got, "the bridge to Spark has ended") {
		t.Error(got)
	}
	for _, pid := range processes {
		eventually(t, "every process has gone", func() bool { return sparktest.Gone(pid) })
	}
	if err := sparktest.Stop(); err != nil {
		t.Error(err)
	}
}
