package graph_test

import (
	"testing"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/mllib/graph"
	"github.com/sluice/sluice/mllib/internal/mltest"
)

func BenchmarkAlgorithms(b *testing.B) {
	const vertices = 100_000
	g := graph.FromEdges(engine.Map(mltest.Context(b).Range(0, 10*vertices), func(i int) graph.Edge[int] {
		return graph.Edge[int]{Src: i / 10, Dst: i * i % 99_991}
	}), 1).Cache()
	if err := g.Materialize(); err != nil {
		b.Fatal(err)
	}
	b.Run("PageRank", func(b *testing.B) {
		for b.Loop() {
			must(graph.PageRank(g, graph.MaxIter(10), graph.Tolerance(0))).Unpersist()
		}
	})
	b.Run("Pregel", func(b *testing.B) {
		for b.Loop() {
			must(graph.Pregel(g, 1, scramble, sometimes, add, graph.MaxIter(4))).Unpersist()
		}
	})
}
