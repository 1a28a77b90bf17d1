package als

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/engine/algo"
	"github.com/sluice/sluice/mllib/internal/vec"
)

// RecommendProducts returns the k products that the user has not rated and is predicted to rate highest, or all of
// them if there are fewer. The best is first, and ties go to the lower id.
//
// The first call brings the products' factors to the driver.
func (m *Model) RecommendProducts(user, k int, options ...RecommendOption) ([]Rating, error) {
	return m.recommendOne(m.toUsers(), user, k, options)
}

// RecommendUsers returns the k users who have not rated the product and are predicted to rate it highest, in the
// order of [Model.RecommendProducts].
func (m *Model) RecommendUsers(product, k int, options ...RecommendOption) ([]Rating, error) {
	return m.recommendOne(m.toProducts(), product, k, options)
}

// RecommendProductsForUsers pairs each user with the result of [Model.RecommendProducts]. Each task holds the factors
// of all the products.
func (m *Model) RecommendProductsForUsers(k int, options ...RecommendOption) engine.RDD[engine.Pair[int, []Rating]] {
	return m.recommendAll(m.toUsers(), k, options)
}

// RecommendUsersForProducts pairs each product with the result of [Model.RecommendUsers]. Each task holds the factors
// of all the users.
func (m *Model) RecommendUsersForProducts(k int, options ...RecommendOption) engine.RDD[engine.Pair[int, []Rating]] {
	return m.recommendAll(m.toProducts(), k, options)
}

// A direction says which side gets recommendations, and which they are drawn from.
type direction struct {
	category  string
	to, from  *factors
	toProduct bool
}

func (m *Model) toUsers() direction    { return direction{"user", &m.users, &m.products, false} }
func (m *Model) toProducts() direction { return direction{"product", &m.products, &m.users, true} }

func (d direction) exclusions(m *Model, k int, options []RecommendOption) (exclusions, error) {
	e, err := m.newExclusions(options)
	if d.toProduct {
		e = e.byProduct(m)
	}
	return e, cmp.Or(checkK(k), err)
}

func checkK(k int) error {
	if k < 1 {
		return fmt.Errorf("als: k is %d, but must be at least 1", k)
	}
	return nil
}

func (m *Model) recommendOne(d direction, id, k int, options []RecommendOption) ([]Rating, error) {
	e, err := d.exclusions(m, k, options)
	if err != nil {
		return nil, err
	}
	x, err := d.to.lookUp(d.category, id, m.Rank())
	if err != nil {
		return nil, err
	}
	leftOut, err := e.of(m, id)
	if err != nil {
		return nil, err
	}
	blocks, err := d.from.fetchAll()
	if err != nil {
		return nil, err
	}
	return asRatings(id, topByDot(x, blocks, k, leftOut), d.toProduct), nil
}

// recommendations pairs an id with its list.
type recommendations = engine.Pair[int, []Rating]

func (m *Model) recommendAll(d direction, k int, options []RecommendOption) engine.RDD[recommendations] {
	e, err := d.exclusions(m, k, options)
	if err != nil {
		return algo.Map(m.users.blocks, refusal{err}.fail)
	}
	return engine.TryMapPartitions(engine.Cartesian(e.queries(m, d.to), d.from.whole()), query{m.Rank(), k, d.toProduct}.recommend)
}

// A refusal is the error of every action on a data set.
type refusal struct{ err error }

func (r refusal) fail(context.Context, factorBlock) (recommendations, error) {
	return recommendations{}, r.err
}

func (q query) recommend(ctx context.Context, _ int, factors []known) ([]recommendations, error) {
	own, others := factors[0].Key, factors[0].Value
	rows := make([]recommendations, len(own.Factors.IDs))
	for i, id := range own.Factors.IDs {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		best := topByDot(vec.Row(own.Factors.Values, i, q.rank), others, q.k, own.leftOut(id))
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

// Similar is a product, and the cosine of the angle between its factors and those of another: 1 is the most alike.
type Similar struct {
	Product int
	Cosine  float64
}

// SimilarProducts returns the k other products whose factors point most nearly the way that this one's do. The closest
// is first, and ties go to the lower id. Factors that are all zero point nowhere: such a product is never returned, and
// asking about one is an error.
func (m *Model) SimilarProducts(product, k int) ([]Similar, error) {
	blocks, err := m.products.fetchAll()
	if err = cmp.Or(checkK(k), err); err != nil {
		return nil, err
	}
	x, err := m.products.lookUp("product", product, m.Rank())
	if err != nil {
		return nil, err
	}
	if math.IsNaN(cosine(x, x)) {
		return nil, fmt.Errorf("als: the factors of product %d are all zero, so it is like no other", product)
	}
	list := newShortlist(k, []int{product})
	for _, b := range blocks {
		for i, id := range b.IDs {
			if c := cosine(x, vec.Row(b.Values, i, len(x))); !math.IsNaN(c) {
				list.offer(candidate{id, c})
			}
		}
	}
	var similar []Similar
	for _, c := range list.best() {
		similar = append(similar, Similar{c.id, c.score})
	}
	return similar, nil
}

// cosine is NaN if either vector is zero.
func cosine(x, y []float32) float64 {
	var xy, xx, yy float64
	for i := range x {
		a, b := float64(x[i]), float64(y[i])
		xy, xx, yy = xy+a*b, xx+a*a, yy+b*b
	}
	return max(-1, min(1, xy/math.Sqrt(xx*yy)))
}
