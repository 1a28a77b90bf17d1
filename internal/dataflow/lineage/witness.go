package lineage

import (
	"fmt"
	"math/bits"
	"sync"
	"weak"

	"github.com/sluice/sluice/internal/value/batch"
	"github.com/sluice/sluice/internal/value/digest"
	"github.com/sluice/sluice/internal/value/udf"
)

// Witness watches the input of a data set that chooses or numbers rows by their positions. If two passes over a
// partition differ, as those of a loop over a map do, splits would overlap and numbers would move. The data set is
// then spoiled, which fails the job.
type Witness struct {
	_       udf.Shared
	dataset weak.Pointer[Dataset] `ship:"-"`
	record  *record               `ship:"-"`
}

// record has the marks of the longest pass over each partition.
type record struct {
	mu     sync.Mutex
	passes map[int][]uint64
}

// NewWitness returns a witness that must agree with itself and, unless that is nil, with a sibling.
func NewWitness(sibling *Witness) *Witness {
	if sibling != nil {
		return &Witness{record: sibling.record}
	}
	return &Witness{record: &record{passes: map[int][]uint64{}}}
}

// For names the data set that a difference spoils.
func (w *Witness) For(d *Dataset) { w.dataset = weak.Make(d) }

// Testimony is what one pass has seen.
type Testimony struct {
	witness   *Witness
	partition int
	rows      int
	digest    digest.Digest `ship:"-"`
	// marks has the digest after 1, 2, 4 and so on rows, since a pass may stop early, and then one for its end.
	marks []uint64
}

// Begin starts a pass over the task's partition.
func (w *Witness) Begin(t *Task) *Testimony {
	s := &Testimony{witness: w, partition: t.Partition, digest: digest.Digest{Ordered: true}}
	t.Defer(func() { t.Tell(s) })
	return s
}

// Saw takes the next rows.
func (s *Testimony) Saw(rows batch.Batch) {
	for rows.Len > 0 {
		due := 1 << bits.Len(uint(s.rows))
		n := min(rows.Len, due-s.rows)
		s.digest.Add(rows.Slice(0, n))
		if s.rows, rows = s.rows+n, rows.Slice(n, rows.Len); s.rows == due {
			s.marks = append(s.marks, s.digest.Sum)
		}
	}
}

// End says that there are no more rows.
func (s *Testimony) End() { s.marks = append(s.marks[:bits.Len(uint(s.rows))], ^s.digest.Sum) }

// Arrive compares the pass with those before.
func (s *Testimony) Arrive() {
	w := s.witness
	if w == nil {
		return // The driver has let go of it.
	}
	w.record.mu.Lock()
	defer w.record.mu.Unlock()
	known := w.record.passes[s.partition]
	if n := min(len(known), len(s.marks)); n == 0 || known[n-1] == s.marks[n-1] {
		w.record.passes[s.partition] = append(known, s.marks[n:]...)
	} else if d := w.dataset.Value(); d != nil {
		spoiled.Store(w.dataset, fmt.Errorf("%s: its input gave other rows or another order than before, as a loop over a map does, "+
			"so rows would be chosen or numbered differently each time; Cache or Checkpoint the input, and define it again", d.Describe()))
	}
}

// Watching passes a step's input by the witness.
func (w *Witness) Watching(t *Task, step Step) Step { return watched{step, w.Begin(t)} }

type watched struct {
	Step
	*Testimony
}

func (w watched) Feed(rows batch.Batch) {
	w.Saw(rows)
	w.Step.Feed(rows)
}
