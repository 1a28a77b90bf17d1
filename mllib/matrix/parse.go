package matrix

import (
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// parser reads the lines of one split.
type parser struct {
	src      *source
	grid     *grid // Nil if the split is only being measured.
	limit    dims
	extent   extent
	before   int // The records in earlier splits.
	row, col int // An array's next value is this many after the first of this column.
	fields   []string
}

func (s *source) parser() *parser {
	most := maxDimension
	return &parser{src: s, limit: dims{*cmp.Or(s.declared[0], &most), *cmp.Or(s.declared[1], &most)}}
}

// top is the first row that an array stores of a column.
func (p *parser) top(col int) int {
	switch p.src.mirror {
	case 1:
		return col
	case -1:
		return col + 1
	}
	return 0
}

// seek says how many records come before the split.
func (p *parser) seek(records int) { p.before, p.row = records, records }

// isBlank also holds for the rows of bare separators that a spreadsheet leaves.
func isBlank(line string) bool { return strings.TrimLeft(line, " \t,;") == "" }

// split appends the fields of a line, without their blanks and quotes.
func split(fields []string, line string, separator rune) []string {
	if separator == ' ' {
		return slices.AppendSeq(fields, strings.FieldsSeq(line))
	}
	if strings.Contains(line, `"`) {
		r := csv.NewReader(strings.NewReader(line))
		r.Comma, r.TrimLeadingSpace = separator, separator != '\t'
		if record, err := r.Read(); err == nil {
			for _, field := range record {
				fields = append(fields, strings.TrimSpace(field))
			}
			return fields
		}
	}
	for field := range strings.SplitSeq(line, string(separator)) {
		fields = append(fields, strings.TrimSpace(field))
	}
	return fields
}

// skips reports whether a line is blank or a comment. Where empty cells are filled, bare separators make a row.
func (s *source) skips(line string) bool {
	trimmed := strings.TrimSpace(line)
	if isBlank(trimmed) {
		return s.fill == nil || s.separator == ' ' || !strings.ContainsRune(line, cmp.Or(s.separator, ','))
	}
	return isComment(trimmed) && !isErrorCell(trimmed)
}

func (p *parser) line(text string) (err error) {
	if p.src.skips(text) {
		return nil
	}
	trimmed := strings.TrimSpace(text)
	switch {
	case p.src.array:
		err = p.arrayValues(trimmed)
	case p.src.format == CSV:
		err = p.denseRow(text)
	case p.src.format == LibSVM:
		err = p.sparseRow(trimmed)
	default:
		err = p.entry(trimmed)
	}
	return err
}

// isErrorCell tells a spreadsheet's failed formula from a comment.
func isErrorCell(line string) bool {
	cells := []string{"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!"}
	return slices.ContainsFunc(cells, func(cell string) bool { return strings.HasPrefix(line, cell) })
}

// number parses the field in a column, counted from 0.
func (p *parser) number(field string, column int) (float64, error) {
	switch s := p.src; {
	case p.grid == nil:
		return 0, nil
	case slices.Contains(s.missing, field):
		return math.NaN(), nil
	case field == "" && s.fill != nil:
		return *s.fill, nil
	case field == "":
		return 0, fmt.Errorf(`column %d is empty; write 0 or NaN, or set "fill" in a .mtd file`, column+1)
	case s.separator == ';' || s.separator == '\t' && !mayGroupThousands(field):
		field = strings.Replace(field, ",", ".", 1)
	}
	v, err := strconv.ParseFloat(field, 64)
	if err != nil {
		return 0, fmt.Errorf("column %d: %.40q is not a number", column+1, field)
	}
	return v, nil
}

// mayGroupThousands holds for "1,234", which has two readings.
func mayGroupThousands(field string) bool {
	whole, rest, _ := strings.Cut(strings.TrimLeft(field, "+-"), ",")
	return len(rest) == 3 && len(whole) <= 3 && whole != "0"
}

// index parses a row or column number, and counts it from 0.
func (p *parser) index(field, what string, column, limit int) (int, error) {
	first := 1
	if p.src.zeroBased {
		first = 0
	}
	n, err := strconv.Atoi(field)
	if err != nil { // NumPy saves indices as floats.
		n = -1
		if v, err := strconv.ParseFloat(field, 64); err == nil && v == math.Trunc(v) && v <= maxDimension {
			n = int(max(v, -1))
		}
	}
	if n >= first && n-first < limit {
		return n - first, nil
	}
	err = fmt.Errorf("column %d: the %s is %.40q, but must be a whole number from %d to %d", column+1, what, field, first, limit-1+first)
	if n == 0 && first == 1 && !p.src.format.market() {
		err = fmt.Errorf("%w; if the file counts from 0, pass matrix.ZeroBased", err)
	}
	return 0, err
}

func (p *parser) put(r, c int, v float64) {
	if p.grid == nil {
		return
	}
	if p.grid.add(r, c, v); p.src.mirror != 0 && r != c {
		p.grid.add(c, r, p.src.mirror*v)
	}
}

func (p *parser) entry(line string) error {
	want := 3
	if p.src.pattern {
		want = 2
	}
	if p.fields = split(p.fields[:0], line, p.src.separator); len(p.fields) != want {
		p.fields = split(p.fields[:0], line, ' ')
	}
	if len(p.fields) != want {
		return fmt.Errorf("the line must have %d fields: %s", want, strings.Join([]string{"row", "column", "value"}[:want], ", "))
	}
	if p.src.format == Text && !p.src.zeroBased && p.fields[0] == "0" && p.fields[1] == "0" && p.fields[2] == "0" {
		return nil // This is how SystemDS writes an empty matrix.
	}
	r, rowErr := p.index(p.fields[0], "row", 0, p.limit.rows)
	c, colErr := p.index(p.fields[1], "column", 1, p.limit.cols)
	v, err := 1.0, error(nil)
	if !p.src.pattern {
		v, err = p.number(p.fields[2], 2)
	}
	if err = cmp.Or(rowErr, colErr, err); err != nil {
		return err
	}
	if p.src.mirror < 0 && r == c && v != 0 {
		return errors.New("a skew-symmetric matrix has only zeros on its diagonal")
	}
	p.put(r, c, v)
	p.extent = extent{p.extent.records + 1, dims{max(p.extent.rows, r+1), max(p.extent.cols, c+1)}}
	return nil
}

func (p *parser) arrayValues(line string) error {
	p.fields = split(p.fields[:0], line, ' ')
	for k, field := range p.fields {
		if p.extent.records++; p.before+p.extent.records > p.src.entries {
			return fmt.Errorf("there are more than the %d values declared", p.src.entries)
		}
		v, err := p.number(field, k)
		if err != nil {
			return err
		}
		for p.row >= p.limit.rows-p.top(p.col) {
			p.row, p.col = p.row-(p.limit.rows-p.top(p.col)), p.col+1
		}
		p.put(p.top(p.col)+p.row, p.col, v)
		p.row++
	}
	return nil
}

// nextRow returns the number of the row that a line holds.
func (p *parser) nextRow() (int, error) {
	r := p.before + p.extent.records
	if p.extent.records++; r >= p.limit.rows {
		return 0, fmt.Errorf("there are more than the %d rows declared", p.limit.rows)
	}
	return r, nil
}

func (p *parser) denseRow(line string) error {
	r, err := p.nextRow()
	if err != nil || p.grid == nil {
		return err
	}
	labels := p.src.labels
	if p.fields = split(p.fields[:0], line, p.src.separator); len(p.fields) != labels+p.src.width {
		return fmt.Errorf("the row has %d columns, but the first has %d", len(p.fields), labels+p.src.width)
	}
	for c, field := range p.fields[labels:] {
		v, err := p.number(field, labels+c)
		if err != nil {
			return err
		}
		p.put(r, c, v)
	}
	return nil
}

func (p *parser) sparseRow(line string) error {
	r, err := p.nextRow()
	if err != nil {
		return err
	}
	if p.limit.cols == 0 {
		return errors.New("no column is declared, not even the label's")
	}
	line, _, _ = strings.Cut(line, "#")
	p.fields = split(p.fields[:0], line, ' ')
	for k, field := range p.fields {
		c := p.limit.cols - 1
		if k > 0 {
			name, value, found := strings.Cut(field, ":")
			if !found {
				return fmt.Errorf("column %d: %.40q is not like index:value", k+1, field)
			}
			if name == "qid" { // It groups rows for ranking.
				continue
			}
			if c, err = p.index(name, "index", k, p.limit.cols-1); err != nil {
				return err
			}
			field, p.extent.cols = value, max(p.extent.cols, c+1)
		}
		v, err := p.number(field, k)
		if err != nil {
			return err
		}
		p.put(r, c, v)
	}
	return nil
}
