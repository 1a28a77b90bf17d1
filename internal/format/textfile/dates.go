package textfile

import (
	"reflect"
	"unsafe"
)

// Order is a set of the orders of day and month.
type Order uint8

// The orders.
const (
	DayFirst Order = 1 << iota
	MonthFirst
)

// Dates settles a date such as 01/02/2024 by those that can be read only one way.
type Dates interface {
	// Saw notes a date that shows its order.
	Saw(column string, order Order)
	// Order returns the orders that the input shows for a column: none, one or both.
	Order(column string) Order
}

// shown holds the orders that the dates of each column show. As a Dates it collects them.
type shown map[string]Order

func (s shown) Saw(column string, order Order) { s[column] |= order }

// Order lets any date pass, so that the rest of its row is seen.
func (shown) Order(string) Order { return DayFirst }

// of asks the other columns if this one shows nothing.
func (s shown) of(column string) Order {
	order := s[column]
	if order == 0 {
		for _, other := range s {
			order |= other
		}
	}
	return order
}

// inputDates asks the whole of a split's file, and if that shows nothing, the whole input. So the answer is the same
// however the input is cut, and a file that mixes the orders is never guessed at.
type inputDates struct {
	cursor *Cursor
	split  int
	known  shown
}

func (*inputDates) Saw(string, Order) {}

func (d *inputDates) Order(column string) Order {
	if c, t := d.cursor, d.cursor.source.Table; d.known == nil {
		if d.known, c.fault = c.datesOf(t.file(d.split)); c.fault == nil && len(d.known) == 0 {
			d.known, c.fault = t.allDates.get(0, true, func() (shown, error) { return c.datesOf(0, len(t.splits)) })
		}
	}
	return d.known.of(column)
}

// datesOf reads some splits for their dates. Tasks that ask at once share the work: each first takes what is free.
func (c *Cursor) datesOf(from, to int) (shown, error) {
	all := shown{}
	for _, wait := range []bool{false, true} {
		for i := from; i < to; i++ {
			found, err := c.source.Table.dates.get(i, wait, func() (shown, error) { return c.surveyDates(i) })
			if err != nil {
				return nil, err
			}
			for column, order := range found {
				all.Saw(column, order)
			}
		}
	}
	return all, nil
}

func (c *Cursor) surveyDates(split int) (shown, error) {
	survey := &Cursor{source: c.source, next: split, to: split + 1, check: c.check, survey: shown{}}
	defer survey.Close()
	rows := reflect.New(reflect.SliceOf(c.source.Row)).Elem()
	room := func(n int) unsafe.Pointer {
		rows.Grow(n)
		return rows.UnsafePointer()
	}
	for {
		// A bad row is reported by the task that reads it.
		if n, err := survey.Rows(room, func(error) error { return nil }); n == 0 {
			return survey.survey, err
		}
	}
}
