package graph

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/engine/algo"
)

// Blocks is a graph whose attributes have types known only at run time: a data set of vertex blocks and one of edge
// blocks. It is for authors of algorithms that work on whole blocks, as LDA's EM does, and it is the compiled body of
// each generic function of this package, which a cell interprets.
type Blocks struct {
	vertices engine.RDD[VertexBlock]
	// edges are as they were made, before any values were shipped to them.
	edges engine.RDD[EdgeBlock]
	// shipped, once messages have been sent, is the edges that carry copies of their vertices' values.
	shipped atomic.Pointer[engine.RDD[EdgeBlock]]
}

func assemble(vertices engine.RDD[VertexBlock], edges engine.RDD[EdgeBlock]) *Blocks {
	return &Blocks{vertices: vertices, edges: edges}
}

// BlocksOfLists returns the graph of a data set with one list in each partition, and of the vertices that they touch,
// which have no values yet. It is for [Blocks.SumMessages]. Persist it before use: both halves are made from the edges.
func BlocksOfLists(lists engine.RDD[EdgeList]) *Blocks {
	s := named("FromEdges")
	edges := s.edges(layout{lists.NumPartitions()}.edgesOfList, lists)
	return assemble(s.vertices(touchedVertices, s.wanted(edges)), edges)
}

// layout is the number of a graph's vertex blocks.
type layout struct{ blocks int }

func (l layout) edgesOfList(t *algo.Task, in inputs) EdgeBlock {
	return newEdgeBlock(t, l.blocks, in[0].([]EdgeList)[0]).byDestination()
}

func touchedVertices(t *algo.Task, in inputs) VertexBlock {
	return newVertexBlock(t.Partition, in.parcels(0), nil)
}

// wanted tells each vertex block which of its ids each edge block touches.
func (s step) wanted(edges engine.RDD[EdgeBlock]) engine.RDD[parcel] {
	return s.deliver(edges, edges.NumPartitions(), func(_ *algo.Task, in inputs) []addressed {
		return homeward(in.edges(0), Table{Values: in.edges(0).IDs, Width: 1})
	})
}

// WithVertices returns a graph with g's edges and new vertex blocks, which must come from g's messages or vertices.
// Its edges are a data set of their own, so either graph can be released without the other.
func (g *Blocks) WithVertices(vertices engine.RDD[VertexBlock]) *Blocks {
	return assemble(vertices, g.copyEdges())
}

func (g *Blocks) copyEdges() engine.RDD[EdgeBlock] { return named("Edges").edges(sameEdges, g.edges) }

// VertexBlocks returns the data set of the vertices.
func (g *Blocks) VertexBlocks() engine.RDD[VertexBlock] { return g.vertices }

// EdgeBlocks returns the data set of the edges.
func (g *Blocks) EdgeBlocks() engine.RDD[EdgeBlock] { return g.edges }

// Parts returns the vertices and the edges, which makes g an [algo.Round].
func (g *Blocks) Parts() []algo.Dataset { return []algo.Dataset{g.vertices, g.edges} }

// View returns g as GraphX sees it, through its replicated vertex view. Shipping values to the edges replaces the
// view's edges with ones that were never persisted, so releasing it leaks those that were: this is SPARK-30503.
func (g *Blocks) View() algo.Round { return view{g} }

type view struct{ g *Blocks }

func (v view) Parts() []algo.Dataset {
	return []algo.Dataset{v.g.vertices, *cmp.Or(v.g.shipped.Load(), &v.g.edges)}
}

// Snapshot returns a graph of the same data sets, whose view holds the edges as they were made.
func (g *Blocks) Snapshot() *Blocks { return assemble(g.vertices, g.edges) }

// WithContext returns a snapshot whose actions stop when ctx is done.
func (g *Blocks) WithContext(ctx context.Context) *Blocks {
	return assemble(g.vertices.WithContext(ctx), g.edges.WithContext(ctx))
}

// SetNames names the vertices and the edges, and returns g.
func (g *Blocks) SetNames(vertices, edges string) *Blocks {
	g.vertices.SetName(vertices)
	g.edges.SetName(edges)
	return g
}

// Persist persists the vertices and the edges, which the view then holds again, and returns g.
func (g *Blocks) Persist(level engine.Level) *Blocks {
	if level == engine.NotPersisted {
		algo.Release(g.Parts()...)
		return g
	}
	g.shipped.Store(nil)
	g.vertices.Persist(level)
	g.edges.Persist(level)
	return g
}

// String gives the number of partitions, or why every action will fail.
func (g *Blocks) String() string {
	switch err := cmp.Or(algo.Err(g.vertices), algo.Err(g.edges)); {
	case g.edges.Context() == nil:
		return "unset"
	case err != nil:
		return "will fail: " + err.Error()
	case g.edges.NumPartitions() == 1:
		return "1 partition"
	}
	return fmt.Sprintf("%d partitions", g.edges.NumPartitions())
}

// attachFunc makes an edge block's table from the parcels of its homes, of which there is at least one.
type attachFunc func([]parcel) Table

// withValues returns edge blocks that carry their vertices' values.
func (g *Blocks) withValues(attach attachFunc) engine.RDD[EdgeBlock] {
	s := named("ShipVertices")
	return s.edges(attach.edges, g.edges, s.deliver(g.vertices, g.edges.NumPartitions(), shipValues))
}

func shipValues(_ *algo.Task, in inputs) []addressed {
	b := in.vertices(0)
	parcels := make([]addressed, len(b.Routes))
	for i, route := range b.Routes {
		p := parcel{From: b.Index, Digest: route.Digest, Table: b.Table, Rows: route.Rows}
		if 2*len(route.Rows) < len(b.IDs) { // A route that needs most of the block shares it.
			p = p.Compact()
		}
		parcels[i] = addressed{Key: route.Block, Value: p}
	}
	return parcels
}

func (attach attachFunc) edges(t *algo.Task, in inputs) EdgeBlock {
	b, arrived := in.edges(0), in.parcels(1)
	if !slices.EqualFunc(arrived, b.Homes, func(p parcel, home Home) bool { return p.Digest == home.Digest }) {
		t.Must(errUnsteady)
	}
	if len(arrived) > 0 {
		b.Table = attach(arrived)
	}
	return b
}
