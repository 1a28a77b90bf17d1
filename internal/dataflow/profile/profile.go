// Package profile summarises the columns of any number of rows in bounded memory. It draws nothing at random, and its
// results do not depend on how the rows were batched.
package profile

import (
	"math"
	"reflect"
	"strconv"
	"strings"
	"time"
	"unsafe"

	"github.com/sluice/sluice/internal/format/record"
	"github.com/sluice/sluice/internal/value/batch"
	"github.com/sluice/sluice/internal/value/keys"
	"github.com/sluice/sluice/internal/value/udf"
)

// exactValues is the most distinct values of which everything is known.
const exactValues = 10_000

// Column is what is known of one. It is plain data, so it can be stored and can travel.
type Column struct {
	count, missing  int64
	least, greatest scalar
	moments         Moments
	hashes          []uint64 // The smallest, in order.
	spread          spread
	texts           []counted
	undercount      int64
}

// scalar has room for a value of any column that has an order.
type scalar struct {
	word uint64
	text string
	time time.Time
}

func (s *scalar) at(t reflect.Type) unsafe.Pointer {
	switch t.Kind() {
	case reflect.String:
		return unsafe.Pointer(&s.text)
	case reflect.Struct:
		return unsafe.Pointer(&s.time)
	}
	return unsafe.Pointer(&s.word)
}

func isNumber(t reflect.Type) bool { return t.Kind() >= reflect.Int && t.Kind() <= reflect.Float64 }

func isCategory(t reflect.Type) bool { return t.Kind() == reflect.String || t.Kind() == reflect.Bool }

// Scanner takes the rows of one task, or the results of others.
type Scanner struct {
	columns []*scan
	sorter  keys.Sorter
}

// scan is a Column being made.
type scan struct {
	Column
	place    record.Column
	key      *keys.Type // Nil if the values are only counted.
	order    keys.Order
	number   func(at unsafe.Pointer) float64 // Nil unless they are numbers or times.
	pending  []float64
	levels   levels
	distinct distinct
	common   common
}

// NewScanner starts with no rows.
func NewScanner(columns []record.Column) *Scanner {
	s := new(Scanner)
	for _, place := range columns {
		c := &scan{place: place, number: numberReader(place.Type)}
		if c.number != nil || isCategory(place.Type) {
			c.key, _ = keys.TypeOf(place.Type) // All of those are keys.
			c.order = c.key.Order(false)
		}
		s.columns = append(s.columns, c)
	}
	return s
}

func numberReader(t reflect.Type) func(unsafe.Pointer) float64 {
	switch zero := reflect.Zero(t); {
	case record.IsTime(t):
		return func(at unsafe.Pointer) float64 {
			return float64((*time.Time)(at).Unix()) + float64((*time.Time)(at).Nanosecond())/1e9
		}
	case t.Kind() == reflect.Float64:
		return func(at unsafe.Pointer) float64 { return *(*float64)(at) }
	case t.Kind() == reflect.Float32:
		return func(at unsafe.Pointer) float64 { return float64(*(*float32)(at)) }
	case zero.CanInt() && t.Size() == 8:
		return func(at unsafe.Pointer) float64 { return float64(*(*int64)(at)) }
	case zero.CanInt() && t.Size() == 4:
		return func(at unsafe.Pointer) float64 { return float64(*(*int32)(at)) }
	case zero.CanInt():
		return func(at unsafe.Pointer) float64 { return float64(reflect.NewAt(t, at).Elem().Int()) }
	case zero.CanUint():
		return func(at unsafe.Pointer) float64 { return float64(reflect.NewAt(t, at).Elem().Uint()) }
	}
	return nil
}

// Add takes the next rows.
func (s *Scanner) Add(rows batch.Batch) {
	for _, c := range s.columns {
		for i := range rows.Len {
			if at := c.place.At(rows.At(i)); at != nil && c.add(at) {
				c.count++
			} else {
				c.missing++
			}
			if len(c.pending) == exactValues {
				c.flush(&s.sorter)
			}
		}
	}
}

// add reports whether there is a value.
func (c *scan) add(at unsafe.Pointer) bool {
	if c.key == nil {
		kind := c.place.Type.Kind()
		return kind != reflect.Slice && kind != reflect.Map && kind != reflect.Interface || *(*unsafe.Pointer)(at) != nil
	}
	hash := c.key.Fingerprint(at)
	switch {
	case c.number != nil:
		x := c.number(at)
		if math.IsNaN(x) {
			return false
		}
		c.pending = append(c.pending, x)
	case c.place.Type.Kind() == reflect.Bool:
		c.common.add(counted{hash, strconv.FormatBool(*(*bool)(at)), 1})
	default:
		c.common.add(counted{hash, *(*string)(at), 1})
	}
	c.distinct.add(hash)
	c.widen(at, at)
	return true
}

// widen takes a range of values into the column's.
func (c *scan) widen(least, greatest unsafe.Pointer) {
	keep := func(s *scalar, value unsafe.Pointer) {
		c.key.Copy(1, udf.Column{Base: s.at(c.key.Go)}, udf.Column{Base: value})
		s.text = strings.Clone(s.text) // It was cut from a page.
	}
	if c.count == 0 || c.order.Compare(least, c.least.at(c.key.Go)) < 0 {
		keep(&c.least, least)
	}
	if c.count == 0 || c.order.Compare(greatest, c.greatest.at(c.key.Go)) > 0 {
		keep(&c.greatest, greatest)
	}
}

var floatKey, _ = keys.TypeOf(reflect.TypeFor[float64]())

func (c *scan) flush(sorter *keys.Sorter) {
	if len(c.pending) == 0 {
		return
	}
	c.moments.Add(c.pending)
	var run spread
	for _, i := range sorter.Sort(floatKey.Order(false), udf.Column{Base: unsafe.Pointer(&c.pending[0]), Stride: 8}, len(c.pending)) {
		run.add(point{c.pending[i], 1})
	}
	c.levels.add(run)
	c.pending = c.pending[:0]
}

// Merge takes in what another scanner found of column i, and leaves that unchanged.
func (s *Scanner) Merge(i int, other Column) {
	c := s.columns[i]
	if other.count > 0 && c.key != nil {
		c.widen(other.least.at(c.key.Go), other.greatest.at(c.key.Go))
	}
	c.count, c.missing = c.count+other.count, c.missing+other.missing
	c.moments.Merge(other.moments)
	c.levels.add(other.spread)
	c.common.undercount += other.undercount
	for _, hash := range other.hashes {
		c.distinct.add(hash)
	}
	for _, text := range other.texts {
		c.common.add(text)
	}
}

// Columns ends the scan.
func (s *Scanner) Columns() (all []Column) {
	for _, c := range s.columns {
		c.flush(&s.sorter)
		c.hashes, c.spread, c.texts, c.undercount = c.distinct.smallest(), c.levels.all(), c.common.ranked(), c.common.undercount
		all = append(all, c.Column)
	}
	return all
}

// Summary has the fields of engine.ColumnSummary.
type Summary struct {
	Name, Type     string
	Count, Missing int64
	Distinct       int64
	Min, Max       any
	Mean, Stdev    float64
	Q1, Median, Q3 float64
	Histogram      []int64
	Commonest      []pair
	Estimated      []string
}

type pair = struct {
	Key   string
	Value int64
}

const (
	bins          = 16
	commonestSize = 5
)

// Summary gives the figures of the column at a place.
func (c Column) Summary(place record.Column) Summary {
	t, nan := place.Type, math.NaN()
	s := Summary{Name: place.Name, Type: t.String(), Count: c.count, Missing: c.missing, Mean: nan, Stdev: nan, Q1: nan, Median: nan, Q3: nan}
	if s.Type = strings.ReplaceAll(s.Type, "main.", ""); len(c.hashes) == 0 {
		return s
	}
	s.Min, s.Max = reflect.NewAt(t, c.least.at(t)).Elem().Interface(), reflect.NewAt(t, c.greatest.at(t)).Elem().Interface()
	if s.Distinct = min(c.count, countDistinct(c.hashes)); len(c.hashes) > exactValues {
		s.Estimated = []string{"Distinct"}
	}
	if isCategory(t) {
		c.categories(&s)
		return s
	}
	if isNumber(t) {
		figures := c.moments.Summary()
		at := func(fraction float64) float64 { return Quantile(fraction, c.count, c.spread.at) }
		s.Mean, s.Stdev, s.Q1, s.Median, s.Q3 = figures.Mean, figures.SampleStdev, at(0.25), at(0.5), at(0.75)
	}
	if s.Histogram = c.spread.histogram(); c.spread.thinned && isNumber(t) {
		s.Estimated = append(s.Estimated, "Q1", "Median", "Q3")
	}
	if c.spread.thinned {
		s.Estimated = append(s.Estimated, "Histogram")
	}
	return s
}

func (c Column) categories(s *Summary) {
	for i := 0; i < min(bins, len(c.texts)) && c.texts[i].count > c.undercount; i++ {
		if s.Histogram = append(s.Histogram, c.texts[i].count); i < commonestSize {
			s.Commonest = append(s.Commonest, pair{c.texts[i].text, c.texts[i].count})
		}
	}
	if c.undercount > 0 {
		s.Estimated = append(s.Estimated, "Histogram", "Commonest")
	}
}
