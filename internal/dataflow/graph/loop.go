package graph

import (
	"math"
	"reflect"

	"github.com/sluice/sluice/internal/dataflow/lineage"
	"github.com/sluice/sluice/internal/dataflow/scheduler"
	"github.com/sluice/sluice/internal/dataflow/storage"
	"github.com/sluice/sluice/internal/output/progress"
	"github.com/sluice/sluice/internal/value/batch"
)

// CheckpointInterval is the number of rounds between checkpoints in the library's loops over graphs.
const CheckpointInterval = 10

// Progress sums up the vertices of a round.
type Progress struct {
	// Change is zero when the round changed nothing.
	Change float64
	// Vertices and Total are the number of vertices and the sum of their ranks, in PageRank.
	Vertices, Total float64
}

// loop is an algorithm that makes new vertex blocks in each round, over edges that stay.
type loop struct {
	step
	// first makes round 0, and next each later one.
	first, next func(*Graph) *lineage.Node
	done        func(round int, p Progress) bool
	// limit is the most rounds that there can be, or math.MaxInt.
	limit int
	// gauge names and gives the figure that shows the rounds converging.
	gauge func(Progress) (string, float64)
}

// run returns the last round as a graph whose vertices are persisted, and its edges too if they are to be kept. If it
// fails, nothing is.
func (l loop) run(input *Graph, keepEdges bool) (last *Graph, p Progress, err error) {
	edges, finished := input.bare, false
	if keepEdges || edges.Cache() == nil {
		edges = input.copyEdges()
		edges.SetName(l.operator + " edges")
		scheduler.Persist(edges, storage.MemoryAndDisk)
	}
	dropEdges := func() {
		if edges != input.bare && edges.Cache() != nil {
			release(edges)
		}
	}
	c := Checkpointer{Interval: CheckpointInterval, Keep: 1}
	defer func() {
		if last == nil {
			c.Release()
			dropEdges()
		}
	}()
	vertices := l.first(assemble(input.vertices, edges))
	for round := 0; ; round++ {
		vertices.SetName(l.operator + " vertices")
		err = c.UpdateBy(Single{vertices.Handle()}, func() (err error) {
			if p, err = l.measure(vertices, edges, round); err != nil {
				return err
			}
			if finished = l.done(round, p); finished && !keepEdges {
				dropEdges()
			}
			return nil
		})
		if err != nil {
			return nil, p, err
		}
		if l.report(round, p); finished {
			return assemble(vertices, edges), p, nil
		}
		vertices = l.next(assemble(vertices, edges))
	}
}

// report tells the progress display that a round has ended.
func (l loop) report(round int, p Progress) {
	switch work := progress.Current(); {
	case round > 0:
		work.Step()
		work.Measure(l.gauge(p))
	case l.limit == math.MaxInt:
		work.Converge(0)
	default:
		work.Converge(l.limit)
	}
}

// measure computes a round, and with the first the edges, so that what both come from is computed once.
func (l loop) measure(vertices, edges *lineage.Node, round int) (sum Progress, err error) {
	if round == 0 {
		vertices = named(l.operator).vertices(sameVertices, vertices, edges)
	}
	parts, err := run(vertices, l.operator, readProgress)
	if err != nil {
		return sum, err
	}
	for _, part := range parts {
		p := part.(Progress)
		sum = Progress{sum.Change + p.Change, sum.Vertices + p.Vertices, sum.Total + p.Total}
	}
	return sum, nil
}

func readProgress(*lineage.Task) (func(batch.Batch) bool, func() any) {
	var p Progress
	return func(rows batch.Batch) bool { p = batch.View[VertexBlock](rows)[0].Progress; return true }, func() any { return p }
}

// result persists and computes the rows of blocks made from the last round, which it releases.
func (l loop) result(last *Graph, blocks *lineage.Node, pair reflect.Type) (*lineage.Node, error) {
	defer release(last.vertices)
	rows := l.pairs(blocks, pair, false)
	rows.SetName(l.operator)
	scheduler.Persist(rows, storage.MemoryAndDisk)
	if err := materialize(Single{rows}); err != nil {
		release(rows)
		return nil, err
	}
	return &lineage.Node{Dataset: rows.Dataset}, nil
}
