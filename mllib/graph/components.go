package graph

import (
	"math"
	"slices"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/engine/algo"
)

// ConnectedComponents returns each vertex with the lowest id that it is connected to, by edges in either direction.
// It persists as [Pregel] does.
func ConnectedComponents[V, E any](g Graph[V, E]) (engine.RDD[engine.Pair[int, int]], error) {
	return unwrap(g).ConnectedComponents()
}

// ConnectedComponents is the body of [ConnectedComponents].
func (g *Blocks) ConnectedComponents() (labels engine.RDD[engine.Pair[int, int]], err error) {
	s := named("ConnectedComponents")
	defer algo.Begin(s.operator).End(&err)
	l := loop{
		step:  s,
		limit: math.MaxInt,
		gauge: func(p standing) (string, float64) { return "labels changed", p.Change },
		first: func(g *Blocks) engine.RDD[VertexBlock] { return s.vertices(ownLabels, g.vertices) },
		next: func(g *Blocks) engine.RDD[VertexBlock] {
			return g.exchange(sender{s, concat, spreadLabels}, s, lowestLabels)
		},
		done: func(round int, p standing) bool { return round > 0 && p.Change == 0 },
	}
	last, _, err := l.run(g, false)
	if err != nil {
		return labels, err
	}
	return result[int](l, last, last.vertices)
}

func ownLabels(_ *algo.Task, in inputs) VertexBlock {
	b := in.vertices(0)
	return b.with(Table{Values: b.IDs, Width: 1})
}

// spreadLabels gives each vertex the lowest label that it is connected to within the block, so that a label crosses a
// whole block in a round. It is a union-find in which the root of each set has its lowest label.
func spreadLabels(t *algo.Task, b EdgeBlock) Table {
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

func lowestLabels(_ *algo.Task, b VertexBlock, inbox []parcel) VertexBlock {
	labels := slices.Clone(b.Values.([]int))
	b = b.with(Table{Values: labels, Width: 1})
	for i, p := range inbox {
		for j, label := range p.Values.([]int) {
			if row := b.Routes[i].Rows[j]; label < labels[row] {
				labels[row] = label
				b.Change++
			}
		}
	}
	return b
}
