package graph

import (
	"reflect"

	"github.com/sluice/sluice/engine"
	core "github.com/sluice/sluice/internal/dataflow/graph"
	"github.com/sluice/sluice/internal/value/udf"
)

// Messages is what an edge sends to its two vertices. The zero value sends nothing.
type Messages[M any] struct{ Src, Dst engine.Optional[M] }

// ToSrc sends a message to the edge's source.
func ToSrc[M any](message M) Messages[M] {
	return Messages[M]{Src: engine.Optional[M]{Value: message, Present: true}}
}

// ToDst sends a message to the edge's destination.
func ToDst[M any](message M) Messages[M] {
	return Messages[M]{Dst: engine.Optional[M]{Value: message, Present: true}}
}

// ToBoth sends a message to each end of the edge.
func ToBoth[M any](src, dst M) Messages[M] {
	return Messages[M]{Src: engine.Optional[M]{Value: src, Present: true}, Dst: engine.Optional[M]{Value: dst, Present: true}}
}

// AggregateMessages calls send for each edge, and returns each vertex that got a message with the merge of them all.
// merge must be associative and commutative, and may update and return its first argument. The order of merging depends
// only on the partitioning.
//
// It replaces the edges in g's view; see [Graph.Unpersist].
func AggregateMessages[V, E, M any](
	g Graph[V, E], send func(Triplet[V, E]) Messages[M], merge func(a, b M) M,
) (merged engine.RDD[engine.Pair[int, M]]) {
	core.SetNode(&merged, unwrap(g).AggregateMessages(udf.Of1x1(send), udf.Of2x1(merge), reflect.TypeFor[engine.Pair[int, M]]()))
	return merged
}
