package clustertest

import (
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	e "github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/internal/dataflow/spark/sparktest"
)

func fakeSpark(t *testing.T, jar string) string {
	home := t.TempDir()
	if err := os.Mkdir(filepath.Join(home, "jars"), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(home, "jars", jar), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	return home
}

func wantRefusal(t *testing.T, want string, options ...e.ContextOption) {
	t.Helper()
	sc, err := e.NewContext(options...)
	if err == nil {
		_ = sc.Close()
	}
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("want an error with %q, got %v", want, err)
	}
}

func TestWhatIsMissingIsNamed(t *testing.T) {
	for want, home := range map[string]string{
		"set SPARK_HOME":   "",
		"has no Spark":     t.TempDir(),
		"needs Spark 4":    fakeSpark(t, "spark-core_2.12-3.5.1.jar"),
		"there is no java": fakeSpark(t, "spark-core_2.13-4.1.2.jar"),
	} {
		t.Setenv("PATH", t.TempDir())
		t.Setenv("JAVA_HOME", "")
		t.Setenv("SPARK_HOME", home)
		wantRefusal(t, want, e.Master(sparktest.Master))
	}
	wantRefusal(t, "spark://HOST:PORT", e.Master("localhost:7077"))
	wantRefusal(t, "such as spark.executor.memory", e.SparkConf("memory", "1g"))
}

func TestWhatSparkRefusesIsExplained(t *testing.T) {
	sparktest.Require(t)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	_ = listener.Close()
	wantRefusal(t, "the master cannot be reached", e.Master("spark://"+listener.Addr().String()))
	wantRefusal(t, "the worker's executable", e.Master(sparktest.Master), e.Worker(filepath.Join(t.TempDir(), "none")))
	wantRefusal(t, "Invalid maximum heap size", e.Master(sparktest.Master), e.SparkConf("spark.driver.memory", "plenty"))
}

func TestAHugeCollectIsRefused(t *testing.T) {
	if got := inOrder(sparktest.Context(t).Range(0, 1<<40, e.Partitions(1))); !strings.Contains(got, "the result is too large") {
		t.Error(got)
	}
}

func TestWhatCannotTravelIsRefused(t *testing.T) {
	numbers, calls := sparktest.Context(t).Range(0, 2), 0
	_, err := e.Map(numbers, func(n int) int { calls++; return n }).Count()
	if got := shown(0, err); !strings.Contains(got, "Map at start_test.go") || !strings.Contains(got, "engine.Register") {
		t.Errorf("a closure: %s", got)
	}
	if got := inOrder(e.Map(numbers, func(int) chan int { return make(chan int) })); !strings.Contains(got, "a chan int means nothing") {
		t.Errorf("a channel: %s", got)
	}
}
