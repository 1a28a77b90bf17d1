package record

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/format/textfile"
)

// A reading is a record at the head of a file, cut at one of the separators that it may have.
type reading struct {
	textfile.Line
	separator string
	cells     []string
}

// readings are in the order of the lines. For each line, those that cut it come first.
func (c *CSV) readings(head []textfile.Line) []reading {
	var all []reading
	for _, record := range (textfile.Dialect{Separator: c.format.Separator}).Join(head) {
		var found []reading
		for _, separator := range c.format.Separators() {
			cells, err := textfile.Dialect{Separator: separator}.Fields(nil, record.Text)
			stated := c.format.Separator != ""
			if err == nil && (stated || len(cells) > 1 && (separator != textfile.Spaces || len(found) == 0) || separator == "," && len(c.fields) == 1) {
				found = append(found, reading{record, separator, cells})
			}
		}
		if !slices.ContainsFunc(found, func(r reading) bool { return textfile.Filled(r.cells) == 0 }) {
			slices.SortStableFunc(found, func(a, b reading) int { return min(len(b.cells), 2) - min(len(a.cells), 2) })
			all = append(all, found...)
		}
	}
	return all
}

// detect takes the first line that names every field for the header, and what is above it for a title.
func (c *CSV) detect(head []textfile.Line) (*table, error) {
	first := slices.IndexFunc(head, func(line textfile.Line) bool { return strings.Trim(line.Text, " \t,;|") != "" })
	if first < 0 && len(head) < textfile.HeadLines {
		return c.empty(), nil
	} else if first < 0 {
		return nil, head[0].Errorf("the first %d lines are empty; pass engine.SkipLines", len(head))
	}
	readings := c.readings(head)
	if c.format.NoHeader || len(c.format.ColumnNumbers) > 0 {
		return c.byPosition(head, head[first], readings)
	}
	// A header below a complete row of data is a repeated one, or chance.
	plain := c.firstRow(head, readings)
	var nearest error
	mostNamed := 0
	for _, r := range readings {
		if plain != nil && r.Offset > plain.start && len(c.fields) > 1 {
			break
		}
		columns, named, err := c.findColumns(r.cells)
		if err == nil {
			t := c.newTable(r.separator, r.Offset+1, r.cells, columns)
			t.header = r.cells
			t.inferNumbers(head)
			return t, nil
		}
		if named > mostNamed {
			nearest, mostNamed = r.Errorf("%w", err), named
		}
	}
	switch {
	case nearest != nil:
		return nil, nearest
	case plain != nil && !c.format.Header && len(c.format.Columns) == 0 && c.onlyTitleAbove(plain, head):
		return plain, nil
	}
	return nil, head[first].Errorf("no header names the column %q: tag the fields with the columns' names, or pass engine.Columns, "+
		"or engine.NoHeader if the file has none", c.fields[0].name)
}

func (c *CSV) findColumns(header []string) (columns []int, named int, err error) {
	for _, f := range c.fields {
		column, fault := textfile.FindColumn(header, f.name)
		if column >= 0 {
			named++
		} else {
			fault = fmt.Errorf("there is no column %q among %.30q: tag the field `csv:\"name\"`, or pass engine.Columns",
				f.name, header[:min(len(header), 30)])
		}
		if columns = append(columns, column); err == nil {
			err = fault
		}
	}
	return columns, named, err
}

func (c *CSV) positions() []int {
	columns := make([]int, len(c.fields))
	for i := range columns {
		if columns[i] = i; len(c.format.ColumnNumbers) > 0 {
			columns[i] = c.format.ColumnNumbers[i] - 1
		}
	}
	return columns
}

// firstRow returns the table that starts at the first line to be a row with the fields in order, or nil.
func (c *CSV) firstRow(head []textfile.Line, readings []reading) *table {
	for _, r := range readings {
		if len(r.cells) != len(c.fields) || !c.typed() {
			continue
		}
		if t := c.newTable(r.separator, r.Offset, r.cells, c.positions()); t.accepts(head, r) {
			return t
		}
	}
	return nil
}

func (t *table) accepts(head []textfile.Line, r reading) bool {
	t.inferNumbers(head)
	ok, _ := t.parse(r.Text, reflect.New(t.typ).UnsafePointer())
	return ok
}

// onlyTitleAbove is false if a line above the table could be a header or a damaged row.
func (c *CSV) onlyTitleAbove(t *table, head []textfile.Line) bool {
	return !slices.ContainsFunc(head, func(line textfile.Line) bool {
		text := strings.Trim(line.Text, " "+t.dialect.Separator)
		return line.Offset < t.start && text != "" &&
			(len(c.fields) == 1 || strings.Contains(text, t.dialect.Separator) || text[0] >= '0' && text[0] <= '9')
	})
}

// byPosition starts at the first line with any text, which is a header only if the user says so.
func (c *CSV) byPosition(head []textfile.Line, first textfile.Line, readings []reading) (*table, error) {
	columns := c.positions()
	var chosen *table
	for _, r := range readings {
		if r.Offset != first.Offset || len(r.cells) <= slices.Max(columns) {
			continue
		}
		t := c.newTable(r.separator, r.Offset, r.cells, columns)
		if c.format.Header {
			t.start, t.header = r.Offset+1, r.cells
		}
		if t.accepts(head, r) {
			return t, nil
		}
		if chosen == nil {
			chosen = t
		}
	}
	if chosen == nil {
		return nil, first.Errorf("%w", textfile.InColumn(slices.Max(columns), "",
			errors.New("the first row has no such column; pass engine.Separator, or engine.SkipLines if it is a title")))
	}
	return chosen, nil
}
