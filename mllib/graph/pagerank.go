package graph

import (
	"math"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/engine/algo"
)

// PageRank returns each vertex's rank. As in GraphX, the mean rank is 1, attributes play no part, and an edge that is
// given twice counts twice. It persists as [Pregel] does.
func PageRank[V, E any](g Graph[V, E], options ...PageRankOption) (engine.RDD[engine.Pair[int, float64]], error) {
	return unwrap(g).PageRank(options)
}

// A vertex of PageRank has a row of its rank and its number of outgoing edges.
const rankWidth = 2

// PageRank iterates rank = p + (1-p) Σ rank(source) / outDegree(source), and scales the ranks to a mean of one. That
// gives the same limit as sharing out the rank of vertices without edges.
func (g *Blocks) PageRank(options []PageRankOption) (ranks engine.RDD[engine.Pair[int, float64]], err error) {
	s := named("PageRank")
	defer algo.Begin(s.operator).End(&err)
	set, err := newSettings(options, PageRankOption.forPageRank)
	if err != nil {
		return ranks, err
	}
	l := loop{
		step:  s,
		limit: set.maxIter,
		gauge: func(p standing) (string, float64) { return "mean change", p.Change / max(1, p.Vertices) },
		first: func(g *Blocks) engine.RDD[VertexBlock] {
			return g.exchange(sender{s, nil, Out.countEdges}, s, firstRanks)
		},
		next: func(g *Blocks) engine.RDD[VertexBlock] {
			return g.exchange(sender{s, concat, sendRanks}, s, set.nextRanks)
		},
		done: func(round int, p standing) bool {
			// Without rounding, the mean change is at most this. So a tolerance too small to reach still ends the loop.
			bound := 2 * math.Pow(1-set.resetProb, float64(round))
			return round == set.maxIter || round > 0 && (p.Vertices == 0 || min(p.Change/p.Vertices, bound) < set.tolerance)
		},
	}
	last, p, err := l.run(g, false)
	if err != nil {
		return ranks, err
	}
	return result[float64](l, last, s.vertices(p.scaleRanks, last.vertices))
}

func (p standing) scaleRanks(_ *algo.Task, in inputs) VertexBlock {
	b := in.vertices(0)
	ranks, rows := make([]float64, len(b.IDs)), b.Values.([]float64)
	for i := range ranks {
		ranks[i] = rows[i*rankWidth] * (p.Vertices / p.Total)
	}
	return b.with(Table{Values: ranks, Width: 1})
}

func firstRanks(_ *algo.Task, b VertexBlock, inbox []parcel) VertexBlock {
	rows := make([]float64, 0, len(b.IDs)*rankWidth)
	for _, degree := range sumNumbers[int](b, inbox) {
		rows = append(rows, 1, float64(degree))
	}
	return b.with(Table{Values: rows, Width: rankWidth})
}

func sendRanks(_ *algo.Task, b EdgeBlock) Table {
	rows, out := b.Values.([]float64), make([]float64, len(b.IDs))
	for e, src := range b.Src {
		out[b.Dst[e]] += rows[int(src)*rankWidth] / rows[int(src)*rankWidth+1]
	}
	return Table{Values: out, Width: 1}
}

func (s settings) nextRanks(_ *algo.Task, b VertexBlock, inbox []parcel) VertexBlock {
	old, rows, change, total := b.Values.([]float64), make([]float64, 0, len(b.IDs)*rankWidth), 0.0, 0.0
	for i, sum := range sumNumbers[float64](b, inbox) {
		rank := s.resetProb + (1-s.resetProb)*sum
		change, total = change+math.Abs(rank-old[i*rankWidth]), total+rank
		rows = append(rows, rank, old[i*rankWidth+1])
	}
	b = b.with(Table{Values: rows, Width: rankWidth})
	b.Change, b.Total = change, total
	return b
}
