package cellgraph

import (
	"cmp"
	"maps"
	"slices"
)

// Note says why a name is out of date.
type Note struct {
	Name string
	Kind Kind
	// Cause is the name at the root of it, which may be Name itself.
	Cause  string
	Reason Reason
	// Cell is the one that made the Cause. It is nil if the Reason is Edited.
	Cell *Cell

	graph *Graph
	node  *node
}

// Reason is what has happened to a cause.
type Reason int

const (
	// Edited has another version now.
	Edited Reason = 0
	// Deleted was made by a cell that has been deleted.
	Deleted = Reason(deleted)
	// Removed was made by code that its cell no longer has.
	Removed = Reason(removed)
	// Failed was made by an earlier text of a cell, and the present one failed before making it.
	Failed = Reason(failed)
)

// Mend returns the cells to run, in order. There are none if no cell makes what is missing.
func (n Note) Mend() []*Cell { return n.graph.plan([]*node{n.node}) }

// Stale describes every name that is out of date, in the order of their cells.
func (g *Graph) Stale() []Note { return g.describe(g.stale()) }

// Plan returns the cells that bring every name up to date, each after those that it needs.
func (g *Graph) Plan() []*Cell { return g.plan(g.stale()) }

func (g *Graph) stale() []*node {
	return slices.DeleteFunc(sorted(g.named), func(n *node) bool { return !n.stale })
}

func (g *Graph) describe(nodes []*node) (notes []Note) {
	slices.SortStableFunc(nodes, func(a, b *node) int { return byOrder(a.cell, b.cell) })
	causes := map[*node]Note{}
	for _, n := range nodes {
		note := causeOf(n, causes)
		note.Name, note.Kind, note.graph, note.node = n.name, n.kind, g, n
		notes = append(notes, note)
	}
	return notes
}

// causeOf prefers an edit to what is missing, since running cells can mend that.
func causeOf(n *node, known map[*node]Note) Note {
	if n.lapse != 0 {
		return Note{Cause: n.name, Reason: Reason(n.lapse), Cell: n.cell}
	}
	cause, ok := known[n]
	if ok {
		return cause
	}
	var changed []input
	for _, in := range n.inputs {
		if in.changed() {
			changed = append(changed, in)
		} else if in.stale && (cause.Cause == "" || cause.Reason != Edited) {
			cause = causeOf(in.node, known)
		}
	}
	if changed != nil {
		cause = Note{Cause: changed[0].name}
	}
	known[n] = cause
	return cause
}

func byOrder(a, b *Cell) int { return cmp.Compare(a.order, b.order) }

type planner struct {
	*Graph
	chosen  map[*Cell]bool
	mending map[*node]bool
	// setBy counts the chosen cells that make each name.
	setBy map[string]int
}

func (g *Graph) plan(stale []*node) []*Cell {
	p := planner{g, map[*Cell]bool{}, map[*node]bool{}, map[string]int{}}
	for _, n := range stale {
		p.mend(n)
	}
	for done := 0; done < len(p.chosen); {
		done = len(p.chosen)
		for _, c := range slices.Collect(maps.Keys(p.chosen)) {
			p.supply(c)
		}
	}
	var order []*Cell
	var place func(*Cell)
	place = func(c *Cell) {
		if p.chosen[c] {
			delete(p.chosen, c)
			for _, supplier := range c.suppliers() {
				place(supplier)
			}
			order = append(order, c)
		}
	}
	for _, c := range slices.SortedFunc(maps.Keys(p.chosen), byOrder) {
		place(c)
	}
	return order
}

func (p planner) choose(c *Cell) {
	if !p.chosen[c] {
		p.chosen[c] = true
		for name := range c.made {
			p.setBy[name]++
		}
	}
}

// mend chooses the cells that make n anew, and reports whether that would change anything.
func (p planner) mend(n *node) bool {
	helps, known := p.mending[n]
	if known || !n.stale {
		return helps
	}
	if n.gone() {
		// A change whose code is gone is undone by making the variable again.
		base := n.base()
		for base != nil && base.gone() {
			base = base.base()
		}
		if helps = base != nil; helps {
			p.choose(base.cell)
		}
	} else {
		helps = n.lapse == failed
		for _, in := range n.inputs {
			helps = p.mend(in.node) || in.changed() || helps
		}
		if helps {
			p.choose(n.cell)
		}
	}
	p.mending[n] = helps
	return helps
}

// supply chooses what c needs in order to mean what it did: its stale inputs, and those whose names are in other use.
func (p planner) supply(c *Cell) {
	for _, n := range c.made {
		// Unlike a variable, a declaration of another cell cannot be put back afterwards.
		if holder := p.named[n.name]; holder != nil && holder.kind != Variable && !holder.gone() {
			p.choose(holder.cell)
		}
		for _, in := range n.inputs {
			if n.gone() || in.cell == nil {
				continue
			}
			if p.mend(in.node); !in.gone() && (p.named[in.name] != in.node || p.setBy[in.name] > 0) {
				p.choose(in.cell)
			}
		}
	}
}

// suppliers returns the cells that c takes its inputs from, looking through code that is gone.
func (c *Cell) suppliers() []*Cell {
	cells := map[*Cell]bool{}
	for _, n := range c.made {
		for _, in := range n.inputs {
			from := in.node
			for from != nil && from.gone() {
				from = from.base()
			}
			if from != nil && from.cell != nil {
				cells[from.cell] = true
			}
		}
	}
	return slices.SortedFunc(maps.Keys(cells), byOrder)
}

// Bystanders returns the variables that the cells would set, but that another cell has since put to its own use. The
// function says that they have been given their values back.
func (g *Graph) Bystanders(cells []*Cell) (names []string, restored func()) {
	running, kept := map[*Cell]bool{}, map[string]*node{}
	for _, c := range cells {
		running[c] = true
	}
	for _, c := range cells {
		for name := range c.made {
			if n := g.named[name]; n != nil && n.kind == Variable && !n.stale && !running[n.cell] {
				kept[name] = n
			}
		}
	}
	return slices.Sorted(maps.Keys(kept)), func() {
		for _, n := range kept {
			g.bind(n)
		}
	}
}
