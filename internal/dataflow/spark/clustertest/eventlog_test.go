package clustertest

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	e "github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/engine/eventlog"
	"github.com/sluice/sluice/internal/dataflow/spark/sparktest"
)

func unchanged(n int) int { return n }

// The log is that of the running cluster, so it is in progress and has other tests' jobs too.
func TestTheClustersOwnEventLogAgreesWithTheLiveDiagnosis(t *testing.T) {
	sc := sparktest.Context(t)
	count := func(r e.RDD[int]) {
		if _, err := r.Count(); err != nil {
			t.Fatal(err)
		}
	}
	twice := e.Map(sc.Range(0, 100), unchanged)
	count(twice)
	count(twice)
	once := e.Map(sc.Range(0, 100), unchanged).Cache()
	count(once)
	once.Unpersist()
	kept := e.Map(sc.Range(0, 100), unchanged).SetName("logged").Cache()
	defer kept.Unpersist()
	count(kept)

	describe := func(findings e.Findings, persisted e.PersistentRDDs) (lines []string) {
		for _, f := range findings {
			if strings.HasPrefix(f.Site.User, "eventlog_test.go") {
				lines = append(lines, fmt.Sprint(f.Kind, f.Site))
			}
		}
		for _, p := range persisted {
			if p.Name == "logged" {
				lines = append(lines, fmt.Sprint(p.Site, p.CachedPartitions, p.MemoryBytes))
			}
		}
		return lines
	}
	want := describe(sc.Diagnose(), sc.PersistentRDDs())
	if len(want) != 3 {
		t.Fatalf("the live context has %q", want)
	}
	var got []string
	for deadline := time.Now().Add(time.Minute); !slices.Equal(got, want); time.Sleep(200 * time.Millisecond) { // Spark writes when it can.
		if time.Now().After(deadline) {
			t.Fatalf("the log has %q, want %q", got, want)
		}
		app, err := eventlog.Open(sparktest.EventLog())
		if err != nil {
			t.Fatal(err)
		}
		got = describe(app.Diagnose(), app.PersistentRDDs())
	}
}
