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
	category string
	rank     int
	laps     *engine.AccumulatorVar[[]BlockTime]
}

func newStopwatch(category string, rank int) stopwatch {
	return stopwatch{category, rank, engine.AccumulatorFunc(nil, func(a, b []BlockTime) []BlockTime { return append(a, b...) })}
}

// record is for a task to defer.
func (w stopwatch) record(in inLinks, start time.Time) {
	w.laps.Add([]BlockTime{{
		Category: w.category, Index: in.Block, Flops: solveFlops(len(in.RowIDs), len(in.Ratings), w.rank), Measured: time.Since(start),
	}})
}

// quickest holds the best lap of each block, by category.
type quickest map[string][]BlockTime

func (q quickest) add(w stopwatch) {
	laps := w.laps.Value()
	slices.SortFunc(laps, func(a, b BlockTime) int { return a.Index - b.Index })
	for i, earlier := range q[w.category] {
		laps[i].Measured = min(laps[i].Measured, earlier.Measured)
	}
	q[w.category] = laps
}

func (q quickest) rows() []BlockTime {
	for _, blocks := range q {
		var flops, measured float64
		for _, b := range blocks {
			flops, measured = flops+float64(b.Flops), measured+float64(b.Measured)
		}
		for i, b := range blocks {
			blocks[i].Predicted = time.Duration(measured * float64(b.Flops) / flops)
		}
	}
	return slices.Concat(q["user"], q["product"])
}
