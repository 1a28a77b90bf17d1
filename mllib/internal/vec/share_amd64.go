//go:build !purego

package vec

import "golang.org/x/sys/cpu"

func fastestShareKernels() shareKernels {
	if !cpu.X86.HasAVX2 || !cpu.X86.HasFMA {
		return plainShareKernels
	}
	return shareKernels{shareAVX2, shareColumnsAVX2, expDigammaRowsAVX2, scaleShiftRowsAVX2, addLanesAVX2, mulLanesAVX2}
}

// shareAVX2 takes a batch of rows through each step in turn, so that quotients and logarithms fill whole registers.
func shareAVX2(x, matrix []float32, rows []int32, counts, xSum, rowSums []float32) (logSum float64) {
	const batch = 64
	var (
		paddedRows           [batch]int32
		paddedCounts, ratios [batch]float32
	)
	height := uint(len(matrix) / len(x))
	for len(rows) > 0 {
		n := min(len(rows), batch)
		for i, row := range rows[:n] {
			if uint(row) >= height {
				panic("vec: a row is outside the matrix")
			}
			paddedRows[i], paddedCounts[i] = row, counts[i]
		}
		padded := PadToLanes(n)
		clear(paddedCounts[n:padded])
		shareNormsAVX2(ratios[:padded], x, matrix, paddedRows[:padded])
		logSum += float64(shareRatiosAVX2(ratios[:padded], paddedCounts[:padded]))
		shareSumsAVX2(x, matrix, rows[:n], ratios[:n], xSum, rowSums)
		rows, counts = rows[n:], counts[n:]
	}
	return logSum
}

// shareNormsAVX2 sets each norm to x·r, for a multiple of four rows r.
//
//go:noescape
func shareNormsAVX2(norms, x, matrix []float32, rows []int32)

// shareRatiosAVX2 replaces each norm with count / norm, and returns the sum of count·log(norm).
//
//go:noescape
func shareRatiosAVX2(norms, counts []float32) float32

// shareSumsAVX2 adds ratio·r to xSum and ratio·x to the row of rowSums, for at least one row r.
//
//go:noescape
func shareSumsAVX2(x, matrix []float32, rows []int32, ratios, xSum, rowSums []float32)

//go:noescape
func shareColumnsAVX2(x, panel, counts, ratios, xSum []float32)

//go:noescape
func expDigammaRowsAVX2(dst, x, offset, peaks []float32)

//go:noescape
func scaleShiftRowsAVX2(dst, x, scale, shift []float32)

//go:noescape
func addLanesAVX2(dst, x []float32)

//go:noescape
func mulLanesAVX2(dst, x []float32)
