// Package vec holds the inner loops of the algorithms, on flat row-major arrays. Each kernel does a whole row or
// panel of work in one call, so that a faster body can replace it without touching its callers.
package vec

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mathext"
)

// Row returns row i of a matrix whose rows have the given width.
func Row[T any](matrix []T, i, width int) []T {
	return matrix[i*width : (i+1)*width : (i+1)*width]
}

// Gather returns a new matrix of the chosen rows.
func Gather[T any](matrix []T, rows []int32, width int) []T {
	out := make([]T, len(rows)*width)
	for i, row := range rows {
		copy(Row(out, i, width), Row(matrix, int(row), width))
	}
	return out
}

// Dot32 returns x·y, summed in order in single precision, which is how Spark scores a pair of factors.
func Dot32(x, y []float32) float32 {
	var sum float32
	for i, v := range x {
		sum += float32(v * y[i]) // The conversion forbids a fused multiply-add.
	}
	return sum
}

// Responsibilities is the inner loop of both LDA optimisers. For each i, with r the row rows[i] of matrix and
// s = counts[i] / (x·r), it adds s·r to xSum and, unless rowSums is nil, s·x to the same row of rowSums.
func Responsibilities(x, matrix []float64, rows []int32, counts, xSum, rowSums []float64) {
	const floor = 1e-100 // Keeps s finite when every product underflows.
	k := len(x)
	for i, row := range rows {
		r := Row(matrix, int(row), k)
		s := counts[i] / (floats.Dot(x, r) + floor)
		floats.AddScaled(xSum, s, r)
		if rowSums != nil {
			floats.AddScaled(Row(rowSums, int(row), k), s, x)
		}
	}
}

// ExpDigamma sets dst[i] to exp(ψ(x[i])) · scale[i].
func ExpDigamma(dst, x, scale []float64) {
	for i, v := range x {
		dst[i] = math.Exp(mathext.Digamma(v)) * scale[i]
	}
}
