package eventlog

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/internal/dataflow/diagnosis"
	"github.com/sluice/sluice/internal/dataflow/replay"
)

// Summary is an application's totals.
type Summary struct {
	Name, ID, SparkVersion string
	// Finished is true if the log has the application's end, and Sized if it has block updates, which alone give sizes.
	// Compacted is true if Spark has dropped the earlier jobs of a rolling log.
	Finished, Sized, Compacted bool
	// Jobs and Tasks count those that ended, in any way.
	Jobs, Tasks int
	// JobTime is how long some job was running, and TaskTime is summed over tasks.
	JobTime, TaskTime time.Duration
	// Recomputes counts the partitions that were computed again, other than for a descendant that was too.
	Recomputes int
	// PeakCaches is the most RDDs that were persisted at once, and FinalCaches counts those still cached at the end.
	PeakCaches, FinalCaches int
	// PeakBytes and FinalBytes are in memory and on disk. They are zero unless the log is Sized.
	PeakBytes, FinalBytes int64
}

// Summary returns the application's totals.
func (app *App) Summary() Summary { return Summary((*replay.App)(app).Totals()) }

// String gives the name and the main totals in one line.
func (s Summary) String() string {
	about := []string{s.ID}
	if s.SparkVersion != "" {
		about = append(about, "Spark "+s.SparkVersion)
	}
	if !s.Finished {
		about = append(about, "not finished")
	}
	return fmt.Sprintf("%s (%s): %s, %s, %s of task time", cmp.Or(s.Name, "unnamed"), strings.TrimPrefix(strings.Join(about, ", "), ", "),
		diagnosis.Plural(s.Jobs, "job"), diagnosis.Plural(s.Tasks, "task"), diagnosis.Duration(s.TaskTime))
}

// Comparison is what changed between two runs of a program. A cell shows it as a table.
type Comparison struct {
	Before, After Summary
	// Fixed has the findings that only the first run has, Remaining those of the second that both have, and New the rest.
	Fixed, Remaining, New engine.Findings
}

// Compare says what a fix saved. Since an edit moves lines, a finding remains if the second run has one of its kind at
// the same line or, failing that, a further one in the same file.
func Compare(before, after *App) Comparison {
	c := Comparison{Before: before.Summary(), After: after.Summary(), Fixed: before.Diagnose(), New: after.Diagnose()}
	for _, place := range []func(engine.Site) engine.Site{func(s engine.Site) engine.Site { return s }, withoutLine} {
		c.New = slices.DeleteFunc(c.New, func(f engine.Finding) bool {
			i := slices.IndexFunc(c.Fixed, func(old engine.Finding) bool { return old.Kind == f.Kind && place(old.Site) == place(f.Site) })
			if i >= 0 {
				c.Fixed, c.Remaining = slices.Delete(c.Fixed, i, i+1), append(c.Remaining, f)
			}
			return i >= 0
		})
	}
	return c
}

func withoutLine(s engine.Site) engine.Site {
	s.User = strings.TrimRight(s.User, "0123456789")
	return s
}

type comparisonRow struct{ Measure, Before, After, Saved string }

// DisplayTable is how a cell shows the comparison. Its layout is for people and may change.
func (c Comparison) DisplayTable() (rows any, notes []string, summary string) {
	a, b := c.Before, c.After
	table := []comparisonRow{
		compared("partitions computed again", a.Recomputes, b.Recomputes, strconv.Itoa),
		compared("tasks", a.Tasks, b.Tasks, strconv.Itoa),
		compared("task time", a.TaskTime, b.TaskTime, diagnosis.Duration),
		compared("time in jobs", a.JobTime, b.JobTime, diagnosis.Duration),
		compared("caches at the peak", a.PeakCaches, b.PeakCaches, strconv.Itoa),
		compared("caches at the end", a.FinalCaches, b.FinalCaches, strconv.Itoa),
	}
	if a.Sized && b.Sized {
		table = append(table, compared("bytes at the peak", a.PeakBytes, b.PeakBytes, diagnosis.Size),
			compared("bytes at the end", a.FinalBytes, b.FinalBytes, diagnosis.Size))
	}
	summary = fmt.Sprintf("Findings: %d fixed, %d remaining, %d new", len(c.Fixed), len(c.Remaining), len(c.New))
	if !a.Finished || !b.Finished {
		summary += "; a run had not ended, so its totals are partial"
	}
	return table, nil, summary
}

func compared[T int | int64 | time.Duration](measure string, before, after T, spell func(T) string) comparisonRow {
	saved := spell(max(before-after, after-before))
	if after > before {
		saved = "-" + saved
	}
	return comparisonRow{measure, spell(before), spell(after), saved}
}
