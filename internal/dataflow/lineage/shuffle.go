package lineage

import (
	"fmt"
	"sync"
	"sync/atomic"
	"weak"

	"github.com/sluice/sluice/internal/dataflow/storage"
	"github.com/sluice/sluice/internal/value/batch"
	"github.com/sluice/sluice/internal/value/digest"
)

// Shuffle is a stage boundary: a task for each partition of Parent writes rows for the partitions of Child to fetch.
type Shuffle struct {
	Parent *Dataset
	Child  *Dataset
	// Output has a slot for each writer.
	Output *storage.Set
	Write  func(t *Task, out Outlet) Sink
	// PageRows says how many rows like these to store as one segment.
	PageRows func(batch.Batch) int
	// Compact, if not nil, shrinks a shallow copy of routed rows in place, for a back end that is about to encode them.
	Compact func(batch.Batch)

	// Rows are placed by key unless one of these three is set.

	// Width sends all the rows of so many neighbouring writers to one partition.
	Width int
	// ByPosition means that a row's partition depends on the rows before it.
	ByPosition bool
	// Ranges divides the runs of a sort.
	Ranges Ranges

	// Survey means that the stage only measures Parent, which Child then reads again.
	Survey bool
	// Finished is set once the stage has succeeded. Any later run replaces lost blocks.
	Finished atomic.Bool

	mu      sync.Mutex
	digests map[int]uint64

	listing   sync.Mutex
	directory any
	listedAt  int64
	writes    atomic.Int64
}

// Directory returns what list makes of the whole output. It is kept until a writer has run again.
func (s *Shuffle) Directory(list func() any) any {
	s.listing.Lock()
	defer s.listing.Unlock()
	if writes := s.writes.Load(); s.directory == nil || s.listedAt != writes {
		s.directory, s.listedAt = list(), writes
	}
	return s.directory
}

// Outlet takes what one task writes to a shuffle. It keeps neither rows nor index, which lists the rows in their order.
type Outlet interface {
	// Route sends the rows at index[starts[i]:starts[i+1]] to partitions[i]. The partitions rise.
	Route(rows batch.Batch, index, partitions, starts []int32)
	// Sorted sends a run of a shuffle that has Ranges.
	Sorted(rows batch.Batch, index []int32, sample Sample)
	Commit()
}

// Sample has some keys of a sorted run, each of which stands for Weight rows.
type Sample struct {
	Keys   batch.Batch
	Weight float64
}

// Ranges is how a sort divides its rows, once all have been written.
type Ranges interface {
	// Keys copies every so many keys of a sorted run.
	Keys(stride, first int, rows batch.Batch, index []int32) batch.Batch
	// Bounds returns the keys between the partitions. The first call decides them.
	Bounds(t *Task, samples func() []Sample) batch.Batch
	// Before counts the sorted rows or keys that belong to partitions before the given one.
	Before(t *Task, bounds batch.Batch, partition int, rows batch.Batch) int
}

// SortedRun is stored rows in order.
type SortedRun struct {
	PageRows int
	// Open returns with the stream what frees its file or block before the task ends.
	Open func() (next Stream, free func())
}

// Outputs returns how many partitions the rows are sent to.
func (s *Shuffle) Outputs() int {
	if s.Width > 0 {
		return max(1, (s.Parent.Partitions+s.Width-1)/s.Width)
	}
	return max(1, s.Child.Partitions)
}

// Wrote takes the digest of what a writer has written, before any task can read it. A back end may number other work
// that decides where rows go after the last writer.
//
// Lost output is written again. If the input has changed meanwhile, as that of a loop over a map does, readers of the
// old output and of the new would together drop some rows and repeat others. Caches and later shuffles may hold
// either, so Child is then spoiled.
func (s *Shuffle) Wrote(writer int, digest uint64) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.digests == nil {
		s.digests = map[int]uint64{}
	}
	s.writes.Add(1)
	before, known := s.digests[writer]
	if s.digests[writer] = digest; !known || before == digest || !s.Finished.Load() || !s.divides() {
		return nil
	}
	err := fmt.Errorf("%s: part of its shuffle was lost, and its input gave other rows or another order the second time, "+
		"so rows could be dropped or repeated; define it again, from a Checkpoint of its input or with functions that repeat",
		s.Child.Describe())
	spoiled.Store(weak.Make(s.Child), err)
	return err
}

// divides reports whether the rows of one writer go to several partitions.
func (s *Shuffle) divides() bool { return s.Width == 0 && s.Outputs() > 1 }

// Digesting passes rows on to a writer's sink, and adds them to a digest that changes if any would be placed otherwise.
func (s *Shuffle) Digesting(sum *digest.Digest, sink Sink) Sink {
	if sum.Ordered = s.ByPosition; !s.divides() {
		return sink
	}
	return Sink{Close: sink.Close, Add: func(rows batch.Batch) bool {
		sum.Add(rows)
		return sink.Add(rows)
	}}
}
