package vec

import "gonum.org/v1/gonum/floats"

// PanelRows is the most rows that Normal.Add takes at once: few enough for a panel to stay in the cache.
const PanelRows = 128

// Normal accumulates the normal equations A x = b of a least-squares problem.
type Normal struct {
	// A is k by k; only its upper triangle is kept.
	A []float64
	B []float64

	k                           int
	panel, weighted             []float64
	solution, reduced, diagonal []float64
	indices                     []int
	held                        []bool
}

// NewNormal returns empty equations in k unknowns.
func NewNormal(k int) *Normal {
	return &Normal{
		A: make([]float64, k*k), B: make([]float64, k), k: k,
		panel: make([]float64, k*PanelRows), weighted: make([]float64, PanelRows),
		solution: make([]float64, k), diagonal: make([]float64, k), indices: make([]int, k),
	}
}

// Reset sets A to base, or to zero if base is nil, and b to zero.
func (n *Normal) Reset(base []float64) {
	clear(n.A[copy(n.A, base):])
	clear(n.B)
}

// Add adds weights[i]·y·yᵀ to A and targets[i]·y to b, for y the row rows[i] of factors. Nil weights are all one.
func (n *Normal) Add(factors []float32, rows []int32, weights, targets []float64) {
	k, m := n.k, len(rows)
	// Transposed, each entry of A is one long dot product, which vectorises where a rank-one update would not.
	for i, row := range rows {
		for j, v := range Row(factors, int(row), k) {
			n.panel[j*m+i] = float64(v)
		}
	}
	for i := range k {
		left := Row(n.panel, i, m)
		n.B[i] += floats.Dot(left, targets)
		if weights != nil {
			left = floats.MulTo(n.weighted[:m], left, weights)
		}
		for j := i; j < k; j++ {
			n.A[i*k+j] += floats.Dot(left, Row(n.panel, j, m))
		}
	}
}

// Solve stores the solution of (A + ridge·I) x = b in x, and reports whether that matrix was positive definite.
// It overwrites A.
func (n *Normal) Solve(x []float32, ridge float64) bool {
	copy(n.solution, n.B)
	if !n.solveInPlace(n.A, n.solution, ridge) {
		return false
	}
	for i, v := range n.solution {
		x[i] = float32(v)
	}
	return true
}

// solveInPlace replaces b with the solution, by symmetric Gaussian elimination of the upper triangle of a.
func (n *Normal) solveInPlace(a, b []float64, ridge float64) bool {
	k := len(b)
	for i := range k {
		a[i*k+i] += ridge
		n.diagonal[i] = a[i*k+i]
	}
	for i := range k {
		row := Row(a, i, k)
		if !(row[i] > 1e-14*n.diagonal[i]) {
			return false
		}
		row[i] = 1 / row[i]
		for j := i + 1; j < k; j++ {
			factor := row[j] * row[i]
			floats.AddScaled(a[j*k+j:j*k+k], -factor, row[j:])
			b[j] -= factor * b[i]
		}
	}
	for i := k - 1; i >= 0; i-- {
		b[i] = (b[i] - floats.Dot(a[i*k+i+1:i*k+k], b[i+1:])) * a[i*k+i]
	}
	return true
}
