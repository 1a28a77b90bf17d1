package render

import (
	"fmt"
	"reflect"
	"slices"
	"time"

	"github.com/sluice/sluice/internal/output/mime"
	"github.com/sluice/sluice/internal/output/numeral"
)

// Limits on a table.
const (
	maxRows      = 200
	maxColumns   = 50
	maxCellBytes = 300
)

// tabulate lays out a map, or a slice or array of structs, strings or times. It reports false for anything else.
func tabulate(v reflect.Value) (table, bool) {
	if !v.IsValid() || formatsItself(v.Type()) {
		return table{}, false
	}
	switch v = reflect.Indirect(v); v.Kind() {
	case reflect.Map:
		return mapTable(v), true
	case reflect.Slice, reflect.Array:
		return listTable(v)
	}
	return table{}, false
}

func listTable(v reflect.Value) (table, bool) {
	elem := v.Type().Elem()
	fields := Fields(elem)
	lines := len(fields) == 0
	if lines {
		if bare := BareType(elem); bare.Kind() != reflect.String && bare != timeType && !IsOptional(elem) {
			return table{}, false
		}
		fields = []Field{{typ: elem}}
	}
	rows := make([]reflect.Value, min(v.Len(), maxRows))
	for i := range rows {
		rows[i] = v.Index(i)
	}
	b := newTableBuilder(len(rows))
	b.add(fields, rows)
	for i, text := range b.columns[0].cells {
		if lines && text == "" {
			b.columns[0].cells[i] = `""`
		}
	}
	b.headless = lines
	return b.finish(v.Len(), "the first"), true
}

func mapTable(v reflect.Value) table {
	b := newTableBuilder(0)
	entries, first := b.printer.entries(v, maxRows)
	b.rows = len(entries)
	pair := reflect.StructOf([]reflect.StructField{{Name: "Key", Type: anyType}, {Name: "Value", Type: anyType}})
	rows := make([]reflect.Value, len(entries))
	for i, e := range entries {
		rows[i] = reflect.New(pair).Elem()
		rows[i].Field(0).Set(e.key)
		rows[i].Field(1).Set(e.value)
	}
	key := Field{Name: "Key", path: "Key", index: []int{0}, typ: v.Type().Key()}
	value := Field{Name: "Value", path: "Value", index: []int{1}, typ: v.Type().Elem()}
	values := value.over(Fields(value.typ), true)
	if values == nil {
		values = value.spread(nil, true) // which for a set is no column
	}
	b.add(distinct(append(key.spread(nil, true), values...)), rows)
	if !first {
		return b.finish(v.Len(), "an arbitrary")
	}
	return b.finish(v.Len(), "the first")
}

type tableBuilder struct {
	table
	allColumns int
	printer    *printer
	cutCells   bool
}

func newTableBuilder(rows int) *tableBuilder {
	b := &tableBuilder{table: table{rows: rows}, printer: newPrinter()}
	b.printer.brief = true
	return b
}

func (b *tableBuilder) add(fields []Field, rows []reflect.Value) {
	b.allColumns = len(fields)
	values := make([]reflect.Value, len(rows))
	for _, f := range fields[:min(len(fields), maxColumns)] {
		for i, row := range rows {
			values[i] = f.Of(row)
		}
		b.columns = append(b.columns, b.column(f, values))
	}
}

func (b *tableBuilder) column(f Field, values []reflect.Value) column {
	c := column{name: mime.Line(f.Name), kind: kindOf(f.typ, f.tag), cells: make([]string, len(values)), missing: make([]bool, len(values))}
	var floats []float64
	var times []time.Time
	var written []int // the rows whose values are written together
	t := BareType(f.typ)
	together := f.tag == "" && (t == timeType || reflect.Zero(t).CanFloat() && !formatsItself(reflect.PointerTo(t)))
	for i, v := range values {
		switch bare := Bare(v); {
		case !bare.IsValid():
			c.cells[i], c.missing[i] = numeral.Missing, true
		case c.kind == histogram:
			c.cells[i] = smallBars(bare)
		case !together:
			c.cells[i] = b.cell(v, f.tag)
		case t == timeType:
			times, written = append(times, bare.Interface().(time.Time)), append(written, i)
		default:
			floats, written = append(floats, Float(bare)), append(written, i)
		}
	}
	for i, text := range append(numeral.Floats(floats), numeral.Times(times)...) {
		c.cells[written[i]] = text
	}
	// A column of any type is one of numbers if it holds nothing else.
	if t.Kind() == reflect.Interface && slices.Contains(c.missing, false) && !slices.ContainsFunc(values, func(v reflect.Value) bool {
		return Bare(v).IsValid() && kindOf(Bare(v).Type(), "") != figures
	}) {
		c.kind = figures
	}
	return c
}

// kindOf counts sizes and durations as figures, but not enumerations, which print as names.
func kindOf(t reflect.Type, tag string) columnKind {
	zero := reflect.Zero(BareType(t))
	_, numeric := number(zero)
	switch {
	case tag == tagHistogram && (zero.Kind() == reflect.Slice || zero.Kind() == reflect.Array):
		return histogram
	case zero.Type() == timeType:
		return moments
	case zero.CanComplex(), numeric && (tag == tagBytes || !IsEnumeration(zero.Type())):
		return figures
	}
	return words
}

func (b *tableBuilder) cell(v reflect.Value, tag string) string {
	if v.Kind() == reflect.Interface {
		v = v.Elem()
	}
	if IsOptional(v.Type()) {
		v = v.Field(0)
	}
	if v.Kind() == reflect.Pointer && !formatsItself(v.Type()) {
		if holdsLock(v.Type().Elem()) {
			return fmt.Sprintf("%#x", v.Pointer())
		}
		v = v.Elem() // an optional value reads better without its &
	}
	text, cut := b.printer.format(v, tag, maxCellBytes)
	b.cutCells = b.cutCells || cut != ""
	return mime.Line(text)
}

// finish adds the summary of a table that has total rows. Which describes those shown, if some are not.
func (b *tableBuilder) finish(total int, which string) table {
	switch total {
	case 0:
		b.summary = "0 rows (empty)"
	case 1:
		b.summary = "1 row"
	default:
		b.summary = fmt.Sprintf("%d rows", total)
	}
	if b.rows < total {
		b.summary += fmt.Sprintf(", cut short to %s %d", which, b.rows)
	}
	if len(b.columns) < b.allColumns {
		b.summary += fmt.Sprintf("; %d fields, cut short to the first %d", b.allColumns, len(b.columns))
	}
	if b.cutCells {
		b.summary += "; long or cyclic cells are cut short"
	}
	return b.table
}
