package vec

// AbreastProblems is how many problems an [Abreast] solves together.
const AbreastProblems = 32

// AbreastTerms bounds the terms of such a problem, which are summed in single precision.
const AbreastTerms = 16 * PanelRows

// across holds the same entry of each problem.
type across [AbreastProblems]float32

// Abreast solves small unweighted least-squares problems side by side, one in each lane of the vector registers.
// Alone, each would be a chain of short steps that wait for one another.
type Abreast struct {
	k int
	// columns[j][i] is entry (i, j) of the upper triangle of A, and column k is b. Solve factors them in place, as UᵀD⁻¹U.
	columns [narrowWidth + 1][narrowWidth + 1]across
	// least has the pivots below which most of the size has been lost to rounding, and inverse has D⁻¹.
	least, inverse, scaled [narrowWidth]across
	unstable               [AbreastProblems]bool
	sums                   narrowSums
}

// NewAbreast returns a solver for k unknowns, or nil if that is too many.
func NewAbreast(k int) *Abreast {
	if k > narrowWidth {
		return nil
	}
	return &Abreast{k: k}
}

// Pose sets problem p to (Σ y·yᵀ + ridge·I) x = Σ t·y, for at least one term.
func (a *Abreast) Pose(p int, t *Terms, ridge float32) {
	k, sums := a.k, &a.sums
	p %= AbreastProblems // Spares the checks of bounds.
	first := min(PanelRows, len(t.Rows))
	sumNarrow(sums, t.Factors, t.Rows[:first], nil, t.Targets[:first])
	for start := first; start < len(t.Rows); start += PanelRows {
		before, end := *sums, min(start+PanelRows, len(t.Rows))
		sumNarrow(sums, t.Factors, t.Rows[start:end], nil, t.Targets[start:end])
		for i := range sums.a {
			sums.b[i] += before.b[i]
			for j := i; j < narrowWidth; j++ {
				sums.a[i][j] += before.a[i][j]
			}
		}
	}
	for j := range sums.a[:k] {
		column, diagonal := &a.columns[j], sums.a[j][j]+ridge
		for i := range j {
			column[i][p] = sums.a[i][j]
		}
		column[j][p], a.least[j][p], a.columns[k][j][p] = diagonal, coarsePivot*diagonal, sums.b[j]
	}
	a.columns[k][k][p], a.unstable[p] = 0, false
}

// Solve solves the first n problems.
func (a *Abreast) Solve(n int) {
	k := a.k
	for i := range k + 1 {
		copy(a.scaled[:i], a.columns[i][:i])
		for r := range i {
			MulLanes(a.scaled[r][:], a.inverse[r][:])
		}
		for j := i; j <= k && i > 0; j++ {
			subtractProducts(&a.columns[j][i], a.scaled[:i], a.columns[j][:i])
		}
		for p := 0; p < n && i < k; p++ {
			pivot := a.columns[i][i][p]
			if a.inverse[i][p] = 1 / pivot; !(pivot > a.least[i][p]) {
				a.unstable[p] = true
			}
		}
	}
	for x, j := &a.columns[k], k-1; j >= 0; j-- {
		MulLanes(x[j][:], a.inverse[j][:])
		for i := range j {
			subtractProducts(&x[i], a.columns[j][i:i+1], x[j:j+1])
		}
	}
}

// Result stores the solution of problem p in x, and returns bᵀx. It reports false if the matrix is too near to singular.
func (a *Abreast) Result(p int, x []float32) (gain float64, ok bool) {
	for i := range x[:a.k] {
		x[i] = a.columns[a.k][i][p]
	}
	return -float64(a.columns[a.k][a.k][p]), !a.unstable[p]
}

// subtractProductsGo takes the product of x[i] and y[i] from dst, lane by lane, for at least one i.
func subtractProductsGo(dst *across, x, y []across) {
	for i := range x {
		for p := range dst {
			dst[p] -= x[i][p] * y[i][p]
		}
	}
}
