// Package als recommends products to users by alternating least squares, with the block layout and the defaults of
// Spark's spark.ml.
package als

import (
	"errors"
	"fmt"
	"time"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/engine/algo"
)

var _ = algo.Library()

// Fit finds a vector of factors for each user and each product, such that their dot products approximate the ratings.
// A pair that is rated twice counts twice.
//
// The ratings are read once, so they need not be cached. The result depends on the ratings, the options and the seed,
// and not on partitions or cores. A fit that fails or is cancelled leaves nothing persisted.
func Fit(ratings engine.RDD[Rating], options ...Option) (_ *Model, err error) {
	defer algo.Begin("als.Fit").End(&err)
	s, err := newSettings(options)
	if err != nil {
		return nil, err
	}
	t := training{settings: s}
	t.users = newSide("user", s.linkUsers(ratings))
	defer t.users.unpersist()
	t.products = newSide("product", s.linkProducts(t.users.in))
	defer t.products.unpersist()
	defer t.checkpointer.Release()
	return t.run()
}

// side is the users' or the products' half of the layout.
type side struct {
	category string
	in       engine.RDD[inLinks]
	out      engine.RDD[[]outLink]
	// sizes has the ids and the ratings of each block.
	sizes []BlockStats
	// quickest has the least time that each block has taken to solve.
	quickest map[int]time.Duration
}

func newSide(category string, in engine.RDD[inLinks]) side {
	return side{
		category: category,
		quickest: map[int]time.Duration{},
		in:       in.Persist(engine.MemoryAndDisk),
		out:      engine.Map(in, inLinks.outLinks).SetName(category + "OutLinks").Persist(engine.MemoryAndDisk),
	}
}

func (s side) unpersist() {
	s.in.Unpersist()
	s.out.Unpersist()
}

// measure computes the side's in-links, and returns its numbers of ids and of ratings.
func (s *side) measure() (ids, ratings int, err error) {
	s.sizes, err = engine.Map(s.in, func(in inLinks) BlockStats {
		return BlockStats{Count: len(in.RowIDs), NumRatings: len(in.Ratings)}
	}).Collect()
	for _, b := range s.sizes {
		ids, ratings = ids+b.Count, ratings+b.NumRatings
	}
	return ids, ratings, err
}

type training struct {
	settings
	users, products side
	checkpointer    algo.Checkpointer
	ratings         int
	// latest holds the factors of the side that was solved last, and summary describes them.
	latest  engine.RDD[factorBlock]
	summary summary
}

func (t *training) run() (model *Model, err error) {
	model = &Model{settings: t.settings}
	if model.users.count, t.ratings, err = t.users.measure(); err != nil {
		return nil, err
	}
	if model.users.count == 0 {
		return nil, errors.New("als: there are no ratings to fit")
	}
	t.dropTiles(t.users)
	if model.products.count, _, err = t.products.measure(); err != nil {
		return nil, err
	}
	t.dropTiles(t.products)
	if err := model.keepRated(t.ratedIn(t.users.in)); err != nil {
		return nil, err
	}
	if err := t.iterate(model); err != nil {
		model.Unpersist()
		return nil, err
	}
	model.times = append(t.users.times(t.settings), t.products.times(t.settings)...)
	return model, nil
}

func (t *training) iterate(model *Model) error {
	rank := t.rank
	if err := t.adopt(engine.Map(t.users.in, start{rank, t.seed}.randomFactors), "users-0"); err != nil {
		return err
	}
	work := algo.Current()
	work.Iterate(t.maxIter)
	for iteration := 1; iteration <= t.maxIter; iteration++ {
		name, last := fmt.Sprintf("products-%d", iteration), iteration == t.maxIter
		if last {
			name = "products"
		}
		if err := t.solve(&t.products, &t.users, name); err != nil {
			return err
		}
		penalty := t.summary.Penalty
		if last {
			if err := model.products.keep(t.productPlacement().standardize(t.latest, rank), "productsOut"); err != nil {
				return err
			}
		}
		if err := t.solve(&t.users, &t.products, fmt.Sprintf("users-%d", iteration)); err != nil {
			return err
		}
		model.loss = append(model.loss, (t.summary.Loss+penalty)/float64(t.ratings))
		work.Step()
		work.Measure("loss", model.loss[len(model.loss)-1])
	}
	return model.users.keep(t.userPlacement().standardize(t.latest, rank), "usersOut")
}

// solve replaces the latest factors, which are the fixed side's, with those of the other side.
func (t *training) solve(solved, fixed *side, name string) (err error) {
	t.collectGarbage(0)
	step, gram := t.halfStep(solved.category), t.summary.Gram
	if !t.implicit || !step.Iterative {
		step.Gram = gram
	} else if step.Basis, err = findBasis(algo.Context(t.latest), gram, t.rank); err != nil {
		return err
	}
	sent := engine.ZipPartitions(fixed.out, t.latest, sender{t.rank, step.Basis}.send)
	inbox := algo.Deliver(sent, solved.in.NumPartitions())
	watch := newStopwatch(step)
	if err := t.adopt(algo.Receive(solved.in, inbox, watch.receive), name); err != nil {
		return err
	}
	solved.recordTimes(watch.laps.Value())
	algo.DropShuffle(inbox)
	return nil
}

// adopt computes and keeps new factors. The same job brings back all that the driver needs of them, since on a cluster
// even an idle job takes time.
func (t *training) adopt(factors engine.RDD[factorBlock], name string) error {
	t.latest = factors.SetName(name).Persist(engine.MemoryAndDisk)
	return t.checkpointer.Update(algo.Parts{t.latest}, func() (err error) {
		t.summary, err = summarizer{rank: t.rank, gram: t.implicit}.collect(t.latest)
		return err
	})
}
