package display

import (
	"cmp"
	"fmt"
	"math"
	"reflect"
	"strconv"
	"time"

	"github.com/sluice/sluice/internal/output/numeral"
	"github.com/sluice/sluice/internal/output/render"
)

// A unit says what the values of a column are.
type unit int

const (
	unusable unit = iota
	numbers
	durations // in seconds
	instants  // in seconds since 1970, as a clock reads
	names
)

// A column is a list of values copied out of the user's data. It has labels if they are names, and otherwise values.
type column struct {
	name   string
	unit   unit
	values []float64
	labels []string
	// ranks orders names other than by their letters. Ranked says that the order is their own, as that of months is.
	ranks  map[string]float64
	ranked bool
	// exact spells integers, if some are too long for a float64 to tell apart.
	exact []string
	// clock is what instants are read on. It is nil for dates, which are the same everywhere.
	clock *clock
}

// A clock has one offset from UTC, so that time never runs backwards on it.
type clock struct {
	offset int  // in seconds
	mixed  bool // whether some of the times had another
}

// absent is the value of a nil, or of an Optional that is not present. It is a NaN that arithmetic does not make.
var absent = math.Float64frombits(0x7ff8_0000_00ab_5e27)

func isAbsent(v float64) bool { return math.Float64bits(v) == math.Float64bits(absent) }

const missingName = "(missing)"

func (c column) len() int { return len(c.values) + len(c.labels) }

func (c column) measures() bool { return c.unit == numbers || c.unit == durations }

func unitOf(t reflect.Type) unit {
	switch zero := reflect.Zero(t); {
	case t == reflect.TypeFor[time.Time]():
		return instants
	case t == reflect.TypeFor[time.Duration]():
		return durations
	case t.Kind() == reflect.String, t.Kind() == reflect.Bool, render.IsEnumeration(t):
		return names
	case zero.CanInt(), zero.CanUint(), zero.CanFloat():
		return numbers
	}
	return unusable
}

// newColumn reads n values, of which some may be absent. If they are of mixed kinds, it is unusable.
func newColumn(name string, n int, at func(int) reflect.Value) column {
	c := column{name: name, unit: numbers}
	var known reflect.Type
	for i := range n {
		if v := render.Bare(at(i)); v.IsValid() && v.Type() != known {
			u := unitOf(v.Type())
			if u == unusable || known != nil && u != c.unit {
				return column{name: name}
			}
			known, c.unit = v.Type(), u
		}
	}
	if known == nil && n > 0 && at(0).IsValid() {
		c.unit = cmp.Or(unitOf(render.BareType(at(0).Type())), numbers)
	}
	bare := func(i int) reflect.Value { return render.Bare(at(i)) }
	switch c.unit {
	case names:
		c.readNames(n, bare)
	case instants:
		c.readInstants(n, bare)
	default:
		c.readNumbers(n, bare)
	}
	return c
}

func (c *column) readNames(n int, at func(int) reflect.Value) {
	c.labels, c.ranks = make([]string, n), map[string]float64{}
	for i := range n {
		v := at(i)
		if c.labels[i] = missingName; v.IsValid() {
			c.labels[i] = fmt.Sprint(v)
		}
		switch {
		case v.CanInt() || v.CanUint():
			c.ranks[c.labels[i]] = numberOf(v)
		case v.Kind() == reflect.Bool:
			c.ranks["false"], c.ranks["true"] = 0, 1
		}
	}
	if len(c.ranks) == 0 {
		c.ranks = calendarRanks(c.labels)
	}
	if c.ranked = len(c.ranks) > 0; !c.ranked {
		c.ranks = numericRanks(c.labels)
	}
}

func (c *column) readInstants(n int, at func(int) reflect.Value) {
	var first *clock
	for i := range n {
		if v := at(i); v.IsValid() {
			t := v.Interface().(time.Time)
			_, offset := t.Zone()
			if first == nil {
				first = &clock{offset: offset}
			}
			if first.mixed = first.mixed || offset != first.offset; !numeral.IsDate(t) {
				c.clock = first
			}
		}
	}
	c.values = make([]float64, n)
	for i := range n {
		if c.values[i] = absent; at(i).IsValid() {
			t := at(i).Interface().(time.Time)
			_, offset := t.Zone()
			if c.clock != nil {
				offset = c.clock.offset
			}
			c.values[i] = float64(t.Unix()+int64(offset)) + float64(t.Nanosecond())/1e9
		}
	}
}

func (c *column) readNumbers(n int, at func(int) reflect.Value) {
	c.values = make([]float64, n)
	for i := range n {
		v := at(i)
		switch c.values[i] = numberOf(v); {
		case !v.IsValid():
		case c.unit == durations:
			c.values[i] /= 1e9
		case math.Abs(c.values[i]) >= 1e15 && !v.CanFloat():
			if c.exact == nil {
				c.exact = make([]string, n)
			}
			c.exact[i] = fmt.Sprint(v)
		}
	}
}

func numberOf(v reflect.Value) float64 {
	switch {
	case !v.IsValid():
		return absent
	case v.CanInt():
		return float64(v.Int())
	case v.CanUint():
		return float64(v.Uint())
	}
	return render.Float(v)
}

// label writes a value for an axis or a key.
func (c column) label(i int) string {
	const longest = 40
	switch c.unit {
	case names:
		return cmp.Or(render.Label(c.labels[i], longest), `""`)
	case instants:
		return exactTime(c.values[i])
	}
	if c.exact != nil && c.exact[i] != "" {
		return c.exact[i]
	}
	if v := c.values[i]; c.unit == numbers && math.Abs(v) < 1e15 && v == math.Trunc(v) {
		return strconv.FormatFloat(v, 'f', 0, 64) // A year or an id has no separators.
	}
	return figureText(c.values[i], c.unit)
}

// reordered returns the values at some positions.
func (c column) reordered(order []int) column {
	c.values, c.labels, c.exact = pick(c.values, order), pick(c.labels, order), pick(c.exact, order)
	return c
}

func reordered(columns []column, order []int) (picked []column) {
	for _, c := range columns {
		picked = append(picked, c.reordered(order))
	}
	return picked
}

func pick[T any](from []T, order []int) []T {
	if from == nil {
		return nil
	}
	picked := make([]T, len(order))
	for i, at := range order {
		picked[i] = from[at]
	}
	return picked
}
