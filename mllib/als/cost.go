package als

import (
	"errors"
	"fmt"
	"iter"
	"math"
	"slices"

	"github.com/sluice/sluice/engine"
)

// BlockCost is what one iteration at some rank is predicted to cost a block.
type BlockCost struct {
	// Category is "user" or "product".
	Category string
	// Index is the block's number within its category.
	Index int
	// Flops counts the additions and multiplications of forming each id's normal equations and solving them exactly.
	Flops int64
	// HeldBytes is the size of the block's ratings, links and factors.
	HeldBytes int64 `display:"bytes"`
	// ReceivedBytes and SentBytes are the sizes of the factors that come from the other side and go to it.
	ReceivedBytes int64 `display:"bytes"`
	SentBytes     int64 `display:"bytes"`
}

// BlockCosts turns the result of [AnalyzeBlocks] into bytes and arithmetic for a rank.
func BlockCosts(stats []BlockStats, rank int) ([]BlockCost, error) {
	if _, err := newSettings([]Option{Rank(rank)}); err != nil {
		return nil, err
	}
	costs := make([]BlockCost, len(stats))
	for i, b := range stats {
		costs[i] = b.cost(rank)
	}
	return costs, nil
}

func (b BlockStats) cost(rank int) BlockCost {
	vector := 4 * int64(rank)
	// A rating is a column and a value, an own id has an offset too, and an out-link is a row number.
	links := 8*int64(b.NumRatings) + 16*int64(b.Count) + 8*int64(b.NumInLinks) + 4*int64(b.NumOutLinks)
	return BlockCost{
		Category: b.Category, Index: b.Index, Flops: solveFlops(b.Count, b.NumRatings, rank),
		HeldBytes: links + vector*int64(b.Count), ReceivedBytes: vector * int64(b.NumInLinks), SentBytes: vector * int64(b.NumOutLinks),
	}
}

// solveFlops counts, for each rating, an update of a triangle and a right-hand side, and for each id a Cholesky
// factorisation and two triangular solves.
func solveFlops(ids, ratings, rank int) int64 {
	k := int64(rank)
	return int64(ratings)*(k*(k+1)+2*k) + int64(ids)*(k*k*k/3+2*k*k)
}

// What SuggestBlocks charges for things other than arithmetic, in flops. They are orders of magnitude.
const (
	flopsPerByte = 10
	flopsPerTask = 1e6
	// taskBytes is the most that a task should hold.
	taskBytes = 256 << 20
)

// SuggestBlocks returns the numbers for [Blocks] with which an iteration is predicted to end soonest on that many
// cores. More blocks even out the cores' work, but send more copies of each factor. If it can, it keeps each task's
// data under 256 MB. It reads the ratings once, and brings each id's number of them to the driver.
func SuggestBlocks(ratings engine.RDD[Rating], rank, cores int) (userBlocks, productBlocks int, err error) {
	if _, err := newSettings([]Option{Rank(rank)}); err != nil {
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
	return bestBlocks(users, products, rank, cores), bestBlocks(products, users, rank, cores), nil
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
func bestBlocks(own, other []degree, rank, cores int) int {
	best, least := 1, halfStepCost(own, other, 1, rank, cores)
	for n := min(cores, maxBlocks); n <= maxBlocks; n += cores * max(1, n/cores/3) {
		if cost := halfStepCost(own, other, n, rank, cores); cost < least {
			best, least = n, cost
		}
		if cores > maxBlocks {
			break
		}
	}
	return best
}

// halfStepCost predicts the work of the busiest core, when each of n blocks goes in turn to the first that is free.
func halfStepCost(own, other []degree, n, rank, cores int) float64 {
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
		cost := b.cost(rank)
		busy[slices.Index(busy, slices.Min(busy))] += float64(cost.Flops+flopsPerByte*cost.ReceivedBytes) + flopsPerTask
		largest = max(largest, float64(cost.HeldBytes+cost.ReceivedBytes))
	}
	const perExcess = 1e3 // Enough for size to outweigh speed.
	return slices.Max(busy) * (1 + perExcess*max(0, largest/taskBytes-1))
}
