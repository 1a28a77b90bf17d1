// Package replay turns a Spark event log into the events that diagnosis judges. It rebuilds the lineage as data sets
// without rows, mirrors the caches, and works out what each task read and computed. docs/event-logs.md has the method.
package replay

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/sluice/sluice/internal/dataflow/diagnosis"
	"github.com/sluice/sluice/internal/dataflow/lineage"
	"github.com/sluice/sluice/internal/dataflow/scheduler"
	"github.com/sluice/sluice/internal/dataflow/storage"
	"github.com/sluice/sluice/internal/format/sparklog"
)

// App is a log that has been read. It does not change afterwards.
type App struct {
	totals   Totals
	store    *storage.Store
	tracker  *diagnosis.Tracker
	rdds     map[int]*rdd
	jobs     []scheduler.Summary
	history  storage.Trace
	entries  []Entry
	findings []diagnosis.Finding
}

// Totals is eventlog.Summary, which documents it.
type Totals struct {
	Name, ID, SparkVersion     string
	Finished, Sized, Compacted bool
	Jobs, Tasks                int
	JobTime, TaskTime          time.Duration
	Recomputes                 int
	PeakCaches, FinalCaches    int
	PeakBytes, FinalBytes      int64
}

// Totals sums up the application.
func (a *App) Totals() Totals { return a.totals }

// Jobs returns the jobs that ended, in ID order. Only the longest have their timelines.
func (a *App) Jobs() []scheduler.Summary { return slices.Clone(a.jobs) }

// History says what was cached over time. Unless the log has sizes, its Bytes count partitions.
func (a *App) History() storage.Trace { return a.history }

// Entries lists what was cached at the end, in ID order.
func (a *App) Entries() []Entry { return a.entries }

// Findings returns what diagnosis found.
func (a *App) Findings() []diagnosis.Finding { return a.findings }

// Dataset returns the stand-in for an RDD, which has lineage and a cache but no rows. The application may be nil.
func (a *App) Dataset(id int) (*lineage.Dataset, error) {
	if a == nil || a.rdds[id] == nil {
		return nil, fmt.Errorf("no stage of the log has RDD %d", id)
	}
	return &a.rdds[id].dataset, nil
}

// standIn is the engine of the data sets, which no one can add to or run.
type standIn struct{ app *App }

func (s standIn) Tracker() *diagnosis.Tracker                { return s.app.tracker }
func (s standIn) Store() *storage.Store                      { return s.app.store }
func (standIn) NextID() int                                  { return 0 }
func (standIn) Watch(*lineage.Node)                          {}
func (standIn) Admit(*lineage.Dataset, lineage.Recipe) error { return nil }
func (standIn) Renamed(*lineage.Dataset)                     {}

// player is the state of a log that is being read.
type player struct {
	*App
	events   int // Orders those that have no time.
	clock    clock
	calls    calls
	queries  map[string]*query // Those that are running.
	running  map[int]*job
	owners   map[int][]*job // By stage.
	stages   map[attempt]*stage
	launches map[int64]int // The event with which each running task began.
	lastID   int

	timed     []int // The places of the jobs that still have timelines.
	untrimmed int   // The tasks since those were last trimmed.

	caches  map[int]*rdd
	holding map[string]map[*block]bool // By executor.
	held    holdings
	losses  int // Of executors and of shuffle output.

	troubled bool // Whether any task has failed.

	noOutput *storage.Set
	visited  map[visit]bool
}

// Read replays a log.
func Read(path string) (*App, error) {
	p := newPlayer()
	compacted, err := sparklog.Read(path, p.play)
	if err != nil {
		return nil, err
	}
	p.totals.Compacted = compacted
	return p.finish(), nil
}

func newPlayer() *player {
	store := storage.NewMirror()
	return &player{
		App:   &App{store: store, tracker: diagnosis.New(store), rdds: map[int]*rdd{}},
		calls: calls{ofUser: map[string]bool{}}, queries: map[string]*query{}, running: map[int]*job{}, owners: map[int][]*job{},
		stages: map[attempt]*stage{}, launches: map[int64]int{}, caches: map[int]*rdd{}, holding: map[string]map[*block]bool{},
		noOutput: store.NewSet(noRows, 0, storage.None), visited: map[visit]bool{},
	}
}

func (p *player) play(e *sparklog.Event) error {
	if p.totals.Finished { // Executors that stop with the application take nothing from it.
		return nil
	}
	p.events++
	p.clock.advance(max(e.Submitted, e.Completed, e.Task.Launched, e.Task.Finished))
	switch e.Kind {
	case sparklog.LogStart:
		p.totals.SparkVersion = tidy(e.SparkVersion)
	case sparklog.ApplicationStart:
		p.totals.Name, p.totals.ID = tidy(e.AppName), tidy(e.AppID)
	case sparklog.ApplicationEnd:
		p.totals.Finished = true
	case sparklog.QueryStart:
		p.queries[strconv.FormatInt(e.QueryID, 10)] = &query{call: p.calls.ofQuery(e.Description, e.Details)}
	case sparklog.QueryEnd:
		delete(p.queries, strconv.FormatInt(e.QueryID, 10))
	case sparklog.JobStart:
		p.startJob(e)
	case sparklog.JobEnd:
		p.endJob(e)
	case sparklog.StageSubmitted:
		return p.submit(&e.Stage)
	case sparklog.TaskStart:
		p.launches[e.Task.ID] = p.events
	case sparklog.TaskEnd:
		return p.endTask(e)
	case sparklog.BlockUpdated:
		return p.updateBlock(e.Block)
	case sparklog.UnpersistRDD:
		if r := p.caches[e.RDDID]; r != nil {
			p.release(r)
		}
	case sparklog.ExecutorRemoved, sparklog.BlockManagerRemoved:
		p.loseExecutor(e.ExecutorID + e.BlockManager.Executor)
	}
	return nil
}

func (p *player) finish() *App {
	p.history.Duration, p.totals.JobTime = p.clock.busy, p.clock.busy
	p.totals.Jobs = len(p.jobs)
	slices.SortFunc(p.jobs, func(a, b scheduler.Summary) int { return a.ID - b.ID })
	for _, r := range p.rdds {
		p.totals.Recomputes += p.tracker.Recomputes(&r.dataset)
	}
	p.conclude()
	p.totals.FinalCaches, p.totals.FinalBytes = len(p.entries), p.held.bytes
	return p.App
}

// clock is the log's time, of which only that in jobs counts, as in a live history.
type clock struct {
	now  int64
	jobs int
	busy time.Duration
}

func (c *clock) advance(to int64) {
	if to > c.now {
		if c.jobs > 0 {
			c.busy += milliseconds(to - c.now)
		}
		c.now = to
	}
}

// milliseconds keeps the times of a damaged log from running backwards or overflowing.
func milliseconds(n int64) time.Duration {
	const tenYears = 10 * 365 * 24 * 3600 * 1000
	return time.Duration(min(max(n, 0), tenYears)) * time.Millisecond
}
