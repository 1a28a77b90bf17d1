package als

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/engine/algo"
	"github.com/sluice/sluice/mllib/internal/seeded"
)

// SplitByUser holds out some of each user's ratings at random: a share of them if heldOut is below 1, and otherwise
// that many. Every user keeps a rating to train on, so none is cold, and all ratings of one pair go the same way.
//
// Like the other splits, it reads the ratings once and keeps them in temporary files. Which are held out depends on
// neither their order nor their partitions.
func SplitByUser(ratings engine.RDD[Rating], heldOut float64, seed int64) (train, test engine.RDD[Rating], err error) {
	defer algo.Begin("als.SplitByUser").End(&err)
	return splitEachUser(engine.Map(ratings, shuffler{seed}.order), userCut{heldOut: heldOut, wholePairs: true})
}

// SplitByUserAndTime is [SplitByUser] for each user's latest ratings. With a heldOut of 1 it is leave-last-out. Ratings
// that a user made at one time are taken in an order that has nothing to do with their products' ids.
func SplitByUserAndTime(ratings engine.RDD[TimedRating], heldOut float64) (train, test engine.RDD[Rating], err error) {
	defer algo.Begin("als.SplitByUserAndTime").End(&err)
	return splitEachUser(engine.Map(ratings, byTime), userCut{heldOut: heldOut})
}

// SplitByTime holds out the latest ratings of all: a share of them if heldOut is below 1, and otherwise that many. All
// that were made at the time of the cut are held out, so every training rating is earlier than every test rating. That
// is how a model is used, but users who come after the cut are cold: see [OrPopular].
func SplitByTime(ratings engine.RDD[TimedRating], heldOut float64) (train, test engine.RDD[Rating], err error) {
	defer algo.Begin("als.SplitByTime").End(&err)
	if err := checkHeldOut(heldOut); err != nil {
		return train, test, err
	}
	rows := engine.Map(ratings, byTime)
	if _, err := algo.Checkpoint(rows); err != nil {
		return train, test, err
	}
	total, err := rows.Count()
	if err != nil || total == 0 {
		return train, test, cmp.Or(err, errNothingToSplit)
	}
	times := engine.SortBy(engine.Map(rows, func(r splitRow) int64 { return r.Order }), func(t int64) int64 { return t })
	cut := place(int(total) - numberHeldOut(heldOut, int(total)))
	ends, err := engine.Keys(engine.ZipWithIndex(times).Filter(cut.isFirstOrThis)).Collect()
	if err != nil {
		return train, test, err
	}
	at := moment(ends[len(ends)-1])
	if at == moment(ends[0]) {
		return train, test, fmt.Errorf("als: none of the %d ratings is earlier than those to hold out", total)
	}
	return at.sides(rows)
}

var errNothingToSplit = errors.New("als: there are no ratings to split")

// A splitRow is a rating, with where it comes among those that may be held out: the greatest go first.
type splitRow struct {
	Rating
	Order, Tie int64
}

type splitBundle []splitRow

// sides holds out the rows from the moment on.
func (m moment) sides(rows engine.RDD[splitRow]) (train, test engine.RDD[Rating], _ error) {
	rows, rating := algo.Detach(rows), func(r splitRow) Rating { return r.Rating }
	return engine.Map(rows.Filter(m.follows), rating).SetName("train"), engine.Map(rows.Filter(m.reaches), rating).SetName("test"), nil
}

func byTime(r TimedRating) splitRow {
	return splitRow{Rating: Rating{r.User, r.Product, r.Rating}, Order: r.Time.UnixMicro(), Tie: seeded.Hash(0, r.User, r.Product)}
}

type shuffler struct{ seed int64 }

func (s shuffler) order(r Rating) splitRow {
	return splitRow{Rating: r, Order: seeded.Hash(s.seed, r.User, r.Product)}
}

// A place is a position among sorted times, and a moment one of those times.
type (
	place  int64
	moment int64
)

func (p place) isFirstOrThis(t engine.Pair[int64, int64]) bool {
	return t.Value == 0 || t.Value == int64(p)
}

func (m moment) follows(r splitRow) bool { return r.Order < int64(m) }
func (m moment) reaches(r splitRow) bool { return r.Order >= int64(m) }

func checkHeldOut(heldOut float64) error {
	if !(heldOut > 0) || heldOut > math.MaxInt32 || heldOut > 1 && heldOut != math.Trunc(heldOut) {
		return fmt.Errorf("als: cannot hold out %v: give a share between 0 and 1, or a whole number of ratings", heldOut)
	}
	return nil
}

// numberHeldOut is at least one, if that leaves one.
func numberHeldOut(heldOut float64, of int) int {
	if heldOut < 1 {
		heldOut = math.Round(heldOut * float64(of))
	}
	return min(max(1, int(heldOut)), of-1)
}

// heldOutMark is the Order of a row that a userCut holds out. That of the others is zero.
const heldOutMark = 1

// A userCut divides each user's ratings.
type userCut struct {
	heldOut    float64
	wholePairs bool
	blocks     int
}

func splitEachUser(rows engine.RDD[splitRow], c userCut) (train, test engine.RDD[Rating], err error) {
	if err := checkHeldOut(c.heldOut); err != nil {
		return train, test, err
	}
	c.blocks = max(1, rows.NumPartitions())
	marked := engine.TryMapPartitions(algo.Deliver(engine.MapPartitions(rows, c.bundle), c.blocks), c.mark)
	if _, err := algo.Checkpoint(marked); err != nil {
		return train, test, err
	}
	if n, err := marked.Count(); err != nil || n == 0 {
		return train, test, cmp.Or(err, errNothingToSplit)
	}
	return moment(heldOutMark).sides(marked)
}

func (c userCut) bundle(rows []splitRow) []engine.Pair[int, splitBundle] {
	parcels := make([]engine.Pair[int, splitBundle], c.blocks)
	for _, r := range rows {
		block := blockOf(r.User, c.blocks)
		parcels[block].Key, parcels[block].Value = block, append(parcels[block].Value, r)
	}
	return slices.DeleteFunc(parcels, func(p engine.Pair[int, splitBundle]) bool { return p.Value == nil })
}

func (c userCut) mark(ctx context.Context, _ int, bundles []splitBundle) ([]splitRow, error) {
	rows := slices.Concat(bundles...)
	slices.SortFunc(rows, func(a, b splitRow) int {
		if a.User != b.User {
			return cmp.Compare(a.User, b.User)
		}
		return cmp.Or(cmp.Compare(a.Order, b.Order), cmp.Compare(a.Tie, b.Tie), cmp.Compare(a.Rating.Rating, b.Rating.Rating))
	})
	for rest := rows; len(rest) > 0 && ctx.Err() == nil; {
		n := 1
		for n < len(rest) && rest[n].User == rest[0].User {
			n++
		}
		cut := n - numberHeldOut(c.heldOut, n)
		if c.wholePairs {
			cut = betweenPairs(rest[:n], cut)
		}
		for i := range rest[:n] {
			if rest[i].Order = 0; i >= cut {
				rest[i].Order = heldOutMark
			}
		}
		rest = rest[n:]
	}
	return rows, ctx.Err()
}

// betweenPairs moves a cut that divides the ratings of one product: back, or if that leaves nothing before it, on.
func betweenPairs(rows []splitRow, cut int) int {
	divides := func(at int) bool { return at > 0 && at < len(rows) && rows[at-1].Product == rows[at].Product }
	step := -1
	if divides(cut) && rows[cut].Product == rows[0].Product {
		step = 1
	}
	for divides(cut) {
		cut += step
	}
	return cut
}
