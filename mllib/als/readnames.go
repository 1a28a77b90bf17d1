package als

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/engine/algo"
	"github.com/sluice/sluice/internal/format/textfile"
	"github.com/sluice/sluice/internal/value/batch"
)

// ReadNames reads a table of products and their names for [Model.WithNames], such as MovieLens's movies.csv. A header
// may name the two columns in any order; without one they are the first two. An id with two names is an error.
// Separators, titles and options are as for [ReadRatings].
func ReadNames(sc *engine.Context, path string, options ...engine.Option) (map[int]string, error) {
	rows, err := algo.Read[savedName](sc, path, options, algo.Reader{
		Name: "ReadNames", Table: true, Parser: newNameParser,
		Check: func(given textfile.Format) error { return given.CheckColumns(2) },
	}).Collect()
	if err != nil {
		return nil, err
	}
	names := make(map[int]string, len(rows))
	for _, row := range rows {
		if other, ok := names[int(row.ID)]; ok && other != row.Name {
			return nil, fmt.Errorf("als: %s names product %d both %.60q and %.60q", path, row.ID, other, row.Name)
		}
		names[int(row.ID)] = row.Name
	}
	return names, nil
}

var (
	idNames    = slices.Insert(slices.Clone(roles[1].aliases), slices.Index(roles[1].aliases, "product"), "id")
	titleNames = []string{"title", "name", "productname", "itemname", "movietitle", "booktitle", "label", "description"}
)

// A nameParser reads the records of one file.
type nameParser struct {
	dialect         textfile.Dialect
	numbers         textfile.Numbers
	id, name, width int
	header          string
}

func newNameParser(file textfile.Split, given textfile.Format) (textfile.Parser, error) {
	head, texts, err := headOf(file, given)
	if err != nil {
		return textfile.Parser{}, err
	}
	for i, line := range texts {
		for _, separator := range given.Separators() {
			fields, _ := split(nil, line, separator) // What cannot be split is no header.
			if ignorable(line) || len(fields) < 2 || separator == spaces && given.Separator == "" {
				continue
			}
			p := &nameParser{dialect: textfile.Dialect{Separator: separator, Width: len(fields), Comment: isComment}, numbers: given.Numbers}
			if found, isHeader := p.findColumns(fields, given); found {
				start := head[i].Offset
				if p.width = len(fields); isHeader {
					p.header, start = line, start+1
				}
				return textfile.Parser{Dialect: &p.dialect, Start: start, Row: batch.Into(p.parse)}, nil
			}
		}
	}
	return textfile.Parser{}, fmt.Errorf("%s: cannot find a column of ids and one of names; pass engine.Columns or engine.Separator", file.Path)
}

// findColumns reports whether the fields are the header or the first row.
func (p *nameParser) findColumns(fields []string, given textfile.Format) (found, isHeader bool) {
	if numbers := given.ColumnNumbers; len(numbers) > 0 {
		p.id, p.name = numbers[0]-1, numbers[1]-1
		return len(fields) > max(p.id, p.name), given.Header
	}
	ids, titles := idNames, titleNames
	if len(given.Columns) > 0 {
		ids, titles = given.Columns[:1], given.Columns[1:]
	}
	if p.id, p.name = firstColumn(fields, ids), firstColumn(fields, titles); min(p.id, p.name) >= 0 && !given.NoHeader {
		return true, true
	}
	p.id, p.name = 0, 1
	return len(given.Columns) == 0 && (isNumber(fields[0]) || given.Header || given.NoHeader), given.Header
}

// firstColumn returns the place in a header of the first of the names that it has, or -1.
func firstColumn(header, names []string) int {
	for _, name := range names {
		if column, _ := textfile.FindColumn(header, name); column >= 0 {
			return column
		}
	}
	return -1
}

func (p *nameParser) parse(line string) (row savedName, ok bool, _ error) {
	if ignorable(line) || strings.TrimPrefix(line, "\uFEFF") == p.header {
		return row, false, nil
	}
	fields, err := p.dialect.Fields(nil, line)
	switch {
	case err != nil:
		return row, false, err
	case len(fields) <= max(p.id, p.name) || textfile.Filled(fields) > p.width:
		return row, false, fmt.Errorf("want %d fields separated by %q; found %d in %.60q", p.width, p.dialect.Separator, len(fields), line)
	case fields[p.id] == "":
		return row, false, textfile.InColumn(p.id, "", errors.New("the product id is missing"))
	case !utf8.ValidString(fields[p.name]):
		return row, false, textfile.InColumn(p.name, "", textfile.ErrFileEncoding)
	}
	if row.ID, err = p.numbers.Int(fields[p.id], strconv.IntSize); err != nil {
		return row, false, textfile.InColumn(p.id, "", fmt.Errorf("the product id %w", err))
	}
	row.Name = strings.Clone(fields[p.name])
	return row, row.Name != "", nil
}
