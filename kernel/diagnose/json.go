package diagnose

import (
	"encoding/json"
	"io"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/engine/eventlog"
)

// These types are the format that docs/event-logs.md promises. Bytes are null where the log has none.

type application struct {
	Name         string    `json:"name"`
	ID           string    `json:"id"`
	SparkVersion string    `json:"sparkVersion"`
	Finished     bool      `json:"finished"`
	Totals       totals    `json:"totals"`
	Findings     []finding `json:"findings"`
	Stored       []stored  `json:"stored"`
	Limits       []string  `json:"limits"`
}

type totals struct {
	Jobs        int    `json:"jobs"`
	Tasks       int    `json:"tasks"`
	JobMillis   int64  `json:"jobMillis"`
	TaskMillis  int64  `json:"taskMillis"`
	Recomputes  int    `json:"recomputes"`
	PeakCaches  int    `json:"peakCaches"`
	FinalCaches int    `json:"finalCaches"`
	PeakBytes   *int64 `json:"peakBytes"`
	FinalBytes  *int64 `json:"finalBytes"`
}

type finding struct {
	Kind       string `json:"kind"`
	Site       string `json:"site"`
	Library    string `json:"library,omitempty"`
	Message    string `json:"message"`
	Evidence   string `json:"evidence"`
	Fix        string `json:"fix"`
	Count      int    `json:"count"`
	IDs        []int  `json:"ids"`
	TaskMillis int64  `json:"taskMillis"`
	Bytes      *int64 `json:"bytes"`
	Serious    bool   `json:"serious"`
}

type stored struct {
	ID               int    `json:"id"`
	Name             string `json:"name"`
	Level            string `json:"level"`
	Site             string `json:"site"`
	Library          string `json:"library,omitempty"`
	Partitions       int    `json:"partitions"`
	CachedPartitions int    `json:"cachedPartitions"`
	Bytes            *int64 `json:"bytes"`
	Hits             int64  `json:"hits"`
	Dead             bool   `json:"dead"`
}

type comparison struct {
	Before    application `json:"before"`
	After     application `json:"after"`
	Saved     totals      `json:"saved"`
	Fixed     []finding   `json:"fixed"`
	Remaining []finding   `json:"remaining"`
	New       []finding   `json:"new"`
}

func writeJSON(to io.Writer, apps []*eventlog.App) error {
	out := json.NewEncoder(to)
	out.SetIndent("", "  ")
	if len(apps) == 1 {
		return out.Encode(applicationOf(apps[0]))
	}
	c := eventlog.Compare(apps[0], apps[1])
	return out.Encode(comparison{
		applicationOf(apps[0]), applicationOf(apps[1]), difference(c.Before, c.After),
		findingsOf(c.Fixed), findingsOf(c.Remaining), findingsOf(c.New),
	})
}

func measured(bytes int64, known bool) *int64 {
	if !known {
		return nil
	}
	return &bytes
}

func difference(a, b eventlog.Summary) totals {
	sized := a.Sized && b.Sized
	return totals{
		a.Jobs - b.Jobs, a.Tasks - b.Tasks, (a.JobTime - b.JobTime).Milliseconds(), (a.TaskTime - b.TaskTime).Milliseconds(),
		a.Recomputes - b.Recomputes, a.PeakCaches - b.PeakCaches, a.FinalCaches - b.FinalCaches,
		measured(a.PeakBytes-b.PeakBytes, sized), measured(a.FinalBytes-b.FinalBytes, sized),
	}
}

func applicationOf(app *eventlog.App) application {
	s, list := app.Summary(), []stored{}
	for _, p := range app.PersistentRDDs() {
		list = append(list, stored{
			p.ID, p.Name, p.Level.String(), p.Site.User, p.Site.Library, p.Partitions, p.CachedPartitions,
			measured(p.MemoryBytes+p.DiskBytes, s.Sized), p.Hits, p.Dead,
		})
	}
	return application{
		s.Name, s.ID, s.SparkVersion, s.Finished, difference(s, eventlog.Summary{Sized: true}), findingsOf(app.Diagnose()), list, app.Limits(),
	}
}

func findingsOf(findings engine.Findings) []finding {
	list := []finding{}
	for _, f := range findings {
		list = append(list, finding{
			f.Kind.String(), f.Site.User, f.Site.Library, f.Message, f.Evidence, f.Fix, f.Count, f.IDs, f.Time.Milliseconds(),
			measured(f.Bytes, f.Bytes > 0), f.Serious,
		})
	}
	return list
}
