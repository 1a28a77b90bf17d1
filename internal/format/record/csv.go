package record

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"unsafe"

	"github.com/sluice/sluice/internal/format/textfile"
)

// CSV reads tables of separated fields into structs of one type.
type CSV struct {
	typ    reflect.Type
	fields []field
	format textfile.Format
}

// NewCSV fails if the type cannot be read from a table.
func NewCSV(t reflect.Type, format textfile.Format) (*CSV, error) {
	fields, err := rowFields(t, "csv")
	if err == nil {
		err = format.CheckColumns(len(fields))
	}
	if err != nil {
		return nil, err
	}
	for i, f := range fields {
		if !isScalar(required(f.typ)) {
			return nil, fmt.Errorf("the field %s is a %v, which a column cannot hold; to leave it out, tag it `csv:\"-\"`", f.name, f.typ)
		}
		if len(format.Columns) > 0 {
			fields[i].name = format.Columns[i]
		}
	}
	return &CSV{t, fields, format}, nil
}

// table is how one file lays out its rows. It belongs to one task.
type table struct {
	*CSV
	scalars
	dialect  textfile.Dialect
	start    int64
	header   []string
	columns  []int // For each field.
	optional []bool
	// A row has at least minWidth cells, and any past maxWidth are empty.
	minWidth, maxWidth int
	cells              []string
}

// Parser finds the layout of the split's file.
func (c *CSV) Parser(split textfile.Split) (textfile.Parser, error) {
	head, err := c.format.Head(split)
	if err != nil {
		return textfile.Parser{}, err
	}
	t, err := c.detect(head)
	if err != nil {
		return textfile.Parser{}, err
	}
	return textfile.Parser{Dialect: &t.dialect, Start: t.start, Row: t.parse}, nil
}

func (c *CSV) newTable(separator string, start int64, first []string, columns []int) *table {
	t := &table{
		CSV: c, dialect: textfile.Dialect{Separator: separator}, start: start, columns: columns,
		minWidth: max(textfile.Filled(first), slices.Max(columns)+1), scalars: scalars{dates: dates{layout: c.format.DateLayout}},
	}
	t.maxWidth = max(t.minWidth, len(first))
	for _, f := range c.fields {
		t.optional = append(t.optional, isOptional(f.typ))
	}
	return t
}

func (t *table) inferNumbers(head []textfile.Line) {
	var samples []string
	for _, record := range t.dialect.Join(head) {
		cells, _ := t.dialect.Fields(nil, record.Text) // A fault shows when the row is read.
		for i, column := range t.columns {
			if record.Offset >= t.start && column < len(cells) && isNumber(required(t.fields[i].typ)) {
				samples = append(samples, cells[column])
			}
		}
	}
	t.numbers = t.format.Numbers.Infer(t.dialect.Separator, samples)
}

func (t *table) parse(record string, row unsafe.Pointer) (ok bool, err error) {
	if t.cells, err = t.dialect.Fields(t.cells[:0], record); err != nil {
		return false, err
	}
	filled := textfile.Filled(t.cells)
	if filled == 0 || t.repeatsHeader() {
		return false, nil
	}
	if len(t.cells) < t.minWidth || filled > t.maxWidth {
		return false, textfile.InColumn(min(len(t.cells), t.maxWidth), "",
			fmt.Errorf("want %d fields separated by %q; found %d in %.60q", t.minWidth, t.dialect.Separator, len(t.cells), record))
	}
	for i, column := range t.columns {
		if err := t.setField(t.fields[i].at(row), t.optional[i], t.cells[column]); err != nil {
			return false, textfile.InColumn(column, t.fields[i].name, err)
		}
	}
	return true, nil
}

// repeatsHeader is for files that were joined end to end. A row of strings alone could be data, so it is kept.
func (t *table) repeatsHeader() bool {
	return len(t.header) == len(t.cells) && slices.Equal(t.header[1:], t.cells[1:]) &&
		t.header[0] == strings.TrimPrefix(t.cells[0], "\uFEFF") && t.typed()
}

// typed reports whether some field would refuse a word, so that a row can be told from a header.
func (c *CSV) typed() bool {
	return slices.ContainsFunc(c.fields, func(f field) bool { return required(f.typ).Kind() != reflect.String })
}

// empty is the table of a file with no rows.
func (c *CSV) empty() *table { return c.newTable(",", math.MaxInt64, nil, []int{0}) }
