package matrix

import (
	"gonum.org/v1/gonum/floats"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/internal/dataflow/reuse"
)

// Sum returns the sum of all values.
func (x Matrix) Sum() (float64, error) {
	sums, err := x.byBlock(false, func(p piece) float64 { return floats.Sum(p.Value.Values) })
	return floats.Sum(sums), err
}

// NonZeros counts the values other than zero.
func (x Matrix) NonZeros() (int64, error) {
	counts, err := x.byBlock(true, func(p piece) float64 {
		return float64(floats.Count(func(v float64) bool { return v != 0 }, p.Value.Values))
	})
	return int64(floats.Sum(counts)), err
}

// Norm returns the Frobenius norm, the square root of the sum of squares, scaled so that the squares neither overflow
// nor vanish.
func (x Matrix) Norm() (float64, error) {
	norms, err := x.byBlock(true, func(p piece) float64 { return floats.Norm(p.Value.Values, 2) })
	return floats.Norm(norms, 2), err
}

// byBlock returns f of each block. Unless f is linear it needs whole blocks.
func (x Matrix) byBlock(whole bool, f func(piece) float64) ([]float64, error) {
	if err := x.consume(reuse.Compute); err != nil {
		return nil, err
	}
	blocks := x.blocks
	if whole {
		blocks = x.wholeBlocks()
	}
	return engine.Map(blocks, f).Collect()
}
