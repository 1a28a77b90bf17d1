package record

import (
	"cmp"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
	"unsafe"

	"github.com/sluice/sluice/internal/format/textfile"
)

// CSV reads tables of separated fields into structs of one type.
type CSV struct {
	typ     reflect.Type
	fields  []field
	format  textfile.Format
	folders map[string]string // Those above the file, by key.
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
			fields[i].name, fields[i].written = format.Columns[i], format.Columns[i]
		}
	}
	return &CSV{typ: t, fields: fields, format: format}, nil
}

// table is how one file lays out its rows. It belongs to one task.
type table struct {
	*CSV
	scalars
	dialect textfile.Dialect
	start   int64
	header  []string
	bound   []boundField
	// unclaimed are the columns that must be empty, since no field takes them and nothing may be lost.
	unclaimed []int
	// A row has at least minWidth cells, and any past maxWidth are empty.
	minWidth, maxWidth int
	cells              []string
}

// boundField is a field with its place in a file.
type boundField struct {
	field
	column   int // Or inFolder.
	optional bool
	kind     reflect.Kind
}

const inFolder = -1

// Parser finds the layout of the split's file.
func (c *CSV) Parser(split textfile.Split) (textfile.Parser, error) {
	head, err := c.format.Head(split)
	if err != nil {
		return textfile.Parser{}, err
	}
	c.folders = split.Folders()
	t, err := c.detect(head)
	if err != nil {
		return textfile.Parser{}, cmp.Or(tooWide(head), err)
	}
	row := t.quickParser()
	t.dates.input = c.format.Dates
	for _, f := range c.fields {
		if slices.ContainsFunc(t.bound, func(b boundField) bool { return b.field == f }) {
			continue
		}
		set, err := FromFolder(split, f.name, f.typ, c.format)
		if err != nil {
			return textfile.Parser{}, err
		} else if rest := row; set != nil {
			row = func(record string, at unsafe.Pointer) (bool, error) {
				set(unsafe.Add(at, f.offset))
				return rest(record, at)
			}
		}
	}
	return textfile.Parser{Dialect: &t.dialect, Start: t.start, Row: row}, nil
}

func tooWide(head []textfile.Line) error {
	for _, line := range head {
		for _, separator := range []string{",", "\t", ";", "|"} {
			if strings.Count(line.Text, separator) >= textfile.MaxFields {
				return line.Errorf("%w", textfile.ErrTooManyFields)
			}
		}
	}
	return nil
}

// newTable takes the column of each field. Until the table is chosen its dates consult no other rows, and any order will do.
func (c *CSV) newTable(separator string, start int64, first []string, columns []int) *table {
	t := &table{
		CSV: c, scalars: newScalars(c.format.Numbers, c.format), start: start,
		minWidth: max(textfile.Filled(first), slices.Max(columns)+1),
	}
	t.maxWidth, t.dates.input = max(t.minWidth, len(first)), anyOrder{}
	t.dialect = textfile.Dialect{Separator: separator, Quoting: c.format.Quoting, Width: t.maxWidth}
	for i, column := range columns {
		if f := c.fields[i]; column != inFolder {
			t.bound = append(t.bound, boundField{f, column, isOptional(f.typ), f.typ.Kind()})
		}
	}
	for column := 0; column < t.maxWidth && t.lossless; column++ {
		if !slices.Contains(columns, column) {
			t.unclaimed = append(t.unclaimed, column)
		}
	}
	return t
}

type anyOrder struct{}

func (anyOrder) Saw(string, textfile.Order)  {}
func (anyOrder) Order(string) textfile.Order { return textfile.DayFirst }

func (t *table) inferNumbers(head []textfile.Line) {
	var samples []string
	for _, record := range t.dialect.Join(head) {
		t.cells, _ = t.dialect.Fields(t.cells[:0], record.Text) // A fault shows when the row is read.
		for _, f := range t.bound {
			if record.Offset >= t.start && f.column < len(t.cells) && isNumber(required(f.typ)) {
				samples = append(samples, t.cells[f.column])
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
	if filled == 0 && !t.isRowOfNothing(record) || t.repeatsHeader() {
		return false, nil
	}
	if len(t.cells) < t.minWidth || filled > t.maxWidth {
		return false, textfile.InColumn(min(len(t.cells), t.maxWidth), "",
			fmt.Errorf("want %d fields separated by %q; found %d in %.60q", t.minWidth, t.dialect.Separator, len(t.cells), record))
	}
	for i := range t.bound {
		f := &t.bound[i]
		if err := t.store(f, row, t.cells[f.column]); err != nil {
			return false, t.withMend(textfile.InColumn(f.column, f.name, err))
		}
	}
	for _, column := range t.unclaimed {
		if column < filled && t.cells[column] != "" {
			return false, t.withMend(textfile.InColumn(column, "", errNoField))
		}
	}
	return true, nil
}

// store sets the commonest kinds of field without reflection.
func (t *table) store(f *boundField, row unsafe.Pointer, text string) (err error) {
	switch at := unsafe.Add(row, f.offset); {
	case f.kind == reflect.String:
		if *(*string)(at) = text; !utf8.ValidString(text) {
			err = errEncoding
		}
	case text != "" && f.kind == reflect.Float64:
		*(*float64)(at), err = t.float(text, 64)
	case text != "" && (f.kind == reflect.Int64 || f.kind == reflect.Int && strconv.IntSize == 64):
		*(*int64)(at), err = t.integer(text, 64)
	default:
		t.dates.column = f.name
		err = t.setField(f.at(row), f.optional, text)
	}
	return err
}

// isRowOfNothing tells a row whose values are all missing from the empty rows of a spreadsheet, given its cells. It is
// a row if every field is optional, or if it was written with quotes and is one column or could be empty strings.
// Polars and DuckDB write a null in a table of one column as a blank line.
func (t *table) isRowOfNothing(record string) bool {
	quoted := strings.Contains(record, `"`)
	if len(t.cells) < t.minWidth {
		return false
	}
	return quoted && len(t.cells) == 1 || !slices.ContainsFunc(t.bound, func(f boundField) bool { return !f.optional && (!quoted || f.kind != reflect.String) })
}

// repeatsHeader is for files that were joined end to end. A row of strings alone could be data, so it is kept.
func (t *table) repeatsHeader() bool {
	return len(t.header) == len(t.cells) && slices.Equal(t.header[1:], t.cells[1:]) &&
		t.header[0] == strings.TrimPrefix(t.cells[0], "\uFEFF") && t.typed()
}

// typed reports whether some field would refuse a word, so that a row can be told from a header.
func (t *table) typed() bool {
	return slices.ContainsFunc(t.bound, func(f boundField) bool { return required(f.typ).Kind() != reflect.String })
}

// empty is the table of a file with no rows.
func (c *CSV) empty() *table { return c.newTable(",", math.MaxInt64, nil, make([]int, len(c.fields))) }
