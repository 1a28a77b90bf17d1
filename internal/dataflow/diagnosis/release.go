package diagnosis

import (
	"slices"

	"github.com/sluice/sluice/internal/dataflow/lineage"
	"github.com/sluice/sluice/internal/dataflow/site"
)

// release is the last Unpersist of a data set.
type release struct {
	moment
	sweep   bool
	cached  []bool
	lastID  int // Of the data sets that existed then.
	waiting int // How many persisted descendants have yet to be computed from it.
}

func (r *release) held(partition int) bool { return r != nil && r.cached[partition] }

// childAbove returns the descendant that p was computed for, if it existed at the release. Of several, the user will
// know best one that is named or persisted, or else the last.
func (r *release) childAbove(p *Pass) (child *lineage.Dataset) {
	for p = p.consumer; p != nil && p.dataset.ID != 0 && p.dataset.ID <= r.lastID; p = p.consumer {
		if child = p.dataset; child.Name() != "" || child.Cache() != nil {
			break
		}
	}
	return child
}

// miss is an Unpersist of a descendant that had never been persisted.
type miss struct {
	site   site.Mark
	target label
}

// Persisted notes that d has a new cache.
func (t *Tracker) Persisted(d *lineage.Dataset, cache *lineage.Cache) {
	t.mu.Lock()
	defer t.mu.Unlock()
	h := historyOf(d)
	h.persistedAt, h.redone, h.lastUse, h.missedBy, h.raced = t.tick(), cost{}, use{}, nil, false
	if h.persistedBy, h.diedIn = t.run, nil; h.firstPersist.at == 0 {
		h.firstPersist = moment{h.persistedAt, t.run, cache.Site}
	}
	t.retract(h, MissingPersist)
}

// PersistedAgain notes a Persist that changed nothing. If a cell repeats its own, the cache is that of the new run.
func (t *Tracker) PersistedAgain(d *lineage.Dataset, where site.Mark) {
	t.mu.Lock()
	defer t.mu.Unlock()
	h := historyOf(d)
	if h.persistedBy == nil || !h.persistedBy.over() {
		return
	}
	if h.persistedBy = t.run; h.firstPersist.run.cell == t.run.cell {
		h.firstPersist.run, h.firstPersist.site = t.run, where
		if h.lastTouch == t.run || !h.revisits(t.run, h.firstPersist.at) {
			t.reinstate(h, LaggingPersist, where)
		}
	}
}

// Release describes the end of a cache whose blocks are still there.
type Release struct {
	Dataset *lineage.Dataset
	Cache   *lineage.Cache
	Site    site.Mark
	// Sweep is true if it was released through the context, as a remedy.
	Sweep bool
	// LastID is that of the newest data set, and Others are those still persisted.
	LastID int
	Others []*lineage.Dataset
}

// Released judges an Unpersist.
func (t *Tracker) Released(r Release) {
	where := r.Site.Stable()
	t.mu.Lock()
	defer t.mu.Unlock()
	d, h := r.Dataset, historyOf(r.Dataset)
	const mostSites = 4096
	if len(t.useful) >= mostSites {
		clear(t.useful)
	}
	t.useful[where] = true
	t.stopAwaiting(h)
	h.release = &release{moment: moment{t.tick(), t.run, r.Site}, sweep: r.Sweep, cached: make([]bool, d.Partitions), lastID: r.LastID}
	for p := range h.release.cached {
		h.release.cached[p] = r.Cache.Block(p) != nil
	}
	if r.Sweep {
		return
	}
	if t.run.releases++; t.run.late != nil {
		t.retract(t.run.late, LaggingUnpersist)
		t.run.late = nil
	}
	children := awaiting(d, r.Others)
	if slices.Contains(h.release.cached, true) || len(children) > 1 { // A single child loses nothing by an empty cache.
		for _, child := range children {
			t.charge(d, PrematureUnpersist, r.Site, share{run: t.run}, func(c *claim) { c.restOn(t.run) }).addChild(child)
			historyOf(child).awaited = append(historyOf(child).awaited, h)
			h.release.waiting++
		}
	}
	// The user has no say in how long a model, or a single call of a library, keeps its own data.
	if d.Owner() == "" && !sameCall(r.Site, r.Cache.Site) && !h.abandoned() {
		t.judgeUse(r, h, children)
	}
}

// sameCall reports whether a library was at work in both places for one line of the user's.
func sameCall(a, b site.Mark) bool {
	return a.InLibrary() && b.InLibrary() && a.Resolve().User == b.Resolve().User
}

// judgeUse asks whether the cache was needed, and for so long.
func (t *Tracker) judgeUse(r Release, h *history, children []*lineage.Dataset) {
	usage, hits := r.Cache.Usage(), r.Cache.Hits.Load()
	held := share{cost: cost{partitions: usage.Blocks, bytes: usage.Memory + usage.Disk}, run: t.run}
	evicted := t.store.Evictions() - r.Cache.Evictions() - h.lastUse.evictions
	switch {
	case t.lastFailure > max(h.persistedAt, h.lastUse.at): // This is the cleaning up after an error.
	case t.run.again && h.persistedBy != t.run && h.lastUse.at == 0: // The cells in between have not run again.
	case hits == 0 && r.Dataset.Partitions > 0 && !h.raced:
		c := t.charge(r.Dataset, UnnecessaryPersist, r.Cache.Site, held, func(c *claim) { c.other = r.Site })
		for _, child := range children {
			c.addChild(child)
		}
	case hits != h.lastUse.hits || usage.Blocks == 0:
	case sameCall(h.lastUse.action, t.lastWhole.site): // A fit goes on after reading its input, and the user cannot step in.
	case evicted > 0 && usage.Memory > 0:
		t.charge(r.Dataset, LaggingUnpersist, r.Site, held, func(c *claim) { c.evictions = evicted })
	case t.lastWhole.start > h.lastUse.at && t.standsBetween(h.lastUse.run, t.lastWhole.run):
		t.charge(r.Dataset, LaggingUnpersist, r.Site, held, func(c *claim) {
			c.action, c.other = t.lastWhole.action, t.lastWhole.site
			c.restOn(t.lastWhole.run)
		})
		if t.lastWhole.run != t.run {
			t.run.late = h
		}
	}
}

// standsBetween reports whether the notebook has a job's cell after that of the last use, and before the running one.
// A cell that runs no job and releases several data sets is tidying up, and is not held to the jobs above it.
func (t *Tracker) standsBetween(lastUse, job *run) bool {
	return job == t.run || t.run.releases == 1 && !job.over() && job.Serial <= t.run.Serial && (lastUse == nil || lastUse.Serial <= job.Serial)
}

// awaiting returns the persisted data sets that have not been computed and will need d when they are.
func awaiting(d *lineage.Dataset, persisted []*lineage.Dataset) (children []*lineage.Dataset) {
	for _, child := range persisted {
		if child.ID < d.ID || historyOf(child).computed || child.Automatic() {
			continue
		}
		walk([]*lineage.Dataset{child}, func(a *lineage.Dataset) bool {
			if a == d {
				children = append(children, child)
			}
			// One that is persisted in between will answer for itself.
			return a.ID > d.ID && (a == child || a.Cache() == nil)
		})
	}
	return children
}

// stopAwaiting withdraws the warnings that were given for the sake of a data set and have not come true.
func (t *Tracker) stopAwaiting(child *history) {
	for _, h := range child.awaited {
		h.release.waiting--
		if c := h.claim(PrematureUnpersist); c != nil && c.partitions == 0 && h.release.waiting <= 0 {
			t.retract(h, PrematureUnpersist)
		}
	}
	child.awaited = nil
}

// ReleasedNothing judges an Unpersist of a data set that is not persisted. Releasing one twice is harmless.
func (t *Tracker) ReleasedNothing(d *lineage.Dataset, where site.Mark) {
	t.mu.Lock()
	defer t.mu.Unlock()
	h := historyOf(d)
	if h.release != nil && h.release.run.cell == t.run.cell && h.release.run != t.run {
		// The cell still has its Unpersist, and so what other cells did after it is still too late.
		h.release.run, h.release.site = t.run, where
		if c := h.suspended; c != nil && c.shares[len(c.shares)-1].run.cell != t.run.cell {
			t.reinstate(h, PrematureUnpersist, where)
		}
	}
	if h.firstPersist.at != 0 || h.claim(EmptyUnpersist) != nil {
		return
	}
	c := t.charge(d, EmptyUnpersist, where, share{run: t.run}, nil)
	const farthest = 64
	for a, steps := d, 0; steps < farthest && len(a.Plan().Parents) > 0; steps++ {
		if a = a.Plan().Parents[0]; a.Cache() != nil {
			c.addChild(a)
			historyOf(a).missedBy = &miss{where, c.label}
			return
		}
	}
}

// LastUse orders persisted data sets by the last job that read or computed them. It is zero if none has.
func (t *Tracker) LastUse(d *lineage.Dataset) int {
	t.mu.Lock()
	defer t.mu.Unlock()
	return historyOf(d).lastUse.at
}
