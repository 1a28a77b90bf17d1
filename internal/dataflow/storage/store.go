// Package storage keeps cached partitions, checkpoints and shuffle output within one memory budget.
package storage

import (
	"container/list"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/sluice/sluice/internal/format/files"
)

// ErrLost means that a block is gone or damaged, and must be computed again.
var ErrLost = errors.New("stored rows were lost")

// Store holds blocks in memory while they fit, and evicts the least recently used when they do not.
//
// A block's lock is taken before the store's, never after.
type Store struct {
	budget               int64
	disk                 Disk
	scratch, checkpoints *folder
	reclaimer            reclaimer
	evictions            atomic.Int64
	history              History

	mu       sync.Mutex
	used     int64
	resident list.List // Of *Block, least recently used first. Blocks still being written are not in it.
	filed    map[*Block]bool
}

// New returns a store that keeps at most budget bytes in memory.
// Checkpoints go below the folder given, or with the temporary files if that is "". It sweeps both places of what
// dead processes left there.
func New(budget int64, checkpoints string) *Store {
	s := &Store{budget: budget, disk: System{}, scratch: &folder{}, filed: map[*Block]bool{}}
	files.Sweep("")
	if s.checkpoints = s.scratch; checkpoints != "" {
		s.checkpoints = &folder{parent: checkpoints}
		files.Sweep(checkpoints)
	}
	return s
}

// UseDisk replaces the disk of a store that has not been used yet.
func (s *Store) UseDisk(disk Disk) { s.disk = disk }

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
			if candidate := e.Value.(*Block); candidate.owner != b.owner && candidate.memory.Load() > 0 {
				victim = candidate
			}
		}
		s.mu.Unlock()
		if victim == nil {
			break
		}
		if s.reclaimIfDue() {
			continue
		}
		if err := victim.evict(b); err != nil && b.level.dropped() {
			break // A block that asks for no disk does not fail for lack of one.
		} else if err != nil {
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
		if !b.sole && !b.intact() {
			b.Release()
		}
	}
}

func (s *Store) blocks() []*Block {
	s.mu.Lock()
	defer s.mu.Unlock()
	blocks := slices.Collect(maps.Keys(s.filed))
	for e := s.resident.Front(); e != nil; e = e.Next() {
		blocks = append(blocks, e.Value.(*Block))
	}
	return blocks
}

// Close releases every block and removes the files.
func (s *Store) Close() error {
	s.reclaimer.stop()
	for _, b := range s.blocks() {
		b.Release()
	}
	if err := errors.Join(s.scratch.close(), s.checkpoints.close()); err != nil {
		return fmt.Errorf("removing temporary files: %w", err)
	}
	return nil
}
