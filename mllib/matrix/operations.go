package matrix

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"unsafe"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/internal/udf"
)

// route sends each block to the partition that its key gives, modulo n.
func route(blocks engine.RDD[piece], n int, key func(block) int) engine.RDD[piece] {
	keyed := engine.Map(blocks, func(p piece) piece { return piece{Key: key(p.Value) % n, Value: p.Value} })
	return engine.PartitionBy(keyed, engine.NewPartitioner(n, func(k int) int { return k }))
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
	from := x.size
	return engine.MapPartitions(x.blocks, func(pieces []piece) []piece {
		g := newGrid(size)
		for _, p := range pieces {
			p.Value.each(func(r, c int, v float64) {
				r, c = to(p.Value.I*from+r, p.Value.J*from+c)
				g.add(r, c, v)
			})
		}
		return g.pieces()
	})
}

func inPlace(r, c int) (int, int) { return r, c }

// Reblock returns x in whole blocks of another size, from 1 to 4096.
func (x Matrix) Reblock(size int) Matrix {
	if err := cmp.Or(x.failure(), BlockSize(size).apply(&settings{})); err != nil {
		return Matrix{err: err}
	}
	n := labelled(fmt.Sprintf("Reblock(%d)", size))
	n.Reblock = true
	return Matrix{blocks: gather(x.moved(size, inPlace)), shape: x.shape, size: size, whole: true}.planned(n, x)
}

// rearranged moves the values of x. A function on dimensions says what becomes of the shape.
func (x Matrix) rearranged(label string, whole bool, to func(r, c int) (int, int), resize func(dims) dims) Matrix {
	if x.failure() != nil {
		return x
	}
	return Matrix{blocks: x.moved(x.size, to), shape: x.shape.mapped(resize), size: x.size, whole: whole}.planned(labelled(label), x)
}

// T returns the transpose.
func (x Matrix) T() Matrix {
	return x.rearranged("T", x.whole, func(r, c int) (int, int) { return c, r }, func(d dims) dims { return dims{d.cols, d.rows} })
}

// RowSums returns the column that holds the sum of each row.
func (x Matrix) RowSums() Matrix {
	return x.rearranged("RowSums", false, func(r, _ int) (int, int) { return r, 0 }, func(d dims) dims { return dims{d.rows, 1} })
}

// ColSums returns the row that holds the sum of each column.
func (x Matrix) ColSums() Matrix {
	return x.rearranged("ColSums", false, func(_, c int) (int, int) { return 0, c }, func(d dims) dims { return dims{1, d.cols} })
}

// Scale returns x with each value multiplied by a factor.
func (x Matrix) Scale(factor float64) Matrix {
	return x.elementwise("Scale", nil, func(v, _ float64) float64 { return v * factor })
}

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
	return x.elementwise("Apply", nil, func(v, _ float64) float64 {
		call := &struct {
			value, result float64
			at            int
			columns       [2]udf.Column
		}{value: v}
		call.columns = [2]udf.Column{{Base: unsafe.Pointer(&call.value), Stride: 8}, {Base: unsafe.Pointer(&call.result), Stride: 8}}
		fn.Loop(1, call.columns[:], &call.at)
		return call.result
	})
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

// elementwise combines x with y, or with zeros if y is nil.
func (x Matrix) elementwise(label string, y *Matrix, f func(a, b float64) float64) Matrix {
	if err := cmp.Or(x.failure(), cmp.Or(y, &x).failure()); err != nil {
		return Matrix{err: err}
	}
	n := max(1, x.blocks.NumPartitions(), cmp.Or(y, &x).blocks.NumPartitions())
	left, e := route(x.blocks, n, bySquare), combiner{f: f, shape: x.shape, size: x.size, partitions: n}
	out := Matrix{shape: x.shape, size: x.size, whole: true}
	if y == nil {
		out.blocks = engine.TryMapPartitions(left, func(ctx context.Context, p int, a []piece) ([]piece, error) {
			return e.partition(ctx, p, a, nil)
		})
		return out.planned(labelled(label), x)
	}
	out.shape = x.shape.with(y.shape, func(a, b dims) (dims, error) {
		if a != b {
			return a, fmt.Errorf("%s: the matrices are %v and %v, but must have one size", label, a, b)
		}
		return a, nil
	})
	out.blocks = engine.TryZipPartitions(left, route(y.sized(x.size), n, bySquare), e.partition)
	return out.planned(labelled(label), x, *y)
}

// combiner applies a function to the values of two matrices that were routed by square.
type combiner struct {
	f                func(a, b float64) float64
	shape            *shape
	size, partitions int
}

func (e combiner) partition(ctx context.Context, partition int, left, right []piece) ([]piece, error) {
	pairs := map[square][2]block{}
	for side, pieces := range [][]piece{left, right} {
		for _, p := range merged(pieces) {
			at := square{p.Value.I, p.Value.J}
			pair := pairs[at]
			pair[side] = p.Value
			pairs[at] = pair
		}
	}
	g := newGrid(e.size)
	if e.f(0, 0) != 0 {
		err := e.fill(ctx, g, partition, pairs)
		return g.pieces(), err
	}
	for at, pair := range pairs {
		out, a, b := g.at(at.i, at.j), pair[0].reader(), pair[1].reader()
		pair[0].each(func(r, c int, v float64) { out.add(r, c, e.f(v, b(r, c))) })
		pair[1].each(func(r, c int, v float64) {
			if a(r, c) == 0 {
				out.add(r, c, e.f(0, v))
			}
		})
	}
	return g.pieces(), nil
}

// fill computes every cell of the partition's squares, those that have no block too.
func (e combiner) fill(ctx context.Context, g *grid, partition int, pairs map[square][2]block) error {
	d, err := e.shape.get(ctx)
	if err = cmp.Or(err, d.checkDense()); err != nil {
		return err
	}
	for i := 0; i*e.size < d.rows; i++ {
		for j := 0; j*e.size < d.cols && ctx.Err() == nil; j++ {
			if bySquare(block{I: i, J: j})%e.partitions != partition {
				continue
			}
			pair := pairs[square{i, j}]
			out, a, b := g.at(i, j), pair[0].reader(), pair[1].reader()
			for r := range min(e.size, d.rows-i*e.size) {
				for c := range min(e.size, d.cols-j*e.size) {
					out.add(r, c, e.f(a(r, c), b(r, c)))
				}
			}
		}
	}
	return ctx.Err()
}

// Mul returns the matrix product. As is usual for sparse matrices, a zero times an infinity or NaN may count as zero.
func (x Matrix) Mul(y Matrix) Matrix {
	if err := cmp.Or(x.failure(), y.failure()); err != nil {
		return Matrix{err: err}
	}
	n, size := max(1, x.blocks.NumPartitions(), y.blocks.NumPartitions()), x.size
	left := route(x.blocks, n, func(b block) int { return b.J })
	right := route(y.sized(size), n, func(b block) int { return b.I })
	products := engine.TryZipPartitions(left, right, func(ctx context.Context, _ int, left, right []piece) (out []piece, _ error) {
		rows := map[int][]block{}
		for _, p := range merged(right) {
			rows[p.Value.I] = append(rows[p.Value.I], p.Value)
		}
		for _, a := range merged(left) {
			for _, b := range rows[a.Value.J] {
				if err := ctx.Err(); err != nil {
					return nil, err
				}
				if product := a.Value.times(b, size); len(product.Values) > 0 {
					out = append(out, piece{Value: product})
				}
			}
		}
		return merged(out), nil
	})
	s := x.shape.with(y.shape, func(a, b dims) (dims, error) {
		if a.cols != b.rows {
			return a, fmt.Errorf("Mul: the matrices are %v and %v, but the first must have as many columns as the second has rows", a, b)
		}
		return dims{a.rows, b.cols}, nil
	})
	return Matrix{blocks: products, shape: s, size: size}.planned(labelled("Mul"), x, y)
}
