//go:build linux

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/sluice/sluice/internal/dataflow/spark/sparktest"
)

func await(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting until", what)
		}
	}
}

func TestNothingOnSparkOutlivesAKilledSession(t *testing.T) {
	sparktest.Require(t)
	note := filepath.Join(t.TempDir(), "note")
	arguments := []string{"--master", "local-cluster[1,1,1024]", "--worker", executable(t), "--conf", "spark.executorEnv.WORD=passed"}
	for key, value := range sparktest.Conf {
		arguments = append(arguments, "--conf", key+"="+value)
	}
	cmd := sluice(t, append(arguments, "--conf", "spark.ui.enabled=false", "run", script(t, fmt.Sprintf(`sc.Range(0, 1).Foreach(func(int) {
		os.WriteFile(%q, fmt.Appendln(nil, os.Getpid(), os.Getenv("WORD")), 0o600)
		time.Sleep(time.Hour)
	})`, note)))...)
	temporary := t.TempDir()
	cmd.Env = append(cmd.Env, "PATH="+os.Getenv("PATH"), "SPARK_HOME="+os.Getenv("SLUICE_TEST_SPARK"), "TMPDIR="+temporary)
	cmd.Stderr = t.Output()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	var worker int
	var word string
	await(t, "the task runs", func() bool {
		text, _ := os.ReadFile(note)
		_, running := sparktest.Process(cmd.Process.Pid)
		n, _ := fmt.Sscan(string(text), &worker, &word)
		return n == 2 || !running
	})
	executor, _ := sparktest.Process(worker)
	bridge, _ := sparktest.Process(executor)
	if session, _ := sparktest.Process(bridge); session != cmd.Process.Pid || word != "passed" {
		t.Errorf("the worker %d, which saw %q, is not the session's great-grandchild", worker, word)
	}
	_ = cmd.Process.Kill()
	_ = cmd.Wait()
	for _, pid := range []int{worker, executor, bridge} {
		await(t, fmt.Sprint("process ", pid, " has gone"), func() bool { _, ok := sparktest.Process(pid); return !ok })
	}
	if left, _ := filepath.Glob(filepath.Join(temporary, "sluice-spark-*")); left != nil {
		t.Errorf("%v is left", left)
	}
}
