package lineage

import (
	"sync"
	"weak"

	"github.com/sluice/sluice/internal/value/batch"
	"github.com/sluice/sluice/internal/value/udf"
)

// A worker's copy of a tally only gathers shares, for the driver's to accept.

// Share is a finished share on its way to the driver.
type Share struct {
	// Dataset is the ID of the data set that called the function, or zero for an action.
	Dataset int

	tally              *Tally
	fn                 *udf.Func
	partition, ordinal int
	sink               bool
	adds               int64
	value              batch.Batch
}

func (s *share) export() Share {
	o := s.origin
	return Share{o.id, s.tally, o.fn.Value(), o.partition, o.ordinal, o.sink, s.adds, s.value}
}

// Accept counts the share, given the data set that it names.
func (s Share) Accept(d *Dataset) {
	if s.tally != nil {
		from := origin{weak.Make(d), weak.Make(s.fn), s.Dataset, s.partition, s.ordinal, s.sink}
		s.tally.accept(&share{total: total{value: s.value}, tally: s.tally, origin: from, adds: s.adds})
	}
}

// strays holds the copies that have been added to outside any task's own goroutine.
var strays sync.Map

type stray struct {
	tally *Tally
	value batch.Batch
}

func (s stray) Arrive() {
	if s.tally != nil {
		s.tally.Add(s.value.Base)
	}
}

// Strays takes what a worker's copies have been given outside tasks.
func Strays() (notes []Note) {
	strays.Range(func(key, _ any) bool {
		t := key.(*Tally)
		t.mu.Lock()
		defer t.mu.Unlock()
		strays.Delete(t)
		notes, t.direct = append(notes, stray{t, t.direct.value}), total{}
		return true
	})
	return notes
}
