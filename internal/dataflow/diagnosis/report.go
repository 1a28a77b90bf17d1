package diagnosis

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/sluice/sluice/internal/dataflow/lineage"
	"github.com/sluice/sluice/internal/dataflow/site"
)

// Finding is engine.Finding, which documents it.
type Finding struct {
	Kind     Kind
	Site     site.Site
	Source   string
	Message  string
	Evidence string
	Fix      string
	Count    int
	IDs      []int
	Time     time.Duration
	Bytes    int64
	Serious  bool
}

// Diagnose returns the findings, gravest kind first. The persisted data sets are in ID order.
func (t *Tracker) Diagnose(persisted []*lineage.Dataset) []Finding {
	who := t.countVariables(persisted)
	dead := t.confirmDead(who.unheld)
	t.mu.Lock()
	defer t.mu.Unlock()
	groups := t.standing(dead)
	for _, g := range groups {
		if filed := t.book.byKey[g.key]; filed != nil {
			filed.seen = true
		}
	}
	return explainAll(groups, who.variables)
}

// standing returns the groups that are findings now, as copies.
func (t *Tracker) standing(dead []*lineage.Dataset) []*group {
	groups, missed := t.leaks(dead), map[site.Site]bool{}
	for _, d := range dead {
		if m := historyOf(d).missedBy; m != nil {
			missed[m.site.Stable()] = true
		}
	}
	for _, g := range t.book.groups {
		if t.shows(g, missed) {
			groups = append(groups, g.without(dead))
		}
	}
	return groups
}

// shows is false for some calls of Unpersist that freed nothing, unless they missed what is now dead. A loop may release
// "the previous round" before there is one, and a library may release its input unasked.
func (t *Tracker) shows(g *group, missed map[site.Site]bool) bool {
	return g.kind != EmptyUnpersist || missed[g.site] || !t.useful[g.site] && g.site.Library == ""
}

// without leaves out the data sets whose one finding is that they are dead.
func (g *group) without(dead []*lineage.Dataset) *group {
	rest := *g
	for _, d := range dead {
		if c := historyOf(d).filed; c != nil && c.group == g && c.kind > MissingUnpersist {
			rest.count--
			rest.add(c.cost, -1)
			rest.members = slices.DeleteFunc(slices.Clone(rest.members), func(m *claim) bool { return m == c })
		}
	}
	return &rest
}

// leaks groups dead data sets by the line that persisted them.
func (t *Tracker) leaks(dead []*lineage.Dataset) []*group {
	var b book
	for _, d := range dead {
		if h, cache := historyOf(d), d.Cache(); cache != nil && cache.Reason == "" && !h.abandoned() {
			c, usage := t.newClaim(d, MissingUnpersist, cache.Site), cache.Usage()
			c.owner, c.missedBy = d.Owner(), h.missedBy
			b.file(c)
			c.blame(share{cost: cost{partitions: usage.Blocks, bytes: usage.Memory + usage.Disk}, run: cmp.Or(h.diedIn, t.run)})
		}
	}
	return b.groups
}

func explainAll(groups []*group, variables map[int]string) []Finding {
	var findings []Finding
	for _, g := range groups {
		if len(g.members) > 0 {
			findings = append(findings, explain(g, variables))
		}
	}
	slices.SortStableFunc(findings, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.IDs[0], b.IDs[0]))
	})
	return findings
}

// seriousTime is the recomputation from which a missing Persist is worth interrupting the user for.
const seriousTime = 500 * time.Millisecond

func (g *group) serious() bool {
	switch g.kind {
	case MissingPersist:
		return g.time >= seriousTime
	case MissingUnpersist:
		return g.partitions > 0
	}
	return g.kind < MissingPersist
}

// doubt identifies suspects that turned out to be alive, so that idle cells do not each pay for a collection.
type doubt struct{ clock, suspects int }

// EndCell ends the run that BeginCell began.
func (t *Tracker) EndCell(succeeded bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.run.succeeded = succeeded; succeeded && t.run.again {
		t.dropUnrepeated()
	}
}

// Notices returns a few lines for each serious finding that it has not returned before, and for each that an edit has
// ended.
func (t *Tracker) Notices(persisted []*lineage.Dataset) []string {
	t.mu.Lock()
	idle := len(persisted)+len(t.proofs) == 0 && !slices.ContainsFunc(t.book.groups, func(g *group) bool { return !g.noticed && g.serious() })
	t.mu.Unlock()
	if idle {
		return nil
	}
	who := t.countVariables(persisted)
	dead, settled := t.knownDead(who.unheld)
	if !settled {
		dead = t.confirmDead(who.unheld)
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	standing := t.standing(dead)
	fresh := slices.DeleteFunc(slices.Clone(standing), func(g *group) bool { return !t.notice(g) })
	for _, d := range dead {
		h := historyOf(d)
		h.diedIn = cmp.Or(h.diedIn, t.run)
	}
	const most = 3
	notices := t.prove(standing)
	for i, f := range explainAll(fresh, who.variables) {
		if i == most {
			return append(notices, fmt.Sprintf("and %d more; sc.Diagnose() lists them all", len(fresh)-most))
		}
		heading := fmt.Sprintf("%s at %s: %s", f.Kind, f.Site, f.Message)
		notices = append(notices, Wrap(heading, "  ")+"\n"+Quote(f.Source)+Wrap("  "+f.Fix+" See sc.Diagnose().", "  "))
	}
	return notices
}

// notice reports whether a finding is to be announced, which it is once.
func (t *Tracker) notice(g *group) bool {
	if g.kind != MissingUnpersist {
		filed := t.book.byKey[g.key]
		fresh := !filed.noticed && g.serious() && len(g.members) > 0
		filed.noticed, filed.seen = filed.noticed || fresh, filed.seen || fresh
		return fresh
	}
	if g.turn != t.run.turn {
		return false
	}
	kept := *g
	kept.members, kept.seen = slices.Clone(g.members[len(g.members)-1:]), true
	t.leaked = slices.DeleteFunc(t.leaked, func(other *group) bool { return other.key == g.key })
	t.leaked = append(t.leaked[max(0, len(t.leaked)+1-keptGroups):], &kept)
	return g.serious()
}

// knownDead returns the suspects that have been found dead, and whether nothing has happened that could add to them.
func (t *Tracker) knownDead(suspects []*lineage.Dataset) (dead []*lineage.Dataset, settled bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	dead = slices.DeleteFunc(slices.Clone(suspects), func(d *lineage.Dataset) bool { return historyOf(d).diedIn == nil })
	now := doubt{t.clock, len(suspects)}
	settled, t.doubt = now == t.doubt || len(dead) == len(suspects), now
	return dead, settled
}

// Standing is what the tracker knows of a persisted data set.
type Standing struct {
	// Variable holds it, and NeededBy holds it or a descendant that would read it.
	Variable, NeededBy string
	Dead               bool
	Recomputes         int
	RecomputeTime      time.Duration
}

// Standings describes each of the persisted data sets, which are in ID order.
func (t *Tracker) Standings(persisted []*lineage.Dataset) []Standing {
	if len(persisted) == 0 {
		return nil
	}
	who, dead := t.countVariables(persisted), map[int]bool{}
	for _, d := range t.confirmDead(who.unheld) {
		dead[d.ID] = true
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	standings := make([]Standing, len(persisted))
	for i, d := range persisted {
		redone := historyOf(d).redone
		standings[i] = Standing{who.variables[d.ID], who.needs[d.ID], dead[d.ID], redone.partitions, redone.time}
	}
	return standings
}

// Recomputes counts the partitions of d that have been computed again, other than for a descendant that was too.
func (t *Tracker) Recomputes(d *lineage.Dataset) int {
	t.mu.Lock()
	defer t.mu.Unlock()
	return historyOf(d).repeats
}
