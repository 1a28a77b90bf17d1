// Package eventlog finds the persistence bugs of a Scala, Java or PySpark application in the event log that Spark 3 or
// 4 wrote for it. It needs no Spark and no Java, and applies the rules of [engine.Context.Diagnose].
//
// A log does not show every kind of finding. [App.Limits] says which it cannot, and docs/event-logs.md why.
package eventlog

import (
	"fmt"
	"slices"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/internal/dataflow/replay"
)

// App is an application as its log describes it. It never changes, so it is safe for concurrent use.
// display.CacheHistory and display.Timeline chart it.
type App replay.App

// Open reads a log, which is a file or a rolling folder, or a folder that has just one of those. It may be plain or
// compressed with zstd, lz4, snappy or gzip, and finished or in progress. Unknown events and a last line that breaks
// off are passed over; other damage is an error that names the file and line.
//
// The log is read once, as a stream. None of its settings is kept.
func Open(path string) (*App, error) {
	app, err := replay.Read(path)
	return (*App)(app), err
}

// String names the application, and says what it ran.
func (app *App) String() string { return app.Summary().String() }

// PersistentRDDs lists the RDDs that had a partition cached when the log ended, in ID order. A cached DataFrame is an
// RDD named by its plan. Bytes are zero unless the log is [Summary.Sized], and Dead marks those that have piled up.
func (app *App) PersistentRDDs() engine.PersistentRDDs {
	var list engine.PersistentRDDs
	for _, e := range (*replay.App)(app).Entries() {
		cache, where := e.Cache(), engine.Site(e.Made.Resolve())
		usage := cache.Usage()
		entry := engine.PersistentRDD{
			ID: e.ID, Name: e.Name(), Level: engine.Level(cache.Level), Partitions: e.Partitions, CachedPartitions: usage.Blocks,
			MemoryBytes: usage.Memory, DiskBytes: usage.Disk, Hits: cache.Hits.Load(), Recomputes: int64(e.Recomputes),
			RecomputeTime: e.RecomputeTime, Evictions: cache.Evictions(), Owner: "program", Dead: e.Dead,
			Site: where, Made: where, Logged: true,
		}
		if e.Dead {
			entry.Owner = "nobody"
		}
		list = append(list, entry)
	}
	return list
}

// Diagnose returns the application's persistence bugs, gravest kind first. A log has no line for persist or unpersist,
// so a site is where the RDD was made or, in PySpark and for DataFrames, the first action that needed it. Time is all
// that of the tasks which repeated work, and Bytes is zero unless the log recorded it.
func (app *App) Diagnose() engine.Findings {
	var list engine.Findings
	for _, f := range (*replay.App)(app).Findings() {
		list = append(list, engine.Finding{
			Kind: engine.FindingKind(f.Kind), Site: engine.Site(f.Site), Message: f.Message, Evidence: f.Evidence, Fix: f.Fix,
			Count: f.Count, IDs: slices.Clone(f.IDs), Time: f.Time, Bytes: f.Bytes, Serious: f.Serious,
		})
	}
	return list
}

// Limits says what this log cannot show, in a sentence for each cause.
func (app *App) Limits() []string {
	s := app.Summary()
	limits := []string{
		"No log shows different-rows, empty-unpersist, a lagging-unpersist that evicted nothing, or a DataFrame that was computed twice.",
	}
	if !s.Sized {
		limits = append(limits, "This log has no sizes and shows only some evictions. Set spark.eventLog.logBlockUpdates.enabled=true to record them.")
	}
	if !s.Finished {
		limits = append(limits, "The application had not ended, so it may yet read or release what is cached.")
	}
	if s.Compacted {
		limits = append(limits, "Spark has compacted this log, which dropped the jobs that had ended.")
	}
	return limits
}

// Jobs lists the jobs that ended, in ID order. The IDs are Spark's.
func (app *App) Jobs() []engine.Job {
	var jobs []engine.Job
	for _, s := range (*replay.App)(app).Jobs() {
		jobs = append(jobs, engine.Job{
			ID: s.ID, Action: s.Action, Site: engine.Site(s.Site.Resolve()), Stages: s.Stages, Tasks: s.Tasks, Duration: s.Duration, Error: s.Error,
		})
	}
	return jobs
}

// RDD is one of an application's RDDs. display.Lineage draws what it was computed from.
type RDD struct {
	app *replay.App
	id  int
}

// RDD returns the RDD with an ID, such as one of a finding's. If the log has none, its forms say so.
func (app *App) RDD(id int) RDD { return RDD{(*replay.App)(app), id} }

// App returns the application of the RDD.
func (r RDD) App() *App { return (*App)(r.app) }

// ID returns Spark's ID of the RDD.
func (r RDD) ID() int { return r.id }

// String gives the ID, the operator and the site.
func (r RDD) String() string {
	if d, err := r.app.Dataset(r.id); err == nil {
		return fmt.Sprintf("#%d %s", r.id, d.Describe())
	}
	return r.DebugString()
}

// DebugString lists the lineage by stage, back to the sources.
func (r RDD) DebugString() string {
	d, err := r.app.Dataset(r.id)
	if err != nil {
		return err.Error()
	}
	return d.DebugString()
}
