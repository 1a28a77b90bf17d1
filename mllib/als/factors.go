package als

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/engine/algo"
	"github.com/sluice/sluice/mllib/internal/vec"
)

// Factor is the vector of one user or product. The dot product of a user's and a product's is the prediction.
//
// With [Biases], two more features follow the factors: for a user the bias and 1, and for a product 1 and the sum of
// its bias and [Model.Mean].
type Factor struct {
	ID       int
	Features []float32
}

// Rank returns the number of factors of each user and product.
func (m *Model) Rank() int { return m.settings.rank }

// width returns the number of features.
func (m *Model) width() int { return m.settings.features() }

// UserFactors returns a copy of each user's vector.
func (m *Model) UserFactors() engine.RDD[Factor] { return factorRows(m.users.blocks, m.width()) }

// ProductFactors returns a copy of each product's vector.
func (m *Model) ProductFactors() engine.RDD[Factor] { return factorRows(m.products.blocks, m.width()) }

func factorRows(blocks engine.RDD[factorBlock], rank int) engine.RDD[Factor] {
	return engine.FlatMap(blocks, regrouper{rank: rank}.unpack)
}

// A regrouper lays out one side's factors as a model does.
type regrouper struct {
	placement
	rank int
}

func (r regrouper) unpack(b factorBlock) []Factor {
	rows, values := make([]Factor, len(b.IDs)), slices.Clone(b.Values)
	for i, id := range b.IDs {
		rows[i] = Factor{id, vec.Row(values, i, r.rank)}
	}
	return rows
}

// An entry tells an id's features, or some of its ratings, or both.
type entry struct {
	Factor
	Count int
}

func (r regrouper) entries(b factorBlock) []entry {
	rows := make([]entry, len(b.IDs))
	for i, id := range b.IDs {
		rows[i] = entry{Factor{id, vec.Row(b.Values, i, r.rank)}, b.Counts[i]}
	}
	return rows
}

// assemble gives the model factors that were fitted elsewhere, which it reads once.
func (m *Model) assemble(users, products engine.RDD[entry]) error {
	if err := m.products.assemble("product", products, m.width(), m.settings.productBlocks); err != nil {
		return err
	}
	return m.users.assemble("user", users, m.width(), m.settings.userBlocks)
}

func (f *factors) assemble(category string, rows engine.RDD[entry], rank, n int) (err error) {
	r := regrouper{placement{category: category, blocks: n}, rank}
	if err := f.keep(r.blocksOf(rows), category+"sOut"); err != nil {
		return err
	}
	f.count, err = engine.Sum(engine.Map(f.blocks, func(b factorBlock) int { return len(b.IDs) }))
	if err == nil && f.count == 0 {
		err = fmt.Errorf("als: there are no %s factors", category)
	}
	return err
}

func (r regrouper) blocksOf(rows engine.RDD[entry]) engine.RDD[factorBlock] {
	return algo.Gather(algo.Deliver(engine.KeyBy(rows, r.blockOf), r.blocks), r.checkAndPack)
}

func (r regrouper) blockOf(row entry) int { return blockOf(row.ID, r.blocks) }

func (r regrouper) checkAndPack(_ context.Context, block int, rows []entry) (factorBlock, error) {
	category, rank := r.category, r.rank
	packed := factorBlock{Block: block}
	slices.SortFunc(rows, func(a, b entry) int { return cmp.Or(cmp.Compare(a.ID, b.ID), len(b.Features)-len(a.Features)) })
	for i, row := range rows {
		repeated := i > 0 && rows[i-1].ID == row.ID
		switch {
		case repeated && len(row.Features) == 0:
			packed.Counts[len(packed.Counts)-1] += row.Count
			continue
		case len(row.Features) != rank:
			return packed, fmt.Errorf("als: %s %d has %d factors, but the rank is %d", category, row.ID, len(row.Features), rank)
		case !finite(row.Features):
			return packed, fmt.Errorf("als: %s %d has a factor that is NaN or infinite", category, row.ID)
		case repeated && r.partitioner != nil:
			return packed, r.unsteady(row.ID)
		case repeated:
			return packed, fmt.Errorf("als: %s %d has two vectors of factors", category, row.ID)
		}
		packed.IDs, packed.Values = append(packed.IDs, row.ID), append(packed.Values, row.Features...)
		packed.Counts = append(packed.Counts, row.Count)
	}
	return packed, nil
}
