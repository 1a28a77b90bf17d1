package vec

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// randomTerms returns n terms in k unknowns, drawn from a matrix of the given height.
func randomTerms(random *rand.Rand, n, k, height int) *Terms {
	t := &Terms{Factors: make([]float32, height*Stride(k))}
	for row := range height {
		for j := range k {
			t.Factors[row*Stride(k)+j] = float32(random.NormFloat64())
		}
	}
	for range n {
		t.Rows = append(t.Rows, random.Int32N(int32(height)))
		t.Weights, t.Targets = append(t.Weights, 2*random.Float32()), append(t.Targets, float32(random.NormFloat64()))
	}
	return t
}

func wantSameSums[T float32 | float64](t *testing.T, what string, got, want []T, within float64) {
	t.Helper()
	for i := range want {
		if !(math.Abs(float64(got[i]-want[i])) <= within) {
			t.Fatalf("%s: entry %d is %v, want %v", what, i, got[i], want[i])
		}
	}
}

func TestRowKernelsAgreeWithTheirTwins(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, n := range []int{0, 1, 3, 4, 5, 11, 64, 255} {
		narrow := randomTerms(random, n, narrowWidth, 20)
		for _, weights := range [][]float32{narrow.Weights, nil} {
			var got, want narrowSums
			sumNarrow(&got, narrow.Factors, narrow.Rows, weights, narrow.Targets)
			sumNarrowGo(&want, narrow.Factors, narrow.Rows, weights, narrow.Targets)
			wantSameSums(t, "sumNarrow", got.b[:], want.b[:], 1e-3)
			for i := range narrowWidth {
				wantSameSums(t, "sumNarrow", got.a[i][i:], want.a[i][i:], 1e-3)
			}
		}
		for _, width := range []int{16, 48, 64, 80, 144} {
			compareWideKernels(t, randomTerms(random, n, width, 20), width)
		}
	}
}

func compareWideKernels(t *testing.T, terms *Terms, width int) {
	x, n := Row(terms.Factors, 0, width), len(terms.Rows)
	got, want := make([]float32, n+1), make([]float32, n+1) // The last entry must be left alone.
	rowDots(got, terms.Factors, terms.Rows, terms.Weights, x)
	rowDotsGo(want, terms.Factors, terms.Rows, terms.Weights, x)
	wantSameSums(t, "rowDots", got, want, 1e-3)

	got, want = slices.Concat(x, x), slices.Concat(x, x)
	addRows(got[:width], terms.Factors, terms.Rows, terms.Weights)
	addRowsGo(want[:width], terms.Factors, terms.Rows, terms.Weights)
	wantSameSums(t, "addRows", got, want, 1e-3)

	var gotTile, wantTile tileSums
	sumTile(&gotTile, terms.Factors, terms.Rows, terms.Weights, width, 8, width-tileColumns)
	sumTileGo(&wantTile, terms.Factors, terms.Rows, terms.Weights, width, 8, width-tileColumns)
	for i := range wantTile {
		wantSameSums(t, "sumTile", gotTile[i][:], wantTile[i][:], 1e-3)
	}
}

func TestEliminateAgreesWithItsTwin(t *testing.T) {
	const height, width = 10, 12
	random := rand.New(rand.NewPCG(1, 2))
	for pivot := range height {
		want := make([]float64, (height+1)*width)
		for i := range want {
			want[i] = random.NormFloat64()
		}
		got := slices.Clone(want)
		eliminate(got[:height*width], width, pivot, 0.7)
		eliminateGo(want[:height*width], width, pivot, 0.7)
		for i := range height + 1 {
			wantSameSums(t, "eliminate", Row(got, i, width)[i:], Row(want, i, width)[i:], 1e-12)
		}
	}
}

// BenchmarkRowKernels counts the operations that the result needs, on rows that are in the cache.
func BenchmarkRowKernels(b *testing.B) {
	random := rand.New(rand.NewPCG(1, 2))
	narrow, wide := randomTerms(random, 256, 10, 256), randomTerms(random, 256, 64, 64)
	run := func(name string, perRow int, kernel func()) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				kernel()
			}
			b.ReportMetric(float64(b.N*256*perRow)/float64(b.Elapsed().Nanoseconds()), "GFLOP/s")
		})
	}
	sums, tile, dst := new(narrowSums), new(tileSums), make([]float32, 256)
	run("sumNarrow", 2*(55+10), func() { sumNarrow(sums, narrow.Factors, narrow.Rows, nil, narrow.Targets) })
	run("sumTile", 2*64, func() { sumTile(tile, wide.Factors, wide.Rows, wide.Weights, 64, 0, 16) })
	run("rowDots", 2*64, func() { rowDots(dst, wide.Factors, wide.Rows, wide.Weights, wide.Factors[:64]) })
	run("addRows", 2*64, func() { addRows(dst[:64], wide.Factors, wide.Rows, wide.Targets) })
}
