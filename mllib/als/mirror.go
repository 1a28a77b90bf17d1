package als

import (
	"sync"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/engine/algo"
)

// A mirror is a data set of one block in each partition, with those blocks that single queries have brought to the
// driver. They share their memory with the cache, if there is one.
type mirror[B any] struct {
	blocks engine.RDD[B]

	mu      sync.Mutex
	fetched map[int]B
}

func (m *mirror[B]) fetch(index int) (block B, err error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if block, ok := m.fetched[index]; ok {
		return block, nil
	}
	found, err := algo.Fetch("Collect", m.blocks, index)
	if err != nil {
		return block, err
	}
	m.remember(index, found[0])
	return found[0], nil
}

func (m *mirror[B]) fetchAll() ([]B, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if n := m.blocks.NumPartitions(); n > 0 && len(m.fetched) == n {
		all := make([]B, n)
		for index, block := range m.fetched {
			all[index] = block
		}
		return all, nil
	}
	all, err := algo.Fetch("Collect", m.blocks)
	for index, block := range all {
		m.remember(index, block)
	}
	return all, err
}

func (m *mirror[B]) remember(index int, block B) {
	if m.fetched == nil {
		m.fetched = map[int]B{}
	}
	m.fetched[index] = block
}

func (m *mirror[B]) forget() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.fetched = nil
}
