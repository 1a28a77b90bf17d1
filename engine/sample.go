package engine

import (
	"github.com/sluice/sluice/internal/dataflow/op"
	"github.com/sluice/sluice/internal/value/udf"
)

// WithReplacement lets [RDD.Sample] and [RDD.TakeSample] take a row more than once.
var WithReplacement SampleOption = option{op.WithReplacement}

// Sample keeps each row with probability fraction, in order, and keeps the partitioner. [WithReplacement] makes
// fraction the mean number of copies of a row, which may be above 1. The same rows, partitions and seed give the same
// sample.
func (r RDD[T]) Sample(fraction float64, seed int64, options ...SampleOption) RDD[T] {
	return wrap[T](op.Sample(node(r), fraction, seed, op.Options(options)))
}

// RandomSplit returns a data set for each weight. Each row is in exactly one, with a chance in proportion to its
// weight. Each of them computes r, so cache r if it is costly. An action fails if r gives other rows or another order
// than before.
func (r RDD[T]) RandomSplit(weights []float64, seed int64) []RDD[T] {
	var splits []RDD[T]
	for _, n := range op.RandomSplit(node(r), weights, seed) {
		splits = append(splits, wrap[T](n))
	}
	return splits
}

// TakeSample returns n random rows in random order, or all the rows if there are fewer. It computes r twice.
// It takes [WithReplacement].
func (r RDD[T]) TakeSample(n int, seed int64, options ...SampleOption) ([]T, error) {
	rows, err := op.TakeSample(node(r), n, seed, op.Options(options))
	return rows.([]T), err
}

// SampleWeighted keeps each row with probability rate × weight, where the weight is the row's value and rates maps
// the number of its partition to a rate from 0 to 1. A partition that is left out has rate 0, and rate 1 keeps every
// row, whatever its weight. Each partition has a seed of its own, derived from seed, so recomputing gives the same rows.
// It takes [PreservePartitioning] and a [Sampler].
//
// Weights are not normalised, so the rate is not the share kept. A rate outside 0 to 1 or for a partition that does not
// exist, and a weight that is negative or NaN, are errors.
func SampleWeighted[T any](
	r RDD[Pair[T, float32]], rates map[int]float64, seed int64, options ...WeightedOption,
) RDD[Pair[T, float32]] {
	return wrap[Pair[T, float32]](op.SampleWeighted(node(r), rates, seed, op.Options(options)))
}

// Sampler is a [WeightedOption] that replaces the rule by which [SampleWeighted] chooses rows.
type Sampler struct{ sampler }

type sampler = op.Sampler

func (Sampler) forWeighted() {}

// NewSampler makes a [Sampler] that calls f once with all the rows of each partition, the partition's rate, and a
// source of uniform numbers from 0 up to 1 that has the partition's seed. The slice is f's own to reorder or return.
// If f draws from random alone, recomputing gives the same rows.
// It is called even at rate 0, and the partition must fit in memory.
func NewSampler[T any](f func(rows []Pair[T, float32], rate float64, random func() float64) []Pair[T, float32]) Sampler {
	return Sampler{op.NewSampler(udf.Reflect(f))}
}
