package vec

// Stride returns the width that rows of k factors are padded to, with zeros, for [Normal.AddFast] and [Conjugate].
func Stride(k int) int {
	if k <= narrowWidth {
		return narrowWidth
	}
	return (k + tileColumns - 1) / tileColumns * tileColumns
}

const (
	// narrowWidth is the most unknowns whose equations fit in the vector registers.
	narrowWidth = 10
	// Wider equations are summed a tile at a time.
	tileRows, tileColumns = 4, 16
)

// The kernels below read the chosen rows of a row-major matrix. Those in assembly do not check that the rows exist.

// rowDotsGo sets dst[i] to weights[i] times the dot product of x and row rows[i]. The rows are as wide as x.
func rowDotsGo(dst, matrix []float32, rows []int32, weights, x []float32) {
	for i, row := range rows {
		var sum float32
		for j, v := range Row(matrix, int(row), len(x)) {
			sum += v * x[j]
		}
		dst[i] = weights[i] * sum
	}
}

// addRowsGo adds weights[i] times row rows[i] to dst. The rows are as wide as dst.
func addRowsGo(dst, matrix []float32, rows []int32, weights []float32) {
	for i, row := range rows {
		weight := weights[i]
		for j, v := range Row(matrix, int(row), len(dst)) {
			dst[j] += weight * v
		}
	}
}

// narrowSums holds Σ w·y·yᵀ and Σ t·y for rows y of narrowWidth.
type narrowSums struct {
	// a is valid on and above the diagonal.
	a [narrowWidth][narrowWidth]float32
	b [narrowWidth]float32
}

// sumNarrowGo takes empty weights to be all one.
func sumNarrowGo(sums *narrowSums, matrix []float32, rows []int32, weights, targets []float32) {
	*sums = narrowSums{}
	for e, row := range rows {
		y := (*[narrowWidth]float32)(matrix[int(row)*narrowWidth:])
		weight := float32(1)
		if len(weights) > 0 {
			weight = weights[e]
		}
		for i, v := range y {
			sums.b[i] += targets[e] * v
			for j, weighted := i, weight*v; j < narrowWidth; j++ {
				sums.a[i][j] += weighted * y[j]
			}
		}
	}
}

type tileSums [tileRows][tileColumns]float32

// sumTileGo sets sums to the part of Σ w·y·yᵀ that starts at (top, left).
func sumTileGo(sums *tileSums, matrix []float32, rows []int32, weights []float32, width, top, left int) {
	*sums = tileSums{}
	for e, row := range rows {
		y := Row(matrix, int(row), width)
		for i := range sums {
			weighted := weights[e] * y[top+i]
			for j, v := range (*[tileColumns]float32)(y[left:]) {
				sums[i][j] += weighted * v
			}
		}
	}
}

// eliminateGo takes from each row of a below pivot the multiple of that row which symmetry says would clear its
// entry in the pivot's column. Only entries on and above the diagonal mean anything. The width is a multiple of 4.
func eliminateGo(a []float64, width, pivot int, inverse float64) {
	source := Row(a, pivot, width)
	for i := pivot + 1; i*width < len(a); i++ {
		factor, row := source[i]*inverse, Row(a, i, width)[i:]
		for j, v := range source[i:] {
			row[j] -= factor * v
		}
	}
}
