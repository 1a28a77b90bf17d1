// Package sparktest gives the tests of a package one real Spark cluster, with two executors on loopback.
package sparktest

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"sync"
	"testing"

	"github.com/sluice/sluice/engine"
)

// Master is the cluster's.
const Master = "local-cluster[2,1,1024]"

// Conf spares a short-lived cluster the optimising compiler and the wait for a busy executor.
var Conf = map[string]string{
	"spark.driver.extraJavaOptions":   "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
	"spark.executor.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
	"spark.locality.wait":             "0",
	"spark.ui.port":                   "0",
}

var (
	mu      sync.Mutex
	started *engine.Context
	logs    string
)

// Main serves as TestMain.
func Main(m *testing.M) {
	engine.ServeTasks()
	if home := os.Getenv("SLUICE_TEST_SPARK"); home != "" {
		_ = os.Setenv("SPARK_HOME", home) // If not, there is no Spark, and the tests say so.
	}
	m.Run()
	if err := Stop(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// Stop closes the cluster. A later test gets another.
func Stop() error {
	mu.Lock()
	defer mu.Unlock()
	if started == nil {
		return nil
	}
	defer func() { started = nil }()
	return errors.Join(started.Close(), os.RemoveAll(logs))
}

// Require skips a test unless there is a Spark to run it on.
func Require(t testing.TB) {
	t.Helper()
	if os.Getenv("SLUICE_TEST_SPARK") == "" || testing.Short() {
		t.Skip("set SLUICE_TEST_SPARK to Spark's home, as make test does, and leave out -short")
	}
}

// Context returns the cluster's context, which all tests share.
func Context(t testing.TB) *engine.Context {
	t.Helper()
	Require(t)
	mu.Lock()
	defer mu.Unlock()
	if started == nil {
		var err error
		if logs, err = os.MkdirTemp("", "spark-events-"); err != nil {
			t.Fatal(err)
		}
		options := []engine.ContextOption{
			engine.Master(Master), engine.SparkConf("spark.eventLog.enabled", "true"), engine.SparkConf("spark.eventLog.dir", logs),
			engine.SparkConf("spark.eventLog.logBlockUpdates.enabled", "true"),
		}
		for key, value := range Conf {
			options = append(options, engine.SparkConf(key, value))
		}
		if started, err = engine.NewContext(options...); err != nil {
			t.Fatal(err)
		}
	}
	return started
}

// EventLog returns the folder in which the cluster of [Context] writes its log.
func EventLog() string {
	mu.Lock()
	defer mu.Unlock()
	return logs
}

// Process returns the parent of a process on Linux. One that has ended and only waits to be reaped is not alive.
func Process(pid int) (parent int, alive bool) {
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	var state string
	_, _ = fmt.Sscan(string(stat[bytes.LastIndexByte(stat, ')')+1:]), &state, &parent)
	return parent, state != "" && state != "Z"
}

// Gone reports whether a process has ended.
func Gone(pid int) bool {
	_, alive := Process(pid)
	return !alive
}
