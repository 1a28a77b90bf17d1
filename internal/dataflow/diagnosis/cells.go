package diagnosis

import (
	"slices"
	"time"

	"github.com/sluice/sluice/internal/dataflow/lineage"
	"github.com/sluice/sluice/internal/dataflow/site"
)

// Findings describe a notebook as it is now written. So what a cell did is no evidence once it has run again, and a
// claim goes when a cell that it rests on is edited. A compiled program is one run of one cell.

// Cell is one that is about to run.
type Cell struct {
	// Serial is the same each time it runs, and grows in the order in which cells first ran. It is not zero.
	Serial int
	// Number is what the screen shows beside it.
	Number int
	Code   string
}

type cell struct {
	Cell
	latest *run
	// edition counts its edits.
	edition int
}

// run is one execution of a cell.
type run struct {
	*cell
	// turn orders the runs of all cells.
	turn, ofEdition  int
	again, succeeded bool
	work             work
	// releases counts its calls of Unpersist, and late is the data set of the first, if that lagged behind another cell's job.
	releases int
	late     *history
}

// over reports whether the cell has since run again or been deleted.
func (r *run) over() bool { return r.latest != r }

func (r *run) edited() bool { return r.ofEdition != r.edition }

// work is what a run's jobs have computed.
type work struct {
	partitions int
	time       time.Duration
	bytes      int64
}

func (w *work) add(other work) {
	w.partitions, w.time, w.bytes = w.partitions+other.partitions, w.time+other.time, w.bytes+other.bytes
}

// BeginCell starts a run.
func (t *Tracker) BeginCell(now Cell) {
	t.mu.Lock()
	defer t.mu.Unlock()
	c := t.cells[now.Serial]
	again := c != nil
	if !again {
		c = &cell{}
		t.cells[now.Serial] = c
	} else if c.Code != now.Code {
		t.edit(c, t.run.turn+1)
	}
	t.run = &run{cell: c, turn: t.run.turn + 1, ofEdition: c.edition, again: again}
	c.Cell, c.latest = now, t.run
}

// Supersede says that the running cell declares anew what another one did, which is how a terminal edits.
func (t *Tracker) Supersede(serial int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if c := t.cells[serial]; c != nil {
		t.dropResting(c, func(*group, []*claim) {})
	}
}

// DeleteCell forgets what a cell has done.
func (t *Tracker) DeleteCell(serial int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if c := t.cells[serial]; c != nil {
		t.dropResting(c, func(*group, []*claim) {})
		t.proofs = slices.DeleteFunc(t.proofs, func(p *proof) bool { return slices.Contains(p.cells, c) || slices.Contains(p.awaited, c) })
		c.latest, c.edition, t.doubtAbandoned = nil, c.edition+1, doubt{}
	}
}

func (t *Tracker) edit(c *cell, turn int) {
	t.dropResting(c, func(g *group, claims []*claim) { t.expectProof(g, claims, c, turn) })
	c.edition++
}

// grounds are the cells whose text a claim depends on.
type grounds struct {
	// rests are all needed for the mistake. Written has its site, and may only declare a function.
	rests   []*cell
	written *cell
	shares  []share
}

// share is what one run has added to a claim.
type share struct {
	cost
	run *run
	// after are the cells that did the work before, of which one is enough. It is nil if none is needed.
	after []*cell
}

func (g *grounds) restOn(runs ...*run) {
	for _, r := range runs {
		if r != nil && !slices.Contains(g.rests, r.cell) {
			g.rests = append(g.rests, r.cell)
		}
	}
}

// cells lists those that ran.
func (g *grounds) cells() []*cell {
	all := slices.Clone(g.rests)
	for _, s := range g.shares {
		all = append(append(all, s.run.cell), s.after...)
	}
	return all
}

// blame adds a share to a claim.
func (c *claim) blame(by share) {
	const most = 32
	c.add(by.cost, 1)
	if c.group != nil {
		c.group.add(by.cost, 1)
		c.group.turn = max(c.group.turn, by.run.turn)
	}
	if n := len(c.shares); n > 0 && (c.shares[n-1].run == by.run || n == most) {
		by.add(c.shares[n-1].cost, 1)
		c.shares = c.shares[:n-1]
	}
	c.shares = append(c.shares, by)
}

// discount takes shares out of a claim, and reports whether any is left.
func (c *claim) discount(void func(*share) bool) bool {
	var kept []share
	var lost cost
	for _, s := range c.shares {
		if void(&s) {
			lost.add(s.cost, 1)
		} else {
			kept = append(kept, s)
		}
	}
	if kept != nil {
		if c.shares = kept; c.group != nil {
			c.group.add(lost, -1)
		}
		c.add(lost, -1)
	}
	return kept != nil
}

// sift drops the claims about a group's data sets that do not stand, and returns those that were the group's.
func (t *Tracker) sift(g *group, stands func(*claim) bool) (dropped []*claim) {
	for _, member := range slices.Clone(g.members) {
		h := member.history
		h.claims = slices.DeleteFunc(h.claims, func(c *claim) bool { return !stands(c) })
		if !slices.Contains(h.claims, member) {
			dropped = append(dropped, member)
		}
		t.refile(h)
	}
	if len(g.members) == 0 {
		t.book.close(g) // Those that it only counted are taken to be like the rest.
	}
	return dropped
}

// dropResting drops the claims that need a cell, and tells ended of each finding that has gone with them.
func (t *Tracker) dropResting(on *cell, ended func(*group, []*claim)) {
	stands := func(c *claim) bool {
		return c.written != on && !slices.Contains(c.rests, on) && c.discount(func(s *share) bool {
			rest := slices.DeleteFunc(slices.Clone(s.after), func(other *cell) bool { return other == on })
			if s.run.cell == on || len(rest) == 0 && len(s.after) > 0 {
				return true
			}
			s.after = rest
			return false
		})
	}
	for _, g := range slices.Clone(t.book.groups) {
		was := *g
		dropped := t.sift(g, stands)
		for _, c := range dropped {
			c.history.suspended = c
		}
		if g.closed && dropped != nil && t.shows(&was, nil) {
			ended(&was, dropped)
		}
	}
	t.leaked = slices.DeleteFunc(t.leaked, func(g *group) bool {
		gone := !stands(g.members[0])
		if gone {
			ended(g, g.members)
		}
		return gone
	})
}

// renew makes way for a cell that repeats its mistake, so that the cost is that of one run.
func (t *Tracker) renew(h *history, kind Kind, where site.Mark, by *run) {
	if !by.again || h.renewed == (renewal{by, kind}) {
		return
	}
	h.renewed = renewal{by, kind}
	if g := t.book.byKey[key{kind, where.Stable()}]; g != nil && g.turn != by.turn {
		t.sift(g, func(c *claim) bool {
			return c.kind != kind || c.discount(func(s *share) bool { return s.run.cell == by.cell && s.run != by })
		})
	}
}

type renewal struct {
	by   *run
	kind Kind
}

// dropUnrepeated drops the claims whose cells have all run again without renewing them, as when cells have been moved.
func (t *Tracker) dropUnrepeated() {
	for _, g := range slices.Clone(t.book.groups) {
		t.sift(g, func(c *claim) bool {
			last := c.shares[len(c.shares)-1].run
			return last.cell != t.run.cell ||
				slices.ContainsFunc(c.cells(), func(other *cell) bool { return other.latest == nil || other.latest.turn <= last.turn })
		})
	}
}

// reinstate brings back a claim that an edit dropped, now that the edited cell has made the same call.
func (t *Tracker) reinstate(h *history, kind Kind, where site.Mark) {
	if c := h.suspended; c != nil && c.kind == kind && h.claim(kind) == nil {
		c.mark, c.key, h.suspended = where, key{kind, where.Stable()}, nil
		h.claims = append(h.claims, c)
		if t.refile(h); c.group != nil {
			c.group.turn = t.run.turn
		}
	}
}

// touch is a cell's first reading or computing of a data set.
type touch struct {
	run *run
	at  int
}

// touched is called for every partition, and does its work once for each run.
func (h *history) touched(by *run, at int) {
	if h.lastTouch == by {
		return
	}
	if h.lastTouch = by; by.Serial != 0 && h.touches[by.cell].run == nil {
		if h.touches == nil {
			h.touches = map[*cell]touch{}
		}
		h.touches[by.cell] = touch{by, at}
	}
}

// revisits reports whether an earlier run of the same cell used the data set before a moment. The cell then stands
// above what happened at that moment, although it runs after it.
func (h *history) revisits(r *run, moment int) bool {
	first := h.touches[r.cell]
	return first.run != nil && first.run != r && first.at < moment
}

// abandoned reports whether the cache is left from an earlier run of the cell that persisted it or made its data set.
func (h *history) abandoned() bool {
	return h.persistedBy != nil && h.persistedBy.over() || h.madeIn != nil && h.madeIn.over() || h.diedIn != nil && h.diedIn.edited()
}

// Abandoned returns those of the persisted data sets that an earlier run of a cell has cached and nothing can read.
func (t *Tracker) Abandoned(persisted []*lineage.Dataset) []*lineage.Dataset {
	t.mu.Lock()
	persisted = slices.DeleteFunc(persisted, func(d *lineage.Dataset) bool { return !historyOf(d).abandoned() })
	t.mu.Unlock()
	if len(persisted) == 0 {
		return nil
	}
	suspects := t.countVariables(persisted).unheld
	t.mu.Lock()
	now := doubt{t.clock, len(suspects)}
	settled := now == t.doubtAbandoned && !t.run.again
	t.doubtAbandoned = now
	t.mu.Unlock()
	if settled {
		return nil
	}
	return t.confirmDead(suspects)
}
