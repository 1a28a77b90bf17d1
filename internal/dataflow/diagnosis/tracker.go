// Package diagnosis finds persistence bugs as they happen. The scheduler tells a [Tracker] what each job read and what
// was persisted and released. What it knows of a data set is kept in that data set, and findings refer to none, so it
// keeps no lineage alive. docs/persistence.md defines the findings.
package diagnosis

import (
	"fmt"
	"slices"
	"sync"
	"time"
	"weak"

	"github.com/sluice/sluice/internal/dataflow/lineage"
	"github.com/sluice/sluice/internal/dataflow/site"
	"github.com/sluice/sluice/internal/dataflow/storage"
)

// Tracker watches one runtime. It is safe for concurrent use.
type Tracker struct {
	store *storage.Store

	mu          sync.Mutex
	clock       int // Orders the starts and ends of jobs, persists and releases.
	cells       map[int]*cell
	run         *run
	running     map[*Job]bool
	lastWhole   wholeJob
	lastFailure int
	book        book
	// leaked has the missing-unpersist findings that have been noticed, each with one member, for their proofs.
	leaked []*group
	proofs []*proof
	useful map[site.Site]bool // The calls of Unpersist that have freed something.

	roots                 func() ([]Root, bool)
	handles               []weak.Pointer[lineage.Node]
	compactAt             int
	doubt, doubtAbandoned doubt
}

// wholeJob is a job that computed every partition for the user.
type wholeJob struct {
	start  int
	run    *run
	action string
	site   site.Mark
}

// New returns a tracker of the data sets in a store.
func New(store *storage.Store) *Tracker {
	program := &cell{}
	program.latest = &run{cell: program}
	return &Tracker{store: store, running: map[*Job]bool{}, useful: map[site.Site]bool{}, cells: map[int]*cell{}, run: program.latest}
}

func (t *Tracker) tick() int {
	t.clock++
	return t.clock
}

// history is what has happened to a data set. The tracker's lock guards it.
type history struct {
	partitions []computation
	computed   bool // Whether any partition has been.
	unstable   bool // Whether a partition has given different rows.

	firstPersist moment // Zero if there has been none.
	persistedAt  int
	lastUse      use
	redone       cost // Since it was last persisted.
	repeats      int  // Partitions computed again, persisted or not.
	raced        bool // Whether one job has missed a partition of its cache twice, as two of Spark's executors can.
	release      *release
	missedBy     *miss
	awaited      []*history // The released ancestors that its first computation will need.

	claims []*claim // At most one of each kind.
	filed  *claim

	// These are nil until it happens.
	madeIn, persistedBy, diedIn, lastTouch *run
	touches                                map[*cell]touch
	renewed                                renewal
	suspended                              *claim // The last that an edit has dropped.
}

// computation is the last one of a partition.
type computation struct {
	print   uint64 // Zero if there has been none.
	at      int    // Zero if none has counted.
	run     *run
	weighed *run         // The run in which a finding has counted its bytes.
	earlier *computation // The last of another cell.
}

// standing returns the last computations of the cells that have not run again since, the latest first.
func (c computation) standing(yield func(computation) bool) {
	for next := &c; next != nil && next.at != 0; next = next.earlier {
		if !next.run.over() && !yield(*next) {
			return
		}
	}
}

// record notes another computation, and keeps those of a few other cells.
func (c *computation) record(at int, by *run) {
	const most = 8
	if c.at != 0 && c.run != by {
		others := slices.Collect(c.standing)
		c.earlier = nil
		for _, other := range slices.Backward(others[:min(len(others), most)]) {
			other.earlier = c.earlier
			c.earlier = &other
		}
	}
	c.at, c.run = at, by
}

type moment struct {
	at   int
	run  *run
	site site.Mark
}

// use is the state of things when a job that read a persisted data set ended.
type use struct {
	at              int
	hits, evictions int64 // The evictions are those of other data sets.
	action          site.Mark
	run             *run
}

// cost adds up passes, or cached partitions.
type cost struct {
	partitions int
	time       time.Duration
	bytes      int64
}

func (c *cost) add(other cost, sign int) {
	c.partitions += sign * other.partitions
	c.time += time.Duration(sign) * other.time
	c.bytes += int64(sign) * other.bytes
}

func historyOf(d *lineage.Dataset) *history {
	h, ok := d.History.(*history)
	if !ok {
		h = &history{}
		d.History = h
	}
	return h
}

// label identifies a data set without keeping it alive.
type label struct {
	id             int
	name, operator string
	made           site.Mark
}

func labelOf(d *lineage.Dataset) label { return label{d.ID, d.Name(), d.Operator, d.Made} }

func (l label) String() string { return l.in(nil) }

// in describes the data set by its name, or else that of a variable, or else where it was made.
func (l label) in(variables map[int]string) string {
	switch {
	case l.name != "":
		return fmt.Sprintf("%q (#%d)", l.name, l.id)
	case variables[l.id] != "":
		return fmt.Sprintf("%s (#%d)", variables[l.id], l.id)
	}
	return fmt.Sprintf("%s #%d (%s)", l.operator, l.id, l.made)
}

// shuffleLabel is the holder of a shuffle's output.
type shuffleLabel struct{ label }

func (l shuffleLabel) String() string { return "the shuffle of " + l.label.String() }

// NameShuffle lets a finding say that the shuffle evicted something.
func NameShuffle(s *lineage.Shuffle) { s.Output.SetHolder(shuffleLabel{labelOf(s.Child)}) }
