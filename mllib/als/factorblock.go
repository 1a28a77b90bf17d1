package als

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/mllib/internal/flow"
	"github.com/sluice/sluice/mllib/internal/seeded"
	"github.com/sluice/sluice/mllib/internal/vec"
)

// factorBlock holds a row of Values for each of a block's ids, which ascend.
type factorBlock struct {
	Block  int
	IDs    []int
	Values []float32
	// Loss is the share of the training loss that depends on these factors, and Penalty the ridge's part of that.
	Loss, Penalty float64
}

// randomFactors gives each id a random direction of unit length.
func (s settings) randomFactors(in inLinks) factorBlock {
	values := make([]float32, len(in.RowIDs)*s.rank)
	random, draw := seeded.New(s.seed), make([]float64, s.rank)
	for row, id := range in.RowIDs {
		random.Select(0, id)
		for i := range draw {
			draw[i] = random.NormFloat64()
		}
		norm := math.Sqrt(floats.Dot(draw, draw))
		for i, v := range draw {
			values[row*s.rank+i] = float32(v / norm)
		}
	}
	return factorBlock{Block: in.Block, IDs: in.RowIDs, Values: values}
}

// padded returns rows of rank values at the width that the kernels read.
func padded(values []float32, rank int) []float32 {
	width, rows := vec.Stride(rank), len(values)/rank
	if width == rank {
		return values
	}
	out := make([]float32, rows*width)
	for row := range rows {
		copy(vec.Row(out, row, width), vec.Row(values, row, rank))
	}
	return out
}

// gram returns the upper triangle of YᵀY, for Y the block's factors.
func (f factorBlock) gram(ctx context.Context, rank int) ([]float64, error) {
	normal, ones := vec.NewNormal(rank), slices.Repeat([]float32{1}, vec.PanelRows)
	rows := vec.Sequence(vec.PanelRows)
	for panel := range slices.Chunk(f.Values, vec.PanelRows*rank) {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		normal.AddFast(&vec.Terms{Factors: padded(panel, rank), Rows: rows[:len(panel)/rank], Weights: ones, Targets: ones})
	}
	return normal.A, nil
}

func gramParts(factors engine.RDD[factorBlock], rank int) engine.RDD[[]float64] {
	return flow.Map(factors, func(ctx context.Context, f factorBlock) ([]float64, error) { return f.gram(ctx, rank) })
}

// gram returns the upper triangle of YᵀY, for Y all the factors.
func gram(factors engine.RDD[factorBlock], rank int) ([]float64, error) {
	return gramParts(factors, rank).Reduce(func(a, b []float64) []float64 { return floats.AddTo(make([]float64, len(a)), a, b) })
}
