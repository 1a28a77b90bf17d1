package engine

import "github.com/sluice/sluice/internal/dataflow/op"

// Number is any integer or floating-point type.
type Number interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~uintptr | ~float32 | ~float64
}

// Sum returns the sum of the rows, or 0 if there are none. A sum of integers is exact, and an error if T cannot hold
// it. Floating-point numbers are added as float64, with compensation for rounding.
func Sum[T Number](r RDD[T]) (T, error) {
	one, err := op.Sum(node(r))
	return one.([]T)[0], err
}

// Summary describes some numbers. If one is NaN, so is every field but Count. If there are none, Sum and Mean are 0,
// Min is +Inf, Max is -Inf and the rest are NaN, as in Spark.
type Summary struct {
	Count               int64
	Sum, Mean, Min, Max float64
	// Variance and Stdev divide by Count.
	Variance, Stdev float64
	// SampleVariance and SampleStdev divide by Count-1.
	SampleVariance, SampleStdev float64
}

// Stats summarises the rows in one pass.
func Stats[T Number](r RDD[T]) (Summary, error) {
	s, err := op.Stats("Stats", node(r))
	return Summary(s), err
}

// Histogram is [HistogramEdges] with up to 100,000 buckets of equal width, from the smallest row to the largest.
// It computes r twice. If all rows are equal there is one bucket. No rows, a NaN or an infinity is an error.
func Histogram[T Number](r RDD[T], buckets int) (edges []float64, counts []int64, err error) {
	return op.Histogram(node(r), buckets)
}

// HistogramEdges counts the rows from each edge up to but not including the next. The last bucket includes its upper
// edge. The edges must increase. Rows outside them, and NaN, are not counted.
func HistogramEdges[T Number](r RDD[T], edges []float64) ([]int64, error) {
	return op.HistogramEdges(node(r), edges)
}
