//go:build (amd64 || arm64) && !purego

package vec

import (
	"runtime"

	"golang.org/x/sys/cpu"
)

// hasVectors reports whether the kernels in assembly can run. They use AVX2 and FMA, or NEON, which every arm64 has.
func hasVectors() bool { return runtime.GOARCH == "arm64" || cpu.X86.HasAVX2 && cpu.X86.HasFMA }

func fastestShareKernels() shareKernels {
	if !hasVectors() {
		return plainShareKernels
	}
	return shareKernels{shareVector, shareColumnsVector, expDigammaRowsVector, scaleShiftRowsVector, addLanesVector, mulLanesVector}
}

// shareVector takes a batch of rows through each step in turn, so that quotients and logarithms fill whole registers.
func shareVector(x, matrix []float32, rows []int32, counts, xSum, rowSums []float32) (logSum float64) {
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
		shareNormsVector(ratios[:padded], x, matrix, paddedRows[:padded])
		logSum += float64(shareRatiosVector(ratios[:padded], paddedCounts[:padded]))
		shareSumsVector(x, matrix, rows[:n], ratios[:n], xSum, rowSums)
		rows, counts = rows[n:], counts[n:]
	}
	return logSum
}

// shareNormsVector sets each norm to x·r, for a multiple of four rows r.
//
//go:noescape
func shareNormsVector(norms, x, matrix []float32, rows []int32)

// shareRatiosVector replaces each norm with count / norm, and returns the sum of count·log(norm).
//
//go:noescape
func shareRatiosVector(norms, counts []float32) float32

// shareSumsVector adds ratio·r to xSum and ratio·x to the row of rowSums, for at least one row r.
//
//go:noescape
func shareSumsVector(x, matrix []float32, rows []int32, ratios, xSum, rowSums []float32)

//go:noescape
func shareColumnsVector(x, panel, counts, ratios, xSum []float32)

//go:noescape
func expDigammaRowsVector(dst, x, offset, peaks []float32)

//go:noescape
func scaleShiftRowsVector(dst, x, scale, shift []float32)

//go:noescape
func addLanesVector(dst, x []float32)

//go:noescape
func mulLanesVector(dst, x []float32)
