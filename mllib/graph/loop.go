package graph

import (
	"math"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/engine/algo"
)

// standing sums up the vertices of a round. Change and Total are those of its blocks.
type standing struct{ Vertices, Change, Total float64 }

// loop is an algorithm that makes new vertex blocks in each round, over edges that stay.
type loop struct {
	step
	// first makes round 0, and next each later one.
	first, next func(*Blocks) engine.RDD[VertexBlock]
	done        func(round int, s standing) bool
	// limit is the most rounds that there can be, or math.MaxInt.
	limit int
	// gauge names and gives the figure that shows the rounds converging.
	gauge func(standing) (string, float64)
}

// run returns the last round as a graph whose vertices are persisted, and its edges too if they are to be kept. If it
// fails, nothing is.
func (l loop) run(input *Blocks, keepEdges bool) (last *Blocks, s standing, err error) {
	edges, ownEdges, finished := input.edges, keepEdges || input.edges.Level() == engine.NotPersisted, false
	if ownEdges {
		edges = input.copyEdges().SetName(l.operator + " edges").Persist(engine.MemoryAndDisk)
	}
	dropEdges := func() {
		if ownEdges && edges.Level() != engine.NotPersisted {
			edges.Unpersist()
		}
	}
	var rounds algo.Checkpointer
	defer func() {
		if last == nil {
			rounds.Release()
			dropEdges()
		}
	}()
	vertices := l.first(assemble(input.vertices, edges))
	for round := 0; ; round++ {
		err = rounds.Update(algo.Parts{vertices.SetName(l.operator + " vertices")}, func() (err error) {
			if s, err = l.measure(vertices, edges, round); err != nil {
				return err
			}
			if finished = l.done(round, s); finished && !keepEdges {
				dropEdges()
			}
			return nil
		})
		if err != nil {
			return nil, s, err
		}
		if l.report(round, s); finished {
			return assemble(vertices, edges), s, nil
		}
		vertices = l.next(assemble(vertices, edges))
	}
}

// report tells the progress display that a round has ended.
func (l loop) report(round int, s standing) {
	switch call := algo.Current(); {
	case round > 0:
		call.Step()
		call.Measure(l.gauge(s))
	case l.limit == math.MaxInt:
		call.Converge(0)
	default:
		call.Converge(l.limit)
	}
}

// measure computes a round, and with the first the edges, so that what both come from is computed once.
func (l loop) measure(vertices engine.RDD[VertexBlock], edges engine.RDD[EdgeBlock], round int) (sum standing, err error) {
	read := []algo.Dataset{vertices}
	if round == 0 {
		read = append(read, edges)
	}
	parts, err := algo.Fetch(l.operator, algo.Define[standing](named(l.operator).rows(standingOf, read...)))
	for _, s := range parts {
		sum = standing{sum.Vertices + s.Vertices, sum.Change + s.Change, sum.Total + s.Total}
	}
	return sum, err
}

func standingOf(_ *algo.Task, in []any) algo.Stream {
	b := inputs(in).vertices(0)
	return algo.Once([]standing{{float64(len(b.IDs)), b.Change, b.Total}})
}

// result persists and computes the rows of blocks made from the last round, which it releases.
func result[V any](l loop, last *Blocks, blocks engine.RDD[VertexBlock]) (engine.RDD[engine.Pair[int, V]], error) {
	defer last.vertices.Unpersist()
	rows := algo.Define[engine.Pair[int, V]](l.pairs(blocks, false)).SetName(l.operator).Persist(engine.MemoryAndDisk)
	if err := algo.Materialize(rows); err != nil {
		rows.Unpersist()
		return engine.RDD[engine.Pair[int, V]]{}, err
	}
	return algo.Detach(rows), nil
}
