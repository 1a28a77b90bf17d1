package storage

import (
	"runtime"
	"sync"
	"sync/atomic"
	"weak"

	"github.com/sluice/sluice/internal/value/batch"
)

// Set has a slot for the block of each partition of a cache, a checkpoint or a shuffle.
// Its blocks are released when nothing refers to it.
type Set struct {
	store  *Store
	typ    *batch.Type
	level  Level
	folder *folder
	sole   bool
	cache  bool
	losses losses
	slots  []atomic.Pointer[Block]
	picked atomic.Int64 // The memory that AddPicked has taken.

	mu       sync.Mutex
	released bool
}

// NewSet returns a set of n empty slots for rows of a type.
func (s *Store) NewSet(t *batch.Type, n int, level Level) *Set {
	set := &Set{store: s, typ: t, level: level, folder: s.scratch, slots: make([]atomic.Pointer[Block], n)}
	runtime.AddCleanup(set, releaseUnreachable, set.slots)
	return set
}

// NewCheckpoint returns a set whose blocks are files in the checkpoint folder.
func (s *Store) NewCheckpoint(t *batch.Type, n int) *Set {
	set := s.NewSet(t, n, DiskOnly)
	set.folder, set.sole = s.checkpoints, true
	return set
}

// Clear frees the blocks and leaves their slots ready for new ones.
func (s *Set) Clear() { releaseAll(s.slots) }

func releaseAll(slots []atomic.Pointer[Block]) {
	for i := range slots {
		if b := slots[i].Swap(nil); b != nil {
			b.Release()
		}
	}
}

// Release frees the blocks, and any that are committed later.
func (s *Set) Release() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.released = true
	releaseAll(s.slots)
}

// Writer starts a block for a slot.
func (s *Set) Writer(slot int) *Writer {
	b := &Block{store: s.store, typ: s.typ, level: s.level, owner: weak.Make(s), slot: slot, folder: s.folder, sole: s.sole}
	return &Writer{set: s, slot: slot, block: b, pending: s.typ.Buffer()}
}

func (s *Set) put(slot int, b *Block) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.released || s.Block(slot) != nil {
		b.Release()
		return
	}
	if s.cache {
		b.enter()
	}
	s.slots[slot].Store(b)
}

// Type returns the type of the rows.
func (s *Set) Type() *batch.Type { return s.typ }

// Len returns the number of slots.
func (s *Set) Len() int { return len(s.slots) }

// Block returns the block in a slot, or nil.
func (s *Set) Block(slot int) *Block {
	if b := s.slots[slot].Load(); b != nil && !b.released.Load() {
		return b
	}
	return nil
}

// Open reads the segments of a slot's block with tags from first to last.
func (s *Set) Open(slot, first, last int) (*Reader, error) {
	defer runtime.KeepAlive(s)
	if b := s.Block(slot); b != nil {
		return b.Open(first, last)
	}
	return nil, ErrLost
}

// Missing returns the empty slots.
func (s *Set) Missing() []int {
	var missing []int
	for slot := range s.slots {
		if s.Block(slot) == nil {
			missing = append(missing, slot)
		}
	}
	return missing
}

// Usage returns the space that the blocks take.
func (s *Set) Usage() Usage {
	var usage Usage
	for slot := range s.slots {
		if b := s.Block(slot); b != nil {
			usage.Blocks++
			usage.Memory += b.memory.Load()
			usage.Disk += b.disk.Load()
		}
	}
	return usage
}

func releaseUnreachable(slots []atomic.Pointer[Block]) {
	for i := range slots {
		if b := slots[i].Swap(nil); b != nil {
			b.releaseUnreachable()
		}
	}
}
