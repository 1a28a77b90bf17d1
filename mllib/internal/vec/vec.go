// Package vec holds the inner loops of the algorithms, on flat row-major arrays. Each kernel does a whole row or
// panel of work in one call, so that a faster body can replace it without touching its callers.
package vec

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
