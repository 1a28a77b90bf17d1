// Package storage keeps cached partitions, checkpoints and shuffle output within one memory budget.
package storage

import (
	"container/list"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"sync"
)

// ErrLost means that a block is gone or damaged, and must be computed again.
var ErrLost = errors.New("stored rows were lost")

// Store holds blocks in memory while they fit, and evicts the least recently used when they do not.
//
// A block's lock is taken before the store's, never after.
type Store struct {
	budget int64

	mu       sync.Mutex
	used     int64
	resident list.List // Of *Block, least recently used first. Blocks still being written are not in it.
	filed    map[*Block]bool
	folder   string // Made when first needed.
	closed   bool
}

// New returns a store that keeps at most budget bytes in memory.
func New(budget int64) *Store { return &Store{budget: budget, filed: map[*Block]bool{}} }

// Budget returns the limit on memory.
func (s *Store) Budget() int64 { return s.budget }

// Usage is the space taken by some blocks.
type Usage struct {
	Blocks       int
	Memory, Disk int64
}

// Usage returns the space taken by all blocks.
func (s *Store) Usage() Usage {
	s.mu.Lock()
	defer s.mu.Unlock()
	usage := Usage{Blocks: s.resident.Len() + len(s.filed), Memory: s.used}
	for b := range s.filed {
		usage.Disk += b.disk.Load()
	}
	return usage
}

// reserve makes room for more bytes of a block, and reports whether it could. It never evicts the block's siblings:
// a scan of a data set that is slightly too large would otherwise evict each partition just before its next use.
func (s *Store) reserve(b *Block, bytes int64) (bool, error) {
	for b.memory.Load()+bytes <= s.budget {
		s.mu.Lock()
		if s.used+bytes <= s.budget {
			s.used += bytes
			s.mu.Unlock()
			b.memory.Add(bytes)
			return true, nil
		}
		var victim *Block
		for e := s.resident.Front(); e != nil && victim == nil; e = e.Next() {
			if candidate := e.Value.(*Block); candidate.family != b.family {
				victim = candidate
			}
		}
		s.mu.Unlock()
		if victim == nil {
			break
		}
		if err := victim.evict(); err != nil {
			return false, err
		}
	}
	return false, nil
}

// touch makes a block the last to be evicted.
func (s *Store) touch(b *Block) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if b.place == nil {
		b.place = s.resident.PushBack(b)
	}
	s.resident.MoveToBack(b.place)
}

// free gives a block's memory back to the budget.
func (s *Store) free(b *Block) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.used -= b.memory.Swap(0)
	if b.place != nil {
		s.resident.Remove(b.place)
		b.place = nil
	}
}

func (s *Store) createFile() (*os.File, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return nil, os.ErrClosed
	}
	if _, err := os.Stat(s.folder); err != nil { // Not made yet, or swept away by a cleaner of temporary files.
		if s.folder, err = os.MkdirTemp("", "sluice-blocks-"); err != nil {
			return nil, err
		}
	}
	return os.CreateTemp(s.folder, "block-")
}

func (s *Store) setFiled(b *Block, filed bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if filed {
		s.filed[b] = true
	} else {
		delete(s.filed, b)
	}
}

func (s *Store) filedBlocks() []*Block {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Collect(maps.Keys(s.filed))
}

// Audit releases every block whose file is missing or damaged, so that one retry can replace them all.
func (s *Store) Audit() {
	for _, b := range s.filedBlocks() {
		if !b.intact() {
			b.Release()
		}
	}
}

// Close releases every block and removes the files.
func (s *Store) Close() error {
	s.mu.Lock()
	s.closed = true
	blocks, folder := slices.Collect(maps.Keys(s.filed)), s.folder
	for e := s.resident.Front(); e != nil; e = e.Next() {
		blocks = append(blocks, e.Value.(*Block))
	}
	s.mu.Unlock()
	for _, b := range blocks {
		b.Release()
	}
	if err := os.RemoveAll(folder); err != nil {
		return fmt.Errorf("removing temporary files: %w", err)
	}
	return nil
}
