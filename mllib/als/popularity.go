package als

import (
	"slices"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/engine/algo"
)

// Popularity returns the baseline that a recommender has to beat: a model that gives everyone the products that were
// rated most often, apart from their own. Its prediction is the product's number of ratings, whatever their values.
//
// It reads the ratings once. The model recommends, filters, is judged and is saved as one from [Fit] is.
func Popularity(ratings engine.RDD[Rating]) (_ *Model, err error) {
	defer algo.Begin("als.Popularity").End(&err)
	s, _ := newSettings([]Option{Rank(1)})
	s.popularity = true
	t := newTraining(ratings, s)
	defer t.release(&err)
	if err := t.link(); err != nil {
		return nil, err
	}
	m := t.emptyModel()
	if err = m.users.keep(engine.Map(t.users.in, alikeUsers), "usersOut"); err == nil {
		err = m.products.keep(engine.Map(t.products.in, countedProducts), "productsOut")
	}
	if err != nil {
		m.releaseFactors()
		return nil, err
	}
	return m, nil
}

func alikeUsers(in inLinks) factorBlock {
	return factorBlock{Block: in.Block, IDs: in.RowIDs, Counts: in.counts(), Values: slices.Repeat([]float32{1}, len(in.RowIDs))}
}

func countedProducts(in inLinks) factorBlock {
	b := alikeUsers(in)
	for row, count := range b.Counts {
		b.Values[row] = float32(count)
	}
	return b
}
