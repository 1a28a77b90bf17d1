// Package graph is a property graph in the manner of GraphX, written once for attributes of any type: edges stay where
// they are, and vertex values are shipped to the edges that need them. mllib/graph gives it types, and EM LDA works on
// its blocks.
package graph

import (
	"context"
	"reflect"
	"sync/atomic"

	"github.com/sluice/sluice/internal/dataflow/lineage"
	"github.com/sluice/sluice/internal/dataflow/scheduler"
	"github.com/sluice/sluice/internal/dataflow/storage"
	"github.com/sluice/sluice/internal/value/batch"
)

// Graph is a data set of vertex blocks and one of edge blocks.
type Graph struct {
	vertices *lineage.Node
	// bare is the edges before any values were shipped to them.
	bare *lineage.Node
	// view is the replicated vertex view: bare at first, and once messages have been sent, the edges that carry copies
	// of their vertices' values.
	view atomic.Pointer[lineage.Node]
	// handles keep the data sets from being called dead while the graph is held, so no operator's body may capture one.
	handles [2]*lineage.Node
}

func assemble(vertices, edges *lineage.Node) *Graph {
	g := &Graph{vertices: vertices, bare: edges, handles: [2]*lineage.Node{vertices.Handle(), edges.Handle()}}
	g.view.Store(edges)
	return g
}

// OrUnset returns g, or for nil a graph on which every action fails.
func OrUnset(g *Graph) *Graph {
	if g != nil {
		return g
	}
	return assemble(lineage.OrUnset(nil, reflect.TypeFor[VertexBlock]()), lineage.OrUnset(nil, reflect.TypeFor[EdgeBlock]()))
}

// FromLists returns the graph of a data set with one EdgeList in each partition, and of the vertices that they touch,
// which have no values yet. Persist it before use: both halves are made from the edges.
func FromLists(lists *lineage.Node) *Graph {
	s := named("FromEdges")
	edges := s.edges(layout{lists.Partitions}.edgesOfList, lists)
	return assemble(s.vertices(touchedVertices, s.wanted(edges)), edges)
}

// layout is the number of a graph's vertex blocks.
type layout struct{ blocks int }

func (l layout) edgesOfList(t *lineage.Task, in inputs) EdgeBlock {
	return newEdgeBlock(t, l.blocks, batch.View[EdgeList](in[0])[0])
}

func touchedVertices(t *lineage.Task, in inputs) VertexBlock {
	return newVertexBlock(t.Partition, in.parcels(0), nil)
}

// wanted tells each vertex block which of its ids each edge block touches.
func (s step) wanted(edges *lineage.Node) *lineage.Node {
	return s.deliver(edges, edges.Partitions, func(_ *lineage.Task, in inputs) []parcel {
		return homeward(in.edges(0), Table{Values: in.edges(0).IDs, Width: 1})
	})
}

// WithVertices returns a graph with g's edges and new vertex blocks, which must come from g's messages or vertices.
// Its edges are a data set of their own, so either graph can be released without the other.
func (g *Graph) WithVertices(vertices *lineage.Node) *Graph {
	return assemble(vertices, g.copyEdges())
}

func (g *Graph) copyEdges() *lineage.Node {
	return named("Edges").edges(sameEdges, g.bare)
}

// VertexBlocks returns the data set of VertexBlock.
func (g *Graph) VertexBlocks() *lineage.Node { return g.vertices }

// VertexBlocksAndEdges is VertexBlocks for a job that is to compute the edges too.
func (g *Graph) VertexBlocksAndEdges() *lineage.Node {
	return named("Vertices").vertices(sameVertices, g.vertices, g.bare)
}

// Parts returns the vertices and the edges that the view holds now.
func (g *Graph) Parts() []*lineage.Node { return []*lineage.Node{g.vertices, g.view.Load()} }

// SetNames names the vertices and the edges, and returns g.
func (g *Graph) SetNames(vertices, edges string) *Graph {
	g.vertices.SetName(vertices)
	g.bare.SetName(edges)
	return g
}

// SetOwner records the model that holds g.
func (g *Graph) SetOwner(owner string) {
	g.vertices.SetOwner(owner)
	g.bare.SetOwner(owner)
}

// Persist persists the vertices and the edges, which the view then holds again, and returns g.
func (g *Graph) Persist(level storage.Level) *Graph {
	if level == storage.None {
		g.Unpersist()
		return g
	}
	g.view.Store(g.bare)
	for _, part := range g.Parts() {
		scheduler.Persist(part, level)
	}
	return g
}

// Unpersist releases the vertices and the view's edges. Once values have been shipped, those are no longer the edges
// that were persisted, which then stay: this is SPARK-30503. Release a [Graph.Snapshot] instead.
func (g *Graph) Unpersist() { release(g.Parts()...) }

// Snapshot returns a graph of the same data sets with a view of its own, which holds the edges as they were made.
func (g *Graph) Snapshot() *Graph { return assemble(g.vertices, g.bare) }

// WithContext returns a snapshot whose actions stop when ctx is done.
func (g *Graph) WithContext(ctx context.Context) *Graph {
	return assemble(g.vertices.WithContext(ctx), g.bare.WithContext(ctx))
}

// Checkpoint cuts the lineage of the vertices and of the edges.
func (g *Graph) Checkpoint() error { return checkpoint(g.Snapshot()) }

// Materialize computes the vertices and the edges, in one job.
func (g *Graph) Materialize() error { return materialize(g.Snapshot()) }

// shipped returns edge blocks that carry their vertices' values.
func (g *Graph) shipped() *lineage.Node {
	s := named("ShipVertices")
	return s.edges(attachValues, g.bare, s.deliver(g.vertices, g.bare.Partitions, copyValues))
}

func copyValues(_ *lineage.Task, in inputs) []parcel {
	b := in.vertices(0)
	parcels := make([]parcel, len(b.Routes))
	for i, route := range b.Routes {
		parcels[i] = parcel{route.Block, contents{From: b.Index, Table: b.gather(route.Rows)}}
	}
	return parcels
}

func attachValues(t *lineage.Task, in inputs) EdgeBlock {
	b, arrived := in.edges(0), in.parcels(1)
	if len(arrived) != len(b.Homes) {
		t.Must(errUnsteady)
	}
	if len(arrived) > 0 {
		if b.Table = concat(arrived); b.batch().Len != len(b.IDs)*b.Width {
			t.Must(errUnsteady)
		}
	}
	return b
}
