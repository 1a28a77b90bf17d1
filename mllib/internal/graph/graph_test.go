package graph

import (
	"context"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/mllib/internal/mltest"
)

func add(sum, message []int) { sum[0] += message[0] }

// inWeight gives each vertex the weight of the edges that reach it, and pushed gives it their sources' values.
var (
	inWeight = Messages[int, int, int]{Width: 1, Merge: add, Send: func(_ context.Context, b EdgeBlock[int, int], out []int) error {
		for e, dst := range b.Dst {
			out[dst] += b.Attrs[e]
		}
		return nil
	}}
	pushed = Messages[int, int, int]{Width: 1, Merge: add, NeedValues: true, Send: func(_ context.Context, b EdgeBlock[int, int], out []int) error {
		for e, dst := range b.Dst {
			out[dst] += b.Values[b.Src[e]]
		}
		return nil
	}}
)

func randomEdges(random *rand.Rand) []EdgeList[int] {
	lists := make([]EdgeList[int], 1+random.IntN(6))
	for range 1 + random.IntN(60) {
		l := &lists[random.IntN(len(lists))]
		l.Src, l.Dst = append(l.Src, random.IntN(20)-10), append(l.Dst, random.IntN(20)-10)
		l.Attrs = append(l.Attrs, random.IntN(100))
	}
	return lists
}

func TestMessagesMatchAPlainLoop(t *testing.T) {
	sc, random := mltest.Context(t), rand.New(rand.NewPCG(1, 2))
	for range 50 {
		lists := randomEdges(random)
		weights, want := map[int]int{}, map[int]int{}
		for _, l := range lists {
			for e, dst := range l.Dst {
				weights[dst] += l.Attrs[e]
				want[l.Src[e]] = 0
			}
		}
		for _, l := range lists {
			for e, dst := range l.Dst {
				want[dst] += weights[l.Src[e]]
			}
		}

		g := FromEdges[int](engine.Parallelize(sc, lists, engine.Partitions(1+random.IntN(8))))
		blocks, err := AggregateMessages(g.WithVertices(AggregateMessages(g, inWeight)), pushed).Collect()
		got := map[int]int{}
		for _, b := range blocks {
			for row, id := range b.IDs {
				got[id] += b.Values[row]
			}
		}
		if err != nil || !maps.Equal(got, want) {
			t.Fatalf("edges %v: got %v, %v; want %v", lists, got, err, want)
		}
	}
}

func TestShippingHidesThePersistedEdges(t *testing.T) {
	sc := mltest.Context(t)
	g := FromEdges[int](engine.Parallelize(sc, randomEdges(rand.New(rand.NewPCG(1, 2)))))
	g = g.WithVertices(AggregateMessages(g, inWeight))

	AggregateMessages(g.Persist("vertices", "edges"), inWeight)
	g.Unpersist()
	mltest.WantPersisted(t, sc)

	before := g.Persist("vertices", "edges").Snapshot()
	AggregateMessages(g, pushed)
	g.Unpersist()
	mltest.WantPersisted(t, sc, "edges")
	before.Unpersist()
	mltest.WantPersisted(t, sc)
}

type logged struct {
	name string
	log  *[]string
}

func (l logged) Materialize() error { *l.log = append(*l.log, "compute "+l.name); return nil }
func (l logged) Checkpoint() error  { *l.log = append(*l.log, "checkpoint "+l.name); return nil }
func (l logged) Unpersist()         { *l.log = append(*l.log, "release "+l.name) }

func TestCheckpointerComputesBeforeItReleases(t *testing.T) {
	var log []string
	c := Checkpointer{Interval: 2, Keep: 1}
	for _, name := range []string{"a", "b", "c"} {
		if err := c.Update(logged{name, &log}); err != nil {
			t.Fatal(err)
		}
	}
	c.Release()
	want := []string{"compute a", "compute b", "release a", "checkpoint b", "compute c", "release b", "release c"}
	if !slices.Equal(log, want) {
		t.Errorf("got %q, want %q", log, want)
	}
}
