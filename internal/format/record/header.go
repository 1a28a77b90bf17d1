package record

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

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
	for _, record := range (textfile.Dialect{Separator: c.format.Separator, Quoting: c.format.Quoting}).Join(head) {
		var found []reading
		for _, separator := range c.format.Separators() {
			cells, err := textfile.Dialect{Separator: separator, Quoting: c.format.Quoting}.Fields(nil, record.Text)
			stated := c.format.Separator != ""
			if err == nil && (stated || len(cells) > 1 && (separator != textfile.Spaces || len(found) == 0) || separator == "," && c.ownFields() <= 1) {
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
	first := slices.IndexFunc(head, func(line textfile.Line) bool { return !textfile.Blank(line.Text) })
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
		if plain != nil && r.Offset > plain.start && len(plain.bound) > 1 {
			break
		}
		columns, named, err := c.findColumns(r.cells)
		if err == nil && named > 0 {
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
	case plain != nil && !c.format.Header && len(c.format.Columns) == 0 && plain.startsAfterTitle(head):
		return plain, nil
	}
	return nil, head[first].Errorf("no header names the column %q: tag the fields with the columns' names, or pass engine.Columns, "+
		"or engine.NoHeader if the file has none, with engine.SkipLines if it has a title", c.fields[0].name)
}

func (c *CSV) findColumns(header []string) (columns []int, named int, err error) {
	for _, f := range c.fields {
		column, fault := textfile.FindColumn(header, f.among(header, c.fields))
		if column >= 0 {
			named++
		} else if slices.ContainsFunc(header, func(s string) bool { return !utf8.ValidString(s) }) && !c.inFolder(f) {
			fault = fmt.Errorf("there is no column %q: %w", f.name, errEncoding)
		} else if !c.inFolder(f) {
			fault = fmt.Errorf("there is no column %q among %.30q: tag the field `csv:\"name\"`, or pass engine.Columns",
				f.name, header[:min(len(header), 30)])
		}
		if columns = append(columns, column); err == nil {
			err = fault
		}
	}
	return columns, named, err
}

func (c *CSV) inFolder(f field) bool {
	_, ok := folderText(c.folders, f.name)
	return ok
}

// ownFields counts the fields that no folder could fill.
func (c *CSV) ownFields() int { return len(slices.DeleteFunc(slices.Clone(c.fields), c.inFolder)) }

// positions returns the column of each field in a file with no header. Unless the file is just wide enough for all
// fields, those that a folder names have none.
func (c *CSV) positions(width int) []int {
	columns, next := make([]int, len(c.fields)), 0
	for i, f := range c.fields {
		switch {
		case len(c.format.ColumnNumbers) > 0:
			columns[i] = c.format.ColumnNumbers[i] - 1
		case width != len(c.fields) && c.inFolder(f):
			columns[i] = inFolder
		default:
			columns[i], next = next, next+1
		}
	}
	return columns
}

// firstRow returns the table that starts at the first line to be a row with the fields in order, or nil.
func (c *CSV) firstRow(head []textfile.Line, readings []reading) *table {
	own := c.ownFields()
	for _, r := range readings {
		if len(r.cells) != len(c.fields) && len(r.cells) != own {
			continue
		}
		if t := c.newTable(r.separator, r.Offset, r.cells, c.positions(len(r.cells))); t.typed() && t.accepts(head, r) {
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

// startsAfterTitle moves the start of a table with no header up to the first line that could be a row, however bad, so
// that it is read or reported. It is false if that line could be a header instead.
func (t *table) startsAfterTitle(head []textfile.Line) bool {
	for i, line := range head {
		if line.Offset >= t.start {
			break
		}
		t.cells, _ = t.dialect.Fields(t.cells[:0], line.Text) // One with broken quotes has no cells.
		empty := t.cells != nil && textfile.Filled(t.cells) == 0
		if empty && !t.isRowOfNothing(line.Text) || !empty && t.isTitle(textfile.Blank(head[i+1].Text)) {
			continue
		}
		t.start = line.Offset
		return t.cells == nil || slices.ContainsFunc(t.cells, func(s string) bool { return s == "" || textfile.IsMissing(s) || !isWord(s) })
	}
	return true
}

// isTitle judges the cells of a line above a table with no header. A title is one cell that could not start a row.
func (t *table) isTitle(blankFollows bool) bool {
	if textfile.Filled(t.cells) != 1 || len(t.bound) == 1 || !isWord(t.cells[0]) || textfile.IsMissing(t.cells[0]) {
		return false
	}
	text, padded := t.cells[0], len(t.cells) > 1
	if strings.HasPrefix(text, "sep=") || strings.HasPrefix(text, "# ") {
		return true
	}
	prose := strings.Contains(text, " ")
	if required(t.bound[0].typ).Kind() == reflect.String {
		return prose && !padded && blankFollows
	}
	return prose || !padded
}

func isWord(s string) bool {
	first, _ := utf8.DecodeRuneInString(strings.TrimLeft(s, "+-."))
	return !unicode.IsDigit(first)
}

// byPosition starts at the first line with any text, which is a header only if the user says so.
func (c *CSV) byPosition(head []textfile.Line, first textfile.Line, readings []reading) (*table, error) {
	var chosen *table
	for _, r := range readings {
		columns := c.positions(len(r.cells))
		if r.Offset != first.Offset || len(r.cells) <= slices.Max(columns) {
			continue
		}
		t := c.newTable(r.separator, r.Offset, r.cells, columns)
		if c.format.Header {
			t.start, t.header = r.Offset+1, r.cells
		} else {
			t.start = head[0].Offset // The empty rows above may be rows of missing values.
		}
		if t.accepts(head, r) {
			return t, nil
		}
		if chosen == nil {
			chosen = t
		}
	}
	if chosen == nil {
		return nil, first.Errorf("%w", textfile.InColumn(slices.Max(c.positions(0)), "",
			errors.New("the first row has no such column; pass engine.Separator, or engine.SkipLines if it is a title")))
	}
	return chosen, nil
}
