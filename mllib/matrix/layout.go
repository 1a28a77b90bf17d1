package matrix

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/sluice/sluice/internal/format/textfile"
)

// headLines bounds the lines before a file's data, and sampleLines is how many of the data show its layout.
const (
	headLines   = 100_000
	sampleLines = 20
)

// market is what the head of a MatrixMarket file says.
type market struct {
	array, pattern bool
	mirror         float64 // 1 if symmetric, -1 if skew-symmetric.
	entries        int
}

func openText(path string, s settings) (*source, error) {
	splits, err := textfile.Splits(path, 0)
	if err != nil {
		return nil, err
	}
	if s.size = cmp.Or(s.size, defaultBlockSize); s.dims != nil {
		s.declared = [2]*int{&s.dims.rows, &s.dims.cols}
	}
	src := &source{settings: s, path: path, splits: splits, starts: map[string]int64{}}
	for _, split := range splits {
		if split.Start > 0 {
			continue
		}
		lines, commented, err := src.head(split)
		if err == nil {
			src.starts[split.Path], err = src.inspect(lines, commented)
		}
		if err != nil {
			return nil, err
		}
	}
	if src.format == "" || src.format.market() && src.starts[splits[0].Path] == 0 {
		return nil, fmt.Errorf("%s is empty", path)
	}
	return src, nil
}

func isComment(line string) bool { return line[0] == '%' || line[0] == '#' }

func hasBanner(line string) bool {
	return strings.HasPrefix(strings.ToLower(strings.TrimLeft(line, "% \t")), "matrixmarket")
}

// head returns the first lines of a file, without blank ones and comments other than a banner, and whether a comment
// came before them.
func (s *source) head(split textfile.Split) (kept []textfile.Line, commented bool, _ error) {
	for n := sampleLines; ; n *= 4 {
		lines, err := split.Head(min(n, headLines))
		if err != nil {
			return nil, false, err
		}
		kept = kept[:0]
		for _, line := range lines {
			if !s.skips(line.Text) || len(kept) == 0 && hasBanner(line.Text) {
				kept = append(kept, line)
			} else if len(kept) == 0 && !isBlank(line.Text) {
				commented = true
			}
		}
		if len(kept) >= sampleLines || len(lines) < n {
			if len(kept) == 0 && len(lines) == headLines {
				return nil, false, fmt.Errorf("%s has no data in its first %d lines", split.Path, headLines)
			}
			return kept, commented, nil
		}
	}
}

// inspect learns the layout from the head of a file, and returns the offset of its data.
func (s *source) inspect(lines []textfile.Line, commented bool) (int64, error) {
	switch {
	case len(lines) == 0:
		return 0, nil
	case hasBanner(lines[0].Text):
		return s.inspectMarket(lines)
	case s.format.market():
		return 0, lines[0].Errorf("a MatrixMarket file must start with %%%%MatrixMarket")
	}
	first := 0
	if s.header == nil || *s.header {
		first = slices.IndexFunc(lines, s.isData)
	}
	if first < 0 {
		return 0, lines[0].Errorf("found no row of numbers in the first %d rows", len(lines))
	}
	// A header may be made of numbers, unless it was written as a comment. Later parts may or may not repeat it.
	if first == 0 && !commented && (len(s.starts) == 0 || lines[0].Text == s.names) {
		numbered, err := s.numberedHeader(lines)
		if err != nil {
			return 0, err
		}
		if numbered || s.header != nil && *s.header || len(s.starts) > 0 {
			first, s.names = 1, lines[0].Text
		}
	}
	if first == len(lines) {
		return math.MaxInt64, nil
	}
	data := lines[first:]
	s.separator = cmp.Or(s.separator, separatorOf(data[0].Text))
	if s.format == "" {
		var err error
		if s.format, err = s.guess(data); err != nil {
			return 0, err
		}
	}
	if s.width == 0 {
		if s.width = len(s.fieldsOf(data[0])); s.format == CSV && first > 0 && s.namesRows(lines[first-1]) {
			s.labels, s.width = 1, s.width-1
		}
	}
	if s.format == CSV && s.declared[1] != nil && *s.declared[1] != s.width {
		return 0, data[0].Errorf("the row has %d columns, but %d are declared", s.width, *s.declared[1])
	}
	return data[0].Offset, nil
}

func (s *source) inspectMarket(lines []textfile.Line) (int64, error) {
	if len(s.starts) > 0 {
		return 0, lines[0].Errorf("a MatrixMarket matrix is one file, but %s names several", s.path)
	}
	if s.format != "" && !s.format.market() {
		return 0, lines[0].Errorf("the file is MatrixMarket, but its format is given as %s", s.format)
	}
	if err := s.parseBanner(lines[0].Text); err != nil {
		return 0, lines[0].Errorf("%w", err)
	}
	if len(lines) < 2 {
		return 0, lines[0].Errorf("no line with the size follows")
	}
	d, err := s.parseSize(lines[1].Text)
	if err == nil && s.dims != nil && *s.dims != d {
		err = fmt.Errorf("the size is %v, but is given as %v", d, *s.dims)
	}
	if err != nil {
		return 0, lines[1].Errorf("%w", err)
	}
	s.format, s.separator, s.declared = MatrixMarket, ' ', [2]*int{&d.rows, &d.cols}
	return lines[1].Offset + 1, nil
}

func (m *market) parseBanner(line string) error {
	words := strings.Fields(strings.ToLower(strings.TrimLeft(line, "% \t")))
	if len(words) != 5 || words[1] != "matrix" || words[2] != "coordinate" && words[2] != "array" {
		return errors.New(`the first line must be like "%%MatrixMarket matrix coordinate real general"`)
	}
	m.array, m.pattern = words[2] == "array", words[3] == "pattern"
	if !slices.Contains([]string{"real", "double", "integer", "pattern"}, words[3]) || m.array && m.pattern {
		return fmt.Errorf("%s %s values cannot be read; a Matrix holds real numbers", words[2], words[3])
	}
	var known bool
	if m.mirror, known = map[string]float64{"general": 0, "symmetric": 1, "hermitian": 1, "skew-symmetric": -1}[words[4]]; !known {
		return fmt.Errorf("the symmetry %q is not general, symmetric or skew-symmetric", words[4])
	}
	return nil
}

func (m *market) parseSize(line string) (dims, error) {
	fields, want, numbers := strings.Fields(line), "rows columns entries", [3]int{}
	if m.array {
		want = "rows columns"
	}
	if len(fields) != len(strings.Fields(want)) {
		return dims{}, fmt.Errorf("the size must be given as %q", want)
	}
	for i, field := range fields {
		var err error
		if numbers[i], err = strconv.Atoi(field); err != nil || numbers[i] < 0 {
			return dims{}, fmt.Errorf("%.40q is not a size; rows and columns must each number from 0 to %d", field, maxDimension)
		}
	}
	d := dims{numbers[0], numbers[1]}
	switch m.entries = numbers[2]; {
	case m.mirror != 0 && d.rows != d.cols:
		return d, fmt.Errorf("a %v matrix cannot be symmetric", d)
	case m.array && m.mirror != 0:
		m.entries = d.rows * (d.rows + int(m.mirror)) / 2
	case m.array:
		m.entries = d.rows * d.cols
	}
	return d, d.check()
}
