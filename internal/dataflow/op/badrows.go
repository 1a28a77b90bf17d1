package op

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/sluice/sluice/internal/dataflow/lineage"
	"github.com/sluice/sluice/internal/value/udf"
)

const keptFaults = 10

// BadRows counts the rows that readers have skipped. Each counts once, however often it is read.
type BadRows struct {
	_      udf.Shared
	mu     sync.Mutex          `ship:"-"`
	passes map[[2]int]*skipper `ship:"-"` // By data set and partition.
}

// skipper holds the faults of one pass over a partition. A nil one skips nothing.
type skipper struct {
	count int64
	first []error
}

// skipping says where a data set counts its bad rows, if anywhere.
type skipping struct {
	into    *BadRows
	dataset int
}

// begin starts a pass.
func (k skipping) begin(t *lineage.Task) *skipper {
	if k.into == nil {
		return nil
	}
	s, key := &skipper{}, [2]int{k.dataset, t.Partition}
	t.Defer(func() {
		if s.count > 0 {
			t.Tell(skipped{k.into, key, s})
		}
	})
	return s
}

// skipped tells the driver of a pass.
type skipped struct {
	into *BadRows
	key  [2]int
	pass *skipper
}

// Arrive counts the longer of two passes over a partition, since an action may stop early.
func (s skipped) Arrive() {
	b := s.into
	if b == nil {
		return // The driver has let go of it.
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.passes == nil {
		b.passes = map[[2]int]*skipper{}
	}
	if old := b.passes[s.key]; old == nil || s.pass.count > old.count {
		b.passes[s.key] = s.pass
	}
}

// skip returns the fault if it must end the task.
func (s *skipper) skip(fault error) error {
	if s == nil {
		return fault
	}
	if s.count++; len(s.first) < keptFaults {
		s.first = append(s.first, fault)
	}
	return nil
}

// Count returns how many rows have been skipped.
func (b *BadRows) Count() int64 {
	b.mu.Lock()
	defer b.mu.Unlock()
	var n int64
	for _, s := range b.passes {
		n += s.count
	}
	return n
}

// Errors returns the faults of the first ten.
func (b *BadRows) Errors() []error {
	b.mu.Lock()
	defer b.mu.Unlock()
	var faults []error
	inOrder := func(x, y [2]int) int { return cmp.Or(x[0]-y[0], x[1]-y[1]) }
	for _, key := range slices.SortedFunc(maps.Keys(b.passes), inOrder) {
		faults = append(faults, b.passes[key].first...)
	}
	return faults[:min(len(faults), keptFaults)]
}

// String gives the count and the first fault.
func (b *BadRows) String() string {
	faults := b.Errors()
	if len(faults) == 0 {
		return "no bad rows"
	}
	return fmt.Sprintf("%d skipped, first at %v", b.Count(), faults[0])
}

// SkipBadRows has a reader count its bad rows and go on.
func SkipBadRows(into *BadRows) Option {
	return readOption{skipOption, func(s *settings) error {
		if s.badRows = into; into == nil {
			return errors.New("SkipBadRows needs somewhere to count them: declare `var bad engine.BadRows` and pass &bad")
		}
		return nil
	}}
}
