package matrix

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"

	"github.com/sluice/sluice/engine"
)

// block holds values of one square of the grid, and never changes. A matrix is the sum of its blocks, of which a square
// may have any number, so a file is read without a shuffle. The fields are part of the binary format.
type block struct {
	I, J int
	// Width is that of a dense block, whose Values go by rows from the corner of the square. It is zero if sparse.
	Width int
	// Cells are the places of a sparse block's Values, each row<<16 | column.
	Cells  []uint32
	Values []float64
}

// piece is a block with a key that routes it in a shuffle.
type piece = engine.Pair[int, block]

// denseShare is the share of non-zeros from which a block is dense.
const denseShare = 0.4

func cell(r, c int) uint32 { return uint32(r<<16 | c) }

// each visits the values other than zero, with their places in the square.
func (b block) each(visit func(r, c int, v float64)) {
	for k, at := range b.Cells {
		visit(int(at>>16), int(at&0xffff), b.Values[k])
	}
	for r := 0; r < b.height(); r++ {
		for c, v := range b.Values[r*b.Width:][:b.Width] {
			if v != 0 {
				visit(r, c, v)
			}
		}
	}
}

func (b block) height() int {
	if b.Width == 0 {
		return 0
	}
	return len(b.Values) / b.Width
}

func (b *block) add(r, c int, v float64) {
	if v != 0 {
		b.Cells, b.Values = append(b.Cells, cell(r, c)), append(b.Values, v)
	}
}

// compact sums the values that add put in one place, in order, and chooses between dense and sparse.
func (b block) compact() block {
	height, width, ordered := 0, 0, true
	for k, at := range b.Cells {
		height, width = max(height, int(at>>16)+1), max(width, int(at&0xffff)+1)
		ordered = ordered && (k == 0 || b.Cells[k-1] < at)
	}
	out := block{I: b.I, J: b.J}
	if float64(len(b.Cells)) >= denseShare*float64(height*width) {
		out.Width, out.Values = width, make([]float64, height*width)
		b.each(func(r, c int, v float64) { out.Values[r*width+c] += v })
		return out
	}
	if ordered {
		return b
	}
	order := make([]uint64, len(b.Cells))
	for k, at := range b.Cells {
		order[k] = uint64(at)<<32 | uint64(k)
	}
	slices.Sort(order)
	for k := 0; k < len(order); {
		at, sum := order[k]>>32, 0.0
		for ; k < len(order) && order[k]>>32 == at; k++ {
			sum += b.Values[uint32(order[k])]
		}
		out.add(int(at>>16), int(at&0xffff), sum)
	}
	return out
}

type square struct{ i, j int }

// grid gathers values into blocks.
type grid struct {
	size   int
	blocks map[square]*block
	last   *block
}

func newGrid(size int) *grid { return &grid{size: size, blocks: map[square]*block{}} }

func (g *grid) at(i, j int) *block {
	if g.last == nil || g.last.I != i || g.last.J != j {
		if g.last = g.blocks[square{i, j}]; g.last == nil {
			g.last = &block{I: i, J: j}
			g.blocks[square{i, j}] = g.last
		}
	}
	return g.last
}

func (g *grid) add(row, col int, v float64) {
	if v != 0 {
		g.at(row/g.size, col/g.size).add(row%g.size, col%g.size, v)
	}
}

// pieces returns one block for each square that has values, by rows.
func (g *grid) pieces() (out []piece) {
	byRows := func(a, b *block) int { return cmp.Or(a.I-b.I, a.J-b.J) }
	for _, b := range slices.SortedFunc(maps.Values(g.blocks), byRows) {
		if len(b.Values) > 0 {
			out = append(out, piece{Value: b.compact()})
		}
	}
	return out
}

// merged sums the blocks of each square, and returns them by rows.
func merged(pieces []piece) (out []piece) {
	pieces = slices.SortedStableFunc(slices.Values(pieces), func(a, b piece) int {
		return cmp.Or(a.Value.I-b.Value.I, a.Value.J-b.Value.J)
	})
	for len(pieces) > 0 {
		sum, n := pieces[0].Value, 1
		for n < len(pieces) && pieces[n].Value.I == sum.I && pieces[n].Value.J == sum.J {
			n++
		}
		if n > 1 {
			sum = block{I: sum.I, J: sum.J}
			for _, p := range pieces[:n] {
				p.Value.each(sum.add)
			}
			sum = sum.compact()
		}
		out, pieces = append(out, piece{Value: sum}), pieces[n:]
	}
	return out
}

// reader returns a function that gives the value at a place.
func (b block) reader() func(r, c int) float64 {
	height := b.height()
	return func(r, c int) float64 {
		if r < height && c < b.Width {
			return b.Values[r*b.Width+c]
		}
		if k, ok := slices.BinarySearch(b.Cells, cell(r, c)); ok {
			return b.Values[k]
		}
		return 0
	}
}

func (b block) finite() bool {
	return !slices.ContainsFunc(b.Values, func(v float64) bool { return math.IsNaN(v) || math.IsInf(v, 0) })
}

// times returns the product of two blocks. Zeros take no part in it, whether or not a block stores them.
func (b block) times(other block, size int) block {
	out := block{I: b.I, J: other.J}
	if b.Width > 0 && other.Width > 0 && b.finite() && other.finite() {
		rows, inner := b.height(), min(b.Width, other.height())
		out.Width, out.Values = other.Width, make([]float64, rows*other.Width)
		blas64.Gemm(blas.NoTrans, blas.NoTrans, 1,
			blas64.General{Rows: rows, Cols: inner, Stride: b.Width, Data: b.Values},
			blas64.General{Rows: inner, Cols: other.Width, Stride: other.Width, Data: other.Values}, 0,
			blas64.General{Rows: rows, Cols: out.Width, Stride: out.Width, Data: out.Values})
		return out
	}
	// Gustavson's method: each row of the product is a sum of rows of the right operand.
	right := other
	if other.Width > 0 {
		right = block{}
		other.each(right.add)
	}
	starts := make([]int, size+1)
	for _, at := range right.Cells {
		starts[at>>16+1]++
	}
	for k := range size {
		starts[k+1] += starts[k]
	}
	sums, used, touched, row := make([]float64, size), make([]bool, size), []int(nil), 0
	flush := func() {
		slices.Sort(touched)
		for _, c := range touched {
			out.add(row, c, sums[c])
			sums[c], used[c] = 0, false
		}
		touched = touched[:0]
	}
	b.each(func(r, k int, v float64) {
		if r != row {
			flush()
			row = r
		}
		for n := starts[k]; n < starts[k+1]; n++ {
			c := int(right.Cells[n] & 0xffff)
			if sums[c] += v * right.Values[n]; !used[c] {
				used[c], touched = true, append(touched, c)
			}
		}
	})
	flush()
	return out.compact()
}

// SharedRow spares blocks being copied: no task writes to one that it was given.
func (block) SharedRow() {}
