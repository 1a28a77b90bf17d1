package matrix

import (
	"cmp"
	"context"
	"fmt"

	"github.com/sluice/sluice/engine"
)

// elementwise combines x with y, or with zeros if y is nil.
func (x Matrix) elementwise(label string, y *Matrix, f func(a, b float64) float64) Matrix {
	if err := cmp.Or(x.failure(), cmp.Or(y, &x).failure()); err != nil {
		return Matrix{err: err}
	}
	n := max(1, x.blocks.NumPartitions(), cmp.Or(y, &x).blocks.NumPartitions())
	left, e := route(x.blocks, n, bySquare), combiner{f: f, size: x.size, partitions: n}
	// The user's function is called only in tasks, so it may be one that fills the zeros.
	if label == applyLabel || f(0, 0) != 0 {
		left = e.tellSize(left, x.shape)
	}
	out := Matrix{shape: x.shape, size: x.size, whole: true}
	if y == nil {
		out.blocks = engine.TryMapPartitions(left, e.alone)
		return out.planned(labelled(label), x)
	}
	out.shape = x.shape.with(y.shape, x.shape.axes[0], x.shape.axes[1], func(a, b dims) (dims, error) {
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
	size, partitions int
	// lengths are those that the driver knew. A task is sent notices of the others.
	lengths [2]int
}

// notice is the key of a piece that is no block: its I is an axis, and its J that axis's length.
const notice = -1

// tellSize lets the tasks know the size. It returns the routed blocks, after any notices.
func (e *combiner) tellSize(routed engine.RDD[piece], s *shape) engine.RDD[piece] {
	axes := s.axes
	if d := s.known.Load(); d != nil {
		axes = d.axes()
	}
	for i, a := range axes {
		if e.lengths[i] = a.length; a.places != nil {
			routed = engine.TryZipPartitions(routed, a.lengths(e.partitions), notifier(i).prepend)
		}
	}
	return routed
}

type notifier int

func (axis notifier) prepend(_ context.Context, _ int, pieces []piece, length []engine.Pair[int, int]) ([]piece, error) {
	return append([]piece{{Key: notice, Value: block{I: int(axis), J: length[0].Value}}}, pieces...), nil
}

func (e combiner) alone(ctx context.Context, partition int, left []piece) ([]piece, error) {
	return e.partition(ctx, partition, left, nil)
}

func (e combiner) partition(ctx context.Context, partition int, left, right []piece) ([]piece, error) {
	for ; len(left) > 0 && left[0].Key == notice; left = left[1:] {
		e.lengths[left[0].Value.I] = left[0].Value.J
	}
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
	d := dims{e.lengths[0], e.lengths[1]}
	if err := d.checkDense(); err != nil {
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
