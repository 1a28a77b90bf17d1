package display

import (
	"cmp"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"time"

	"github.com/sluice/sluice/internal/output/render"
)

// A unit says what the values of a column are.
type unit int

const (
	unusable unit = iota
	numbers
	durations // in seconds
	instants  // in seconds since 1970, as the clock in their own zone reads
	names
)

// A column is a list of values copied out of the user's data. It has labels if they are names, and otherwise values.
type column struct {
	name   string
	unit   unit
	values []float64
	labels []string
	// ranked says that the names have an order of their own, as months do.
	ranked bool
}

func (c column) len() int { return len(c.values) + len(c.labels) }

func (c column) measures() bool { return c.unit == numbers || c.unit == durations }

func unitOf(t reflect.Type) unit {
	switch zero := reflect.Zero(t); {
	case t == reflect.TypeFor[time.Time]():
		return instants
	case t == reflect.TypeFor[time.Duration]():
		return durations
	case t.Kind() == reflect.String, t.Kind() == reflect.Bool, isEnumeration(t):
		return names
	case zero.CanInt(), zero.CanUint(), zero.CanFloat():
		return numbers
	}
	return unusable
}

// isEnumeration tells time.Month from a count that prints with its unit.
func isEnumeration(t reflect.Type) bool {
	zero := reflect.Zero(t)
	if !zero.CanInt() && !zero.CanUint() || !t.Implements(reflect.TypeFor[fmt.Stringer]()) {
		return false
	}
	text := fmt.Sprint(zero)
	return text == "" || text[0] < '0' || text[0] > '9'
}

// bare looks through interfaces and pointers. The result is not valid if one is nil.
func bare(v reflect.Value) reflect.Value {
	const deepest = 8 // A pointer can lead to itself.
	for i := 0; i < deepest && (v.Kind() == reflect.Interface || v.Kind() == reflect.Pointer); i++ {
		v = v.Elem()
	}
	return v
}

// newColumn reads n values. A nil among them is a missing value. If they are of mixed kinds, it is unusable.
func newColumn(name string, n int, at func(int) reflect.Value) column {
	c := column{name: name, unit: numbers}
	var known reflect.Type
	for i := range n {
		if v := bare(at(i)); v.IsValid() && v.Type() != known {
			u := unitOf(v.Type())
			if u == unusable || known != nil && u != c.unit {
				return column{name: name}
			}
			known, c.unit = v.Type(), u
		}
	}
	if c.unit == names {
		c.labels, c.ranked = make([]string, n), known.Kind() != reflect.String
		for i := range n {
			if v := bare(at(i)); v.IsValid() {
				c.labels[i] = fmt.Sprint(v)
			}
		}
		return c
	}
	c.values = make([]float64, n)
	for i := range n {
		c.values[i] = valueOf(bare(at(i)), c.unit)
	}
	return c
}

func valueOf(v reflect.Value, u unit) float64 {
	switch {
	case !v.IsValid():
		return math.NaN()
	case u == instants:
		t := v.Interface().(time.Time)
		_, offset := t.Zone()
		return float64(t.Unix()+int64(offset)) + float64(t.Nanosecond())/1e9
	case u == durations:
		return time.Duration(v.Int()).Seconds()
	case v.CanInt():
		return float64(v.Int())
	case v.CanUint():
		return float64(v.Uint())
	}
	return v.Float()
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
	if v := c.values[i]; c.unit == numbers && math.Abs(v) < 1e15 && v == math.Trunc(v) {
		return strconv.FormatFloat(v, 'f', 0, 64) // A year or an id has no separators.
	}
	return figureText(c.values[i], c.unit)
}

// reordered returns the values at some positions.
func (c column) reordered(order []int) column {
	c.values, c.labels = pick(c.values, order), pick(c.labels, order)
	return c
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

// orderBy returns the positions below n, sorted stably.
func orderBy(n int, key func(int) float64) []int {
	order := make([]int, n)
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Or(cmp.Compare(key(a), key(b)), a-b) })
	return order
}
