package graph_test

import (
	"context"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	gonum "gonum.org/v1/gonum/graph"
	"gonum.org/v1/gonum/graph/network"
	"gonum.org/v1/gonum/graph/simple"
	"gonum.org/v1/gonum/graph/topo"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/mllib/graph"
	"github.com/sluice/sluice/mllib/internal/mltest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func lowestIDs(g gonum.Undirected) map[int]int {
	labels := map[int]int{}
	for _, component := range topo.ConnectedComponents(g) {
		lowest := math.MaxInt
		for _, n := range component {
			lowest = min(lowest, int(n.ID()))
		}
		for _, n := range component {
			labels[int(n.ID())] = lowest
		}
	}
	return labels
}

func TestOpenFlightsMatchesGonum(t *testing.T) {
	path, sc := mltest.SharedData(t, "openflights/edges.tsv"), mltest.Context(t)
	theirs, loops := simple.NewDirectedGraph(), 0
	for line := range strings.Lines(string(must(os.ReadFile(path)))) {
		var src, dst simple.Node
		if must(fmt.Sscan(line, &src, &dst)); src == dst { // gonum's simple graphs have no loops.
			loops++
			continue
		}
		theirs.SetEdge(simple.Edge{F: src, T: dst})
	}
	ranks, labels := network.PageRankSparse(theirs, 0.85, 1e-13), lowestIDs(gonum.Undirect{G: theirs})
	edges := graph.ReadEdges(sc, path).Filter(func(e graph.Edge[float64]) bool { return e.Src != e.Dst })
	for _, partitions := range []int{1, 5} {
		g := graph.FromEdges(edges.Repartition(partitions), 0)
		got, worst := collect(t, must(graph.PageRank(g, graph.Tolerance(1e-11)))), 0.0
		for id, rank := range ranks {
			worst = max(worst, math.Abs(got[int(id)]/(rank*float64(len(ranks)))-1))
		}
		if len(got) != 3330 || len(ranks) != len(got) || !(worst < 1e-6) {
			t.Errorf("%d ranks for gonum's %d, with a relative error of up to %g", len(got), len(ranks), worst)
		}
		wantPairs(t, "components", must(graph.ConnectedComponents(g)), labels)
		t.Logf("largest relative error %.2g, %d components, %d loops left out", worst, len(slices.Compact(slices.Sorted(maps.Values(labels)))), loops)
	}
}

func TestAlgorithmsMatchPlainLoops(t *testing.T) {
	sc, random := mltest.Context(t), rand.New(rand.NewPCG(3, 4))
	for range 25 {
		s, undirected := randomGraph(sc, random), simple.NewUndirectedGraph()
		for id := range s.values {
			undirected.AddNode(simple.Node(id))
		}
		for _, e := range s.edges {
			if e.Src != e.Dst {
				undirected.SetEdge(simple.Edge{F: simple.Node(e.Src), T: simple.Node(e.Dst)})
			}
		}
		wantPairs(t, "components", must(graph.ConnectedComponents(s.g)), lowestIDs(undirected))

		got := collect(t, must(graph.PageRank(s.g, graph.ResetProb(0.3), graph.MaxIter(4), graph.Tolerance(0))))
		if want := s.ranks(0.3, 4); !maps.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) < 1e-9 }) {
			t.Fatalf("ranks %v, want %v", got, want)
		}

		direction := []graph.Direction{graph.Either, graph.Out, graph.In, graph.Both}[random.IntN(4)]
		result := must(graph.Pregel(s.g, 5, scramble, sometimes, add, graph.MaxIter(12), graph.ActiveDirection(direction)))
		wantPairs(t, "Pregel", result.Vertices(), s.pregel(5, 12, direction))
		wantRows(t, "Pregel's edges", result.Edges(), s.edges)
	}
}

func (s sample) ranks(reset float64, rounds int) map[int]float64 {
	ranks, out := map[int]float64{}, map[int]float64{}
	for id := range s.values {
		ranks[id] = 1
	}
	for _, e := range s.edges {
		out[e.Src]++
	}
	total := 0.0
	for range rounds {
		sums := map[int]float64{}
		for _, e := range s.edges {
			sums[e.Dst] += ranks[e.Src] / out[e.Src]
		}
		total = 0
		for id := range ranks {
			ranks[id] = reset + (1-reset)*sums[id]
			total += ranks[id]
		}
	}
	for id := range ranks {
		ranks[id] *= float64(len(ranks)) / total
	}
	return ranks
}

func scramble(id, value, message int) int { return (31*value + message + id) % 1009 }

func sometimes(e triplet) graph.Messages[int] {
	return []graph.Messages[int]{{}, graph.ToSrc(e.DstAttr), graph.ToDst(e.SrcAttr)}[(e.SrcAttr+e.DstAttr+e.Attr+3000)%3]
}

func (s sample) pregel(initial, rounds int, d graph.Direction) map[int]int {
	values, inbox := maps.Clone(s.values), map[int]int{}
	for id := range values {
		inbox[id] = initial
	}
	for range rounds + 1 {
		for id, message := range inbox {
			values[id] = scramble(id, values[id], message)
		}
		next := map[int]int{}
		for _, e := range s.edges {
			_, src := inbox[e.Src]
			_, dst := inbox[e.Dst]
			if !map[graph.Direction]bool{graph.Either: src || dst, graph.Out: src, graph.In: dst, graph.Both: src && dst}[d] {
				continue
			}
			if m := sometimes(triplet{Attr: e.Attr, SrcAttr: values[e.Src], DstAttr: values[e.Dst]}); m.Src.Present {
				next[e.Src] += m.Src.Value
			} else if m.Dst.Present {
				next[e.Dst] += m.Dst.Value
			}
		}
		inbox = next
	}
	return values
}

// hops gives each vertex its distance from vertex 0.
func hops(g graph.Graph[int, int]) (graph.Graph[int, int], error) {
	const far = math.MaxInt32
	return graph.Pregel(graph.MapVertices(g, func(id, _ int) int { return min(id, 1) * far }), far,
		func(_, d, offer int) int { return min(d, offer) },
		func(e triplet) (m graph.Messages[int]) {
			if e.SrcAttr+1 < e.DstAttr {
				m = graph.ToDst(e.SrcAttr + 1)
			}
			return m
		}, func(a, b int) int { return min(a, b) })
}

func TestHundredsOfRoundsKeepOnlyTheResult(t *testing.T) {
	sc := mltest.Context(t)
	result := must(hops(ring(sc, 305, 0)))
	mltest.WantPersisted(t, sc, "Pregel edges", "Pregel vertices")
	if got := collect(t, result.Vertices()); got[304] != 304 {
		t.Errorf("the last vertex is %d hops away, want 304", got[304])
	}
	if lines := strings.Count(result.Vertices().DebugString(), "\n"); lines > 100 {
		t.Errorf("the lineage has %d lines", lines)
	}
	result.Unpersist()
	mltest.WantPersisted(t, sc)
}

// algorithms each return how to read their result and how to release it.
var algorithms = map[string]func(graph.Graph[int, int]) (count func() (int64, error), release func(), err error){
	"Pregel": func(g graph.Graph[int, int]) (func() (int64, error), func(), error) {
		r, err := hops(g)
		return r.Vertices().Count, func() { r.Unpersist() }, err
	},
	"PageRank": func(g graph.Graph[int, int]) (func() (int64, error), func(), error) {
		r, err := graph.PageRank(g, graph.MaxIter(29), graph.Tolerance(0))
		return r.Count, func() { r.Unpersist() }, err
	},
	"ConnectedComponents": func(g graph.Graph[int, int]) (func() (int64, error), func(), error) {
		r, err := graph.ConnectedComponents(g)
		return r.Count, func() { r.Unpersist() }, err
	},
}

func TestAlgorithmsRaiseNoFinding(t *testing.T) {
	var edges []edge
	for _, i := range rand.New(rand.NewPCG(1, 2)).Perm(40) {
		edges = append(edges, edge{Src: i, Dst: i + 1})
	}
	shapes := map[string]func(graph.Graph[int, int]) graph.Graph[int, int]{
		"plain": func(g graph.Graph[int, int]) graph.Graph[int, int] { return g },
		"joined": func(g graph.Graph[int, int]) graph.Graph[int, int] {
			return graph.JoinVertices(g, g.OutDegrees(), scramble)
		},
		"persisted": graph.Graph[int, int].Cache,
	}
	for name, algorithm := range algorithms {
		for shape, prepare := range shapes {
			t.Run(name+"/"+shape, func(t *testing.T) {
				mltest.WantNoFindings(t, edges, func(t *testing.T, input engine.RDD[edge]) func() {
					g := prepare(graph.FromEdges(input, 0))
					count, release, err := algorithm(g)
					if shape == "persisted" {
						must(g.Edges().Count())
						g.Unpersist()
					}
					if err != nil || must(count()) != 41 {
						t.Fatal("no result for each vertex:", err)
					}
					return release
				})
			})
		}
	}
}

func TestInterruptedRunsLeaveNothing(t *testing.T) {
	sc := mltest.Context(t)
	mltest.CancelOnce(t, sc, "Pregel vertices", func(ctx context.Context) error {
		_, err := hops(ring(sc, 100_000, 0).WithContext(ctx))
		return err
	})
	mltest.CancelOnce(t, sc, "PageRank vertices", func(ctx context.Context) error {
		_, err := graph.PageRank(ring(sc, 10, 0).WithContext(ctx), graph.Tolerance(0), graph.MaxIter(1<<40))
		return err
	})
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := graph.ConnectedComponents(ring(sc, 10, 0).WithContext(ctx))
	mltest.WantError(t, err, "canceled")
	mltest.WantPersisted(t, sc)
}

func TestFailedRunLeavesNothing(t *testing.T) {
	sc := mltest.Context(t)
	_, err := graph.Pregel(ring(sc, 4, 15), 0, func(_, v, _ int) int { return v - min(1, 100/v) },
		func(triplet) graph.Messages[int] { return graph.ToDst(1) }, add)
	mltest.WantError(t, err, "Pregel", "algorithms_test.go", "divide by zero")
	mltest.WantPersisted(t, sc)
}

func TestBadOptions(t *testing.T) {
	g := ring(mltest.Context(t), 3, 0)
	for want, option := range map[string]graph.PageRankOption{
		"MaxIter must be at least 1, not 0": graph.MaxIter(0), "ResetProb must be above 0": graph.ResetProb(math.NaN()),
		"Tolerance must be at least 0": graph.Tolerance(-1), "would never end": graph.Tolerance(0),
		"an option is nil": nil,
	} {
		_, err := graph.PageRank(g, option)
		mltest.WantError(t, err, want)
	}
}
