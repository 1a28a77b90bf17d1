package vec

import "gonum.org/v1/gonum/floats"

// PanelRows is the most rows that are summed in single precision before the sum joins one in double precision.
const PanelRows = 256

// A pivot that has kept less than this share of its size is mostly rounding error: in double and in single precision.
const finePivot, coarsePivot = 1e-14, 1e-3

// Terms are the observations of a weighted least-squares problem. For y the row Rows[i] of Factors, each adds
// Weights[i]·y·yᵀ to the matrix and Targets[i]·y to the right-hand side. The rows are padded to their [Stride].
type Terms struct {
	Factors          []float32
	Rows             []int32
	Weights, Targets []float32
	// Unweighted promises that all the weights are one, which is faster.
	Unweighted bool
}

// Slice returns the terms from start up to end.
func (t *Terms) Slice(start, end int) Terms {
	return Terms{t.Factors, t.Rows[start:end], t.Weights[start:end], t.Targets[start:end], t.Unweighted}
}

// Normal accumulates the normal equations A x = b of a least-squares problem.
type Normal struct {
	// A is k by k; only its upper triangle is kept.
	A []float64
	B []float64
	// Unbounded is how many of the last unknowns [Normal.SolveNonnegative] lets be negative.
	Unbounded int

	k int
	// coarse is true if A has terms that were summed in single precision.
	coarse bool

	narrow narrowSums
	tile   tileSums
	sum    []float32

	work, compact, solution []float64
	all, indices            []int
	held                    []bool
}

// NewNormal returns empty equations in k unknowns.
func NewNormal(k int) *Normal {
	n := &Normal{
		A: make([]float64, k*k), B: make([]float64, k), k: k, sum: make([]float32, Stride(k)),
		work: make([]float64, k*(k+4)), compact: make([]float64, k), solution: make([]float64, k),
		all: make([]int, k), indices: make([]int, k), held: make([]bool, k),
	}
	for i := range n.all {
		n.all[i] = i
	}
	return n
}

// Reset sets A to base, or to zero if base is nil, and b to zero.
func (n *Normal) Reset(base []float64) {
	clear(n.A[copy(n.A, base):])
	clear(n.B)
	n.coarse = false
}

// Add adds the terms in double precision.
func (n *Normal) Add(t *Terms) {
	k, y := n.k, n.solution
	for e, row := range t.Rows {
		for j, v := range Row(t.Factors, int(row), Stride(k))[:k] {
			y[j] = float64(v)
		}
		floats.AddScaled(n.B, float64(t.Targets[e]), y)
		for i, v := range y {
			floats.AddScaled(Row(n.A, i, k)[i:], float64(t.Weights[e])*v, y[i:])
		}
	}
}

// AddFast adds at most [PanelRows] terms in single precision. A solve then fails if that was not precise enough.
func (n *Normal) AddFast(t *Terms) {
	k, weights, targets := n.k, t.Weights[:len(t.Rows)], t.Targets[:len(t.Rows)]
	n.coarse = true
	if k <= narrowWidth {
		if t.Unweighted {
			weights = nil
		}
		sumNarrow(&n.narrow, t.Factors, t.Rows, weights, targets)
		for i := range k {
			addWidened(Row(n.A, i, k)[i:], n.narrow.a[i][i:])
		}
		addWidened(n.B, n.narrow.b[:])
		return
	}
	clear(n.sum)
	addRows(n.sum, t.Factors, t.Rows, targets)
	addWidened(n.B, n.sum)
	for left := 0; left < k; left += tileColumns {
		right := min(left+tileColumns, k)
		for top := 0; top < right; top += tileRows {
			sumTile(&n.tile, t.Factors, t.Rows, weights, len(n.sum), top, left)
			for i := top; i < min(top+tileRows, right); i++ {
				first := max(i, left)
				addWidened(Row(n.A, i, k)[first:right], n.tile[i-top][first-left:])
			}
		}
	}
}

func addWidened(dst []float64, src []float32) {
	for i, v := range src[:len(dst)] {
		dst[i] += float64(v)
	}
}

// Solve stores the solution of (A + ridge·I) x = b in x. It reports false if that matrix is too near to singular.
func (n *Normal) Solve(x []float32, ridge float64) bool {
	if !n.solveFor(n.all, ridge) {
		return false
	}
	for i, v := range n.solution {
		x[i] = float32(v)
	}
	return true
}

// solveFor finds the solution in which only the listed unknowns are not zero, by symmetric Gaussian elimination.
func (n *Normal) solveFor(free []int, ridge float64) bool {
	m := len(free)
	width := (m + 4) &^ 3 // Column m is the right-hand side.
	work := n.work[:m*width]
	clear(work)
	for r, i := range free {
		from, to := Row(n.A, i, n.k), Row(work, r, width)
		if m == n.k {
			copy(to, from)
		} else {
			for c, j := range free {
				to[c] = from[j]
			}
		}
		to[r] += ridge
		to[m] = n.B[i]
	}
	smallest := finePivot
	if n.coarse {
		smallest = coarsePivot
	}
	for r, i := range free {
		pivot := &work[r*width+r]
		if !(*pivot > smallest*(n.A[i*n.k+i]+ridge)) {
			return false
		}
		*pivot = 1 / *pivot
		eliminate(work, width, r, *pivot)
	}
	x := n.compact[:m]
	for r := m - 1; r >= 0; r-- {
		row := Row(work, r, width)
		sum, known := row[m], row[:len(x)]
		for c := len(x) - 1; c > r; c-- {
			sum -= known[c] * x[c]
		}
		x[r] = sum * row[r]
	}
	clear(n.solution)
	for r, i := range free {
		n.solution[i] = x[r]
	}
	return true
}
