// Package graph holds property graphs and algorithms on them, in the manner of Spark's GraphX.
//
// A graph is two data sets, its vertices and its edges. Edges stay in the partitions that they came in, and the values
// of vertices are shipped to the edges that need them. Making or transforming a graph runs no job and persists nothing.
package graph

import (
	"context"
	"fmt"
	"reflect"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/engine/algo"
)

// A site names the line that called this package, which may be that of another library.
var _ = algo.HelperPackage()

// Graph is a directed graph with a V on each vertex and an E on each edge. A vertex's id is any int, and two vertices
// may have several edges. It is a small handle, and every action on the zero Graph fails.
type Graph[V, E any] struct {
	_ [0]*Triplet[V, E] // Makes a conversion between attribute types a compile error.
	g *Blocks
}

// Edge runs from the vertex Src to the vertex Dst.
type Edge[E any] struct {
	Src, Dst int
	Attr     E
}

// Triplet is an edge with the values of its vertices.
type Triplet[V, E any] struct {
	Src, Dst         int
	Attr             E
	SrcAttr, DstAttr V
}

// Cells interpret the generic functions of this package from source, as they do the engine's, so each is a line or two.

func wrap[V, E any](g *Blocks) Graph[V, E] { return Graph[V, E]{g: g} }

func unwrap[V, E any](g Graph[V, E]) *Blocks {
	if g.g == nil {
		return new(Blocks) // Its data sets are unset.
	}
	return g.g
}

func partitioned[T any](r engine.RDD[T]) engine.RDD[T] {
	if r.NumPartitions() == 0 {
		return r.Repartition(1)
	}
	return r
}

// FromEdges returns the graph of the edges and of the vertices that they touch, each of which has the value. Both are
// made from the edges, so persist the graph if you use both.
func FromEdges[V, E any](edges engine.RDD[Edge[E]], value V) Graph[V, E] {
	return wrap[V, E](BlocksOfRows("FromEdges", nil, partitioned(edges), []V{value}))
}

// New is [FromEdges] with vertices, which need have no edge. One that only edges mention has the value missing, and
// one that is listed twice is an error.
func New[V, E any](vertices engine.RDD[engine.Pair[int, V]], edges engine.RDD[Edge[E]], missing V) Graph[V, E] {
	return wrap[V, E](BlocksOfRows("graph.New", vertices, partitioned(edges), []V{missing}))
}

// Vertices returns each vertex's id and value.
func (g Graph[V, E]) Vertices() engine.RDD[engine.Pair[int, V]] {
	return algo.Define[engine.Pair[int, V]](unwrap(g).Vertices())
}

// Edges returns the edges, in the order given.
func (g Graph[V, E]) Edges() engine.RDD[Edge[E]] { return algo.Define[Edge[E]](unwrap(g).Edges()) }

// Triplets returns the edges with the values of their vertices, in the order given.
func (g Graph[V, E]) Triplets() engine.RDD[Triplet[V, E]] {
	return algo.Define[Triplet[V, E]](unwrap(g).Triplets())
}

// InDegrees returns each vertex's number of incoming edges, which may be zero.
func (g Graph[V, E]) InDegrees() engine.RDD[engine.Pair[int, int]] {
	return unwrap(g).Degrees("InDegrees", In)
}

// OutDegrees returns each vertex's number of outgoing edges, which may be zero.
func (g Graph[V, E]) OutDegrees() engine.RDD[engine.Pair[int, int]] {
	return unwrap(g).Degrees("OutDegrees", Out)
}

// Degrees returns the sum of each vertex's in-degree and out-degree.
func (g Graph[V, E]) Degrees() engine.RDD[engine.Pair[int, int]] {
	return unwrap(g).Degrees("Degrees", Either)
}

// SetName names g's data sets "name vertices" and "name edges", and returns g.
func (g Graph[V, E]) SetName(name string) Graph[V, E] {
	return wrap[V, E](unwrap(g).SetNames(name+" vertices", name+" edges"))
}

// WithContext returns a handle to the same graph whose actions and algorithms stop when ctx is done.
func (g Graph[V, E]) WithContext(ctx context.Context) Graph[V, E] {
	return wrap[V, E](unwrap(g).WithContext(ctx))
}

// Cache is Persist(engine.MemoryOnly).
func (g Graph[V, E]) Cache() Graph[V, E] { return g.Persist(engine.MemoryOnly) }

// Persist keeps the vertices and the edges once they have been computed, and returns g. It runs no job.
func (g Graph[V, E]) Persist(level engine.Level) Graph[V, E] {
	return wrap[V, E](unwrap(g).Persist(level))
}

// Materialize computes the vertices and the edges in one job, so that a persisted graph no longer needs the graph that
// it was made from.
func (g Graph[V, E]) Materialize() error { return algo.Materialize(unwrap(g).Parts()...) }

// Checkpoint is [engine.RDD.Checkpoint] for the vertices and the edges.
func (g Graph[V, E]) Checkpoint() error {
	if err := unwrap(g).VertexBlocks().Checkpoint(); err != nil {
		return err
	}
	return unwrap(g).EdgeBlocks().Checkpoint()
}

// Unpersist releases the vertices and the edges, and returns g.
func (g Graph[V, E]) Unpersist() Graph[V, E] { return g.Persist(engine.NotPersisted) }

// UnpersistView is GraphX's Unpersist, for reproducing its leak, SPARK-30503. A graph there reaches its edges through
// a view, in which [AggregateMessages] replaces them with ones that were never persisted. After that, this frees no edges.
func (g Graph[V, E]) UnpersistView() { algo.Release(unwrap(g).View().Parts()...) }

// Snapshot returns a handle to the same data sets with a view of its own, which holds the edges that Persist keeps.
// That matters only to [Graph.UnpersistView].
func (g Graph[V, E]) Snapshot() Graph[V, E] { return wrap[V, E](unwrap(g).Snapshot()) }

// String gives the attribute types and the partitions. It runs no job.
func (g Graph[V, E]) String() string {
	return fmt.Sprintf("Graph[%s, %s] (%s)", reflect.TypeFor[V](), reflect.TypeFor[E](), unwrap(g))
}
