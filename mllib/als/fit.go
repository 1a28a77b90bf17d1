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
	t := newTraining(ratings, s)
	defer t.release(&err)
	if err := t.link(); err != nil {
		return nil, err
	}
	algo.Current().Iterate(s.maxIter)
	return t.fit(s)
}

// side is the users' or the products' half of the layout.
type side struct {
	category string
	in       engine.RDD[inLinks]
	out      engine.RDD[[]outLink]
	// sizes has the ids and the ratings of each block, and ids counts those of all.
	sizes []BlockStats
	ids   int
	// quickest has the least time that each block has taken to solve.
	quickest map[int]time.Duration
}

func newSide(category string, in engine.RDD[inLinks]) side {
	return side{
		category: category,
		in:       in.Persist(engine.MemoryAndDisk),
		out:      engine.Map(in, inLinks.outLinks).SetName(category + "OutLinks").Persist(engine.MemoryAndDisk),
	}
}

func (s side) unpersist() {
	s.in.Unpersist()
	s.out.Unpersist()
}

// measure computes the side's in-links, and returns its number of ratings.
func (s *side) measure() (ratings int, err error) {
	s.sizes, err = engine.Map(s.in, func(in inLinks) BlockStats {
		return BlockStats{Count: len(in.RowIDs), NumRatings: len(in.Ratings)}
	}).Collect()
	for _, b := range s.sizes {
		s.ids, ratings = s.ids+b.Count, ratings+b.NumRatings
	}
	return ratings, err
}

// A training is the ratings laid out in blocks, on which any number of models can be fitted in turn.
type training struct {
	settings
	users, products side
	rated           engine.RDD[ratedBlock]
	releaseRated    func()
	ratings         int
	// mean is that of the ratings, if the models have biases.
	mean float64

	checkpointer algo.Checkpointer
	// latest holds the factors of the side that was solved last, and summary describes them.
	latest  engine.RDD[factorBlock]
	summary summary
}

func newTraining(ratings engine.RDD[Rating], s settings) *training {
	t := &training{settings: s, users: newSide("user", s.linkUsers(ratings))}
	t.products = newSide("product", s.linkProducts(t.users.in))
	return t
}

// release frees the layout, and after a failure also what a model would have held.
func (t *training) release(failure *error) {
	t.products.unpersist()
	t.users.unpersist()
	if *failure != nil && t.releaseRated != nil {
		t.releaseRated()
	}
}

// link computes the layout.
func (t *training) link() (err error) {
	if t.ratings, err = t.users.measure(); err != nil {
		return err
	}
	if t.ratings == 0 {
		return errors.New("als: there are no ratings to fit")
	}
	t.dropTiles(t.users)
	if _, err = t.products.measure(); err != nil {
		return err
	}
	t.dropTiles(t.products)
	if t.biases {
		sum, err := engine.Sum(engine.Map(t.users.in, inLinks.sum))
		if err != nil {
			return err
		}
		t.mean = float64(float32(sum / float64(t.ratings)))
	}
	t.rated, t.releaseRated, err = keepRated(t.ratedIn(t.users.in))
	return err
}

// emptyModel returns a model that lacks only its factors.
func (t *training) emptyModel() *Model {
	m := &Model{settings: t.settings, mean: t.mean, releaseRated: t.releaseRated, knowsRated: true, knowsCounts: true}
	m.users.count, m.products.count, m.rated.blocks = t.users.ids, t.products.ids, t.rated
	return m
}

// fit takes settings that differ from the training's in nothing that the layout depends on.
func (t *training) fit(s settings) (*Model, error) {
	t.settings, t.checkpointer = s, algo.Checkpointer{}
	t.users.quickest, t.products.quickest = map[int]time.Duration{}, map[int]time.Duration{}
	defer t.checkpointer.Release()
	model := t.emptyModel()
	if err := t.iterate(model); err != nil {
		model.releaseFactors()
		return nil, err
	}
	model.times = append(t.users.times(s), t.products.times(s)...)
	return model, nil
}

func (t *training) iterate(model *Model) error {
	if err := t.adopt(engine.Map(t.users.in, start{t.rank, t.unknowns(), t.seed}.randomFactors), "users-0"); err != nil {
		return err
	}
	work := algo.Current()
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
			if err := model.products.keep(t.finished(&t.products, t.productPlacement()), "productsOut"); err != nil {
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
	return model.users.keep(t.finished(&t.users, t.userPlacement()), "usersOut")
}

// finished returns the latest factors as a model holds them.
func (t *training) finished(s *side, p placement) engine.RDD[factorBlock] {
	f := finisher{rank: t.rank, biases: t.biases, product: s == &t.products, mean: float32(t.mean)}
	return p.standardize(engine.ZipPartitions(s.in, t.latest, f.finish), t.features())
}

// solve replaces the latest factors, which are the fixed side's, with those of the other side.
func (t *training) solve(solved, fixed *side, name string) (err error) {
	t.collectGarbage(0)
	step, gram := t.halfStep(solved.category), t.summary.Gram
	if step.Mean = float32(t.mean); !t.implicit || !step.Iterative {
		step.Gram = gram
	} else if step.Basis, err = findBasis(algo.Context(t.latest), gram, t.rank); err != nil {
		return err
	}
	sent := engine.ZipPartitions(fixed.out, t.latest, sender{step.Rank, step.Basis}.send)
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
