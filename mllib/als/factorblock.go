package als

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/engine/algo"
	"github.com/sluice/sluice/mllib/internal/seeded"
	"github.com/sluice/sluice/mllib/internal/vec"
)

// factorBlock holds a row of Values for each of a block's ids, which ascend.
type factorBlock struct {
	Block  int
	IDs    []int
	Values []float32
	// Counts has each id's number of ratings, in a model that knows them.
	Counts []int
	// Loss is the share of the training loss that depends on these factors, and Penalty the ridge's part of that.
	Loss, Penalty float64
}

// A start says where a fit begins.
type start struct {
	rank, unknowns int
	seed           int64
}

// randomFactors gives each id a random direction of unit length, and any bias zero.
func (s start) randomFactors(in inLinks) factorBlock {
	values := make([]float32, len(in.RowIDs)*s.unknowns)
	random, draw := seeded.New(s.seed), make([]float64, s.rank)
	for row, id := range in.RowIDs {
		random.Select(0, id)
		for i := range draw {
			draw[i] = random.NormFloat64()
		}
		norm := math.Sqrt(floats.Dot(draw, draw))
		for i, v := range draw {
			values[row*s.unknowns+i] = float32(v / norm)
		}
	}
	return factorBlock{Block: in.Block, IDs: in.RowIDs, Values: values}
}

// A finisher turns one side's solved factors into a model's.
type finisher struct {
	rank            int
	biases, product bool
	mean            float32
}

func (f finisher) finish(in []inLinks, solved []factorBlock) []factorBlock {
	b := solved[0]
	if b.Counts = in[0].counts(); f.biases {
		b.Values = f.withBiasFeatures(b.Values)
	}
	return []factorBlock{b}
}

// padded returns rows of rank values at the width that the kernels read.
func padded(values []float32, rank int) []float32 {
	if vec.Stride(rank) == rank {
		return values
	}
	return appendPadded(nil, values, rank)
}

func appendPadded(dst, values []float32, rank int) []float32 {
	width, rows, start := vec.Stride(rank), len(values)/rank, len(dst)
	dst = append(dst, make([]float32, rows*width)...)
	for row := range rows {
		copy(vec.Row(dst[start:], row, width), vec.Row(values, row, rank))
	}
	return dst
}

// unpadded closes up padded rows, in place.
func unpadded(values []float32, rank int) []float32 {
	width := vec.Stride(rank)
	rows := len(values) / width
	for row := range rows {
		copy(vec.Row(values, row, rank), vec.Row(values, row, width))
	}
	return values[:rows*rank]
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

// A summary is what the driver needs of some factors.
type summary struct {
	Loss, Penalty float64
	// Gram is nil unless it was asked for.
	Gram []float64
}

type summarizer struct {
	rank int
	gram bool
}

func (s summarizer) summarize(ctx context.Context, f factorBlock) (sum summary, err error) {
	if sum = (summary{Loss: f.Loss, Penalty: f.Penalty}); s.gram {
		sum.Gram, err = f.gram(ctx, s.rank)
	}
	return sum, err
}

// collect adds up the summaries of the blocks, in order.
func (s summarizer) collect(factors engine.RDD[factorBlock]) (sum summary, err error) {
	blocks, err := algo.Map(factors, s.summarize).Collect()
	if s.gram {
		sum.Gram = make([]float64, s.rank*s.rank)
	}
	for _, b := range blocks {
		floats.Add(sum.Gram, b.Gram)
		sum.Loss, sum.Penalty = sum.Loss+b.Loss, sum.Penalty+b.Penalty
	}
	return sum, err
}
