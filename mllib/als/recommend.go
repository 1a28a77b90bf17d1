package als

import (
	"context"
	"errors"
	"fmt"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/engine/algo"
	"github.com/sluice/sluice/mllib/internal/vec"
)

// RecommendProducts returns the k products that the user has not rated and is predicted to rate highest, or all of
// them if there are fewer. The best is first, and ties go to the lower id.
//
// The first call brings the products' factors to the driver. A user who was not in the training ratings is an error:
// see [Model.FoldIn] and [OrPopular].
func (m *Model) RecommendProducts(user, k int, options ...RecommendOption) ([]Rating, error) {
	return m.toUsers().recommendOne(user, k, options)
}

// RecommendUsers returns the k users who have not rated the product and are predicted to rate it highest, in the
// order of [Model.RecommendProducts].
func (m *Model) RecommendUsers(product, k int, options ...RecommendOption) ([]Rating, error) {
	return m.toProducts().recommendOne(product, k, options)
}

// RecommendProductsForUsers pairs each user with the result of [Model.RecommendProducts]. Each task holds the factors
// of all the products.
func (m *Model) RecommendProductsForUsers(k int, options ...RecommendOption) engine.RDD[engine.Pair[int, []Rating]] {
	return m.toUsers().recommendAll(k, options)
}

// RecommendUsersForProducts pairs each product with the result of [Model.RecommendUsers]. Each task holds the factors
// of all the users.
func (m *Model) RecommendUsersForProducts(k int, options ...RecommendOption) engine.RDD[engine.Pair[int, []Rating]] {
	return m.toProducts().recommendAll(k, options)
}

// A direction says which side gets recommendations, and which they are drawn from.
type direction struct {
	model     *Model
	category  string
	to, from  *factors
	toProduct bool
}

func (m *Model) toUsers() direction    { return direction{m, "user", &m.users, &m.products, false} }
func (m *Model) toProducts() direction { return direction{m, "product", &m.products, &m.users, true} }

// read applies the options of a call, and runs their predicates.
func (d direction) read(k int, options []RecommendOption) (r request, err error) {
	r.training = true
	for _, option := range options {
		if option == nil {
			return r, errNilOption
		}
		option.restrict(&r)
	}
	switch err := checkK(k); {
	case err != nil:
		return r, err
	case r.sieve.least < 0:
		return r, fmt.Errorf("als: MinRatings is %d, but must not be negative", r.sieve.least)
	case (r.sieve.least > 0 || r.orPopular) && !d.model.knowsCounts:
		return r, errors.New("als: the model was saved without the numbers of ratings, which MinRatings and OrPopular need: " +
			"use als.Candidates, or als.Popularity")
	}
	for _, keep := range r.predicates {
		if r.sieve, err = r.sieve.where(d.from, keep); err != nil {
			return r, err
		}
	}
	return r, nil
}

// request is read for those who were in training.
func (d direction) request(k int, options []RecommendOption) (request, error) {
	r, err := d.read(k, options)
	if err == nil {
		err = r.settle(d.model)
	}
	if d.toProduct {
		r.exclusions = r.byProduct(d.model)
	}
	return r, err
}

func checkK(k int) error {
	if k < 1 {
		return fmt.Errorf("als: k is %d, but must be at least 1", k)
	}
	return nil
}

func (d direction) recommendOne(id, k int, options []RecommendOption) ([]Rating, error) {
	r, err := d.request(k, options)
	if err != nil {
		return nil, err
	}
	x, err := d.to.lookUp(d.category, id, d.model.width())
	if _, cold := errors.AsType[coldError](err); cold && !r.orPopular {
		return nil, fmt.Errorf("%w; pass als.OrPopular for the most rated instead", err)
	} else if err != nil && !cold {
		return nil, err
	}
	leftOut, err := r.of(d.model, id)
	if err != nil {
		return nil, err
	}
	return d.top(id, x, k, r.sieve, leftOut)
}

// top makes the list of an id that has the features x, or none.
func (d direction) top(id int, x []float32, k int, s sieve, leftOut []int) ([]Rating, error) {
	blocks, err := d.from.fetchAll()
	if err != nil {
		return nil, err
	}
	return asRatings(id, top(x, s.apply(blocks), k, leftOut), d.toProduct), nil
}

// recommendations pairs an id with its list.
type recommendations = engine.Pair[int, []Rating]

func (d direction) recommendAll(k int, options []RecommendOption) engine.RDD[recommendations] {
	r, err := d.request(k, options)
	if err != nil {
		return algo.Map(d.to.blocks, refusal{err}.fail)
	}
	q := query{rank: d.model.width(), k: k, toProduct: d.toProduct, sieve: r.sieve}
	return engine.TryMapPartitions(engine.Cartesian(r.queries(d.model, d.to), d.from.whole()), q.recommend)
}

// A refusal is the error of every action on a data set.
type refusal struct{ err error }

func (r refusal) fail(context.Context, factorBlock) (recommendations, error) {
	return recommendations{}, r.err
}

func (q query) recommend(ctx context.Context, _ int, factors []known) ([]recommendations, error) {
	own, others := factors[0].Key, q.sieve.apply(factors[0].Value)
	rows := make([]recommendations, len(own.Factors.IDs))
	for i, id := range own.Factors.IDs {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		best := top(vec.Row(own.Factors.Values, i, q.rank), others, q.k, own.leftOut(id))
		rows[i] = recommendations{Key: id, Value: asRatings(id, best, q.toProduct)}
	}
	return rows, nil
}

func asRatings(id int, best []candidate, idIsProduct bool) []Rating {
	ratings := make([]Rating, len(best))
	for i, c := range best {
		if ratings[i] = (Rating{id, c.id, c.score}); idIsProduct {
			ratings[i] = Rating{c.id, id, c.score}
		}
	}
	return ratings
}
