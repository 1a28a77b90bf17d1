package graph_test

import (
	"runtime"
	"strings"
	"testing"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/engine/enginetest"
	"github.com/sluice/sluice/mllib/graph"
	"github.com/sluice/sluice/mllib/internal/mltest"
)

// pass moves each value one step round a ring, and adds one to it.
func pass(g graph.Graph[int, int]) graph.Graph[int, int] {
	messages := graph.AggregateMessages(g, func(e triplet) graph.Messages[int] { return graph.ToDst(e.SrcAttr + 1) }, add)
	return graph.JoinVertices(g, messages, func(_, _, message int) int { return message })
}

func loopByHand(t *testing.T, sc *engine.Context, release func(graph.Graph[int, int])) graph.Graph[int, int] {
	g := ring(sc, 3, 0).Cache()
	for range 20 {
		next := pass(g).Cache()
		if err := next.Materialize(); err != nil {
			t.Fatal(err)
		}
		release(g)
		g = next
	}
	wantPairs(t, "values", g.Vertices(), map[int]int{0: 20, 1: 20, 2: 20})
	return g
}

func TestUnpersistViewLeaksTheEdges(t *testing.T) {
	sc := mltest.Context(t)
	g := loopByHand(t, sc, func(g graph.Graph[int, int]) { g.UnpersistView() })
	if n := len(sc.PersistentRDDs()); n != 22 {
		t.Errorf("%d data sets are persisted, want the last graph's 2 and 20 of edges", n)
	}
	leaked := 0
	for _, f := range sc.Diagnose() {
		if f.Kind == engine.EmptyUnpersist {
			continue
		}
		if leaked += f.Count; f.Kind != engine.MissingUnpersist || !strings.Contains(f.Evidence, "The Unpersist at") {
			t.Errorf("not the leak: %v", f)
		}
	}
	if leaked != 20 {
		t.Errorf("%d data sets are reported, want 20", leaked)
	}
	runtime.KeepAlive(g)
}

func TestSnapshotReleasesTheEdges(t *testing.T) {
	sc := enginetest.NewContext(t)
	loopByHand(t, sc, func(g graph.Graph[int, int]) { g.Snapshot().UnpersistView() }).Unpersist()
	mltest.WantPersisted(t, sc)
}

func TestUnpersistReleasesWhatWasPersisted(t *testing.T) {
	sc := enginetest.NewContext(t)
	loopByHand(t, sc, func(g graph.Graph[int, int]) { g.Unpersist() }).Unpersist()
	mltest.WantPersisted(t, sc)
	loopByHand(t, sc, func(g graph.Graph[int, int]) { g.Persist(engine.NotPersisted) }).Unpersist()
	mltest.WantPersisted(t, sc)
}

func TestCheckpointerBoundsALoop(t *testing.T) {
	sc := enginetest.NewContext(t)
	c, g := graph.NewCheckpointer[int, int](4), ring(sc, 3, 0)
	for round := range 30 {
		g = pass(g)
		if err := c.Update(g); err != nil {
			t.Fatal(err)
		}
		if n, lines := len(sc.PersistentRDDs()), strings.Count(g.Triplets().DebugString(), "\n"); n != 2 || lines > 100 {
			t.Fatalf("round %d: %d data sets are persisted, and the lineage has %d lines", round, n, lines)
		}
	}
	wantPairs(t, "values", g.Vertices(), map[int]int{0: 30, 1: 30, 2: 30})
	c.Release()
	mltest.WantPersisted(t, sc)
}

func TestRDDCheckpointer(t *testing.T) {
	sc := mltest.Context(t)
	c, r := graph.NewRDDCheckpointer[int](3), sc.Range(0, 2)
	for round := 1; round <= 7; round++ {
		r = engine.Map(r, func(n int) int { return n + 1 })
		if err := c.Update(r); err != nil || r.IsCheckpointed() != (round%3 == 0) || len(sc.PersistentRDDs()) != 1 {
			t.Fatalf("round %d: %v, checkpointed %v, persisted %v", round, err, r.IsCheckpointed(), sc.PersistentRDDs())
		}
	}
	if err := c.Update(r); err != nil || r.Level() != engine.MemoryAndDisk {
		t.Errorf("the same data set again: %v, and its level is %v", err, r.Level())
	}
	wantRows(t, "rows", r, []int{7, 8})
	mltest.WantError(t, c.Update(engine.Map(r, func(n int) int { return n / (n - 7) })), "divide by zero")
	c.Release()
	mltest.WantPersisted(t, sc)
	enginetest.Check(t, sc)
	mltest.WantError(t, graph.NewRDDCheckpointer[int](0).Update(r), "at least 1, not 0")
}

func TestUsingAnUnpersistedGraphTwiceIsAMissingPersist(t *testing.T) {
	sc := mltest.Context(t)
	g := ring(sc, 5, 0)
	first, second := must(graph.PageRank(g)), must(graph.ConnectedComponents(g))
	if found := sc.Diagnose(); len(found) != 1 || found[0].Kind != engine.MissingPersist {
		t.Errorf("want one missing-persist, got %v", found)
	}
	runtime.KeepAlive([]any{first, second})
}
