package als

import (
	"errors"
	"fmt"
	"iter"
	"math"
	"slices"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/engine/algo"
)

// BlockCost is what one iteration at some rank is predicted to cost a block.
type BlockCost struct {
	// Category is "user" or "product".
	Category string
	// Index is the block's number within its category.
	Index int
	// Flops counts the additions and multiplications of solving for the block's ids.
	Flops int64
	// HeldBytes is the size of the block's ratings, links and factors.
	HeldBytes int64 `display:"bytes"`
	// ReceivedBytes and SentBytes are the sizes of the factors that come from the other side and go to it.
	ReceivedBytes int64 `display:"bytes"`
	SentBytes     int64 `display:"bytes"`
}

// BlockCosts turns the result of [AnalyzeBlocks] into bytes and arithmetic for a fit of that rank with the options.
func BlockCosts(stats []BlockStats, rank int, options ...Option) ([]BlockCost, error) {
	step, err := plannedStep(rank, options)
	if err != nil {
		return nil, err
	}
	costs := make([]BlockCost, len(stats))
	for i, b := range stats {
		costs[i] = b.cost(step)
	}
	return costs, nil
}

func plannedStep(rank int, options []Option) (halfStep, error) {
	s, err := newSettings(append(slices.Clip(options), Rank(rank)))
	return s.halfStep(""), err
}

func (b BlockStats) cost(step halfStep) BlockCost {
	vector := 4 * int64(step.Rank)
	// A rating is a column and a value, an own id has an offset too, and an out-link is a row number.
	links := 8*int64(b.NumRatings) + 16*int64(b.Count) + 8*int64(b.NumInLinks) + 4*int64(b.NumOutLinks)
	return BlockCost{
		Category: b.Category, Index: b.Index, Flops: step.flops(b.Count, b.NumRatings),
		HeldBytes: links + vector*int64(b.Count), ReceivedBytes: vector * int64(b.NumInLinks), SentBytes: vector * int64(b.NumOutLinks),
	}
}

// usualPasses is about how often conjugate gradients go over an id's ratings. They stop when they have converged.
const usualPasses = 5

// flops counts the arithmetic of a block.
func (h halfStep) flops(ids, ratings int) int64 {
	k := int64(h.Rank)
	perRating, perID := k*(k+1)+2*k, k*k*k/3+2*k*k // A triangle and a right-hand side; Cholesky and two substitutions.
	if h.Iterative {
		perRating, perID = usualPasses*4*k, usualPasses*12*k
		if h.Implicit {
			perID += 4 * k * k // Into the basis and out of it.
		}
	}
	return int64(ratings)*perRating + int64(ids)*perID
}

// What SuggestBlocks charges for things other than arithmetic, in flops. They are orders of magnitude.
const (
	flopsPerByte = 10
	flopsPerTask = 1e6
	// taskBytes is the most that a task should hold.
	taskBytes = 256 << 20
)

// SuggestBlocks returns the numbers for [Blocks] with which a fit of that rank with the options is predicted to end
// soonest on that many cores. More blocks even out the cores' work, but send more copies of each factor. If it can, it
// keeps each task's data under 256 MB.
//
// It reads the ratings once, and brings each id's number of them to the driver.
func SuggestBlocks(ratings engine.RDD[Rating], rank, cores int, options ...Option) (userBlocks, productBlocks int, err error) {
	defer algo.Begin("als.SuggestBlocks").End(&err)
	step, err := plannedStep(rank, options)
	if err != nil {
		return 0, 0, err
	}
	if cores < 1 {
		return 0, 0, fmt.Errorf("als: cores is %d, but must be at least 1", cores)
	}
	users, products, err := degreesOf(ratings)
	if err != nil {
		return 0, 0, err
	}
	if len(users) == 0 {
		return 0, 0, errors.New("als: there are no ratings to suggest blocks for")
	}
	return bestBlocks(users, products, step, cores), bestBlocks(products, users, step, cores), nil
}

// A degree is an id and its number of ratings.
type degree struct{ id, ratings int }

func degreesOf(ratings engine.RDD[Rating]) (users, products []degree, err error) {
	type tally = engine.Pair[[2]int, int] // The key is the side and the id.
	ones := engine.MapPartitionsSeq(ratings, func(_ int, rows iter.Seq[Rating], yield func(tally) bool) error {
		for r := range rows {
			if !yield(tally{Key: [2]int{0, r.User}, Value: 1}) || !yield(tally{Key: [2]int{1, r.Product}, Value: 1}) {
				break
			}
		}
		return nil
	})
	tallies, err := engine.ReduceByKey(ones, func(a, b int) int { return a + b }).Collect()
	var sides [2][]degree
	for _, t := range tallies {
		sides[t.Key[0]] = append(sides[t.Key[0]], degree{t.Key[1], t.Value})
	}
	return sides[0], sides[1], err
}

// bestBlocks tries one block, and then multiples of the cores that grow by about a third.
func bestBlocks(own, other []degree, step halfStep, cores int) int {
	cores = min(cores, maxBlocks)
	best, least := 1, halfStepCost(own, other, step, 1, cores)
	for n := cores; n <= maxBlocks; n += cores * max(1, n/cores/3) {
		if cost := halfStepCost(own, other, step, n, cores); cost < least {
			best, least = n, cost
		}
	}
	return best
}

// halfStepCost predicts the work of the busiest core, when each of n blocks goes in turn to the first that is free.
func halfStepCost(own, other []degree, step halfStep, n, cores int) float64 {
	blocks, inLinks := make([]BlockStats, n), 0.0
	for _, d := range own {
		b := &blocks[blockOf(d.id, n)]
		b.Count, b.NumRatings = b.Count+1, b.NumRatings+d.ratings
	}
	for _, d := range other { // The chance that one of the id's ratings falls in a given block.
		inLinks += 1 - math.Pow(1-1/float64(n), float64(d.ratings))
	}
	busy, largest := make([]float64, min(cores, n)), 0.0
	for _, b := range blocks {
		b.NumInLinks = min(b.NumRatings, int(math.Round(inLinks)))
		cost := b.cost(step)
		busy[slices.Index(busy, slices.Min(busy))] += float64(cost.Flops+flopsPerByte*cost.ReceivedBytes) + flopsPerTask
		largest = max(largest, float64(cost.HeldBytes+cost.ReceivedBytes))
	}
	const perExcess = 1e3 // Enough for size to outweigh speed.
	return slices.Max(busy) * (1 + perExcess*max(0, largest/taskBytes-1))
}
