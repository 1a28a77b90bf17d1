package als

import (
	"slices"
	"time"

	"github.com/sluice/sluice/engine"
)

// BlockTime compares the time that a block took to solve with what its arithmetic predicts.
type BlockTime struct {
	// Category is "user" or "product".
	Category string
	// Index is the block's number within its category.
	Index int
	// Flops is the block's arithmetic in one iteration, as in [BlockCost].
	Flops int64
	// Predicted is the block's share, by Flops, of the time measured for its whole category.
	Predicted time.Duration
	// Measured is the block's time in the iteration in which it was quickest, and so least disturbed.
	Measured time.Duration
}

// BlockTimes returns a row for each user block of the fit, and then for each product block. A loaded model has none.
func (m *Model) BlockTimes() []BlockTime { return slices.Clone(m.times) }

// A stopwatch times the tasks of one half step.
type stopwatch struct {
	step halfStep
	laps *engine.AccumulatorVar[[]BlockTime]
}

func newStopwatch(step halfStep) stopwatch {
	return stopwatch{step, engine.AccumulatorFunc(nil, func(a, b []BlockTime) []BlockTime { return append(a, b...) })}
}

// record is for a task to defer.
func (w stopwatch) record(in inLinks, start time.Time) {
	w.laps.Add([]BlockTime{{
		Category: w.step.Category, Index: in.Block, Flops: w.step.flops(len(in.RowIDs), len(in.Ratings)), Measured: time.Since(start),
	}})
}

// quickest holds the best lap of each user block, and of each product block.
type quickest struct{ users, products []BlockTime }

func (q *quickest) add(w stopwatch) {
	best := &q.users
	if w.step.Category == "product" {
		best = &q.products
	}
	laps := w.laps.Value()
	slices.SortFunc(laps, func(a, b BlockTime) int { return a.Index - b.Index })
	if len(laps) == len(*best) { // Not so after the first step, or a failed one.
		for i, earlier := range *best {
			laps[i].Measured = min(laps[i].Measured, earlier.Measured)
		}
	}
	*best = laps
}

func (q *quickest) rows() []BlockTime {
	for _, blocks := range [][]BlockTime{q.users, q.products} {
		var flops, measured float64
		for _, b := range blocks {
			flops, measured = flops+float64(b.Flops), measured+float64(b.Measured)
		}
		for i, b := range blocks {
			blocks[i].Predicted = time.Duration(measured * float64(b.Flops) / flops)
		}
	}
	return slices.Concat(q.users, q.products)
}
