package vec

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mathext"
)

// logUniform returns n values spread over some powers of ten.
func logUniform(random *rand.Rand, n int, from, to float64) []float32 {
	x := make([]float32, n)
	for i := range x {
		x[i] = float32(math.Pow(10, from+(to-from)*random.Float64()))
	}
	return x
}

func wantRelativelyClose(t *testing.T, what string, got, want []float32, within float64) {
	t.Helper()
	for i := range want {
		if !(math.Abs(float64(got[i]-want[i])) <= within*math.Abs(float64(want[i]))) {
			t.Fatalf("%s[%d] is %v, want %v", what, i, got[i], want[i])
		}
	}
}

func TestShareAgreesWithItsTwin(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 300 {
		width, height, n := Lanes*(1+random.IntN(8)), 1+random.IntN(40), random.IntN(500)
		starts := []int32{random.Int32N(int32(n) + 1), int32(n)}
		for range random.IntN(12) {
			starts = append(starts, starts[0]+random.Int32N(int32(n)-starts[0]+1))
		}
		slices.Sort(starts)
		x := logUniform(random, width*(len(starts)-1), -9, -2)
		matrix, counts := logUniform(random, width*height, -9, 0), logUniform(random, n, -2, 3)
		rows := make([]int32, n)
		for i := range rows {
			rows[i] = random.Int32N(int32(height))
		}
		xSum, rowSums := logUniform(random, len(x), 0, 1), logUniform(random, len(matrix), 0, 1)
		wantX, wantRows := slices.Clone(xSum), slices.Clone(rowSums)
		got := Share(Groups{width, starts, x, xSum}, matrix, rows, counts, rowSums)
		want := shareGo(Groups{width, starts, x, wantX}, matrix, rows, counts, wantRows)
		wantRelativelyClose(t, "logSum", []float32{float32(got)}, []float32{float32(want)}, 1e-5)
		wantRelativelyClose(t, "xSum", xSum, wantX, 1e-5)
		wantRelativelyClose(t, "rowSums", rowSums, wantRows, 1e-5)
	}
}

func TestShareRefusesARowOutsideTheMatrix(t *testing.T) {
	for _, row := range []int32{-1, 1} {
		func() {
			defer func() {
				if recover() == nil {
					t.Errorf("row %d was accepted", row)
				}
			}()
			x := make([]float32, Lanes)
			Share(Groups{Lanes, []int32{0, 1}, x, x}, x, []int32{row}, x, x)
		}()
	}
}

func TestShareColumnsAgreesWithItsTwin(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for range 300 {
		k, n := PadToColumnGroup(1+random.IntN(40)), Lanes*random.IntN(15)
		x, panel, counts := logUniform(random, k, -18, 0), logUniform(random, k*n, -18, 0), logUniform(random, n, -2, 3)
		ratios, xSum := make([]float32, n), logUniform(random, k, 0, 1)
		wantRatios, wantX := slices.Clone(ratios), slices.Clone(xSum)
		ShareColumns(x, panel, counts, ratios, xSum)
		shareColumnsGo(x, panel, counts, wantRatios, wantX)
		wantRelativelyClose(t, "ratios", ratios, wantRatios, 1e-5)
		wantRelativelyClose(t, "xSum", xSum, wantX, 1e-5)
	}
}

func TestTransposeAndItsTwinTurnRowsIntoColumns(t *testing.T) {
	random := rand.New(rand.NewPCG(6, 6))
	for range 300 {
		k, height := PadToColumnGroup(1+random.IntN(40)), 1+random.IntN(40)
		width, rows := PadToLanes(k), make([]int32, Lanes*(1+random.IntN(6)))
		matrix := logUniform(random, width*height, -9, 0)
		for j := range rows {
			rows[j] = random.Int32N(int32(height))
		}
		for _, f := range []func(panel, matrix []float32, rows []int32, width int){Transpose, transposeGo} {
			panel := make([]float32, k*len(rows)+1)
			f(panel[:k*len(rows)], matrix, rows, width)
			for i, got := range panel[:k*len(rows)] {
				if want := matrix[int(rows[i%len(rows)])*width+i/len(rows)]; got != want || panel[len(panel)-1] != 0 {
					t.Fatalf("entry %d is %v, want %v and nothing past the end", i, got, want)
				}
			}
		}
	}
}

func TestExpDigammaRowsAndItsTwinAgreeWithDoublePrecision(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	for range 300 {
		width, height := Lanes*(1+random.IntN(4)), random.IntN(5)
		x := logUniform(random, width*height, -2, []float64{-1, 1, 5, 30}[random.IntN(4)])
		offset := logUniform(random, width, -1, 1)
		want, wantPeaks := make([]float32, len(x)), make([]float32, height)
		for i := range height {
			x[i*width+random.IntN(width)] = 0
			d := make([]float64, width)
			for k, v := range Row(x, i, width) {
				d[k] = mathext.Digamma(max(float64(v), LeastDigammaArgument)) - float64(offset[k])
			}
			for k := range d {
				want[i*width+k] = float32(math.Exp(max(d[k]-slices.Max(d), leastExponent)))
			}
			wantPeaks[i] = float32(slices.Max(d))
		}
		for name, f := range map[string]func(dst, x, offset, peaks []float32){"chosen": ExpDigammaRows, "twin": expDigammaRowsGo} {
			got, peaks := slices.Clone(x), make([]float32, height)
			f(got, got, offset, peaks)
			wantRelativelyClose(t, name, got, want, 3e-5)
			for i, peak := range peaks {
				if !(math.Abs(float64(peak-wantPeaks[i])) < 2e-5) {
					t.Fatalf("%s: the peak is %v, want %v", name, peak, wantPeaks[i])
				}
			}
		}
	}
}

func TestLaneArithmeticAgreesWithItsTwins(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 4))
	for range 100 {
		scale := logUniform(random, Lanes*(1+random.IntN(4)), -3, 3)
		x := logUniform(random, len(scale)*random.IntN(5), -3, 3)
		got, want := make([]float32, len(x)), make([]float32, len(x))
		shift := logUniform(random, len(scale), -3, 3)
		ScaleShiftRows(got, x, scale, shift)
		AddLanes(got, x)
		MulLanes(got, x)
		scaleShiftRowsGo(want, x, scale, shift)
		addLanesGo(want, x)
		mulLanesGo(want, x)
		wantRelativelyClose(t, "result", got, want, 1e-6)
	}
}

// BenchmarkShareColumns has the shape of a document of the KOS corpus with 20 topics.
func BenchmarkShareColumns(b *testing.B) {
	const k, n = 20, 104
	random := rand.New(rand.NewPCG(5, 5))
	x, panel, counts := logUniform(random, k, -3, 0), logUniform(random, k*n, -3, 0), logUniform(random, n, 0, 1)
	ratios, xSum := make([]float32, n), make([]float32, k)
	for i, kernels := range []shareKernels{plainShareKernels, sharing} {
		b.Run(fmt.Sprint("chosen=", i == 1), func(b *testing.B) {
			for b.Loop() {
				kernels.shareColumns(x, panel, counts, ratios, xSum)
			}
			b.ReportMetric(4*k*n*float64(b.N)/float64(b.Elapsed().Nanoseconds()), "GFLOP/s")
		})
	}
}
