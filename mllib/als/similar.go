package als

import (
	"errors"
	"fmt"
	"math"

	"github.com/sluice/sluice/mllib/internal/vec"
)

// Similar is a product, and the cosine of the angle between its factors and those of another: 1 is the most alike.
type Similar struct {
	Product int
	Cosine  float64
}

// SimilarProducts returns the k other products whose factors point most nearly the way that this one's do. The closest
// is first, and ties go to the lower id. Factors that are all zero point nowhere: such a product is never returned, and
// asking about one is an error. Biases play no part.
func (m *Model) SimilarProducts(product, k int, filters ...Filter) ([]Similar, error) {
	if m.settings.popularity {
		return nil, errors.New("als: popularity does not say which products are alike: use a model from als.Fit")
	}
	options := make([]RecommendOption, len(filters))
	for i, f := range filters {
		options[i] = f
	}
	r, err := m.toUsers().read(k, options)
	if err != nil {
		return nil, err
	}
	blocks, err := m.products.fetchAll()
	if err != nil {
		return nil, err
	}
	x, err := m.products.lookUp("product", product, m.width())
	if err != nil {
		return nil, err
	}
	x = x[:m.Rank()]
	if math.IsNaN(cosine(x, x)) {
		return nil, fmt.Errorf("als: the factors of product %d are all zero, so it is like no other", product)
	}
	list := newShortlist(k, []int{product})
	for _, b := range r.sieve.apply(blocks) {
		for i, id := range b.IDs {
			if c := cosine(x, vec.Row(b.Values, i, m.width())); !math.IsNaN(c) {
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
