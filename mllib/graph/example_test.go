package graph_test

import (
	"fmt"
	"log"
	"math"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/mllib/graph"
)

func roads() (*engine.Context, graph.Graph[float64, float64]) {
	sc, err := engine.NewContext()
	if err != nil {
		log.Fatal(err)
	}
	return sc, graph.FromEdges(engine.Parallelize(sc, []graph.Edge[float64]{
		{Src: 1, Dst: 2, Attr: 5}, {Src: 2, Dst: 3, Attr: 4}, {Src: 1, Dst: 3, Attr: 12}, {Src: 7, Dst: 8, Attr: 1},
	}), math.Inf(1))
}

func ExampleAggregateMessages() {
	sc, g := roads()
	defer sc.Close()
	nearest := graph.AggregateMessages(g, func(t graph.Triplet[float64, float64]) graph.Messages[float64] {
		return graph.ToBoth(t.Attr, t.Attr)
	}, math.Min)
	fmt.Println(engine.CollectAsMap(nearest))
	// Output: map[1:5 2:4 3:4 7:1 8:1] <nil>
}

func ExamplePregel() {
	sc, g := roads()
	defer sc.Close()
	start := graph.MapVertices(g, func(id int, far float64) float64 {
		if id == 1 {
			return 0
		}
		return far
	})
	distances, err := graph.Pregel(start, math.Inf(1),
		func(_ int, best, offer float64) float64 { return min(best, offer) },
		func(t graph.Triplet[float64, float64]) (m graph.Messages[float64]) {
			if t.SrcAttr+t.Attr < t.DstAttr {
				m = graph.ToDst(t.SrcAttr + t.Attr)
			}
			return m
		}, math.Min)
	if err != nil {
		fmt.Println(err)
		return
	}
	defer distances.Unpersist()
	fmt.Println(engine.CollectAsMap(distances.Vertices()))
	// Output: map[1:0 2:5 3:9 7:+Inf 8:+Inf] <nil>
}

func ExamplePageRank() {
	sc, g := roads()
	defer sc.Close()
	ranks, err := graph.PageRank(g)
	if err != nil {
		fmt.Println(err)
		return
	}
	defer ranks.Unpersist()
	top, err := engine.TopBy(ranks, 1, func(p engine.Pair[int, float64]) float64 { return p.Value })
	fmt.Printf("%d %.2f %v\n", top[0].Key, top[0].Value, err)
	// Output: 3 1.67 <nil>
}

func ExampleConnectedComponents() {
	sc, g := roads()
	defer sc.Close()
	labels, err := graph.ConnectedComponents(g)
	if err != nil {
		fmt.Println(err)
		return
	}
	defer labels.Unpersist()
	fmt.Println(engine.CollectAsMap(labels))
	// Output: map[1:1 2:1 3:1 7:7 8:7] <nil>
}
