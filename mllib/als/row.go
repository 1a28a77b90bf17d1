package als

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/sluice/sluice/internal/format/textfile"
)

// A rowParser reads the records of one file. It belongs to one task.
type rowParser struct {
	format
	dialect textfile.Dialect
	fields  []string
}

func newRowParser(f format) *rowParser {
	return &rowParser{format: f, dialect: textfile.Dialect{Separator: f.separator, Width: f.maxFields, Comment: isComment}}
}

// parse returns the rating in a record, or false if it rightly holds none.
func (p *rowParser) parse(line string) (r Rating, ok bool, err error) {
	if r, ok = p.parseBare(line); ok {
		return r, true, nil
	}
	if ignorable(line) || strings.TrimPrefix(line, "\uFEFF") == p.header {
		return r, false, nil
	}
	if p.fields, err = p.dialect.Fields(p.fields[:0], line); err != nil {
		return r, false, err
	}
	n := len(p.fields)
	for n > p.maxFields && p.fields[n-1] == "" {
		n--
	}
	if n < p.minFields || n > p.maxFields {
		return r, false, textfile.InColumn(min(n, p.maxFields), "", fmt.Errorf(
			"want %d fields separated by %q, with a user, a product and a rating; found %d in %.60q", p.minFields, p.separator, n, line))
	}
	if r.User, err = p.parseID(0); err != nil {
		return r, false, err
	}
	if r.Product, err = p.parseID(1); err != nil {
		return r, false, err
	}
	if r.Rating, err = p.parseRating(p.fields[p.columns[2]]); err != nil {
		return r, false, textfile.InColumn(p.columns[2], "", err)
	}
	return r, true, nil
}

// parseBare reads in one pass the commonest row: short numbers with no sign, quotes or space. It declines any other.
func (p *rowParser) parseBare(line string) (r Rating, ok bool) {
	if len(p.separator) != 1 || len(line) == len(p.header) && line == p.header {
		return r, false
	}
	const exactDigits = 15 // A quotient of two such numbers is rounded as the decimal would be.
	separator, column := p.separator[0], 0
	for at := 0; at <= len(line); at, column = at+1, column+1 {
		start, point := at, -1
		var n int64
		for ; at < len(line) && line[at] != separator; at++ {
			if digit := line[at] - '0'; digit <= 9 {
				n = 10*n + int64(digit)
			} else if line[at] == '.' && point < 0 && at > start && column == p.columns[2] && !p.numbers.Comma {
				point = at
			} else {
				return r, false
			}
		}
		if at == start || at-start > exactDigits || n > math.MaxInt {
			return r, false
		}
		if column == p.columns[0] {
			r.User = int(n)
		}
		if column == p.columns[1] {
			r.Product = int(n)
		}
		if column == p.columns[2] {
			if r.Rating = float64(n); point >= 0 {
				r.Rating /= math.Pow10(at - point - 1)
			}
		}
	}
	return r, column >= p.minFields && column <= p.maxFields
}

func (p *rowParser) parseID(role int) (int, error) {
	field, name := p.fields[p.columns[role]], roles[role].name
	id, err := p.numbers.Int(field, strconv.IntSize)
	switch {
	case err == nil:
		return int(id), nil
	case field == "":
		err = fmt.Errorf("the %s id is missing", name)
	default:
		err = fmt.Errorf("the %s id %w; to number such ids, use ratings, users, products, err := "+
			"text.IndexRatings(engine.ReadCSV[text.Rating](sc, path, %s))", name, err, p.columnOptions())
	}
	return 0, textfile.InColumn(p.columns[role], "", err)
}

// columnOptions spells the options with which engine.ReadCSV finds the same columns.
func (f *format) columnOptions() string {
	c := f.columns
	if names, _ := split(nil, f.header, f.separator); f.header != "" && len(names) > max(c[0], c[1], c[2]) {
		return fmt.Sprintf("engine.Columns(%q, %q, %q)", names[c[0]], names[c[1]], names[c[2]])
	}
	return fmt.Sprintf("engine.ColumnNumbers(%d, %d, %d)", c[0]+1, c[1]+1, c[2]+1)
}

func (f *format) parseRating(field string) (float64, error) {
	rating, err := f.numbers.Float(field, 64)
	switch {
	case field == "":
		return 0, errors.New("the rating is missing")
	case err != nil:
		return 0, fmt.Errorf("the rating %w", err)
	case math.IsNaN(rating) || math.IsInf(rating, 0):
		return 0, fmt.Errorf("the rating %.40q is not a finite number", field)
	}
	return rating, nil
}
