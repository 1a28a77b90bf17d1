//go:build (amd64 || arm64) && !purego

package vec

var (
	rowDots   = rowDotsGo
	addRows   = addRowsGo
	sumNarrow = sumNarrowGo
	sumTile   = sumTileGo
	eliminate = eliminateGo

	subtractProducts = subtractProductsGo
)

func init() {
	if hasVectors() {
		rowDots, addRows, sumNarrow, sumTile, eliminate = rowDotsVector, addRowsVector, sumNarrowVector, sumTileVector, eliminateVector
		subtractProducts = subtractProductsVector
	}
}

// rowDotsVector needs a width that is a multiple of 16.
//
//go:noescape
func rowDotsVector(dst, matrix []float32, rows []int32, weights, x []float32)

// addRowsVector needs a width that is a multiple of 16.
//
//go:noescape
func addRowsVector(dst, matrix []float32, rows []int32, weights []float32)

//go:noescape
func sumNarrowVector(sums *narrowSums, matrix []float32, rows []int32, weights, targets []float32)

//go:noescape
func sumTileVector(sums *tileSums, matrix []float32, rows []int32, weights []float32, width, top, left int)

//go:noescape
func eliminateVector(a []float64, width, pivot int, inverse float64)

//go:noescape
func subtractProductsVector(dst *across, x, y []across)
