package display

import (
	"cmp"
	"maps"
	"reflect"
	"slices"

	"github.com/sluice/sluice/internal/dataflow/lineage"
	"github.com/sluice/sluice/internal/output/render"
)

const (
	lineageTitle = "Lineage"
	unfoldedSize = 12 // a graph of up to this many data sets is never folded
	leastRepeats = 3  // a line that made this many data sets is folded
	maxNodes     = 48 // with more, the middle ones become one
)

// Lineage draws the data sets that an [engine.RDD] of any element type is computed from, by stage, and marks those
// that are cached, checkpointed or recomputed. What one line made again and again is folded into one node, so a loop
// is drawn once. It runs no job. It also takes an [eventlog.RDD], as that was when its log ended.
//
// "Persisted, empty" marks a data set that has not been computed or was evicted. Ancestors that were computed again
// only for a marked descendant are not marked. Folding begins above 12 data sets, and if more than 48 nodes remain the
// middle ones become one; DebugString lists them all.
func Lineage(rdd interface{ DebugString() string }) Chart {
	d, subject, err := datasetOf(rdd)
	if err != nil {
		return Chart{err: err}
	}
	g := newGraph(d)
	g.subject = render.Label(subject, terminalWidth-len(lineageTitle)-5)
	f := lineageFigure(g)
	f.Text = lineageText(g)
	return Chart{figure: f}
}

// A vertex is a data set as it was when the chart was asked for.
type vertex struct {
	*lineage.Dataset
	plan  *lineage.Plan
	site  string
	stage int // the first that needs it, from 1
	node  int // where it is drawn
}

// ancestry returns d and all that it is computed from, by stage, parents first.
func ancestry(d *lineage.Dataset) ([]*vertex, map[*lineage.Dataset]*vertex) {
	index, ends := map[*lineage.Dataset]*vertex{}, []*lineage.Dataset{d}
	for todo := []*lineage.Dataset{d}; len(todo) > 0; {
		if d, todo = todo[len(todo)-1], todo[:len(todo)-1]; index[d] != nil {
			continue
		}
		v := &vertex{Dataset: d, plan: d.Plan(), site: siteLabel(d.Made.String())}
		index[d], todo = v, append(todo, v.plan.Parents...)
		for _, s := range v.plan.Shuffles {
			todo, ends = append(todo, s.Parent), append(ends, s.Parent)
		}
	}
	slices.SortFunc(ends, func(a, b *lineage.Dataset) int { return cmp.Compare(a.ID, b.ID) })
	for i, end := range slices.Compact(ends) {
		for todo := []*lineage.Dataset{end}; len(todo) > 0; {
			v := index[todo[len(todo)-1]]
			if todo = todo[:len(todo)-1]; v.stage == 0 {
				v.stage, todo = i+1, append(todo, v.plan.Parents...)
			}
		}
	}
	return slices.SortedFunc(maps.Values(index), func(a, b *vertex) int {
		return cmp.Or(cmp.Compare(a.stage, b.stage), cmp.Compare(a.ID, b.ID))
	}), index
}

// fold groups the vertices that one call made repeatedly, in the order of each group's first.
func fold(vertices []*vertex) [][]*vertex {
	type call struct {
		operator, site string
		row            reflect.Type
	}
	callOf := func(v *vertex) call { return call{v.Operator, v.site, v.Type.Go} }
	repeats := map[call]int{}
	for _, v := range vertices {
		repeats[callOf(v)]++
	}
	var groups [][]*vertex
	placed := map[call]int{}
	for _, v := range vertices {
		c := callOf(v)
		if at, ok := placed[c]; ok && repeats[c] >= leastRepeats && len(vertices) > unfoldedSize {
			groups[at] = append(groups[at], v)
		} else {
			placed[c], groups = len(groups), append(groups, []*vertex{v})
		}
	}
	return groups
}

// A graph is folded lineage. It refers to no data set, so a chart keeps none alive.
type graph struct {
	subject, totals string
	nodes           []node
	edges           []edge
	bands           []band
	loops           []span
}

// An edge that does not lead to a later node feeds the next round of a loop.
type edge struct {
	from, to int
	shuffle  bool
}

func (e edge) loops() bool { return e.to <= e.from }

// A span is the nodes from first to last.
type span struct{ first, last int }

// A band is the nodes that start in one stage. If they are folded, they recur in others.
type band struct {
	span
	stage, others int
}

func newGraph(d *lineage.Dataset) graph {
	vertices, index := ancestry(d)
	groups := fold(vertices)
	var elided *vertex // the first of those that there is no room for
	if len(groups) > maxNodes {
		start, end := maxNodes/3, maxNodes/3+len(groups)-maxNodes+1
		elided = groups[start][0]
		groups = slices.Replace(groups, start, end, slices.Concat(groups[start:end]...))
	}
	edges := edgesOf(groups, index, elided)
	for _, loop := range loopsOf(edges) {
		tighten(loop, groups, edges)
	}
	g := graph{
		totals: counted(len(vertices), "data set") + " in " + counted(index[d].stage, "stage"),
		edges:  edgesOf(groups, index, elided),
		bands:  bandsOf(groups),
	}
	g.loops = loopsOf(g.edges)
	for _, group := range groups {
		g.nodes = append(g.nodes, newNode(group, group[0] == elided))
	}
	return g
}

// tighten moves what only feeds a loop in front of it, and what only follows from it behind.
func tighten(loop span, groups [][]*vertex, edges []edge) {
	fed, feeds := map[int]bool{}, map[int]bool{}
	edges = slices.DeleteFunc(slices.Clone(edges), func(e edge) bool { return e.from < loop.first || e.to > loop.last })
	for _, e := range edges {
		fed[e.to] = fed[e.to] || fed[e.from] || e.loops()
		feeds[e.from] = feeds[e.from] || e.loops()
	}
	for _, e := range slices.Backward(edges) {
		feeds[e.from] = feeds[e.from] || feeds[e.to]
	}
	place := func(group []*vertex) int {
		if !fed[group[0].node] {
			return -1
		} else if !feeds[group[0].node] {
			return 1
		}
		return 0
	}
	slices.SortStableFunc(groups[loop.first:loop.last+1], func(a, b []*vertex) int { return place(a) - place(b) })
}

// edgesOf numbers the groups as nodes, and returns the edges in the order of where they lead.
func edgesOf(groups [][]*vertex, index map[*lineage.Dataset]*vertex, elided *vertex) []edge {
	for i, group := range groups {
		for _, v := range group {
			v.node = i
		}
	}
	var narrow, shuffles []edge
	for _, v := range index {
		for _, s := range v.plan.Shuffles {
			shuffles = append(shuffles, edge{index[s.Parent].node, v.node, true})
		}
		for _, parent := range v.plan.Parents {
			narrow = append(narrow, edge{index[parent].node, v.node, false})
		}
	}
	// Of the edges between two nodes the first stays, which is a shuffle if any is.
	edges := slices.Concat(shuffles, narrow)
	order := func(a, b edge) int { return cmp.Or(cmp.Compare(a.to, b.to), cmp.Compare(a.from, b.from)) }
	slices.SortStableFunc(edges, order)
	edges = slices.CompactFunc(edges, func(a, b edge) bool { return order(a, b) == 0 })
	return slices.Clone(slices.DeleteFunc(edges, func(e edge) bool { return e.from == e.to && groups[e.to][0] == elided }))
}

func bandsOf(groups [][]*vertex) []band {
	var bands []band
	stages := map[int]bool{}
	for i, group := range groups {
		if i == 0 || group[0].stage != groups[i-1][0].stage {
			bands = append(bands, band{span: span{first: i}, stage: group[0].stage})
			clear(stages)
		}
		for _, v := range group {
			stages[v.stage] = true
		}
		b := &bands[len(bands)-1]
		b.last, b.others = i, len(stages)-1
	}
	return bands
}

// loopsOf joins loops that overlap. The edges are in the order of where they lead.
func loopsOf(edges []edge) []span {
	var loops []span
	for _, e := range edges {
		switch last := len(loops) - 1; {
		case !e.loops():
		case last >= 0 && e.to <= loops[last].last:
			loops[last].last = max(loops[last].last, e.from)
		default:
			loops = append(loops, span{e.to, e.from})
		}
	}
	return loops
}

// size counts the data sets in some nodes.
func (g graph) size(s span) string {
	total := 0
	for _, n := range g.nodes[s.first : s.last+1] {
		total += n.count
	}
	return counted(total, "data set")
}
