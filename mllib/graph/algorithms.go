package graph

import (
	"reflect"

	"github.com/sluice/sluice/engine"
	core "github.com/sluice/sluice/internal/dataflow/graph"
	"github.com/sluice/sluice/internal/value/udf"
)

// Pregel gives every vertex the initial message, and then runs rounds until no message is sent. In each, the edges of
// the vertices that just got a message send theirs, as in [AggregateMessages], and program gives each vertex that gets
// one its new value. It takes [MaxIter] and [ActiveDirection].
//
// It runs at once, and computes g only once. The result is persisted, and nothing else is left, even after a failure.
func Pregel[V, E, M any](
	g Graph[V, E], initial M, program func(id int, value V, message M) V,
	send func(Triplet[V, E]) Messages[M], merge func(a, b M) M, options ...Option,
) (Graph[V, E], error) {
	result, err := unwrap(g).Pregel([]M{initial}, udf.Of3x1(program), udf.Of1x1(send), udf.Of2x1(merge), options)
	return wrap[V, E](result), err
}

// PageRank returns each vertex's rank. As in GraphX, the mean rank is 1, attributes play no part, and an edge that is
// given twice counts twice. It takes [ResetProb], [Tolerance] and [MaxIter], and persists as [Pregel] does.
func PageRank[V, E any](g Graph[V, E], options ...Option) (ranks engine.RDD[engine.Pair[int, float64]], err error) {
	n, err := unwrap(g).PageRank(options, reflect.TypeFor[engine.Pair[int, float64]]())
	core.SetNode(&ranks, n)
	return ranks, err
}

// ConnectedComponents returns each vertex with the lowest id that it is connected to, by edges in either direction.
// It persists as [Pregel] does.
func ConnectedComponents[V, E any](g Graph[V, E]) (labels engine.RDD[engine.Pair[int, int]], err error) {
	n, err := unwrap(g).ConnectedComponents(reflect.TypeFor[engine.Pair[int, int]]())
	core.SetNode(&labels, n)
	return labels, err
}

// Option is a trailing setting of an algorithm. One that does not apply is an error.
type Option = core.Option

// MaxIter stops an algorithm after n rounds of messages. By default there is no limit.
func MaxIter(n int) Option { return core.MaxIter(n) }

// ResetProb is the chance that PageRank's walk jumps to a random vertex instead of following an edge. The default is 0.15.
func ResetProb(p float64) Option { return core.ResetProb(p) }

// Tolerance stops PageRank once a round changes the ranks by less than this on average. The default is 1e-6.
func Tolerance(change float64) Option { return core.Tolerance(change) }

// ActiveDirection says which ends of an edge must have just got a message for Pregel to call send. The default is [Either].
func ActiveDirection(d Direction) Option { return core.ActiveDirection(d) }

// Direction picks ends of an edge.
type Direction = core.Direction

const (
	// Either is the source or the destination.
	Either = core.Either
	// Out is the source.
	Out = core.Out
	// In is the destination.
	In = core.In
	// Both is the source and the destination.
	Both = core.Both
)
