// Package cellgraph knows which cell made each value and from what, and so what an edit has left out of date.
//
// What a cell makes under one name is one node, however often the cell runs. A node has a version, which changes only
// when its code is edited or it is made again from an input that has changed. A node is stale if an input has another
// version than the one that it was made from, or is stale itself. An edit pushes that to the node's users, so a cell
// pays only for what it touches. The graph holds names and hashes, and no value of the user's.
package cellgraph

import (
	"hash/maphash"
	"maps"
	"slices"
)

// Key identifies what code refers to: a declaration and all the later ones that take its place for that code.
type Key struct {
	// Pos is zero for every method of one name, which is all that a call through an interface tells.
	Pos    int
	Method string
}

// Kind says how code depends on a name.
type Kind int

const (
	// Variable and Function are looked up when the code runs.
	Variable Kind = iota
	Function
	// Fixed is a constant or a type, which is part of the code that mentions it.
	Fixed
)

// Graph is the state of one session. It is not safe for concurrent use.
type Graph struct {
	cells map[string]*Cell
	count int
	// named has what each name means now.
	named    map[string]*node
	bindings map[Key]*binding
}

// Cell is a place in a notebook, or one input of a front end that has no such places.
type Cell struct {
	// ID is empty if the front end gave none.
	ID string
	// Number and Code are those of the latest run.
	Number int
	Code   string
	// Replaced names the declarations in Code that another cell has edited, which happens only without IDs.
	Replaced []string

	order int
	made  map[string]*node
}

// Serial tells the cell from the graph's others. It grows in the order in which they first ran.
func (c *Cell) Serial() int { return c.order }

// binding is what a Key stands for.
type binding struct {
	holder *node
	// declaration is an input of the functions that refer to the key. Its version changes if an edit leaves them with it.
	declaration node
	// methods are the keys that a call through an interface may reach.
	methods map[Key]bool
}

// lapse is why no cell, as now written, has made a node.
type lapse int

const (
	deleted lapse = iota + 1
	removed
	failed
)

type node struct {
	name string
	kind Kind
	key  Key
	cell *Cell
	// text covers all the code of its cell that went into it, and last the final statement of that.
	text, last uint64
	// source and whole are those of the Run that made it.
	source, whole uint64
	version       uint64
	inputs        []input
	// calls and writes are what a function looks up and changes when it is called.
	calls, writes []Key

	users map[*node]bool
	lapse lapse
	stale bool
}

type input struct {
	*node
	seen uint64
}

func (in input) changed() bool { return in.version != in.seen }

// New returns an empty graph.
func New() *Graph {
	return &Graph{cells: map[string]*Cell{}, named: map[string]*node{}, bindings: map[Key]*binding{}}
}

// Reset forgets every name. Cells keep their identity.
func (g *Graph) Reset() {
	clear(g.named)
	clear(g.bindings)
	for _, c := range g.cells {
		clear(c.made)
	}
}

// Cell returns the cell with an ID, or a new one if it is empty, and notes what the cell now shows.
func (g *Graph) Cell(id string, number int, code string) *Cell {
	c := g.cells[id]
	if c == nil {
		g.count++
		if c = (&Cell{ID: id, order: g.count, made: map[string]*node{}}); id != "" {
			g.cells[id] = c
		}
	}
	c.Number, c.Code = number, code
	return c
}

// Delete takes a cell out of the notebook and returns it, or nil if it never ran. It may come back.
func (g *Graph) Delete(id string) *Cell {
	c := g.cells[id]
	if c != nil {
		for _, n := range sorted(c.made) {
			g.abandon(n, deleted)
		}
	}
	return c
}

// Forget says that a name has been given a meaning by something other than a cell's code.
func (g *Graph) Forget(name string) { delete(g.named, name) }

func sorted(nodes map[string]*node) (list []*node) {
	for _, name := range slices.Sorted(maps.Keys(nodes)) {
		list = append(list, nodes[name])
	}
	return list
}

func (g *Graph) binding(key Key) *binding {
	if g.bindings[key] == nil {
		g.bindings[key] = &binding{}
	}
	return g.bindings[key]
}

func (g *Graph) bind(n *node) {
	b := g.binding(n.key)
	g.named[n.name], b.holder, b.declaration.name = n, n, n.name
}

// retire leaves the functions that refer to a key with a declaration that has been edited away.
func (g *Graph) retire(key Key) {
	b := g.binding(key)
	b.holder, b.declaration.version = nil, 1
	b.declaration.tellUsers()
}

// abandon marks a node that its cell did not make. If another cell makes the name, that one takes over.
func (g *Graph) abandon(n *node, why lapse) {
	n.lapse = why
	n.review()
	if heir := g.named[n.name]; n.gone() && heir != nil && !heir.gone() && !heir.madeFrom(n) {
		g.succeed(n, heir)
	}
}

func (n *node) gone() bool { return n.lapse == deleted || n.lapse == removed }

// succeed treats heir as the next version of old, although another cell has made it.
func (g *Graph) succeed(old, heir *node) {
	delete(old.cell.made, old.name)
	if b := g.binding(old.key); b.holder == old {
		if b.holder = heir; old.version != heir.version && old.key != heir.key {
			g.retire(old.key)
		}
	}
	for _, user := range slices.Collect(maps.Keys(old.users)) {
		if heir.madeFrom(user) {
			continue
		}
		inputs := slices.Clone(user.inputs)
		for i := range inputs {
			if inputs[i].node == old {
				inputs[i].node = heir
			}
		}
		user.link(inputs)
		user.review()
	}
	if len(old.users) == 0 {
		old.link(nil)
	}
}

// madeFrom reports whether n is other, or has it among its inputs at any depth.
func (n *node) madeFrom(other *node) bool {
	seen := map[*node]bool{n: true}
	for todo := []*node{n}; len(todo) > 0 && len(other.users) > 0 && !seen[other]; todo = todo[1:] {
		for _, in := range todo[0].inputs {
			if !seen[in.node] {
				seen[in.node], todo = true, append(todo, in.node)
			}
		}
	}
	return seen[other]
}

func (n *node) link(inputs []input) {
	for _, in := range n.inputs {
		delete(in.users, n)
	}
	n.inputs = inputs
	for _, in := range inputs {
		if in.users == nil {
			in.users = map[*node]bool{}
		}
		in.users[n] = true
	}
}

// review brings n.stale up to date, and then that of its users.
func (n *node) review() {
	stale := n.lapse != 0 || slices.ContainsFunc(n.inputs, func(in input) bool { return in.changed() || in.stale })
	if stale != n.stale {
		n.stale = stale
		n.tellUsers()
	}
}

func (n *node) tellUsers() {
	for user := range n.users {
		user.review()
	}
}

// base returns what the variable was before n changed it, or nil.
func (n *node) base() *node {
	for _, in := range n.inputs {
		if in.name == n.name && in.cell != nil {
			return in.node
		}
	}
	return nil
}

var seed = maphash.MakeSeed()

// Hash stands for a text within one process.
func Hash(text string) uint64 { return maphash.String(seed, text) }

func mix(a, b uint64) uint64 { return maphash.Comparable(seed, [2]uint64{a, b}) }
