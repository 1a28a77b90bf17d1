package als

import (
	"errors"
	"fmt"
	"slices"

	"github.com/sluice/sluice/engine/algo"
)

// NewUser is a user who was added by [Model.FoldIn]. It is safe for concurrent use.
type NewUser struct {
	model    *Model
	id       int
	features []float32
	rated    []int
	cold     int
}

// FoldIn finds factors for one user from their ratings, as a step of training would with the products held fixed.
// The model does not change, and any ratings that the user had in training play no part. Ratings of products that
// were not in training are counted and passed over.
//
// The options, such as [RegParam] or [Implicit], apply over those of the fit. Spark does not save those, so a model
// that Spark saved needs at least one.
func (m *Model) FoldIn(ratings []Rating, options ...Option) (*NewUser, error) {
	s, err := m.foldInSettings(options)
	if err != nil {
		return nil, err
	}
	if len(ratings) == 0 {
		return nil, errors.New("als: there are no ratings to fold in")
	}
	blocks, err := m.products.fetchAll()
	if err != nil {
		return nil, err
	}
	user, locate := &NewUser{model: m, id: ratings[0].User}, m.products.locator()
	var values, products []float32
	for _, r := range ratings {
		if err := r.check(); err != nil {
			return nil, err
		}
		if r.User != user.id {
			return nil, fmt.Errorf("als: FoldIn takes the ratings of one user, but got those of %d and %d", user.id, r.User)
		}
		if row := blocks[locate(r.Product)].find(r.Product, s.features()); row != nil {
			values, products = append(values, float32(r.Rating)), s.appendUnknowns(products, row)
			user.rated = append(user.rated, r.Product)
		}
	}
	if user.cold = len(ratings) - len(values); len(values) == 0 {
		return nil, fmt.Errorf("als: none of the products that user %d rated was in the training ratings", user.id)
	}
	if s.popularity {
		user.features = []float32{1}
		return user, nil
	}
	var productGram []float64
	if s.implicit {
		if productGram, err = m.productGram(); err != nil {
			return nil, err
		}
	}
	if user.features, err = s.solveUser(algo.Context(m.products.blocks), user.id, values, products, productGram); err != nil {
		return nil, err
	}
	return user, nil
}

func (m *Model) foldInSettings(options []Option) (settings, error) {
	if m.foreign && len(options) == 0 {
		return settings{}, errors.New("als: the model was saved without the options of its fit: " +
			"pass them to FoldIn, such as als.RegParam(0.1) or als.Implicit")
	}
	s, err := newSettings(append([]Option{optionFunc(func(s *settings) { *s = m.settings })}, options...))
	switch {
	case err != nil:
	case s.rank != m.Rank():
		err = fmt.Errorf("als: cannot fold in at rank %d: the model has rank %d", s.rank, m.Rank())
	case s.biases != m.settings.biases:
		err = errors.New("als: cannot fold in with Biases: the model has none")
	}
	return s, err
}

func (m *Model) productGram() ([]float64, error) {
	if known := m.gram.Load(); known != nil {
		return *known, nil
	}
	sum, err := summarizer{rank: m.Rank(), gram: true}.collect(m.products.blocks)
	computed := sum.Gram
	if err == nil {
		m.gram.Store(&computed)
	}
	return computed, err
}

// Features returns a copy of the user's factors.
func (u *NewUser) Features() []float32 { return slices.Clone(u.features) }

// ColdRows counts the user's ratings of products that were not in training.
func (u *NewUser) ColdRows() int { return u.cold }

// Predict is [Model.Predict] for this user.
func (u *NewUser) Predict(product int) (float64, error) {
	return u.model.predictFor(u.features, product)
}

// RecommendProducts is [Model.RecommendProducts] for this user, whose rated products are those that were folded in.
func (u *NewUser) RecommendProducts(k int, options ...RecommendOption) ([]Rating, error) {
	d := u.model.toUsers()
	r, err := d.read(k, options)
	if err != nil {
		return nil, err
	}
	leftOut, err := r.othersOf(u.id)
	if err != nil {
		return nil, err
	}
	if r.training {
		leftOut = append(leftOut, u.rated...)
	}
	return d.top(u.id, u.features, k, r.sieve, leftOut)
}

// String returns a one-line summary.
func (u *NewUser) String() string {
	return fmt.Sprintf("user %d, folded in from %d of %d ratings", u.id, len(u.rated), len(u.rated)+u.cold)
}
