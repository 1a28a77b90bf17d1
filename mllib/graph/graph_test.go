package graph_test

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"testing"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/mllib/graph"
	"github.com/sluice/sluice/mllib/internal/mltest"
)

type (
	edge    = graph.Edge[int]
	triplet = graph.Triplet[int, int]
	pair    = engine.Pair[int, int]
)

func add(a, b int) int { return a + b }

// sample is a random graph, with loops, repeated edges and vertices that are only listed or only touched.
type sample struct {
	g      graph.Graph[int, int]
	edges  []edge
	values map[int]int
}

func randomGraph(sc *engine.Context, random *rand.Rand) sample {
	const missing = -7
	s, ids := sample{values: map[int]int{}}, 1+random.IntN(40)
	for range random.IntN([]int{2, 60, 3000}[random.IntN(3)]) {
		e := edge{Src: random.IntN(ids) - 10, Dst: random.IntN(ids) - 10, Attr: random.IntN(100)}
		s.edges, s.values[e.Src], s.values[e.Dst] = append(s.edges, e), missing, missing
	}
	var listed []pair
	for _, id := range random.Perm(50)[:random.IntN(30)] {
		listed = append(listed, pair{Key: id, Value: random.IntN(100)})
		s.values[id] = listed[len(listed)-1].Value
	}
	s.g = graph.New(engine.Parallelize(sc, listed, engine.Partitions(1+random.IntN(4))),
		engine.Parallelize(sc, s.edges, engine.Partitions(1+random.IntN(6))), missing)
	return s
}

func collect[V any](t *testing.T, r engine.RDD[engine.Pair[int, V]]) map[int]V {
	t.Helper()
	rows, err := r.Collect()
	if err != nil {
		t.Fatal(err)
	}
	got := map[int]V{}
	for _, row := range rows {
		got[row.Key] = row.Value
	}
	if len(got) != len(rows) {
		t.Fatalf("a vertex occurs twice in %v", rows)
	}
	return got
}

func wantPairs[V any](t *testing.T, what string, r engine.RDD[engine.Pair[int, V]], want map[int]V) {
	t.Helper()
	if got := collect(t, r); !reflect.DeepEqual(got, want) {
		t.Fatalf("%s: got %v, want %v", what, got, want)
	}
}

func wantRows[T comparable](t *testing.T, what string, r engine.RDD[T], want []T) {
	t.Helper()
	if got, err := r.Collect(); err != nil || !slices.Equal(got, want) {
		t.Fatalf("%s: got %v, %v; want %v", what, got, err, want)
	}
}

func TestOperatorsMatchPlainLoops(t *testing.T) {
	sc, random := mltest.Context(t), rand.New(rand.NewPCG(1, 2))
	for i := range 40 {
		s := randomGraph(sc, random)
		s.g.Persist([]engine.Level{engine.NotPersisted, engine.MemoryOnly, engine.DiskOnly}[i%3])
		s.checkRows(t)
		s.checkMessages(t)
		s.g.Unpersist()
	}
	mltest.WantPersisted(t, sc)
}

func (s sample) checkRows(t *testing.T) {
	var triplets []triplet
	var negated, spans []edge
	in, out, all, shifted := map[int]int{}, map[int]int{}, map[int]int{}, map[int]int{}
	for id, v := range s.values {
		in[id], out[id], all[id], shifted[id] = 0, 0, 0, id+v
	}
	for _, e := range s.edges {
		triplets = append(triplets, triplet{Src: e.Src, Dst: e.Dst, Attr: e.Attr, SrcAttr: s.values[e.Src], DstAttr: s.values[e.Dst]})
		negated = append(negated, edge{Src: e.Src, Dst: e.Dst, Attr: -e.Attr})
		spans = append(spans, edge{Src: e.Src, Dst: e.Dst, Attr: s.values[e.Dst] - s.values[e.Src]})
		in[e.Dst]++
		out[e.Src]++
		all[e.Src]++
		all[e.Dst]++
	}
	wantPairs(t, "Vertices", s.g.Vertices(), s.values)
	wantPairs(t, "InDegrees", s.g.InDegrees(), in)
	wantPairs(t, "OutDegrees", s.g.OutDegrees(), out)
	wantPairs(t, "Degrees", s.g.Degrees(), all)
	wantPairs(t, "MapVertices", graph.MapVertices(s.g, add).Vertices(), shifted)
	wantRows(t, "Edges", s.g.Edges(), s.edges)
	wantRows(t, "Triplets", s.g.Triplets(), triplets)
	wantRows(t, "MapEdges", graph.MapEdges(s.g, func(e edge) int { return -e.Attr }).Edges(), negated)
	wantRows(t, "MapTriplets", graph.MapTriplets(s.g, func(e triplet) int { return e.DstAttr - e.SrcAttr }).Edges(), spans)
}

func (s sample) checkMessages(t *testing.T) {
	sums, joined, outer := map[int]int{}, map[int]int{}, map[int]string{}
	for _, e := range s.edges {
		if e.Attr%4 == 1 || e.Attr%4 == 3 {
			sums[e.Src] += s.values[e.Dst]
		}
		if e.Attr%4 >= 2 {
			sums[e.Dst] += s.values[e.Src] * e.Attr
		}
	}
	for id, v := range s.values {
		joined[id], outer[id] = v, "none"
		if sum, ok := sums[id]; ok {
			joined[id], outer[id] = id+v-sum, strconv.Itoa(id+v-sum)
		}
	}
	messages := graph.AggregateMessages(s.g, func(e triplet) graph.Messages[int] {
		return []graph.Messages[int]{
			{}, graph.ToSrc(e.DstAttr), graph.ToDst(e.SrcAttr * e.Attr), graph.ToBoth(e.DstAttr, e.SrcAttr*e.Attr),
		}[e.Attr%4]
	}, add)
	wantPairs(t, "AggregateMessages", messages, sums)
	table := messages.Union(engine.Parallelize(messages.Context(), []pair{{Key: 999, Value: 1}}))
	wantPairs(t, "JoinVertices", graph.JoinVertices(s.g, table, func(id, v, sum int) int { return id + v - sum }).Vertices(), joined)
	wantPairs(t, "OuterJoinVertices", graph.OuterJoinVertices(s.g, table, func(id, v int, sum engine.Optional[int]) string {
		if !sum.Present {
			return "none"
		}
		return strconv.Itoa(id + v - sum.Value)
	}).Vertices(), outer)
}

// ring returns the graph 0 → 1 → … → n-1 → 0.
func ring[V any](sc *engine.Context, n int, value V) graph.Graph[V, int] {
	return graph.FromEdges(engine.Map(sc.Range(0, n, engine.Partitions(3)), func(i int) edge {
		return edge{Src: i, Dst: (i + 1) % n, Attr: 1}
	}), value)
}

func TestMergingInPlaceLeavesVerticesAlone(t *testing.T) {
	g := ring(mltest.Context(t), 5, slices.Repeat([]int{1}, 100)).Cache()
	sums := graph.AggregateMessages(g, func(e graph.Triplet[[]int, int]) graph.Messages[[]int] {
		return graph.ToBoth(e.SrcAttr, e.SrcAttr)
	}, func(a, b []int) []int { a[0] += b[0]; return a })
	for range 2 {
		for id, sum := range collect(t, sums) {
			if own := collect(t, g.Vertices())[id]; sum[0] != 2 || own[0] != 1 {
				t.Fatalf("vertex %d has %d and the sum %d, want 1 and 2", id, own[0], sum[0])
			}
		}
	}
}

func TestMistakesFailTheAction(t *testing.T) {
	sc := mltest.Context(t)
	g, twice := ring(sc, 5, 0), engine.Parallelize(sc, []pair{{Key: 3}, {Key: 3}}, engine.Partitions(2))
	var zero graph.Graph[int, int]
	for want, broken := range map[string]graph.Graph[int, int]{
		"graph.New at":                graph.New(twice, g.Edges(), 0),
		"vertex 3 is given more than": graph.JoinVertices(g, twice, func(_, v, _ int) int { return v }),
		"divide by zero":              graph.MapVertices(g, func(id, v int) int { return id / v }),
		"unset":                       graph.MapVertices(zero.Cache(), add),
		"different contexts":          graph.New(ring(mltest.Context(t), 2, 0).Vertices(), g.Edges(), 0),
	} {
		_, err := broken.Triplets().Count()
		mltest.WantError(t, err, want)
		_, err = graph.PageRank(broken)
		mltest.WantError(t, err, want)
		mltest.WantPersisted(t, sc)
	}
}

func TestEmptyGraph(t *testing.T) {
	g := graph.FromEdges(engine.EmptyRDD[edge](mltest.Context(t)), 0)
	ranks, err := graph.PageRank(g)
	if err != nil {
		t.Fatal(err)
	}
	wantPairs(t, "PageRank", ranks, map[int]float64{})
}
