//go:build !purego

package vec

import "golang.org/x/sys/cpu"

var (
	rowDots   = rowDotsGo
	addRows   = addRowsGo
	sumNarrow = sumNarrowGo
	sumTile   = sumTileGo
	eliminate = eliminateGo
)

func init() {
	if cpu.X86.HasAVX2 && cpu.X86.HasFMA {
		rowDots, addRows, sumNarrow, sumTile, eliminate = rowDotsAVX2, addRowsAVX2, sumNarrowAVX2, sumTileAVX2, eliminateAVX2
	}
}

// rowDotsAVX2 needs a width that is a multiple of 16.
//
//go:noescape
func rowDotsAVX2(dst, matrix []float32, rows []int32, weights, x []float32)

// addRowsAVX2 needs a width that is a multiple of 16.
//
//go:noescape
func addRowsAVX2(dst, matrix []float32, rows []int32, weights []float32)

//go:noescape
func sumNarrowAVX2(sums *narrowSums, matrix []float32, rows []int32, weights, targets []float32)

//go:noescape
func sumTileAVX2(sums *tileSums, matrix []float32, rows []int32, weights []float32, width, top, left int)

//go:noescape
func eliminateAVX2(a []float64, width, pivot int, inverse float64)
