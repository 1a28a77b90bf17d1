package diagnose_test

import (
	"encoding/json"
	"log"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/sluice/sluice/kernel/diagnose"
)

const planted = "../../engine/eventlog/testdata/planted/"

func ExampleCommand_Run() {
	if err := (diagnose.Command{Logs: []string{planted + "clean.zstd"}, Strict: true}).Run(os.Stdout); err != nil {
		log.Fatal(err)
	}
	// Output:
	// == Application
	// clean (local-1798581173534, Spark 4.1.2): 2 jobs, 4 tasks, 2.45s of task time
	//
	// == Findings
	// No persistence problems found.
	//
	// == Cached at the end
	// Nothing is persisted
	//
	// == Limits
	// No log shows different-rows, empty-unpersist, a lagging-unpersist that evicted nothing, or a DataFrame that was computed twice.
	// This log has no sizes and shows only some evictions. Set spark.eventLog.logBlockUpdates.enabled=true to record them.
}

func run(t *testing.T, c diagnose.Command) string {
	t.Helper()
	var out strings.Builder
	if err := c.Run(&out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestStrictJudgesTheLastLogAfterReporting(t *testing.T) {
	var out strings.Builder
	err := diagnose.Command{Logs: []string{planted + "leak-fixed.lz4", planted + "leak-in-loop"}, Strict: true}.Run(&out)
	if err == nil || !strings.Contains(err.Error(), "missing-unpersist at EventLogs.scala:46") || !strings.Contains(out.String(), "0 fixed, 0 remaining, 1 new") {
		t.Errorf("got %v after\n%s", err, &out)
	}
	if text := out.String(); strings.Contains(text, " 0 B") || strings.Contains(text, "sc.") {
		t.Errorf("the report has a size or a remedy that a log has not:\n%s", text)
	}
}

func TestJSONSaysWhatAFixSaved(t *testing.T) {
	var got struct {
		Before struct {
			Stored []struct{ Bytes *int64 }
		}
		After struct{ Findings []struct{} }
		Saved struct {
			FinalCaches int
			PeakBytes   *int64
		}
		Fixed []struct{ Kind, Site string }
	}
	text := run(t, diagnose.Command{Logs: []string{planted + "leak-in-loop", planted + "leak-fixed.lz4"}, JSON: true, Strict: true})
	if err := json.Unmarshal([]byte(text), &got); err != nil {
		t.Fatal(err)
	}
	if got.Saved.FinalCaches != 12 || got.Saved.PeakBytes != nil || got.Before.Stored[0].Bytes != nil || got.After.Findings == nil ||
		len(got.Fixed) != 1 || got.Fixed[0].Kind != "missing-unpersist" || got.Fixed[0].Site != "EventLogs.scala:46" {
		t.Errorf("got %s", text)
	}
}

func TestReportsShowNoSettingsAndNoMarkup(t *testing.T) {
	z, err := zstd.NewReader(nil)
	if err != nil {
		t.Fatal(err)
	}
	defer z.Close()
	plain, err := z.DecodeAll([]byte(read(t, planted+"block-updates.zstd")), nil)
	if err != nil {
		t.Fatal(err)
	}
	const markup = `<img src=x onerror=alert(1)>\u001b[2J`
	hostile := strings.NewReplacer(
		`"spark.master":"local[2]"`, `"spark.key":"hunter2"`, `"vocab.txt"`, `"s3a://me:hunter2@bucket"`,
		"copies-", markup, `"App Name":"`, `"App Name":"`+markup, "EventLogs.scala", markup, "count at", markup+" at",
	).Replace(string(plain))
	path, page := filepath.Join(t.TempDir(), "log"), filepath.Join(t.TempDir(), "report.html")
	if err := os.WriteFile(path, []byte(hostile), 0o600); err != nil {
		t.Fatal(err)
	}
	text := run(t, diagnose.Command{Logs: []string{planted + "clean.zstd", path}, Output: page})
	html := read(t, page)
	for _, report := range []string{text, html, run(t, diagnose.Command{Logs: []string{path}, JSON: true})} {
		if strings.Contains(report, "hunter2") || strings.Contains(report, "\x1b") || !strings.Contains(report, "missing-unpersist") {
			t.Errorf("got %.3000s", report)
		}
	}
	// The charts are two histories, the timeline and a lineage.
	if strings.Contains(html, "<img src=x") || !strings.Contains(html, "&lt;img src=x") || strings.Count(html, `src="data:image/`) != 4 {
		t.Errorf("got %.6000s", html)
	}
}
