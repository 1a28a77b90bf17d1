package eventlog_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/engine/eventlog"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// open reads the log with a name, whatever its extension.
func open(name string) *eventlog.App {
	path := filepath.Join("testdata", name)
	return must(eventlog.Open(append(must(filepath.Glob(path+".*")), path)[0]))
}

func sites(findings engine.Findings) (list []string) {
	for _, f := range findings {
		list = append(list, fmt.Sprint(f.Kind, " ", f.Site))
	}
	return list
}

func TestPlantedMistakes(t *testing.T) {
	var expected map[string]struct {
		Stored []struct {
			ID, Partitions int
			Bytes          int64
		}
		Findings *[]struct{ Kind, Site string }
	}
	if err := json.Unmarshal(must(os.ReadFile("testdata/planted/expected.json")), &expected); err != nil || len(expected) != 14 {
		t.Fatal(len(expected), err)
	}
	for name, want := range expected {
		app := open("planted/" + name)
		var stored, wantStored, wantSites []string
		for _, p := range app.PersistentRDDs() {
			stored = append(stored, fmt.Sprint(p.ID, p.CachedPartitions, p.MemoryBytes+p.DiskBytes))
		}
		for _, s := range want.Stored {
			if name != "block-updates" {
				s.Bytes = 0
			}
			wantStored = append(wantStored, fmt.Sprint(s.ID, s.Partitions, s.Bytes))
		}
		if !slices.Equal(stored, wantStored) {
			t.Errorf("%s stored %q, want %q", name, stored, wantStored)
		}
		if text := app.Diagnose().String(); strings.Contains(text, " 0 B") || strings.Contains(text, "sc.") {
			t.Errorf("%s has a size or a remedy that a log has not:\n%s", name, text)
		}
		if want.Findings == nil {
			continue
		}
		for _, f := range *want.Findings {
			wantSites = append(wantSites, f.Kind+" "+f.Site)
		}
		if got := sites(app.Diagnose()); !slices.Equal(got, wantSites) {
			t.Errorf("%s has %q, want %q", name, got, wantSites)
		}
	}
}

func TestPySparkJobs(t *testing.T) {
	program := strings.Split(string(must(os.ReadFile("testdata/pyspark/jobs.py"))), "\n")
	want, job := map[string][]string{}, ""
	for i, line := range program {
		if name, ok := strings.CutPrefix(line, "def "); ok {
			job, _, _ = strings.Cut(name, "(")
		} else if _, kind, ok := strings.Cut(line, "  # "); ok {
			want[job] = append(want[job], fmt.Sprintf("%s jobs.py:%d", kind, i+1))
		}
	}
	want["thrash_sized"] = want["thrash"]
	logs := must(filepath.Glob("testdata/pyspark/*.zstd"))
	if len(logs) != 10 {
		t.Fatal(logs)
	}
	for _, path := range logs {
		app := must(eventlog.Open(path))
		if name := app.Summary().Name; !slices.Equal(sites(app.Diagnose()), want[name]) {
			t.Errorf("%s has\n%v\nwant %q", name, app.Diagnose(), want[name])
		}
	}
}

func TestLibrariesShowTheirLineAndTheCall(t *testing.T) {
	als := open("planted/als")
	want := engine.Site{User: "EventLogs.scala:77", Library: "ALS.scala:1140"}
	if got := als.PersistentRDDs()[0]; got.Site != want || got.Name != "userFactors" || got.Dead || len(als.Diagnose()) > 0 {
		t.Errorf("got %+v and\n%v", got, als.Diagnose())
	}
	// GraphX reads the edges of each new graph twice before it caches them.
	findings := open("planted/lda-em").Diagnose()
	if !slices.Contains(sites(findings), "missing-persist EdgeRDD.scala:105 from EventLogs.scala:73") {
		t.Errorf("got\n%v", findings)
	}
}

func TestCachedDataFrames(t *testing.T) {
	app := open("planted/dataframe-cache")
	for i, p := range app.PersistentRDDs() {
		// Of the two scans of each, the first is by the action that filled it.
		if !strings.HasPrefix(p.Name, "*(1) Filter") || p.Site.User != "EventLogs.scala:69" || p.Hits != 1 || p.Dead != (i < 3) {
			t.Errorf("got %+v", p)
		}
	}
	if got := sites(app.Diagnose()); !slices.Equal(got, []string{"missing-unpersist EventLogs.scala:69"}) {
		t.Errorf("got %q", got)
	}
	for _, job := range app.Jobs() {
		if job.Site.User != "EventLogs.scala:69" || job.Action != "count" && job.Action != "collect" {
			t.Errorf("a job from one of Spark's threads is %+v", job)
		}
	}
}

func TestCompareFollowsAFindingThatMoved(t *testing.T) {
	c := eventlog.Compare(open("planted/leak-in-loop"), open("planted/block-updates"))
	if len(c.Fixed) != 0 || len(c.Remaining) != 1 || len(c.New) != 0 {
		t.Errorf("got %+v", c)
	}
	c = eventlog.Compare(open("planted/missing-persist"), open("planted/unnecessary-persist"))
	if len(c.Fixed) != 1 || len(c.Remaining) != 0 || len(c.New) != 1 || c.Before.Recomputes != 2 || c.After.Recomputes != 0 {
		t.Errorf("got %+v", c)
	}
}
