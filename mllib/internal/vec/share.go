package vec

import (
	"math"
	"slices"
)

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

// shareKernels is one implementation of the functions below, which check the lengths for it.
type shareKernels struct {
	share          func(groups Groups, matrix []float32, rows []int32, counts, rowSums []float32) float64
	shareColumns   func(x, panel, counts, ratios, xSum []float32)
	transpose      func(panel, matrix []float32, rows []int32, width int)
	expDigammaRows func(dst, x, offset, peaks []float32)
	scaleShiftRows func(dst, x, scale, shift []float32)
	add, mul       func(dst, x []float32)
}

var (
	plainShareKernels = shareKernels{shareGo, shareColumnsGo, transposeGo, expDigammaRowsGo, scaleShiftRowsGo, addLanesGo, mulLanesGo}
	sharing           = fastestShareKernels()
)

// wholeLanes guards the assembly, which would run past the end of any other row.
func wholeLanes(row []float32) int {
	if len(row) == 0 || len(row)%Lanes != 0 {
		panic("vec: a row does not fill whole registers")
	}
	return len(row)
}

// checkRows guards the assembly against a row that the matrix lacks. It takes a multiple of [Lanes] rows.
func checkRows(rows []int32, height int) {
	var greatest uint32
	for ; len(rows) > 0; rows = rows[Lanes:] {
		r := (*[Lanes]int32)(rows)
		greatest = max(greatest, max(max(uint32(r[0]), uint32(r[1]), uint32(r[2]), uint32(r[3])),
			max(uint32(r[4]), uint32(r[5]), uint32(r[6]), uint32(r[7]))))
	}
	if uint(greatest) >= uint(height) {
		panic("vec: a row is outside the matrix")
	}
}

// Groups divides some entries: group g has those from Starts[g] up to Starts[g+1], and row g of X and of Sums.
type Groups struct {
	Width   int
	Starts  []int32
	X, Sums []float32
}

// Share is the inner loop of EM. For each entry i of a group, with x the group's row, r the row rows[i] of matrix and
// s = counts[i] / (x·r), it adds s·r to the group's sums and s·x to the same row of rowSums. It returns the sum of
// counts[i]·log(x·r).
func Share(groups Groups, matrix []float32, rows []int32, counts, rowSums []float32) float64 {
	wholeLanes(groups.X[:groups.Width])
	return sharing.share(groups, matrix, rows, counts[:len(rows)], rowSums[:len(matrix)])
}

// ShareColumns is the inner loop of variational inference. The panel has a column c for each of counts, and a row for
// each of x; see [PadToColumnGroup]. It sets ratios[j] to counts[j] / (x·c), and xSum to the sum of ratios[j]·c.
func ShareColumns(x, panel, counts, ratios, xSum []float32) {
	if len(counts) == 0 || len(x) == 0 {
		clear(xSum[:len(x)])
		return
	}
	k, n := PadToColumnGroup(len(x)), wholeLanes(counts)
	sharing.shareColumns(x[:k], panel[:k*n], counts, ratios[:n], xSum[:k])
}

// Transpose fills a panel of [ShareColumns]: its column j is the start of row rows[j] of the matrix.
func Transpose(panel, matrix []float32, rows []int32, width int) {
	if len(rows) == 0 {
		return
	}
	if k := len(panel) / len(rows); k == 0 || k > width || len(panel) != PadToColumnGroup(k)*len(rows) {
		panic("vec: the rows do not fit the panel")
	}
	checkRows(rows, len(matrix)/width)
	sharing.transpose(panel, matrix, rows, width)
}

// ExpDigammaRows takes a row of x for each of peaks. With d = ψ(row) - offset, it sets the peak to the greatest of d,
// and the row of dst to exp(d - peak), or to about 1e-18 if that is more. Dst may be x.
func ExpDigammaRows(dst, x, offset, peaks []float32) {
	n := len(peaks) * wholeLanes(offset)
	sharing.expDigammaRows(dst[:n], x[:n], offset, peaks)
}

// ScaleShiftRows sets each row of dst to the row of x times scale, plus shift. Dst may be x.
func ScaleShiftRows(dst, x, scale, shift []float32) {
	n := len(x) - len(x)%wholeLanes(scale)
	sharing.scaleShiftRows(dst[:n], x[:n], scale, shift[:len(scale)])
}

// SumRows returns the sum of the rows of a matrix. Few rows are added in single precision at a time.
func SumRows(matrix []float32, width int) []float64 {
	const abreast, deep = 8, 32
	sums, part := make([]float64, width), make([]float32, abreast*width)
	for rows := range slices.Chunk(matrix, deep*len(part)) {
		clear(part)
		for some := range slices.Chunk(rows, len(part)) {
			AddLanes(part, some)
		}
		for row := range slices.Chunk(part, width) {
			addWidened(sums, row)
		}
	}
	return sums
}

// AddLanes adds x to dst.
func AddLanes(dst, x []float32) {
	if len(x) > 0 {
		sharing.add(dst[:wholeLanes(x)], x)
	}
}

// MulLanes multiplies dst by x.
func MulLanes(dst, x []float32) {
	if len(x) > 0 {
		sharing.mul(dst[:wholeLanes(x)], x)
	}
}

func shareGo(groups Groups, matrix []float32, rows []int32, counts, rowSums []float32) (logSum float64) {
	width := groups.Width
	for g, end := range groups.Starts[1:] {
		x, xSum := Row(groups.X, g, width)[:width], Row(groups.Sums, g, width)[:width]
		for i := groups.Starts[g]; i < end; i++ {
			r, rSum := Row(matrix, int(rows[i]), width)[:width], Row(rowSums, int(rows[i]), width)[:width]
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
	}
	return logSum
}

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

func transposeGo(panel, matrix []float32, rows []int32, width int) {
	for j, row := range rows {
		for k, v := range Row(matrix, int(row), width)[:len(panel)/len(rows)] {
			panel[k*len(rows)+j] = v
		}
	}
}

func expDigammaRowsGo(dst, x, offset, peaks []float32) {
	width := len(offset)
	for i := range peaks {
		row, peak := Row(dst, i, width), float32(-math.MaxFloat32)
		for k, v := range Row(x, i, width) {
			row[k] = float32(RoughDigamma(float64(max(v, LeastDigammaArgument)))) - offset[k]
			peak = max(peak, row[k])
		}
		for k, v := range row {
			row[k] = float32(math.Exp(float64(max(v-peak, leastExponent))))
		}
		peaks[i] = peak
	}
}

// RoughDigamma is ψ(x) to single precision. It steps up to x + 4, where the asymptotic series needs few terms; the four
// reciprocals of the steps pair up over the denominators x(x+3) and (x+1)(x+2).
func RoughDigamma(x float64) float64 {
	outer, r := x*(x+3), 1/(x+4)
	steps := (2*x+3)/outer + (2*x+3)/(outer+2)
	return math.Log(x+4) - r*(1.0/2+r*(1.0/12-r*r*(1.0/120-r*r/252))) - steps
}

func scaleShiftRowsGo(dst, x, scale, shift []float32) {
	width := len(scale)
	for i := range len(x) / width {
		to, from := Row(dst, i, width)[:width], Row(x, i, width)[:width]
		for k, s := range scale {
			to[k] = from[k]*s + shift[k]
		}
	}
}

func addLanesGo(dst, x []float32) {
	for i, v := range x {
		dst[i] += v
	}
}

func mulLanesGo(dst, x []float32) {
	for i, v := range x {
		dst[i] *= v
	}
}

// PadToColumnGroup rounds n up to the number of rows that a panel of [ShareColumns] must have.
func PadToColumnGroup(n int) int { return (n + 3) &^ 3 }
