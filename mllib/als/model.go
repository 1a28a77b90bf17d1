package als

import (
	"fmt"
	"iter"
	"slices"
	"sync/atomic"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/engine/algo"
	"github.com/sluice/sluice/mllib/internal/vec"
)

// Model holds the factors of the users and products that it was fitted to. It is safe for concurrent use.
type Model struct {
	settings        settings
	users, products factors
	// foreign means that the options of the fit are unknown, so the settings hold defaults.
	foreign bool
	// rated has a block for each user block, if knowsRated.
	rated        mirror[ratedBlock]
	knowsRated   bool
	releaseRated func()
	// knowsCounts means that the blocks of factors have each id's number of ratings.
	knowsCounts bool
	mean        float64
	// loss has an entry for each iteration.
	loss  []float64
	times []BlockTime
	// gram is nil until an implicit user is folded in.
	gram atomic.Pointer[[]float64]
}

// factors is one side of a model.
type factors struct {
	count int
	mirror[factorBlock]
}

// keep persists the side's final factors. The checkpoint lets go of the ratings and their layout.
func (f *factors) keep(trained engine.RDD[factorBlock], name string) error {
	out := engine.Map(trained, func(b factorBlock) factorBlock { return b }).SetName(name).Persist(engine.MemoryAndDisk)
	algo.Own("als.Model", out)
	f.blocks = algo.Detach(out)
	cut, err := algo.Checkpoint(out)
	if err == nil && !cut {
		_, err = out.Count()
	}
	return err
}

// locator returns the function that gives an id's block.
func (f *factors) locator() func(id int) int {
	n := f.blocks.NumPartitions()
	return func(id int) int { return blockOf(id, n) }
}

func (f *factors) lookUp(category string, id, rank int) ([]float32, error) {
	block, err := f.fetch(f.locator()(id))
	if err != nil {
		return nil, err
	}
	row := block.find(id, rank)
	if row == nil {
		return nil, coldError{category, id}
	}
	return row, nil
}

type coldError struct {
	category string
	id       int
}

func (e coldError) Error() string {
	return fmt.Sprintf("als: %s %d was not in the training ratings", e.category, e.id)
}

// whole returns a data set whose one row is all the side's blocks, in order, for [engine.Cartesian] to give each task.
func (f *factors) whole() engine.RDD[[]factorBlock] { return engine.Glom(f.blocks.Coalesce(1)) }

// A bundle is ratings on their way to one block.
type bundle []Rating

// route moves each row to the block, out of n, of its User. Rows travel in bundles, since
// the shuffle costs more for each row than a prediction does.
func route(rows engine.RDD[Rating], n int) engine.RDD[bundle] {
	return algo.Deliver(engine.MapPartitionsSeq(rows, router{n}.bundle), n)
}

// A router knows how many blocks a side of a model has.
type router struct{ blocks int }

func (to router) bundle(_ int, rows iter.Seq[Rating], yield func(engine.Pair[int, bundle]) bool) error {
	type parcel = engine.Pair[int, bundle]
	const bundleRows = 4096
	bundles := make([]bundle, to.blocks)
	for r := range rows {
		block := blockOf(r.User, to.blocks)
		if bundles[block] = append(bundles[block], r); len(bundles[block]) == bundleRows {
			if !yield(parcel{Key: block, Value: bundles[block]}) {
				return nil
			}
			bundles[block] = make([]Rating, 0, bundleRows)
		}
	}
	for block, bundle := range bundles {
		if len(bundle) > 0 && !yield(parcel{Key: block, Value: bundle}) {
			break
		}
	}
	return nil
}

// find returns an id's factors, or nil if it has none.
func (f factorBlock) find(id, rank int) []float32 {
	if row, ok := slices.BinarySearch(f.IDs, id); ok {
		return vec.Row(f.Values, row, rank)
	}
	return nil
}

// Unpersist frees the memory that holds the factors. The model still works, from temporary files.
func (m *Model) Unpersist() {
	m.releaseFactors()
	if m.rated.forget(); m.releaseRated != nil {
		m.releaseRated()
	}
}

func (m *Model) releaseFactors() {
	for _, side := range []*factors{&m.users, &m.products} {
		side.blocks.Unpersist()
		side.forget()
	}
}

// Loss returns what training minimises, after each iteration: the squared errors plus the ridge penalty, divided by
// the number of ratings. With [Implicit], the errors are those of all pairs, weighted by their confidence.
func (m *Model) Loss() []float64 { return slices.Clone(m.loss) }

// String returns a one-line summary.
func (m *Model) String() string {
	if m.settings.popularity {
		return fmt.Sprintf("popularity of %d products among %d users", m.products.count, m.users.count)
	}
	text := fmt.Sprintf("ALS model: rank %d for %d users and %d products", m.settings.rank, m.users.count, m.products.count)
	if m.foreign {
		return text
	}
	return fmt.Sprintf("%s, from %s ratings in %d iterations", text, m.settings.kind(), m.settings.maxIter)
}

// DisplayAs makes the model display as a table. The type of the result is not part of the API.
func (m *Model) DisplayAs() any {
	type row struct{ Property, Value string }
	s := m.settings
	if s.popularity {
		return []row{{"Model", "popularity"}, {"Users", fmt.Sprint(m.users.count)}, {"Products", fmt.Sprint(m.products.count)}}
	}
	rows := []row{
		{"Model", "ALS"}, {"Rank", fmt.Sprint(s.rank)}, {"Users", fmt.Sprint(m.users.count)}, {"Products", fmt.Sprint(m.products.count)},
		{"Blocks", fmt.Sprintf("%d of users, %d of products", s.userBlocks, s.productBlocks)},
	}
	if !m.foreign {
		rows = append(rows, row{"Ratings", s.kind()}, row{"RegParam", fmt.Sprint(s.regParam)})
		if s.implicit {
			rows = append(rows, row{"Alpha", fmt.Sprint(s.alpha)})
		}
		if s.biases {
			rows = append(rows, row{"Biases", fmt.Sprintf("about a mean of %.4g", m.mean)})
		}
		if s.nonnegative {
			rows = append(rows, row{"Factors", "non-negative"})
		}
		rows = append(rows, row{"Iterations", fmt.Sprint(s.maxIter)})
	}
	if n := len(m.loss); n > 0 {
		rows = append(rows, row{"Loss", fmt.Sprintf("%.6g", m.loss[n-1])})
	}
	return rows
}

func (s settings) kind() string {
	if s.implicit {
		return "implicit"
	}
	return "explicit"
}
