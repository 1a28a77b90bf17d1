package diagnosis

import (
	"fmt"
	"slices"

	"github.com/sluice/sluice/internal/dataflow/lineage"
	"github.com/sluice/sluice/internal/dataflow/site"
)

// Kind is a kind of finding.
type Kind int

// The kinds. A data set has one finding, of the first kind that applies.
const (
	DifferentRows Kind = iota + 1
	MissingUnpersist
	PrematureUnpersist
	LaggingPersist
	EvictionThrash
	MissingPersist
	UnnecessaryPersist
	LaggingUnpersist
	EmptyUnpersist
)

var kindNames = [...]string{
	"different-rows", "missing-unpersist", "premature-unpersist", "lagging-persist", "eviction-thrash",
	"missing-persist", "unnecessary-persist", "lagging-unpersist", "empty-unpersist",
}

func (k Kind) String() string {
	if k < 1 || int(k) > len(kindNames) {
		return fmt.Sprintf("Kind(%d)", int(k))
	}
	return kindNames[k-1]
}

// claim is a finding about one data set.
type claim struct {
	key
	label
	cost
	grounds
	mark    site.Mark
	history *history
	group   *group // Nil unless it is filed.

	// The evidence, of which each kind has some.
	action    string
	other     site.Mark
	children  []label
	partition int
	evictions int64
	evictor   fmt.Stringer
	missedBy  *miss
	owner     string
}

func (c *claim) addChild(d *lineage.Dataset) {
	const most = 8
	if len(c.children) < most && !slices.ContainsFunc(c.children, func(l label) bool { return l.id == d.ID }) {
		c.children = append(c.children, labelOf(d))
	}
}

type key struct {
	kind Kind
	site site.Site
}

// group adds up the claims of a kind at a site.
type group struct {
	key
	cost
	mark    site.Mark
	turn    int // Of the last run that added to it.
	count   int
	members []*claim // At most keptMembers of them.
	noticed bool
	seen    bool // Whether the user has been shown it in any way.
	closed  bool // Whether it has left the book.
}

// Limits on the book.
const (
	keptGroups  = 500
	keptMembers = 200
)

// book holds the groups, oldest first.
type book struct {
	groups []*group
	byKey  map[key]*group
}

func (b *book) file(c *claim) {
	g := b.byKey[c.key]
	if g == nil {
		if b.byKey == nil {
			b.byKey = map[key]*group{}
		}
		g = &group{key: c.key, mark: c.mark}
		b.groups, b.byKey[c.key] = append(b.groups, g), g
	}
	c.group = g
	g.count++
	if g.add(c.cost, 1); len(g.members) < keptMembers {
		g.members = append(g.members, c)
	}
}

func (b *book) withdraw(c *claim) {
	g := c.group
	c.group = nil
	g.count--
	g.add(c.cost, -1)
	if g.members = slices.DeleteFunc(g.members, func(m *claim) bool { return m == c }); g.count == 0 {
		b.close(g)
	}
}

func (b *book) close(g *group) {
	if !g.closed {
		g.closed, g.members = true, nil
		b.groups = slices.DeleteFunc(b.groups, func(other *group) bool { return other == g })
		delete(b.byKey, g.key)
	}
}

// Clear forgets the findings so far. A data set that is dead will be found again.
func (t *Tracker) Clear() {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, g := range slices.Clone(t.book.groups) {
		t.book.close(g)
	}
	t.leaked, t.proofs = nil, nil
}

func (h *history) claim(kind Kind) *claim {
	if h.filed != nil && h.filed.group.closed {
		h.claims, h.filed = nil, nil
	}
	for _, c := range h.claims {
		if c.kind == kind {
			return c
		}
	}
	return nil
}

// charge adds a cost to the claim of a kind against d. If the claim is new, evidence, unless nil, fills it in.
func (t *Tracker) charge(d *lineage.Dataset, kind Kind, where site.Mark, by share, evidence func(*claim)) *claim {
	if d.Automatic() && kind != DifferentRows {
		return &claim{} // The user did not choose this cache, and has nothing to fix.
	}
	h := historyOf(d)
	t.renew(h, kind, where, by.run)
	c := h.claim(kind)
	if c == nil {
		c = t.newClaim(d, kind, where)
		if evidence != nil {
			evidence(c)
		}
		h.claims = append(h.claims, c)
		t.refile(h)
	}
	c.blame(by)
	return c
}

func (t *Tracker) newClaim(d *lineage.Dataset, kind Kind, where site.Mark) *claim {
	h := historyOf(d)
	c := &claim{key: key{kind, where.Stable()}, mark: where, label: labelOf(d), history: h}
	c.written = t.cells[where.Cell()]
	if c.restOn(h.madeIn); kind != DifferentRows {
		c.restOn(h.persistedBy)
	}
	return c
}

func (t *Tracker) retract(h *history, kind Kind) {
	if c := h.claim(kind); c != nil {
		h.claims = slices.DeleteFunc(h.claims, func(other *claim) bool { return other == c })
		t.refile(h)
	}
}

// refile puts the gravest claim against a data set in the book.
func (t *Tracker) refile(h *history) {
	var gravest *claim
	if len(h.claims) > 0 {
		gravest = slices.MinFunc(h.claims, func(a, b *claim) int { return int(a.kind - b.kind) })
	}
	if gravest == h.filed {
		return
	}
	if h.filed != nil {
		t.book.withdraw(h.filed)
	}
	if h.filed = gravest; gravest != nil {
		t.book.file(gravest)
	}
	if len(t.book.groups) > keptGroups {
		t.book.close(t.book.groups[0])
	}
}
