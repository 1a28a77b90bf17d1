package lineage

import (
	"github.com/sluice/sluice/internal/dataflow/storage"
	"github.com/sluice/sluice/internal/value/batch"
)

// Stream returns the next rows, or none at the end. They are read-only, and valid until the next call.
type Stream func() batch.Batch

// Step is a streaming operator. After each Feed, Next is called until it returns no rows. Steps never call each other,
// so a chain of any length runs in constant stack.
type Step interface {
	Feed(rows batch.Batch)
	Next() batch.Batch
}

// Ender is a Step that wants to know when its input has ended.
type Ender interface{ End() }

// Sink takes the rows of a task.
type Sink struct {
	// Add reports whether it wants more rows.
	Add func(rows batch.Batch) bool
	// Close, if not nil, is called when the task has succeeded.
	Close func()
}

// Transform is a step that gives one batch for each that it is fed.
func Transform(f func(rows batch.Batch) batch.Batch) Step { return &transform{f: f} }

type transform struct {
	f  func(batch.Batch) batch.Batch
	in batch.Batch
}

func (s *transform) Feed(rows batch.Batch) { s.in = rows }

func (s *transform) Next() batch.Batch {
	in := s.in
	if in.Len == 0 {
		return in
	}
	s.in.Len = 0
	return s.f(in)
}

// Once streams rows as a single batch.
func Once(rows batch.Batch) Stream {
	return func() batch.Batch {
		all := rows
		rows = batch.Batch{}
		return all
	}
}

// Chain streams the rows of n streams, and opens each when the one before has ended.
func Chain(n int, open func(i int) Stream) Stream {
	next, opened := Once(batch.Batch{}), 0
	return func() batch.Batch {
		for {
			if rows := next(); rows.Len > 0 || opened == n {
				return rows
			}
			next, opened = open(opened), opened+1
		}
	}
}

// Rebatch cuts a stream's batches to the size that the task wants, and stops when the task is cancelled.
func (t *Task) Rebatch(in Stream) Stream {
	var rest batch.Batch
	return func() batch.Batch {
		t.Check()
		if rest.Len == 0 {
			if rest = in(); rest.Len == 0 {
				return rest
			}
		}
		n := min(rest.Len, t.Rows())
		head := rest.Slice(0, n)
		rest = rest.Slice(n, rest.Len)
		return head
	}
}

// Read streams a stored block, and closes the reader at its end or the task's.
func (t *Task) Read(r *storage.Reader) Stream {
	t.Defer(r.Close)
	return func() batch.Batch {
		rows, err := r.Next()
		t.Must(err)
		if rows.Len == 0 {
			r.Close()
		}
		return rows
	}
}

// Scratch starts a block that only this task reads. The store keeps it within the budget.
func (t *Task) Scratch(store *storage.Store, row *batch.Type) (*storage.Set, *storage.Writer) {
	set := store.NewSet(row, 1, storage.MemoryAndDisk)
	w := set.Writer(0)
	t.Defer(set.Release)
	t.Defer(w.Abort)
	return set, w
}
