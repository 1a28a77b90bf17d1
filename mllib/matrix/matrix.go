// Package matrix is a lazy matrix of float64 on the engine, cut into square blocks that are each dense or sparse.
// Operations run no job, and their mistakes surface at an action. A file that is reused is persisted unasked;
// docs/matrices.md gives the rule and the formats of text.
package matrix

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"sync/atomic"

	"gonum.org/v1/gonum/mat"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/engine/algo"
)

var _ = algo.Library()

const (
	defaultBlockSize = 1000
	maxBlockSize     = 4096
	maxDimension     = math.MaxInt32
	// maxDenseCells bounds a result in which zeros take room.
	maxDenseCells = 1 << 28
)

// Matrix is an immutable matrix. It is a small handle: copy it freely. Every action on the zero Matrix fails.
type Matrix struct {
	blocks engine.RDD[piece] // It comes first, where the loops of a cell look for it.
	shape  *shape
	size   int  // Of a block's side.
	whole  bool // Whether no square has two blocks.
	err    error
}

type dims struct{ rows, cols int }

func (d dims) String() string { return fmt.Sprintf("%d×%d", d.rows, d.cols) }

func (d dims) check() error {
	if min(d.rows, d.cols) < 0 || max(d.rows, d.cols) > maxDimension {
		return fmt.Errorf("the size is %v, but rows and columns must each number from 0 to %d", d, maxDimension)
	}
	return nil
}

func (d dims) checkDense() error {
	if int64(d.rows)*int64(d.cols) > maxDenseCells {
		return fmt.Errorf("a dense %v matrix is over the limit of %d cells", d, maxDenseCells)
	}
	return nil
}

// shape finds the size when it is first needed, since some files do not declare theirs.
type shape struct {
	find  func(context.Context) (dims, error)
	known atomic.Pointer[dims]
	// doubtful means that operands may turn out not to fit.
	doubtful bool
	axes     [2]axis // Of the rows and the columns.
}

func (d dims) axes() [2]axis { return [2]axis{{length: d.rows}, {length: d.cols}} }

func fixed(d dims) *shape {
	s := &shape{axes: d.axes()}
	s.known.Store(&d)
	return s
}

func (s *shape) get(ctx context.Context) (dims, error) {
	if d := s.known.Load(); d != nil {
		return *d, nil
	}
	d, err := s.find(ctx)
	if err == nil {
		s.known.Store(&d)
	}
	return d, err
}

// with returns the shape of an operation on s and other.
func (s *shape) with(other *shape, rows, cols axis, f func(a, b dims) (dims, error)) *shape {
	out := &shape{doubtful: true, axes: [2]axis{rows, cols}, find: func(ctx context.Context) (dims, error) {
		a, err := s.get(ctx)
		if err != nil {
			return a, err
		}
		b, err := other.get(ctx)
		if err != nil {
			return b, err
		}
		return f(a, b)
	}}
	if s.known.Load() != nil && other.known.Load() != nil {
		_, _ = out.get(context.Background()) // A mistake shows again at the action.
	}
	return out
}

func (s *shape) mapped(rows, cols axis, f func(dims) dims) *shape {
	out := s.with(s, rows, cols, func(d, _ dims) (dims, error) { return f(d), nil })
	out.doubtful = s.doubtful
	return out
}

var (
	errUnset     = errors.New("the Matrix is unset: it was declared but never given a value")
	errNoContext = errors.New("the context is nil; make one with engine.NewContext")
)

func (x Matrix) failure() error {
	if x.err == nil && x.shape == nil {
		return errUnset
	}
	return x.err
}

func (x Matrix) plan() algo.Plan { return algo.Plan{Dataset: x.blocks} }

// planned enters x in the plan as the result of an operation on the inputs.
func (x Matrix) planned(o algo.Operation, inputs ...Matrix) Matrix {
	for _, input := range inputs {
		o.Inputs = append(o.Inputs, input.plan())
	}
	x.err = x.plan().Enter(o)
	return x
}

func labelled(label string) algo.Operation {
	return algo.Operation{Label: func() string { return label }}
}

// act runs the job of an action, which is one more consumer of x.
func (x Matrix) act(job func() error) error {
	err := x.failure()
	if err == nil && x.shape.doubtful {
		_, _, err = x.Dims()
	}
	if err != nil {
		return err
	}
	x.plan().Consume()
	if err := job(); err != nil {
		return err
	}
	return algo.Changed(x.blocks) // Only now may a file be known to have been cut short.
}

// Explain lists the operations that x is made of, with how often each file has been parsed and what is decided about
// persisting each, given the consumers so far. It runs no job, and its format is for people and may change.
func (x Matrix) Explain() string {
	if x.failure() != nil {
		return x.String()
	}
	return x.plan().Explain()
}

// Dims returns the numbers of rows and columns. A file that does not declare them is scanned, once, by a job.
func (x Matrix) Dims() (rows, cols int, err error) {
	if err := cmp.Or(x.failure(), algo.Changed(x.blocks)); err != nil {
		return 0, 0, err
	}
	d, err := x.shape.get(algo.Context(x.blocks))
	return d.rows, d.cols, err
}

// String gives the size if that is known. It runs no job.
func (x Matrix) String() string {
	if err := x.failure(); err != nil {
		return fmt.Sprintf("Matrix (will fail: %v)", err)
	}
	if d := x.shape.known.Load(); d != nil {
		return fmt.Sprintf("Matrix %v (blocks of %d)", *d, x.size)
	}
	return fmt.Sprintf("Matrix (blocks of %d)", x.size)
}

// Persist keeps the blocks of x once they are computed, and returns x. It takes x out of automatic persistence.
func (x Matrix) Persist(level engine.Level) Matrix {
	if x.failure() == nil {
		x.plan().Persist(level)
	}
	return x
}

// Unpersist releases the blocks of x, which is not then persisted unasked, and returns x.
func (x Matrix) Unpersist() Matrix { return x.Persist(engine.NotPersisted) }

// FromGonum returns a copy of m. It takes a [BlockSize].
func FromGonum(sc *engine.Context, m mat.Matrix, size ...BlockSize) Matrix {
	s, err := settle(sc, size)
	if m == nil {
		err = errors.New("FromGonum: the matrix is nil")
	}
	if err != nil {
		return Matrix{err: err}
	}
	rows, cols := m.Dims()
	g := newGrid(cmp.Or(s.size, defaultBlockSize))
	for r := range rows {
		for c := range cols {
			g.add(r, c, m.At(r, c))
		}
	}
	x := Matrix{blocks: engine.Parallelize(sc, g.pieces()), shape: fixed(dims{rows, cols}), size: g.size, whole: true}
	return x.planned(labelled("FromGonum"))
}

// ToGonum computes x as a dense matrix, of at most 2²⁸ cells.
func (x Matrix) ToGonum() (*mat.Dense, error) {
	rows, cols, err := x.Dims()
	if err = cmp.Or(err, dims{rows, cols}.checkDense()); err != nil {
		return nil, err
	}
	var pieces []piece
	if err := x.act(func() (err error) { pieces, err = x.blocks.Collect(); return err }); err != nil {
		return nil, err
	}
	if rows == 0 || cols == 0 {
		return &mat.Dense{}, nil
	}
	data := make([]float64, rows*cols)
	for _, p := range pieces {
		p.Value.each(func(r, c int, v float64) { data[(p.Value.I*x.size+r)*cols+p.Value.J*x.size+c] += v })
	}
	return mat.NewDense(rows, cols, data), nil
}
