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

// Factor is the vector of one user or product.
type Factor struct {
	ID       int
	Features []float32
}

// Rank returns the length of the factor vectors.
func (m *Model) Rank() int { return m.settings.rank }

// UserFactors returns a copy of each user's vector.
func (m *Model) UserFactors() engine.RDD[Factor] { return factorRows(m.users.blocks, m.Rank()) }

// ProductFactors returns a copy of each product's vector.
func (m *Model) ProductFactors() engine.RDD[Factor] { return factorRows(m.products.blocks, m.Rank()) }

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

// newModel makes a model of factors that were fitted elsewhere, which it reads once. The options are those of that
// fit, and none means that they are unknown. If it fails, nothing stays persisted.
func newModel(rank int, users, products engine.RDD[Factor], options ...Option) (*Model, error) {
	s, err := newSettings(append(slices.Clip(options), Rank(rank)))
	if err != nil {
		return nil, err
	}
	m := &Model{settings: s, foreign: len(options) == 0}
	if err = m.products.assemble("product", products, rank, s.productBlocks); err == nil {
		err = m.users.assemble("user", users, rank, s.userBlocks)
	}
	if err != nil {
		m.Unpersist()
		return nil, err
	}
	return m, nil
}

func (f *factors) assemble(category string, rows engine.RDD[Factor], rank, n int) (err error) {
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

func (r regrouper) blocksOf(rows engine.RDD[Factor]) engine.RDD[factorBlock] {
	return algo.Gather(algo.Deliver(engine.KeyBy(rows, r.blockOf), r.blocks), r.checkAndPack)
}

func (r regrouper) blockOf(row Factor) int { return blockOf(row.ID, r.blocks) }

func (r regrouper) checkAndPack(_ context.Context, block int, rows []Factor) (factorBlock, error) {
	category, rank := r.category, r.rank
	packed := factorBlock{Block: block, IDs: make([]int, 0, len(rows)), Values: make([]float32, 0, len(rows)*rank)}
	slices.SortFunc(rows, func(a, b Factor) int { return cmp.Compare(a.ID, b.ID) })
	for i, row := range rows {
		switch {
		case len(row.Features) != rank:
			return packed, fmt.Errorf("als: %s %d has %d factors, but the rank is %d", category, row.ID, len(row.Features), rank)
		case !finite(row.Features):
			return packed, fmt.Errorf("als: %s %d has a factor that is NaN or infinite", category, row.ID)
		case i > 0 && packed.IDs[i-1] == row.ID && r.partitioner != nil:
			return packed, r.unsteady(row.ID)
		case i > 0 && packed.IDs[i-1] == row.ID:
			return packed, fmt.Errorf("als: %s %d has two vectors of factors", category, row.ID)
		}
		packed.IDs, packed.Values = append(packed.IDs, row.ID), append(packed.Values, row.Features...)
	}
	return packed, nil
}
