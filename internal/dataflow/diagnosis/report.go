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
	groups, missed := leaks(dead), map[site.Site]bool{}
	for _, d := range dead {
		if m := historyOf(d).missedBy; m != nil {
			missed[m.site] = true
		}
	}
	for _, g := range t.book.groups {
		// A loop may release "the previous round" before there is one, and a library may release its input unasked.
		if g.kind != EmptyUnpersist || missed[g.site] || !t.useful[g.site] && g.site.Library == "" {
			groups = append(groups, g.without(dead))
		}
	}
	return explainAll(groups, who.variables)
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
func leaks(dead []*lineage.Dataset) []*group {
	var b book
	for _, d := range dead {
		if cache := d.Cache(); cache != nil && cache.Reason == "" {
			usage := cache.Usage()
			b.file(&claim{
				key: key{MissingUnpersist, cache.Site.Resolve()}, label: labelOf(d), owner: d.Owner(),
				cost: cost{partitions: usage.Blocks, bytes: usage.Memory + usage.Disk}, missedBy: historyOf(d).missedBy,
			})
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

// Notices returns a line or two for each serious finding that it has not returned before.
func (t *Tracker) Notices(persisted []*lineage.Dataset) []string {
	fresh := func(g *group) bool { return !g.noticed && g.serious() }
	t.mu.Lock()
	idle := len(persisted) == 0 && !slices.ContainsFunc(t.book.groups, fresh)
	t.mu.Unlock()
	if idle {
		return nil
	}
	who := t.countVariables(persisted)
	dead := t.confirmDead(t.newSuspects(who.unheld))
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, d := range dead {
		historyOf(d).noticed = true
	}
	groups := slices.DeleteFunc(append(leaks(dead), t.book.groups...), func(g *group) bool { return !fresh(g) })
	for _, g := range groups {
		g.noticed = true
	}
	const most = 3
	var notices []string
	for i, f := range explainAll(groups, who.variables) {
		if i == most {
			return append(notices, fmt.Sprintf("and %d more; sc.Diagnose() lists them all", len(groups)-most))
		}
		notices = append(notices, fmt.Sprintf("%s at %s: %s\n  %s See sc.Diagnose().", f.Kind, f.Site, f.Message, f.Fix))
	}
	return notices
}

func (t *Tracker) newSuspects(unheld []*lineage.Dataset) []*lineage.Dataset {
	t.mu.Lock()
	defer t.mu.Unlock()
	suspects := slices.DeleteFunc(unheld, func(d *lineage.Dataset) bool { return historyOf(d).noticed })
	now := doubt{t.clock, len(unheld)}
	if now == t.doubt {
		return nil
	}
	t.doubt = now
	return suspects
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
