package graph_test

import (
	"sync/atomic"
	"testing"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/mllib/graph"
	"github.com/sluice/sluice/mllib/internal/mltest"
)

func TestEdgesThatDifferWhenComputedAgainAreAnError(t *testing.T) {
	var calls atomic.Int64
	edges := engine.Map(mltest.Context(t).Range(0, 1), func(int) graph.Edge[int] {
		return graph.Edge[int]{Src: 0, Dst: int(calls.Add(1))}
	})
	g := graph.MapVertices(graph.FromEdges(edges, 0), func(id, _ int) int { return id })
	_, err := g.Triplets().Collect()
	mltest.WantError(t, err, "persist the graph")
	_, err = g.InDegrees().Collect()
	mltest.WantError(t, err, "persist the graph")
}

func TestFunctionsCannotChangeAGraph(t *testing.T) {
	g := ring(mltest.Context(t), 3, []int{1}).Cache()
	spoil := func(v []int) []int { v[0]++; return v }
	send := func(e graph.Triplet[[]int, int]) graph.Messages[[]int] { return graph.ToDst(spoil(e.SrcAttr)) }
	first := func(a, b []int) []int { spoil(b); return spoil(a) }
	program := func(_ int, v, message []int) []int { return first(v, message) }
	table := graph.AggregateMessages(g, send, first)
	for name, changed := range map[string]graph.Graph[[]int, int]{
		"MapVertices":  graph.MapVertices(g, func(_ int, v []int) []int { return spoil(v) }),
		"JoinVertices": graph.JoinVertices(g, table, program),
		"Pregel":       must(graph.Pregel(g, []int{1}, program, send, first, graph.MaxIter(2))),
	} {
		for _, p := range must(changed.Vertices().Collect()) {
			spoil(p.Value)
		}
		for _, p := range must(g.Vertices().Collect()) {
			if spoil(p.Value)[0] != 2 {
				t.Fatalf("after %s, vertex %d has the value %v", name, p.Key, p.Value[0]-1)
			}
		}
	}
}
