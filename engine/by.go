package engine

import (
	"reflect"

	"github.com/sluice/sluice/internal/dataflow/op"
	"github.com/sluice/sluice/internal/value/udf"
)

// Measure is a number, or one that may be missing. What is computed from measures leaves out the missing ones.
type Measure interface {
	Number | Optional[int] | Optional[int8] | Optional[int16] | Optional[int32] | Optional[int64] | Optional[uint] |
		Optional[uint8] | Optional[uint16] | Optional[uint32] | Optional[uint64] | Optional[float32] | Optional[float64]
}

// GroupBy gathers the rows of each key, in their order. They must fit in memory. Like the other functions with a key
// function, it takes the keys of a [Pair], and [Partitions] or a [Partitioner].
func GroupBy[T any, K comparable](r RDD[T], key func(T) K, options ...ShuffleOption) RDD[Pair[K, []T]] {
	return wrap[Pair[K, []T]](op.GroupBy(node(r), udf.Of1x1(key), reflect.TypeFor[Pair[K, []T]](), op.Options(options)))
}

// CountBy counts the rows of each key.
func CountBy[T any, K comparable](r RDD[T], key func(T) K, options ...ShuffleOption) RDD[Pair[K, int64]] {
	return wrap[Pair[K, int64]](op.CountBy(node(r), udf.Of1x1(key), reflect.TypeFor[Pair[K, int64]](), op.Options(options)))
}

// StatsBy summarises a value over the rows of each key, without gathering them. For a key whose values are all missing,
// Count and Sum are 0 and the rest is NaN.
func StatsBy[T any, K comparable, V Measure](r RDD[T], key func(T) K, value func(T) V, options ...ShuffleOption) RDD[Pair[K, Summary]] {
	row := reflect.TypeFor[Pair[K, Summary]]()
	return wrap[Pair[K, Summary]](op.StatsBy(node(r), udf.Of1x1(key), udf.Of1x1(value), row, op.Options(options)))
}

// Quantiles returns the exact quantile for each fraction from 0 to 1: that of 0.5 is the median. Between two rows it
// interpolates linearly, as NumPy and pandas do. It computes r once and sorts it, which need not fit in memory.
// If a row is NaN, so is every result. With no values it returns [ErrEmpty].
func Quantiles[T Measure](r RDD[T], fractions ...float64) ([]float64, error) {
	return op.Quantiles(node(r), fractions)
}

// QuantilesBy is [Quantiles] of a value for each key. The values of one key must fit in memory. If all are missing,
// its quantiles are NaN.
func QuantilesBy[T any, K comparable, V Measure](r RDD[T], key func(T) K, value func(T) V, fractions ...float64) RDD[Pair[K, []float64]] {
	row := reflect.TypeFor[Pair[K, []float64]]()
	return wrap[Pair[K, []float64]](op.QuantilesBy(node(r), udf.Of1x1(key), udf.Of1x1(value), row, fractions))
}

// TopPerKey returns, for each key, the n rows with the largest scores, largest first. Scores are in the [Descending]
// order of [SortByKey]. It holds about 2n rows of a key at a time.
func TopPerKey[T any, K, S comparable](r RDD[T], n int, key func(T) K, score func(T) S, options ...ShuffleOption) RDD[T] {
	return wrap[T](op.LeadingPerKey("TopPerKey", node(r), n, udf.Of1x1(key), udf.Of1x1(score), true, op.Options(options)))
}

// BottomPerKey is [TopPerKey] for the smallest scores, smallest first.
func BottomPerKey[T any, K, S comparable](r RDD[T], n int, key func(T) K, score func(T) S, options ...ShuffleOption) RDD[T] {
	return wrap[T](op.LeadingPerKey("BottomPerKey", node(r), n, udf.Of1x1(key), udf.Of1x1(score), false, op.Options(options)))
}

// JoinBy returns each left row with each right row that has an equal key. Unlike a null in SQL, an absent [Optional]
// matches another. It is quickest with the smaller input on the right, as [Join] is.
func JoinBy[L, R any, K comparable](
	left RDD[L], right RDD[R], leftKey func(L) K, rightKey func(R) K, options ...ShuffleOption,
) RDD[Joined[L, R]] {
	return joinBy[Joined[L, R]]("JoinBy", left, right, leftKey, rightKey, options)
}

// LeftOuterJoinBy is [JoinBy] with a row also for each left row that has no match.
func LeftOuterJoinBy[L, R any, K comparable](
	left RDD[L], right RDD[R], leftKey func(L) K, rightKey func(R) K, options ...ShuffleOption,
) RDD[Joined[L, Optional[R]]] {
	return joinBy[Joined[L, Optional[R]]]("LeftOuterJoinBy", left, right, leftKey, rightKey, options)
}

// RightOuterJoinBy is [JoinBy] with a row also for each right row that has no match.
func RightOuterJoinBy[L, R any, K comparable](
	left RDD[L], right RDD[R], leftKey func(L) K, rightKey func(R) K, options ...ShuffleOption,
) RDD[Joined[Optional[L], R]] {
	return joinBy[Joined[Optional[L], R]]("RightOuterJoinBy", left, right, leftKey, rightKey, options)
}

// FullOuterJoinBy is [JoinBy] with a row also for each row of either side that has no match.
func FullOuterJoinBy[L, R any, K comparable](
	left RDD[L], right RDD[R], leftKey func(L) K, rightKey func(R) K, options ...ShuffleOption,
) RDD[Joined[Optional[L], Optional[R]]] {
	return joinBy[Joined[Optional[L], Optional[R]]]("FullOuterJoinBy", left, right, leftKey, rightKey, options)
}

func joinBy[J, L, R, K any](operator string, left RDD[L], right RDD[R], leftKey func(L) K, rightKey func(R) K, options []ShuffleOption) RDD[J] {
	row := reflect.TypeFor[J]()
	return wrap[J](op.JoinBy(operator, node(left), node(right), udf.Of1x1(leftKey), udf.Of1x1(rightKey), row, op.Options(options)))
}
