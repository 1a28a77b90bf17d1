package als

import (
	"errors"
	"slices"

	"github.com/sluice/sluice/engine"
)

// RecommendOption chooses what may be recommended: it is [IncludeRated], [Exclude], [OrPopular] or a [Filter]. By
// default that is everything but the pairs of the training ratings.
type RecommendOption interface {
	EvaluateOption
	restrict(*request)
}

// A request is what the options of a call ask for.
type request struct {
	exclusions
	sieve      sieve
	predicates []func(id int) bool
	orPopular  bool
}

type recommendOption func(*request)

func (f recommendOption) restrict(r *request)  { f(r) }
func (f recommendOption) adjust(e *evaluation) { e.options = append(e.options, f) }

// IncludeRated lets the pairs of the training ratings be recommended, as they are in Spark.
var IncludeRated RecommendOption = recommendOption(func(r *request) { r.training = false })

// Exclude also leaves out the pairs of these ratings, such as those made since the fit. They are read at each call.
func Exclude(ratings engine.RDD[Rating]) RecommendOption {
	return recommendOption(func(r *request) { r.others = append(r.others, ratings) })
}

// OrPopular gives a user who was not in the training ratings the products that were rated most often, in place of an
// error, and such a product the most active users. Each Rating in that list is a number of ratings.
var OrPopular RecommendOption = recommendOption(func(r *request) { r.orPopular = true })

// exclusions are the pairs that must not be recommended.
type exclusions struct {
	training bool
	others   []engine.RDD[Rating]
}

var errNilOption = errors.New("als: an option is nil")

// settle fails if the training ratings are to be left out, and nothing says what they were.
func (e *exclusions) settle(m *Model) error {
	if e.training && !m.knowsRated && len(e.others) == 0 {
		return errors.New("als: the model was saved without a record of who rated what: " +
			"pass als.Exclude(ratings) to leave those out, or als.IncludeRated; Save keeps the record with als.SaveRated")
	}
	e.training = e.training && m.knowsRated
	return nil
}

// byProduct returns the same exclusions with the user and the product of each pair exchanged.
func (e exclusions) byProduct(m *Model) exclusions {
	all := slices.Clip(e.others)
	if e.training {
		all = append(all, m.ratedPairs())
	}
	var swapped exclusions
	for _, pairs := range all {
		swapped.others = append(swapped.others, engine.Map(pairs, func(r Rating) Rating { return Rating{User: r.Product, Product: r.User} }))
	}
	return swapped
}

// othersOf returns the products that [Exclude] leaves out for one user.
func (e exclusions) othersOf(user int) ([]int, error) {
	if len(e.others) == 0 {
		return nil, nil
	}
	return engine.Map(engine.Union(e.others...).Filter(oneUser{user}.gave), func(r Rating) int { return r.Product }).Collect()
}

// of returns all the products that are left out for one user.
func (e exclusions) of(m *Model, user int) ([]int, error) {
	products, err := e.othersOf(user)
	if err != nil || !e.training {
		return products, err
	}
	block, err := m.rated.fetch(m.users.locator()(user))
	return block.appendProducts(products, user), err
}

type oneUser struct{ id int }

func (u oneUser) gave(r Rating) bool { return r.User == u.id }

// A queryBlock is a block of factors, with the ids of the other side that are left out for each.
type queryBlock struct {
	Factors factorBlock
	Rated   ratedBlock
	Others  map[int][]int
}

func (q queryBlock) leftOut(id int) []int {
	return q.Rated.appendProducts(slices.Clone(q.Others[id]), id)
}

// queriesOf returns the side's blocks, with nothing left out.
func queriesOf(side *factors) engine.RDD[queryBlock] {
	return engine.Map(side.blocks, func(f factorBlock) queryBlock { return queryBlock{Factors: f} })
}

// queries returns the side's blocks, with the exclusions. For products, they must be those of byProduct.
func (e exclusions) queries(m *Model, side *factors) engine.RDD[queryBlock] {
	blocks := queriesOf(side)
	if e.training {
		blocks = engine.ZipPartitions(blocks, m.rated.blocks, func(q []queryBlock, rated []ratedBlock) []queryBlock {
			return []queryBlock{{Factors: q[0].Factors, Rated: rated[0]}}
		})
	}
	if len(e.others) == 0 {
		return blocks
	}
	others := route(engine.Union(e.others...), side.blocks.NumPartitions())
	return engine.ZipPartitions(blocks, others, func(q []queryBlock, bundles []bundle) []queryBlock {
		return []queryBlock{{q[0].Factors, q[0].Rated, groupProducts(slices.Concat(bundles...))}}
	})
}

func groupProducts(rows []Rating) map[int][]int {
	products := map[int][]int{}
	for _, r := range rows {
		products[r.User] = append(products[r.User], r.Product)
	}
	return products
}
