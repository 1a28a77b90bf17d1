package vec

import (
	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack/gonum"
)

// PanelRows is the most rows that Normal.Add takes at once: few enough for a panel to stay in the cache.
const PanelRows = 128

// Normal accumulates the normal equations A x = b of a least-squares problem.
type Normal struct {
	// A is k by k; only its upper triangle is kept.
	A []float64
	B []float64

	k               int
	panel, weighted []float64
}

// NewNormal returns empty equations in k unknowns.
func NewNormal(k int) *Normal {
	return &Normal{
		A: make([]float64, k*k), B: make([]float64, k), k: k,
		panel: make([]float64, k*PanelRows), weighted: make([]float64, PanelRows),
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
// The equations must be reset afterwards.
func (n *Normal) Solve(x []float32, ridge float64) bool {
	var lapack gonum.Implementation
	k := n.k
	for i := range k {
		n.A[i*k+i] += ridge
	}
	if !lapack.Dpotf2(blas.Upper, k, n.A, k) {
		return false
	}
	blas64.Implementation().Dtrsv(blas.Upper, blas.Trans, blas.NonUnit, k, n.A, k, n.B, 1)
	blas64.Implementation().Dtrsv(blas.Upper, blas.NoTrans, blas.NonUnit, k, n.A, k, n.B, 1)
	for i, v := range n.B {
		x[i] = float32(v)
	}
	return true
}
