package graph

import (
	"context"
	"errors"
	"math"
	"reflect"

	"github.com/sluice/sluice/internal/dataflow/lineage"
	"github.com/sluice/sluice/internal/output/progress"
)

// A vertex of PageRank has a row of its rank and its number of outgoing edges.
const rankWidth = 2

// PageRank iterates rank = p + (1-p) Σ rank(source) / outDegree(source), and returns pairs of each vertex and its rank,
// scaled to a mean of one. That scaling gives the same limit as sharing out the rank of vertices without edges.
func (g *Graph) PageRank(options []Option, pair reflect.Type) (_ *lineage.Node, err error) {
	s := named("PageRank")
	defer progress.Begin(s.operator).End(&err)
	set, err := newSettings(s.operator, options, "MaxIter", "ResetProb", "Tolerance")
	if err != nil {
		return nil, err
	}
	if set.tolerance == 0 && set.maxIter == math.MaxInt {
		return nil, errors.New("graph: PageRank with Tolerance(0) would never end without MaxIter")
	}
	l := loop{
		step:  s,
		limit: set.maxIter,
		gauge: func(p Progress) (string, float64) { return "mean change", p.Change / max(1, p.Vertices) },
		first: func(g *Graph) *lineage.Node { return g.exchange(edgeCounter{Out}.sender(s), s, firstRanks) },
		next: func(g *Graph) *lineage.Node {
			return g.exchange(Vectors{Width: 1, NeedValues: true, Send: sendRanks}.sender(s), s, set.nextRanks)
		},
		done: func(round int, p Progress) bool {
			// Without rounding, the mean change is at most this. So a tolerance too small to reach still ends the loop.
			bound := 2 * math.Pow(1-set.resetProb, float64(round))
			return round == set.maxIter || round > 0 && (p.Vertices == 0 || min(p.Change/p.Vertices, bound) < set.tolerance)
		},
	}
	last, p, err := l.run(g, false)
	if err != nil {
		return nil, err
	}
	return l.result(last, s.vertices(p.scaleRanks, last.vertices), pair)
}

func (p Progress) scaleRanks(_ *lineage.Task, in inputs) VertexBlock {
	b := in.vertices(0)
	ranks, rows := make([]float64, len(b.IDs)), b.Floats()
	for i := range ranks {
		ranks[i] = rows[i*rankWidth] * (p.Vertices / p.Total)
	}
	return b.with(Table{Values: ranks, Width: 1})
}

func firstRanks(_ *lineage.Task, b VertexBlock, inbox []parcel) VertexBlock {
	rows := make([]float64, 0, len(b.IDs)*rankWidth)
	for _, degree := range sumVectors(b, inbox, 1) {
		rows = append(rows, 1, degree)
	}
	return b.with(Table{Values: rows, Width: rankWidth})
}

func sendRanks(_ context.Context, b EdgeBlock, out []float64) error {
	rows := b.Floats()
	for e, src := range b.Src {
		out[b.Dst[e]] += rows[int(src)*rankWidth] / rows[int(src)*rankWidth+1]
	}
	return nil
}

func (s settings) nextRanks(_ *lineage.Task, b VertexBlock, inbox []parcel) VertexBlock {
	old, rows, p := b.Floats(), make([]float64, 0, len(b.IDs)*rankWidth), Progress{Vertices: float64(len(b.IDs))}
	for i, sum := range sumVectors(b, inbox, 1) {
		rank := s.resetProb + (1-s.resetProb)*sum
		p.Change += math.Abs(rank - old[i*rankWidth])
		p.Total += rank
		rows = append(rows, rank, old[i*rankWidth+1])
	}
	b = b.with(Table{Values: rows, Width: rankWidth})
	b.Progress = p
	return b
}
