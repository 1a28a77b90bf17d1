package cellgraph

import (
	"cmp"
	"maps"
	"slices"
)

// Declaration is a function, method, constant or type.
type Declaration struct {
	Name string
	Key  Key
	Kind Kind
	// Text is the hash of a function's code, or of all that a constant or a type is.
	Text uint64
	// Uses are what it mentions, and Writes the variables that it changes.
	Uses, Writes []Key
}

// Statement is one at the top of a cell.
type Statement struct {
	Text uint64
	// Reads are what it mentions, other than as the target of a plain assignment.
	Reads []Key
	Makes []Target
	// Acts says that it calls a function for its effect, and so makes the variables that the function writes.
	Acts bool
	// Literal says that it only names a function literal, whose body has the Reads and the Writes.
	Literal bool
	Writes  []Key
}

// Target is a variable that a statement sets. If it keeps some of its value, it is among the Reads too.
type Target struct {
	Name string
	Key  Key
}

// Run is one execution of a cell.
type Run struct {
	*Graph
	cell *Cell
	// whole is the hash of the cell, and source that of the part or the file which is running.
	whole, source uint64
	// drafts are the variables set so far, as nodes with inputs from outside the run only. Steps in between leave no trace.
	drafts map[Key]*draft
	latest map[string]*draft
	// remade and skipped have the names that the run has made and has not come to, and written the statements of the latter.
	remade, skipped map[string]bool
	written         map[uint64]bool
	used            map[*node]bool
	consulted       []Key
}

type draft struct {
	node
	from map[*node]uint64
}

// Begin starts a run.
func (g *Graph) Begin(c *Cell) *Run {
	return &Run{
		Graph: g, cell: c, whole: Hash(c.Code), drafts: map[Key]*draft{}, latest: map[string]*draft{}, remade: map[string]bool{},
		skipped: map[string]bool{}, written: map[uint64]bool{}, used: map[*node]bool{},
	}
}

func (r *Run) own(name string) *node {
	if r.cell.made[name] == nil {
		r.cell.made[name] = &node{name: name, cell: r.cell}
	}
	r.remade[name] = true
	return r.cell.made[name]
}

// Declare begins a piece of code whose hash is source. If cells have no IDs, declaring a name again is an edit of the
// cell that had it, and Declare returns such cells.
func (r *Run) Declare(source uint64, declarations []Declaration) (edited []*Cell) {
	r.source = source
	nodes, before, displaced := make([]*node, len(declarations)), make([]node, len(declarations)), make([]*node, len(declarations))
	// They may mention each other, so every one is in place before any gets its inputs.
	for i, d := range declarations {
		nodes[i], displaced[i] = r.own(d.Name), r.named[d.Name]
		before[i] = *nodes[i]
		delete(r.latest, d.Name)
	}
	for i, d := range declarations {
		n := nodes[i]
		if d.Kind == Fixed && n.key != d.Key && (n.source != source || n.stale) {
			n.version = d.Text
		}
		n.kind, n.key, n.calls, n.writes = d.Kind, d.Key, nil, d.Writes
		if r.bind(n); d.Key.Method != "" {
			byName := r.binding(Key{Method: d.Key.Method})
			if byName.methods == nil {
				byName.methods = map[Key]bool{}
			}
			byName.methods[d.Key] = true
		}
	}
	for i, d := range declarations {
		next := &draft{node{kind: d.Kind, key: d.Key, text: d.Text, last: d.Text, source: source, writes: d.Writes}, r.mentioned(d.Uses)}
		if d.Kind == Function {
			next.calls = d.Uses
		}
		r.remake(nodes[i], before[i], next)
	}
	for i, old := range displaced {
		if old != nil && old != nodes[i] && (old.gone() || old.kind != Variable && (r.cell.ID == "" || old.cell.ID == "")) {
			if !old.gone() && old.cell.ID == "" {
				old.cell.Replaced = append(old.cell.Replaced, old.name)
			}
			if r.succeed(old, nodes[i]); old.version != nodes[i].version && old.cell.ID == "" {
				edited = append(edited, old.cell)
			}
		}
	}
	return edited
}

// mentioned returns the inputs of code that has not been called.
func (r *Run) mentioned(keys []Key) map[*node]uint64 {
	from := map[*node]uint64{}
	for _, key := range keys {
		if b := r.binding(key); b.holder != nil && b.holder.kind == Fixed {
			from[b.holder] = b.holder.version
		} else {
			from[&b.declaration] = b.declaration.version
		}
	}
	return from
}

// reach visits what the keys stand for, and all that the functions among those look up.
func (r *Run) reach(keys []Key, visit func(Key, *node, *draft)) {
	seen := map[Key]bool{}
	for todo := slices.Clone(keys); len(todo) > 0; todo = todo[1:] {
		key, b := todo[0], r.bindings[todo[0]]
		if seen[key] {
			continue
		}
		seen[key] = true
		switch d := r.drafts[key]; {
		case d != nil:
			visit(key, &d.node, d)
			todo = append(todo, d.calls...)
		case b == nil:
		case b.holder != nil:
			visit(key, b.holder, nil)
			todo = append(todo, b.holder.calls...)
		default:
			for method := range b.methods {
				if holder := r.bindings[method].holder; holder != nil && holder.key == method && r.named[holder.name] == holder {
					todo = append(todo, method)
				}
			}
		}
	}
}

// Execute notes a statement that has run.
func (r *Run) Execute(s Statement) {
	made := draft{node{text: s.Text, last: s.Text, source: r.source}, map[*node]uint64{}}
	targets := s.Makes
	if s.Literal {
		made.from, made.calls, made.writes = r.mentioned(s.Reads), s.Reads, s.Writes
	} else {
		var earlier uint64
		names, writes := map[Key]string{}, []Key(nil)
		r.reach(s.Reads, func(key Key, n *node, d *draft) {
			if names[key], writes = n.name, append(writes, n.writes...); d != nil {
				earlier += mix(d.text, Hash(d.name))
				maps.Copy(made.from, d.from)
			} else {
				made.from[n], r.used[n] = n.version, true
			}
		})
		made.text = mix(made.text, earlier)
		for _, key := range writes {
			if s.Acts && names[key] != "" && r.means(names[key], key) {
				targets = append(slices.Clip(targets), Target{names[key], key})
			}
		}
	}
	for _, target := range targets {
		d := made
		d.name, d.key = target.Name, target.Key
		r.drafts[d.key], r.latest[d.name] = &d, &d
	}
}

// means reports whether a name still stands for a key.
func (r *Run) means(name string, key Key) bool {
	if d := r.latest[name]; d != nil {
		return d.key == key
	}
	return r.named[name] != nil && r.named[name].key == key
}

// Skip notes a statement that the run did not come to, or that failed before it set its targets.
func (r *Run) Skip(s Statement) {
	r.written[s.Text] = true
	for _, target := range s.Makes {
		r.skipped[target.Name] = true
	}
}

// Consult notes that the cell has used something outside its statements.
func (r *Run) Consult(keys ...Key) { r.consulted = append(r.consulted, keys...) }

// Commit enters the variables set so far in the graph.
func (r *Run) Commit() {
	for _, name := range slices.Sorted(maps.Keys(r.latest)) {
		n, old := r.own(name), r.named[name]
		r.remake(n, *n, r.latest[name])
		if old != nil && old != n && old.gone() && !n.madeFrom(old) {
			r.succeed(old, n)
		}
	}
	clear(r.drafts)
	clear(r.latest)
}

// remake gives n the code and the inputs of next.
func (r *Run) remake(n *node, before node, next *draft) {
	inputs := r.acyclic(n, next)
	same := (before.text == next.text || before.source == next.source) &&
		!slices.ContainsFunc(before.inputs, func(in input) bool { return in.changed() || in.gone() })
	if next.kind != Fixed && !same {
		// A hash, so that undoing an edit brings the version back.
		var sum uint64
		for _, in := range inputs {
			sum += mix(in.seen, Hash(in.name))
		}
		n.version = mix(next.text, sum)
	}
	if before.key != next.key && before.key != (Key{}) && before.version != n.version {
		r.retire(before.key)
	}
	n.kind, n.key, n.calls, n.writes, n.lapse = next.kind, next.key, next.calls, next.writes, 0
	n.text, n.last, n.source, n.whole = next.text, next.last, next.source, r.whole
	r.bind(n)
	n.link(inputs)
	if n.review(); n.version != before.version {
		n.tellUsers()
	}
}

// acyclic returns the inputs of next. A cell that runs again may read what it made itself, as x += 1 does, or what
// later cells made of that. It is then still taken to build on what the name meant the first time.
func (r *Run) acyclic(n *node, next *draft) (inputs []input) {
	had, again := map[*node]bool{}, map[string]bool{}
	for _, in := range n.inputs {
		had[in.node] = true
	}
	for from, seen := range next.from {
		if from.cell == r.cell && from.kind == Variable || !had[from] && from.madeFrom(n) {
			again[from.name] = true
		} else {
			inputs = append(inputs, input{from, seen})
		}
	}
	for _, in := range n.inputs {
		if _, kept := next.from[in.node]; again[in.name] && !kept {
			inputs = append(inputs, in)
		}
	}
	slices.SortFunc(inputs, func(a, b input) int { return cmp.Or(cmp.Compare(a.name, b.name), cmp.Compare(a.seen, b.seen)) })
	return inputs
}

// End finishes a run in which some of the cell has been executed.
func (r *Run) End(succeeded bool) {
	r.Commit()
	for _, n := range sorted(r.cell.made) {
		switch {
		case r.remade[n.name]:
		case r.written[n.last] || !succeeded && n.whole == r.whole:
			n.lapse = 0
			n.review()
		case !succeeded || r.skipped[n.name]:
			r.abandon(n, failed)
		default:
			r.abandon(n, removed)
		}
	}
}

// Notes describes what the run has used and is out of date. It is for after End, or for a cell that did not compile.
func (r *Run) Notes() []Note {
	r.reach(r.consulted, func(_ Key, n *node, _ *draft) { r.used[n] = true })
	stale := map[string]*node{}
	for n := range r.used {
		if n.stale {
			stale[n.name] = n
		}
	}
	return r.describe(sorted(stale))
}
