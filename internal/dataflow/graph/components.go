package graph

import (
	"math"
	"reflect"
	"slices"

	"github.com/sluice/sluice/internal/dataflow/lineage"
	"github.com/sluice/sluice/internal/output/progress"
)

// ConnectedComponents returns pairs of each vertex and the lowest id that it is connected to.
func (g *Graph) ConnectedComponents(pair reflect.Type) (_ *lineage.Node, err error) {
	s := named("ConnectedComponents")
	defer progress.Begin(s.operator).End(&err)
	l := loop{
		step:  s,
		limit: math.MaxInt,
		gauge: func(p Progress) (string, float64) { return "labels changed", p.Change },
		first: func(g *Graph) *lineage.Node { return s.vertices(ownLabels, g.vertices) },
		next:  func(g *Graph) *lineage.Node { return g.exchange(sender{s, true, spreadLabels}, s, lowestLabels) },
		done:  func(round int, p Progress) bool { return round > 0 && p.Change == 0 },
	}
	last, _, err := l.run(g, false)
	if err != nil {
		return nil, err
	}
	return l.result(last, last.vertices, pair)
}

func ownLabels(_ *lineage.Task, in inputs) VertexBlock {
	b := in.vertices(0)
	return b.with(Table{Values: b.IDs, Width: 1})
}

// spreadLabels gives each vertex the lowest label that it is connected to within the block, so that a label crosses a
// whole block in a round. It is a union-find in which the root of each set has its lowest label.
func spreadLabels(t *lineage.Task, b EdgeBlock) Table {
	labels, parents := b.Values.([]int), make([]int32, len(b.IDs))
	for i := range parents {
		parents[i] = int32(i)
	}
	find := func(v int32) int32 {
		for ; parents[v] != v; v = parents[v] {
			parents[v] = parents[parents[v]]
		}
		return v
	}
	for e := range b.Src {
		if e%edgesPerCheck == 0 {
			t.Check()
		}
		if src, dst := find(b.Src[e]), find(b.Dst[e]); labels[src] < labels[dst] {
			parents[dst] = src
		} else {
			parents[src] = dst
		}
	}
	lowest := make([]int, len(labels))
	for i := range lowest {
		lowest[i] = labels[find(int32(i))]
	}
	return Table{Values: lowest, Width: 1}
}

func lowestLabels(_ *lineage.Task, b VertexBlock, inbox []parcel) VertexBlock {
	labels := slices.Clone(b.Values.([]int))
	b = b.with(Table{Values: labels, Width: 1})
	for i, p := range inbox {
		for j, label := range p.Value.Values.([]int) {
			if row := b.Routes[i].Rows[j]; label < labels[row] {
				labels[row] = label
				b.Progress.Change++
			}
		}
	}
	return b
}
