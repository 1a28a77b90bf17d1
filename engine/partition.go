package engine

import (
	"cmp"

	"github.com/sluice/sluice/internal/dataflow/op"
	"github.com/sluice/sluice/internal/value/udf"
)

// Partitioner assigns keys to partitions. It is also a [ShuffleOption] of the operations by key, such as [ReduceByKey]
// and [Join], which do not shuffle an input that already has their partitioner.
type Partitioner struct{ partitioner }

type partitioner = op.Partitioner

func (Partitioner) forShuffle() {}

// NumPartitions returns the number of partitions.
func (p Partitioner) NumPartitions() int { return p.partitioner.NumPartitions() }

// Equal reports whether p and q are known to put every key in the same partition.
// That is so for hash partitioners of one size, and for range partitioners with the same bounds.
func (p Partitioner) Equal(q Partitioner) bool { return p.partitioner.Equal(q.partitioner) }

// String gives the kind and the number of partitions.
func (p Partitioner) String() string { return p.partitioner.String() }

// HashPartitioner spreads keys over n partitions by a hash that is the same in every process.
// A key k of type int or int32 from 0 to n-1 goes to partition k.
func HashPartitioner(n int) Partitioner { return Partitioner{op.HashPartitioner(n)} }

// NewPartitioner sends each key to partition f(key), which must be from 0 to n-1.
// Two data sets are partitioned alike only if they use the result of the same call.
func NewPartitioner[K comparable](n int, f func(K) int) Partitioner {
	return Partitioner{op.NewPartitioner(n, udf.Of1x1(f))}
}

// RangePartitioner makes one more partition than there are bounds, which must increase. A key goes to the partition
// of the first bound that it does not exceed. [RangeBounds] and [WeightedRangeBounds] choose bounds from data.
func RangePartitioner[K cmp.Ordered](bounds []K) Partitioner {
	return Partitioner{op.RangePartitioner(bounds)}
}

// RangeBounds returns bounds that cut the keys of r into n ranges with about equally many rows, or into fewer if keys
// are few. It runs a job that reads r once, and draws nothing at random.
// A key is never split, so one heavy key makes its range heavy.
func RangeBounds[K cmp.Ordered, V any](r RDD[Pair[K, V]], n int) ([]K, error) {
	bounds, err := op.RangeBounds(node(r), n, false)
	return bounds.([]K), err
}

// WeightedRangeBounds is [RangeBounds] for ranges of about equal total weight. Each row's value is its weight, which
// must be finite and not negative.
func WeightedRangeBounds[K cmp.Ordered, W ~int | ~int32 | ~int64 | ~float32 | ~float64](r RDD[Pair[K, W]], n int) ([]K, error) {
	bounds, err := op.RangeBounds(node(r), n, true)
	return bounds.([]K), err
}

// Partitioner returns the partitioner that placed the keys of r, and whether there is one.
func (r RDD[T]) Partitioner() (Partitioner, bool) {
	p, ok := op.PartitionerOf(node(r))
	return Partitioner{p}, ok
}

// PartitionBy moves each row to the partition of its key. Rows keep their relative order.
func PartitionBy[K comparable, V any](r RDD[Pair[K, V]], p Partitioner) RDD[Pair[K, V]] {
	return wrap[Pair[K, V]](op.PartitionBy(node(r), p.partitioner))
}

// Repartition deals the rows evenly to n partitions, through a shuffle.
func (r RDD[T]) Repartition(n int) RDD[T] { return wrap[T](op.Repartition(node(r), n)) }
