package matrix

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"unsafe"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/internal/value/udf"
)

// route sends each block to the partition that its key gives, modulo n.
func route(blocks engine.RDD[piece], n int, key func(block) int) engine.RDD[piece] {
	return engine.PartitionBy(engine.Map(blocks, router{key, n}.keyed), byKey(n))
}

type router struct {
	key        func(block) int
	partitions int
}

func (r router) keyed(p piece) piece {
	return piece{Key: r.key(p.Value) % r.partitions, Value: p.Value}
}

func bySquare(b block) int { return b.I*31 + b.J }

func gather(blocks engine.RDD[piece]) engine.RDD[piece] {
	return engine.MapPartitions(route(blocks, max(1, blocks.NumPartitions()), bySquare), merged)
}

func (x Matrix) wholeBlocks() engine.RDD[piece] {
	if x.whole {
		return x.blocks
	}
	return gather(x.blocks)
}

// moved returns the blocks, of a given size, in which each value of x is added at the place that to gives.
func (x Matrix) moved(size int, to func(r, c int) (int, int)) engine.RDD[piece] {
	return engine.MapPartitions(x.blocks, mover{x.size, size, to}.move)
}

type mover struct {
	oldSize, size int
	to            func(r, c int) (int, int)
}

func (m mover) move(pieces []piece) []piece {
	g := newGrid(m.size)
	for _, p := range pieces {
		p.Value.each(func(r, c int, v float64) {
			r, c = m.to(p.Value.I*m.oldSize+r, p.Value.J*m.oldSize+c)
			g.add(r, c, v)
		})
	}
	return g.pieces()
}

func inPlace(r, c int) (int, int) { return r, c }

// Reblock returns x in whole blocks of another size, from 1 to 4096.
func (x Matrix) Reblock(size int) Matrix {
	if err := cmp.Or(x.failure(), BlockSize(size).apply(&settings{})); err != nil {
		return Matrix{err: err}
	}
	n := labelled(fmt.Sprintf("Reblock(%d)", size))
	n.Candidate = true
	return Matrix{blocks: gather(x.moved(size, inPlace)), shape: x.shape, size: size, whole: true}.planned(n, x)
}

// What a side of a rearranged matrix is as long as.
const (
	oldRows = iota
	oldCols
	one
)

// rearranged moves the values of x.
func (x Matrix) rearranged(label string, whole bool, to func(r, c int) (int, int), rows, cols int) Matrix {
	if x.failure() != nil {
		return x
	}
	axes := [...]axis{oldRows: x.shape.axes[0], oldCols: x.shape.axes[1], one: {length: 1}}
	s := x.shape.mapped(axes[rows], axes[cols], func(d dims) dims {
		lengths := [...]int{oldRows: d.rows, oldCols: d.cols, one: 1}
		return dims{lengths[rows], lengths[cols]}
	})
	return Matrix{blocks: x.moved(x.size, to), shape: s, size: x.size, whole: whole}.planned(labelled(label), x)
}

// T returns the transpose.
func (x Matrix) T() Matrix {
	return x.rearranged("T", x.whole, func(r, c int) (int, int) { return c, r }, oldCols, oldRows)
}

// RowSums returns the column that holds the sum of each row.
func (x Matrix) RowSums() Matrix {
	return x.rearranged("RowSums", false, func(r, _ int) (int, int) { return r, 0 }, oldRows, one)
}

// ColSums returns the row that holds the sum of each column.
func (x Matrix) ColSums() Matrix {
	return x.rearranged("ColSums", false, func(_, c int) (int, int) { return 0, c }, one, oldCols)
}

// Scale returns x with each value multiplied by a factor.
func (x Matrix) Scale(factor float64) Matrix {
	return x.elementwise("Scale", nil, scaler{factor}.times)
}

type scaler struct{ factor float64 }

func (s scaler) times(v, _ float64) float64 { return v * s.factor }

// Apply returns the matrix of f(v) for each value v. Unless f(0) is 0 the result is dense.
func (x Matrix) Apply(f func(float64) float64) Matrix {
	if f == nil {
		return Matrix{err: errors.New("Apply: the function is nil")}
	}
	// This pins what a cell's function captures, as an operator of the engine does.
	fn := udf.Of1x1(f)
	if fn.Err != nil {
		return Matrix{err: fmt.Errorf("Apply: %w", fn.Err)}
	}
	return x.elementwise(applyLabel, nil, applier{fn}.call)
}

const applyLabel = "Apply"

type applier struct{ fn *udf.Func }

func (a applier) call(v, _ float64) float64 {
	call := &struct {
		value, result float64
		at            int
		columns       [2]udf.Column
	}{value: v}
	call.columns = [2]udf.Column{{Base: unsafe.Pointer(&call.value), Stride: 8}, {Base: unsafe.Pointer(&call.result), Stride: 8}}
	a.fn.Loop(1, call.columns[:], &call.at)
	return call.result
}

// Add returns x + y.
func (x Matrix) Add(y Matrix) Matrix {
	return x.elementwise("Add", &y, func(a, b float64) float64 { return a + b })
}

// Sub returns x − y.
func (x Matrix) Sub(y Matrix) Matrix {
	return x.elementwise("Sub", &y, func(a, b float64) float64 { return a - b })
}

// MulElem returns the element-wise product.
func (x Matrix) MulElem(y Matrix) Matrix {
	return x.elementwise("MulElem", &y, func(a, b float64) float64 { return a * b })
}

// DivElem returns the element-wise quotient. It is dense, since 0/0 is NaN.
func (x Matrix) DivElem(y Matrix) Matrix {
	return x.elementwise("DivElem", &y, func(a, b float64) float64 { return a / b })
}

// sized returns the blocks of x in a given size.
func (x Matrix) sized(size int) engine.RDD[piece] {
	if x.size == size {
		return x.blocks
	}
	return x.moved(size, inPlace)
}

// Mul returns the matrix product. As is usual for sparse matrices, a zero times an infinity or NaN counts as zero.
func (x Matrix) Mul(y Matrix) Matrix {
	if err := cmp.Or(x.failure(), y.failure()); err != nil {
		return Matrix{err: err}
	}
	n, size := max(1, x.blocks.NumPartitions(), y.blocks.NumPartitions()), x.size
	left := route(x.blocks, n, func(b block) int { return b.J })
	right := route(y.sized(size), n, func(b block) int { return b.I })
	products := engine.TryZipPartitions(left, right, multiplier{size}.products)
	s := x.shape.with(y.shape, x.shape.axes[0], y.shape.axes[1], func(a, b dims) (dims, error) {
		if a.cols != b.rows {
			return a, fmt.Errorf("Mul: the matrices are %v and %v, but the first must have as many columns as the second has rows", a, b)
		}
		return dims{a.rows, b.cols}, nil
	})
	return Matrix{blocks: products, shape: s, size: size}.planned(labelled("Mul"), x, y)
}

type multiplier struct{ size int }

func (m multiplier) products(ctx context.Context, _ int, left, right []piece) (out []piece, _ error) {
	rows := map[int][]block{}
	for _, p := range merged(right) {
		rows[p.Value.I] = append(rows[p.Value.I], p.Value)
	}
	for _, a := range merged(left) {
		for _, b := range rows[a.Value.J] {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			if product := a.Value.times(b, m.size); len(product.Values) > 0 {
				out = append(out, piece{Value: product})
			}
		}
	}
	return merged(out), nil
}
