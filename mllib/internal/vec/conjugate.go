package vec

// tolerance is how far above its least value a solve may leave the loss, as a share of that loss and of what the solve
// took off it.
const tolerance = 1e-3

// resolution is the smallest share of the loss at zero that single precision can tell to within tolerance.
const resolution = 1e-3

// Conjugate solves least-squares problems of many unknowns by conjugate gradients, without forming their matrices.
// A step costs 4k operations for each term, where forming the matrix costs k².
type Conjugate struct {
	k, panel                                             int
	added, inverse, residual, scaled, direction, product []float32
	weights                                              []float32
	first                                                []int32
	scalar                                               []float32
}

// NewConjugate returns a solver for k unknowns, which must be more than 10.
func NewConjugate(k int) *Conjugate {
	const panelBytes = 16 << 10 // A panel is read twice, and should stay in the first-level cache.
	width := Stride(k)
	vector := func() []float32 { return make([]float32, width) }
	panel := max(4, panelBytes/(4*width)&^3)
	return &Conjugate{
		k: k, panel: panel, weights: make([]float32, panel), first: []int32{0}, scalar: []float32{0},
		added: vector(), inverse: vector(), residual: vector(), scaled: vector(), direction: vector(), product: vector(),
	}
}

// Solve stores in x the solution of the terms' equations with diagonal + ridge added to their diagonal. Both vectors
// are padded. Given the loss at zero, it returns the loss at x, or false if k steps did not bring that within tolerance.
//
// The added diagonal D is the preconditioner. The matrix is at least D, so rᵀD⁻¹r bounds the loss that is left to gain.
func (c *Conjugate) Solve(x []float32, t *Terms, diagonal []float32, ridge float32, atZero float64) (float64, bool) {
	for i, d := range diagonal[:c.k] {
		c.added[i], c.inverse[i] = d+ridge, 1/(d+ridge)
	}
	clear(x)
	clear(c.residual)
	addRows(c.residual, t.Factors, t.Rows, t.Targets[:len(t.Rows)])
	bound := c.precondition()
	copy(c.direction, c.scaled)
	gain := 0.0
	for range c.k {
		if float64(bound) <= tolerance*min(gain, atZero-gain) {
			return atZero - gain, atZero-gain >= resolution*atZero
		}
		copy(c.product, c.direction)
		MulLanes(c.product, c.added)
		c.multiply(t)
		length := bound / c.dot(c.direction, c.product)
		if !(length > 0) {
			break
		}
		gain += float64(length) * float64(bound)
		c.addScaled(x, length, c.direction)
		c.addScaled(c.residual, -length, c.product)
		next := c.precondition()
		c.addScaled(c.scaled, next/bound, c.direction)
		c.direction, c.scaled, bound = c.scaled, c.direction, next
	}
	return 0, false
}

// precondition sets scaled to D⁻¹r and returns rᵀD⁻¹r.
func (c *Conjugate) precondition() float32 {
	copy(c.scaled, c.residual)
	MulLanes(c.scaled, c.inverse)
	return c.dot(c.residual, c.scaled)
}

// multiply adds Σ w·y·yᵀ times the direction to the product.
func (c *Conjugate) multiply(t *Terms) {
	for start := 0; start < len(t.Rows); start += c.panel {
		end := min(start+c.panel, len(t.Rows))
		rowDots(c.weights, t.Factors, t.Rows[start:end], t.Weights[start:end], c.direction)
		addRows(c.product, t.Factors, t.Rows[start:end], c.weights)
	}
}

func (c *Conjugate) dot(x, y []float32) float32 {
	c.scalar[0] = 1
	rowDots(c.scalar, x, c.first, c.scalar, y)
	return c.scalar[0]
}

func (c *Conjugate) addScaled(dst []float32, scale float32, x []float32) {
	c.scalar[0] = scale
	addRows(dst, x, c.first, c.scalar)
}

// Sequence returns the row numbers from 0 up to n.
func Sequence(n int) []int32 {
	rows := make([]int32, n)
	for i := range rows {
		rows[i] = int32(i)
	}
	return rows
}

// A Rotation is a k by k matrix with padded rows, for k more than 10.
type Rotation struct {
	Matrix []float32
	// Rows is Sequence(k).
	Rows []int32
}

// Apply sets dst, which is padded, to xᵀ times the matrix.
func (r Rotation) Apply(dst, x []float32) {
	clear(dst)
	addRows(dst[:Stride(len(r.Rows))], r.Matrix, r.Rows, x[:len(r.Rows)])
}
