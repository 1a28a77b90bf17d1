package engine

import (
	"reflect"

	"github.com/sluice/sluice/internal/dataflow/op"
)

// Joined holds the values that a join matched.
type Joined[V, W any] = struct {
	Left  V
	Right W
}

// Optional is a side of an outer join. If it is not present, its value is the zero value.
type Optional[T any] = struct {
	Value   T
	Present bool
}

// Join returns a row for each left and right row with equal keys. It is quickest with the smaller input on the right,
// and the right values of one key must fit in memory. It takes [Partitions] or a [Partitioner], as do all joins.
func Join[K comparable, V, W any](
	left RDD[Pair[K, V]], right RDD[Pair[K, W]], options ...ShuffleOption,
) RDD[Pair[K, Joined[V, W]]] {
	row := reflect.TypeFor[Pair[K, Joined[V, W]]]()
	return wrap[Pair[K, Joined[V, W]]](op.Join(node(left), node(right), row, op.Options(options)))
}

// LeftOuterJoin is [Join] with a row also for each left row that has no match.
func LeftOuterJoin[K comparable, V, W any](
	left RDD[Pair[K, V]], right RDD[Pair[K, W]], options ...ShuffleOption,
) RDD[Pair[K, Joined[V, Optional[W]]]] {
	row := reflect.TypeFor[Pair[K, Joined[V, Optional[W]]]]()
	return wrap[Pair[K, Joined[V, Optional[W]]]](op.LeftOuterJoin(node(left), node(right), row, op.Options(options)))
}

// RightOuterJoin is [Join] with a row also for each right row that has no match.
func RightOuterJoin[K comparable, V, W any](
	left RDD[Pair[K, V]], right RDD[Pair[K, W]], options ...ShuffleOption,
) RDD[Pair[K, Joined[Optional[V], W]]] {
	row := reflect.TypeFor[Pair[K, Joined[Optional[V], W]]]()
	return wrap[Pair[K, Joined[Optional[V], W]]](op.RightOuterJoin(node(left), node(right), row, op.Options(options)))
}

// FullOuterJoin is [Join] with a row also for each row of either side that has no match.
func FullOuterJoin[K comparable, V, W any](
	left RDD[Pair[K, V]], right RDD[Pair[K, W]], options ...ShuffleOption,
) RDD[Pair[K, Joined[Optional[V], Optional[W]]]] {
	row := reflect.TypeFor[Pair[K, Joined[Optional[V], Optional[W]]]]()
	return wrap[Pair[K, Joined[Optional[V], Optional[W]]]](op.FullOuterJoin(node(left), node(right), row, op.Options(options)))
}

// Cogroup gathers the values that each key has on each side, in row order. A side without the key is nil.
func Cogroup[K comparable, V, W any](
	left RDD[Pair[K, V]], right RDD[Pair[K, W]], options ...ShuffleOption,
) RDD[Pair[K, Joined[[]V, []W]]] {
	row := reflect.TypeFor[Pair[K, Joined[[]V, []W]]]()
	return wrap[Pair[K, Joined[[]V, []W]]](op.Cogroup(node(left), node(right), row, op.Options(options)))
}

// SubtractByKey returns the left rows whose key is not on the right. By default it is partitioned as left is.
func SubtractByKey[K comparable, V, W any](left RDD[Pair[K, V]], right RDD[Pair[K, W]], options ...ShuffleOption) RDD[Pair[K, V]] {
	return wrap[Pair[K, V]](op.SubtractByKey(node(left), node(right), op.Options(options)))
}
