package graph

import (
	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/internal/dataflow/lineage"
	"github.com/sluice/sluice/internal/value/udf"
)

// MapVertices returns the graph in which each vertex has f of its id and value. Like every graph made from another, it
// has data sets of its own, so either graph can be released without the other.
func MapVertices[V, E, W any](g Graph[V, E], f func(id int, value V) W) Graph[W, E] {
	return wrap[W, E](unwrap(g).MapVertices(udf.Of2x1(f)))
}

// MapEdges returns the graph in which each edge carries f of it.
func MapEdges[V, E, F any](g Graph[V, E], f func(Edge[E]) F) Graph[V, F] {
	return wrap[V, F](unwrap(g).MapEdges("MapEdges", udf.Of1x1(f)))
}

// MapTriplets is [MapEdges] for a function that needs the values of the vertices.
func MapTriplets[V, E, F any](g Graph[V, E], f func(Triplet[V, E]) F) Graph[V, F] {
	return wrap[V, F](unwrap(g).MapEdges("MapTriplets", udf.Of1x1(f)))
}

// JoinVertices returns the graph in which each vertex with a row in the table has f of its id, its value and the row's.
// The others keep their values. Rows for unknown ids are passed over, and two for one vertex are an error.
func JoinVertices[V, E, U any](g Graph[V, E], table engine.RDD[engine.Pair[int, U]], f func(id int, value V, other U) V) Graph[V, E] {
	return wrap[V, E](unwrap(g).JoinVertices(lineage.Of(table), udf.Of3x1(f)))
}

// OuterJoinVertices is [JoinVertices] with a call for every vertex, so the type of the values may change.
func OuterJoinVertices[V, E, U, W any](
	g Graph[V, E], table engine.RDD[engine.Pair[int, U]], f func(id int, value V, other engine.Optional[U]) W,
) Graph[W, E] {
	return wrap[W, E](unwrap(g).OuterJoinVertices(lineage.Of(table), udf.Of3x1(f)))
}
