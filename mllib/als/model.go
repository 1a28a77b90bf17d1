package als

import (
	"fmt"
	"slices"
	"sync"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/mllib/internal/flow"
	"github.com/sluice/sluice/mllib/internal/vec"
)

// Model holds the factors of the users and products that it was fitted to. It is safe for concurrent use.
type Model struct {
	settings        settings
	users, products factors
	// loss has an entry for each iteration.
	loss []float64
}

// factors is one side of a model.
type factors struct {
	count  int
	blocks engine.RDD[factorBlock]

	mu sync.Mutex
	// fetched holds the blocks that single predictions have brought to the driver.
	fetched map[int]factorBlock
}

// keep persists the side's final factors. The checkpoint lets go of the ratings and their layout.
func (f *factors) keep(trained engine.RDD[factorBlock], name string) error {
	out := engine.Map(trained, func(b factorBlock) factorBlock { return b }).SetName(name).Persist(engine.MemoryAndDisk)
	flow.SetOwner(out, "als.Model")
	f.blocks = flow.Detach(out)
	return out.Checkpoint()
}

func (f *factors) unpersist() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.blocks.Unpersist()
	f.fetched = nil
}

func (f *factors) fetch(index int) (factorBlock, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if block, ok := f.fetched[index]; ok {
		return block, nil
	}
	found, err := f.blocks.Filter(func(b factorBlock) bool { return b.Block == index }).Collect()
	if err != nil {
		return factorBlock{}, err
	}
	if f.fetched == nil {
		f.fetched = map[int]factorBlock{}
	}
	f.fetched[index] = found[0]
	return found[0], nil
}

func (f *factors) lookUp(category string, id, rank int) ([]float32, error) {
	block, err := f.fetch(blockOf(id, f.blocks.NumPartitions()))
	if err != nil {
		return nil, err
	}
	row := block.find(id, rank)
	if row == nil {
		return nil, fmt.Errorf("als: %s %d was not in the training ratings", category, id)
	}
	return row, nil
}

// find returns an id's factors, or nil if it has none.
func (f factorBlock) find(id, rank int) []float32 {
	if row, ok := slices.BinarySearch(f.IDs, id); ok {
		return vec.Row(f.Values, row, rank)
	}
	return nil
}

// Predict returns the rating that the model expects the user to give the product; it is not clamped to the range of
// the training ratings. A user or product that was not among them is an error.
//
// The first call that needs a block of factors brings it to the driver, and later calls run no job.
func (m *Model) Predict(user, product int) (float64, error) {
	u, err := m.users.lookUp("user", user, m.settings.rank)
	if err != nil {
		return 0, err
	}
	p, err := m.products.lookUp("product", product, m.settings.rank)
	if err != nil {
		return 0, err
	}
	return float64(vec.Dot32(u, p)), nil
}

// Unpersist frees the memory that holds the factors. The model still works, from temporary files.
func (m *Model) Unpersist() {
	m.users.unpersist()
	m.products.unpersist()
}

// String returns a one-line summary.
func (m *Model) String() string {
	kind := "explicit"
	if m.settings.implicit {
		kind = "implicit"
	}
	return fmt.Sprintf("ALS model: rank %d for %d users and %d products, from %s ratings in %d iterations",
		m.settings.rank, m.users.count, m.products.count, kind, m.settings.maxIter)
}
