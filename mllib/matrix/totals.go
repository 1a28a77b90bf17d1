package matrix

import (
	"gonum.org/v1/gonum/floats"

	"github.com/sluice/sluice/engine"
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
func (x Matrix) byBlock(whole bool, f func(piece) float64) (results []float64, _ error) {
	err := x.act(func() (err error) {
		blocks := x.blocks
		if whole {
			blocks = x.wholeBlocks()
		}
		results, err = engine.Map(blocks, f).Collect()
		return err
	})
	if err != nil {
		return nil, err
	}
	return results, nil
}
