package render

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/sluice/sluice/internal/output/mime"
)

// Limits on a table.
const (
	maxRows      = 200
	maxColumns   = 50
	maxCellBytes = 300
)

// A source says where in a row's value a column's cells come from.
type source struct {
	column
	index []int // of the struct field, or nil for the value itself
	tag   string
}

// tabulate lays out a map, or a slice or array of structs. It reports false for anything else.
func tabulate(v reflect.Value) (table, bool) {
	if !v.IsValid() || formatsItself(v.Type()) {
		return table{}, false
	}
	switch v = reflect.Indirect(v); v.Kind() {
	case reflect.Map:
		return mapTable(v), true
	case reflect.Slice, reflect.Array:
		if sources := fieldSources(v.Type().Elem()); len(sources) > 0 {
			return listTable(v, sources), true
		}
	}
	return table{}, false
}

func listTable(v reflect.Value, sources []source) table {
	b := newTableBuilder(sources)
	for i := range min(v.Len(), maxRows) {
		b.rows = append(b.rows, b.cells(v.Index(i)))
	}
	return b.finish(v.Len(), "the first")
}

func mapTable(v reflect.Value) table {
	elem := v.Type().Elem()
	sources := fieldSources(elem)
	// A set has only keys.
	if len(sources) == 0 && elem != reflect.TypeFor[struct{}]() {
		sources = []source{{column: columnOf("Value", elem, "")}}
	}
	b := newTableBuilder(sources)
	b.columns = slices.Insert(b.columns, 0, columnOf("Key", v.Type().Key(), ""))
	entries, first := b.printer.entries(v, maxRows)
	for _, e := range entries {
		b.rows = append(b.rows, append([]string{b.cell(e.key, "")}, b.cells(e.value)...))
	}
	if !first {
		return b.finish(v.Len(), "an arbitrary")
	}
	return b.finish(v.Len(), "the first")
}

// fieldSources returns a column for each field of t, if t is a struct or points to one. A struct that formats itself
// and exports nothing, such as time.Time, has none.
func fieldSources(t reflect.Type) []source {
	record := pointee(t)
	if record.Kind() != reflect.Struct {
		return nil
	}
	if formatsItself(t) && !slices.ContainsFunc(reflect.VisibleFields(record), reflect.StructField.IsExported) {
		return nil
	}
	var sources []source
	for f := range record.Fields() {
		tag := f.Tag.Get(tagKey)
		switch {
		case tag == tagOmit || f.Name == "_":
		case f.Anonymous && f.Type.Kind() == reflect.Struct && !formatsItself(f.Type):
			for _, inner := range fieldSources(f.Type) {
				inner.index = slices.Concat(f.Index, inner.index)
				sources = append(sources, inner)
			}
		default:
			sources = append(sources, source{columnOf(f.Name, f.Type, tag), f.Index, tag})
		}
	}
	return sources
}

// columnOf right-aligns numbers, sizes and durations, but not enumerations, which print as names.
func columnOf(name string, t reflect.Type, tag string) column {
	zero := reflect.Zero(pointee(t))
	_, numeric := number(zero)
	if numeric && formatsItself(t) && tag != tagBytes {
		text, _ := newPrinter().format(zero, "", maxCellBytes)
		numeric = text != "" && '0' <= text[0] && text[0] <= '9'
	}
	return column{name: name, right: numeric || zero.CanComplex()}
}

type tableBuilder struct {
	table
	sources    []source
	allColumns int
	printer    *printer
	cutCells   bool
}

func newTableBuilder(sources []source) *tableBuilder {
	b := &tableBuilder{sources: sources[:min(len(sources), maxColumns)], allColumns: len(sources), printer: newPrinter()}
	for _, s := range b.sources {
		b.columns = append(b.columns, s.column)
	}
	return b
}

func (b *tableBuilder) cells(row reflect.Value) []string {
	cells := make([]string, len(b.sources))
	for i, s := range b.sources {
		switch {
		case s.index == nil:
			cells[i] = b.cell(row, "")
		case isNilPointer(row):
			cells[i] = "<nil>"
		default:
			row = addressable(reflect.Indirect(row))
			cells[i] = b.cell(field(row, s.index), s.tag)
		}
	}
	return cells
}

func (b *tableBuilder) cell(v reflect.Value, tag string) string {
	if v.Kind() == reflect.Pointer && !formatsItself(v.Type()) {
		if holdsLock(v.Type().Elem()) && !v.IsNil() {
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
	if len(b.rows) < total {
		b.summary += fmt.Sprintf(", cut short to %s %d", which, len(b.rows))
	}
	if len(b.sources) < b.allColumns {
		b.summary += fmt.Sprintf("; %d fields, cut short to the first %d", b.allColumns, len(b.sources))
	}
	if b.cutCells {
		b.summary += "; long or cyclic cells are cut short"
	}
	return b.table
}
