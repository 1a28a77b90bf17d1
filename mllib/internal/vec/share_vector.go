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
	return shareKernels{
		shareVector, shareColumnsVector, transposeVector, expDigammaRowsVector, scaleShiftRowsVector, addLanesVector, mulLanesVector,
	}
}

// shareVector takes a batch of entries through each step in turn, so that quotients and logarithms fill whole registers.
func shareVector(groups Groups, matrix []float32, rows []int32, counts, rowSums []float32) (logSum float64) {
	const batch = 128
	var (
		paddedRows           [batch + Lanes]int32
		paddedCounts, ratios [batch + Lanes]float32
	)
	width, starts := groups.Width, groups.Starts
	height, last := len(matrix)/width, starts[len(starts)-1]
	for g, first := 0, starts[0]; first < last; first += batch {
		n := min(batch, last-first)
		padded := PadToLanes(int(n))
		someRows, someCounts := rows[first:], counts[first:]
		if last-first < batch+Lanes { // The kernels read a little past the end.
			copy(paddedRows[:], someRows[:n])
			clear(paddedCounts[copy(paddedCounts[:], someCounts[:n]):padded])
			someRows, someCounts = paddedRows[:], paddedCounts[:]
		}
		checkRows(someRows[:padded+Lanes], height)
		for starts[g+1] <= first {
			g++
		}
		for h := g; starts[h] < first+n; h++ {
			if from, to := max(0, starts[h]-first), min(n, starts[h+1]-first); from < to {
				end := from + (to-from+3)&^3 // The next group writes over the excess.
				shareNormsVector(ratios[from:end], Row(groups.X, h, width), matrix, someRows[from:end])
			}
		}
		clear(ratios[n:padded])
		logSum += float64(shareRatiosVector(ratios[:padded], someCounts[:padded]))
		for h := g; starts[h] < first+n; h++ {
			if from, to := max(0, starts[h]-first), min(n, starts[h+1]-first); from < to {
				shareSumsVector(Row(groups.X, h, width), matrix, someRows[from:to], ratios[from:to], Row(groups.Sums, h, width), rowSums)
			}
		}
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
func transposeVector(panel, matrix []float32, rows []int32, width int)

//go:noescape
func expDigammaRowsVector(dst, x, offset, peaks []float32)

//go:noescape
func scaleShiftRowsVector(dst, x, scale, shift []float32)

//go:noescape
func addLanesVector(dst, x []float32)

//go:noescape
func mulLanesVector(dst, x []float32)
