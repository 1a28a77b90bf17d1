package storage

import (
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/sluice/sluice/internal/value/batch"
)

// losses is what a cache has lost for lack of memory.
type losses struct {
	count atomic.Int64

	mu      sync.Mutex
	holder  fmt.Stringer
	evictor fmt.Stringer
	dropped map[int]bool
}

// NewCache returns a set for the partitions of a persisted data set. Only such sets count their evictions.
func (s *Store) NewCache(t *batch.Type, n int, level Level) *Set {
	set := s.NewSet(t, n, level)
	set.cache = true
	return set
}

// SetHolder says whose blocks these are. The sets that they evict keep the holder, so it should refer to little.
func (s *Set) SetHolder(holder fmt.Stringer) {
	s.losses.mu.Lock()
	defer s.losses.mu.Unlock()
	s.losses.holder = holder
}

// lose notes that a slot's block left memory, or never fitted. The culprit, if not nil, took its place.
func (s *Set) lose(slot int, culprit *Set) {
	if s == nil || !s.cache {
		return
	}
	var evictor fmt.Stringer
	if culprit != nil {
		culprit.losses.mu.Lock()
		evictor = culprit.losses.holder
		culprit.losses.mu.Unlock()
	}
	s.store.evictions.Add(1)
	s.losses.count.Add(1)
	s.losses.mu.Lock()
	defer s.losses.mu.Unlock()
	if evictor != nil {
		s.losses.evictor = evictor
	}
	if s.losses.dropped == nil {
		s.losses.dropped = map[int]bool{}
	}
	s.losses.dropped[slot] = s.level.dropped()
}

// Evictions counts the blocks that were dropped or moved to disk to make room, or dropped for not fitting.
func (s *Set) Evictions() int64 { return s.losses.count.Load() }

// Evictions counts those of all caches.
func (s *Store) Evictions() int64 { return s.evictions.Load() }

// Evictor returns the holder of what last evicted a block, or nil.
func (s *Set) Evictor() fmt.Stringer {
	s.losses.mu.Lock()
	defer s.losses.mu.Unlock()
	return s.losses.evictor
}

// Dropped reports whether a slot's rows have ever been thrown away for lack of memory.
func (s *Set) Dropped(slot int) bool {
	s.losses.mu.Lock()
	defer s.losses.mu.Unlock()
	return s.losses.dropped[slot]
}

// Retained returns the bytes, in memory and on disk, of each use of the store. Sets that are garbage are left out.
func (s *Store) Retained() (caches, shuffles, checkpoints int64) {
	for _, b := range s.blocks() {
		switch set, bytes := b.owner.Value(), b.memory.Load()+b.disk.Load(); {
		case set == nil:
		case set.cache:
			caches += bytes
		case set.sole:
			checkpoints += bytes
		default:
			shuffles += bytes
		}
	}
	return caches, shuffles, checkpoints
}
