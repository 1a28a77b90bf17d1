package storage

// A back end that keeps rows elsewhere mirrors them here as blocks without rows, which have their sizes.

// NewMirror returns a store that is only for such blocks, and touches no disk.
func NewMirror() *Store { return &Store{} }

// Mirror records the size of a slot's block.
func (s *Set) Mirror(slot int, memory, disk int64) {
	if old := s.Block(slot); old != nil {
		if old.memory.Load() == memory && old.disk.Load() == disk {
			return
		}
		if old.Release(); memory == 0 {
			s.lose(slot, nil)
		}
	}
	b := s.Writer(slot).block
	b.memory.Store(memory)
	b.disk.Store(disk)
	s.store.mu.Lock()
	s.store.used += memory
	s.store.mu.Unlock()
	s.store.touch(b)
	s.put(slot, b)
}

// Vacate records that a slot has no block, and whether that is for lack of memory.
func (s *Set) Vacate(slot int, evicted bool) {
	if old := s.Block(slot); old != nil {
		old.Release()
	}
	if evicted {
		s.lose(slot, nil)
	}
}
