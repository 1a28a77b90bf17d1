package vec

import "math"

// The kernels of topic models. They work on rows of float32 whose width is a multiple of [Lanes].

// Lanes is the number of float32 values in a vector register.
const Lanes = 8

// PadToLanes rounds n up to a multiple of [Lanes].
func PadToLanes(n int) int { return (n + Lanes - 1) &^ (Lanes - 1) }

const (
	// normFloor keeps a quotient finite when every product underflows.
	normFloor = 1e-30
	// leastExponent bounds what ExpDigammaRows returns, so that the product of two results is never subnormal.
	leastExponent = -41
	// LeastDigammaArgument stands in for smaller arguments of ψ, which has a pole at 0.
	LeastDigammaArgument = 1e-20
)

// shareGo is [Share] in plain Go.
func shareGo(x, matrix []float32, rows []int32, counts, xSum, rowSums []float32) (logSum float64) {
	width := len(x)
	xSum = xSum[:width]
	for i, row := range rows {
		r, rSum := Row(matrix, int(row), width)[:width], Row(rowSums, int(row), width)[:width]
		norm := float32(normFloor)
		for k, v := range x {
			norm += v * r[k]
		}
		ratio := counts[i] / norm
		for k, v := range x {
			xSum[k] += ratio * r[k]
			rSum[k] += ratio * v
		}
		logSum += float64(counts[i]) * math.Log(float64(norm))
	}
	return logSum
}

// shareColumnsGo is [ShareColumns] in plain Go.
func shareColumnsGo(x, panel, counts, ratios, xSum []float32) {
	n := len(counts)
	ratios = ratios[:n]
	for j := range ratios {
		ratios[j] = normFloor
	}
	for k, v := range x {
		for j, p := range Row(panel, k, n)[:n] {
			ratios[j] += v * p
		}
	}
	for j, count := range counts {
		ratios[j] = count / ratios[j]
	}
	for k := range x {
		var sum float32
		for j, p := range Row(panel, k, n)[:n] {
			sum += ratios[j] * p
		}
		xSum[k] = sum
	}
}

// expDigammaRowsGo is [ExpDigammaRows] in plain Go.
func expDigammaRowsGo(dst, x, offset, peaks []float32) {
	width := len(offset)
	for i := range peaks {
		row, peak := Row(dst, i, width), float32(-math.MaxFloat32)
		for k, v := range Row(x, i, width) {
			row[k] = float32(roughDigamma(float64(max(v, LeastDigammaArgument)))) - offset[k]
			peak = max(peak, row[k])
		}
		for k, v := range row {
			row[k] = float32(math.Exp(float64(max(v-peak, leastExponent))))
		}
		peaks[i] = peak
	}
}

// roughDigamma is ψ(x) to single precision. It steps up to x + 4, where the asymptotic series needs few terms; the four
// reciprocals of the steps pair up over the denominators x(x+3) and (x+1)(x+2).
func roughDigamma(x float64) float64 {
	outer, r := x*(x+3), 1/(x+4)
	steps := (2*x+3)/outer + (2*x+3)/(outer+2)
	return math.Log(x+4) - r*(1.0/2+r*(1.0/12-r*r*(1.0/120-r*r/252))) - steps
}

// shiftScaleRowsGo is [ShiftScaleRows] in plain Go.
func shiftScaleRowsGo(dst, x []float32, shift float32, scale []float32) {
	width := len(scale)
	for i := range len(x) / width {
		to, from := Row(dst, i, width)[:width], Row(x, i, width)[:width]
		for k, s := range scale {
			to[k] = (from[k] + shift) * s
		}
	}
}

// addLanesGo is [AddLanes] in plain Go.
func addLanesGo(dst, x []float32) {
	for i, v := range x {
		dst[i] += v
	}
}

// mulLanesGo is [MulLanes] in plain Go.
func mulLanesGo(dst, x []float32) {
	for i, v := range x {
		dst[i] *= v
	}
}

// PadToColumnGroup rounds n up to the number of rows that a panel of [ShareColumns] must have.
func PadToColumnGroup(n int) int { return (n + 3) &^ 3 }
