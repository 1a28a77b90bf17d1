package display

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/internal/dataflow/lineage"
	"github.com/sluice/sluice/internal/output/render"
)

func chain(sc *engine.Context, maps int) engine.RDD[pair] {
	r := pairs(sc, 4, 2)
	for range maps {
		r = engine.Map(r, func(p pair) pair { return p })
	}
	return r
}

func TestLineageMarks(t *testing.T) {
	sc := newContext(t)
	saved := pairs(sc, 100, 2)
	if err := saved.Checkpoint(); err != nil {
		t.Fatal(err)
	}
	partial := pairs(sc, 100, 4).Cache()
	if _, err := partial.First(); err != nil {
		t.Fatal(err)
	}
	twice := compute(t, compute(t, pairs(sc, 100, 3)))
	jobs := len(sc.Jobs())
	shows(t, Lineage(engine.ReduceByKey(saved.Union(partial).Union(twice), plus).Cache()), "8 data sets in 2 stages",
		"checkpointed", "cached, 400 B in 1 of 4 partitions", "recomputed, 3 partitions", "persisted, empty")
	if len(sc.Jobs()) != jobs {
		t.Error("drawing ran a job")
	}
}

func TestLoopsFold(t *testing.T) {
	sc := newContext(t)
	links := pairs(sc, 4, 2)
	ranks := links
	for range 100 {
		sent := engine.Map(engine.Join(links, ranks), func(p engine.Pair[int, engine.Joined[int, int]]) pair { return pair{Key: p.Key} })
		ranks = engine.ReduceByKey(sent, plus).Cache()
	}
	loop := shows(t, Lineage(ranks), "Join ×100", "Map ×100", "ReduceByKey ×100", "100 persisted, empty", "300 data sets")
	long := shows(t, Lineage(chain(sc, 20_000)), "Map ×20,000", "20,002 data sets in 1 stage")
	if loop.Height > 600 || long.Height > 400 {
		t.Errorf("the pictures are %d and %d pixels high", loop.Height, long.Height)
	}
	if text := Lineage(chain(sc, 4)).String(); strings.Contains(text, "×") {
		t.Errorf("a small graph is folded:\n%s", text)
	}
}

func TestLoopHoldsOnlyWhatRepeats(t *testing.T) {
	sc := newContext(t)
	r, constant := pairs(sc, 4, 2), engine.Parallelize(sc, []pair{{}})
	for range 10 {
		r = r.Repartition(2).Union(constant).Filter(func(pair) bool { return true })
	}
	if g := newGraph(lineage.Of(r).Dataset); len(g.loops) != 1 || g.size(g.loops[0]) != "30 data sets" {
		t.Errorf("want one loop of 30 data sets:\n%s", lineageText(g))
	}
}

// Each data set is in one node, and each node but the source has an input above it, whatever the shape.
func TestRandomGraphsLoseNothing(t *testing.T) {
	if testing.Short() {
		t.Skip("slow")
	}
	sc := newContext(t)
	for seed := range uint64(40) {
		random := rand.New(rand.NewPCG(seed, 0))
		all := []engine.RDD[pair]{pairs(sc, 1, 1)}
		for range random.IntN(150) {
			r := all[len(all)-1]
			switch random.IntN(3) {
			case 0:
				r = engine.ReduceByKey(r, plus, engine.Partitions(1+random.IntN(2)))
			case 1:
				r = r.Union(all[random.IntN(len(all))]).Coalesce(2)
			default:
				r = r.Filter(func(pair) bool { return true })
			}
			if all = append(all, r); seed%2 == 0 {
				lineage.Of(r).Operator += grouped(len(all)) // as if each had a line of its own
			}
		}
		last := all[len(all)-1]
		g, total := newGraph(lineage.Of(last).Dataset), 0
		for i, n := range g.nodes {
			total += n.count
			if i > 0 && !slices.ContainsFunc(g.edges, func(e edge) bool { return e.to == i && e.from < i }) {
				t.Errorf("seed %d: nothing leads to node %d", seed, i)
			}
		}
		if want := strings.Count(last.DebugString(), "\n  #"); total != want || len(g.nodes) > maxNodes {
			t.Errorf("seed %d: %d data sets in %d nodes, want %d", seed, total, len(g.nodes), want)
		}
		if seed < 2 {
			shows(t, Lineage(last))
		}
	}
}

func BenchmarkLineageOfLongChain(b *testing.B) {
	r := chain(newContext(b), 20_000)
	for b.Loop() {
		render.Value(Lineage(r))
	}
}
