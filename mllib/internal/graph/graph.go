// Package graph is a property graph on the engine, in the manner of GraphX: edges stay where they are, and vertex
// values are shipped to the edges that need them.
package graph

import (
	"context"
	"slices"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/internal/site"
	"github.com/sluice/sluice/mllib/internal/flow"
	"github.com/sluice/sluice/mllib/internal/vec"
)

// Graph has a row of V on each vertex and an E on each edge. It is not safe for concurrent use, because sending
// messages changes its view.
type Graph[V, E any] struct {
	vertices engine.RDD[VertexBlock[V]]
	view     view[V, E]
	// bare is the edges before any values were shipped to them.
	bare engine.RDD[EdgeBlock[V, E]]
}

// view is the replicated vertex view: the edges, and whether they carry copies of their vertices' values.
type view[V, E any] struct {
	edges   engine.RDD[EdgeBlock[V, E]]
	shipped bool
}

// FromEdges returns the graph of the edges, partitioned as they are, and of the vertices that they touch, which have
// no values yet. Persist it before use: both halves are made from the edges.
func FromEdges[V, E any](lists engine.RDD[EdgeList[E]]) *Graph[V, E] {
	n := lists.NumPartitions()
	edges := flow.Gather(lists, func(ctx context.Context, index int, lists []EdgeList[E]) (EdgeBlock[V, E], error) {
		return newEdgeBlock[V](ctx, index, n, lists)
	})
	wanted := engine.FlatMap(edges, func(b EdgeBlock[V, E]) []flow.Parcel[fromBlock[int]] { return homeward(b, b.IDs, 1) })
	vertices := flow.Gather(flow.Deliver(wanted, n), newVertexBlock[V])
	return &Graph[V, E]{vertices: vertices, view: view[V, E]{edges: edges}, bare: edges}
}

// WithVertices returns a graph with g's edges and new vertex values, which must come from g's messages or vertices.
// Its edges are a data set of their own, so either graph can be released without the other.
func (g *Graph[V, E]) WithVertices(vertices engine.RDD[VertexBlock[V]]) *Graph[V, E] {
	site.Helper()
	edges := engine.Map(g.bare, func(b EdgeBlock[V, E]) EdgeBlock[V, E] { return b })
	return &Graph[V, E]{vertices: vertices, view: view[V, E]{edges: edges}, bare: edges}
}

// Vertices returns the vertex blocks.
func (g *Graph[V, E]) Vertices() engine.RDD[VertexBlock[V]] { return g.vertices }

// Edges returns the edge blocks that the view holds now.
func (g *Graph[V, E]) Edges() engine.RDD[EdgeBlock[V, E]] { return g.view.edges }

// Persist names and persists the vertices and the view's edges, and returns g.
func (g *Graph[V, E]) Persist(verticesName, edgesName string) *Graph[V, E] {
	site.Helper()
	g.vertices.SetName(verticesName).Persist(engine.MemoryAndDisk)
	g.view.edges.SetName(edgesName).Persist(engine.MemoryAndDisk)
	return g
}

// Materialize computes the vertices and the view's edges, in one job.
func (g *Graph[V, E]) Materialize() error {
	_, err := engine.ZipPartitions(g.view.edges, g.vertices,
		func([]EdgeBlock[V, E], []VertexBlock[V]) []bool { return nil }).Count()
	return err
}

// Checkpoint cuts the lineage of the vertices and of the view's edges.
func (g *Graph[V, E]) Checkpoint() error {
	if err := g.vertices.Checkpoint(); err != nil {
		return err
	}
	return g.view.edges.Checkpoint()
}

// Unpersist releases the vertices and the view's edges. Once values have been shipped, those are no longer the edges
// that were persisted, which then stay: this is SPARK-30503. Release a [Graph.Snapshot] taken beforehand instead.
func (g *Graph[V, E]) Unpersist() {
	g.vertices.Unpersist()
	g.view.edges.Unpersist()
}

// Snapshot returns a graph that holds the data sets which g holds now, whatever becomes of g's view.
func (g *Graph[V, E]) Snapshot() *Graph[V, E] {
	snapshot := *g
	return &snapshot
}

// ship replaces the view's edges with ones that carry their vertices' values.
func (g *Graph[V, E]) ship() {
	if g.view.shipped {
		return
	}
	copies := engine.FlatMap(g.vertices, func(b VertexBlock[V]) []flow.Parcel[[]V] {
		parcels := make([]flow.Parcel[[]V], len(b.Routes))
		for i, route := range b.Routes {
			parcels[i] = flow.Parcel[[]V]{Key: route.Block, Value: vec.Gather(b.Values, route.Rows, b.Width)}
		}
		return parcels
	})
	edges := flow.Receive(g.view.edges, flow.Deliver(copies, g.view.edges.NumPartitions()),
		func(_ context.Context, b EdgeBlock[V, E], copies [][]V) (EdgeBlock[V, E], error) {
			b.Values = slices.Concat(copies...)
			return b, nil
		})
	g.view = view[V, E]{edges: edges, shipped: true}
}

// Messages says what each edge sends to its vertices, and how a vertex combines what it gets.
type Messages[V, E, M any] struct {
	// Width is the length of a message.
	Width int
	// NeedValues ships the vertices' values to the edges before Send is called.
	NeedValues bool
	// Send merges a block's messages into out, which starts as a row of zeros for each of the block's IDs.
	Send func(ctx context.Context, edges EdgeBlock[V, E], out []M) error
	// Merge adds a message to sum, which starts as zeros.
	Merge func(sum, message []M)
}

// AggregateMessages returns each vertex's merged messages, in blocks laid out like g's vertices. The order of merging
// depends only on the partitioning.
func AggregateMessages[V, E, M any](g *Graph[V, E], m Messages[V, E, M]) engine.RDD[VertexBlock[M]] {
	site.Helper()
	if m.NeedValues {
		g.ship()
	}
	sent := engine.TryMapPartitions(g.view.edges,
		func(ctx context.Context, _ int, blocks []EdgeBlock[V, E]) ([]flow.Parcel[fromBlock[M]], error) {
			out := make([]M, len(blocks[0].IDs)*m.Width)
			if err := m.Send(ctx, blocks[0], out); err != nil {
				return nil, err
			}
			return homeward(blocks[0], out, m.Width), nil
		})
	return flow.Receive(g.vertices, flow.Deliver(sent, g.vertices.NumPartitions()),
		func(_ context.Context, b VertexBlock[V], inbox []fromBlock[M]) (VertexBlock[M], error) {
			return mergeMessages(b, inbox, m.Width, m.Merge), nil
		})
}
