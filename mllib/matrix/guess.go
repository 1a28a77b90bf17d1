package matrix

import (
	"cmp"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/sluice/sluice/internal/format/textfile"
)

// notThere are the words that stand for a missing number, and so make a faulty row and not a header.
var notThere = []string{"na", "n/a", "null", "none", "?", "-", ""}

// isData tells a row of numbers, even a faulty one, from a title or a header.
func (s *source) isData(line textfile.Line) bool {
	separator := cmp.Or(s.separator, separatorOf(line.Text))
	fields := split(nil, line.Text, separator)
	if separator == ' ' || s.format == LibSVM {
		fields = append(strings.Fields(line.Text), "")[:1] // A title may well have a year in it.
	}
	isNumber := func(field string) bool {
		_, err := strconv.ParseFloat(strings.Replace(field, ",", ".", 1), 64)
		return err == nil || field == "NA" || isErrorCell(field) || slices.Contains(s.missing, field)
	}
	isWord := func(field string) bool { return !slices.Contains(notThere, strings.ToLower(strings.Trim(field, `"`))) }
	return slices.ContainsFunc(fields, isNumber) || !slices.ContainsFunc(fields, isWord)
}

func separatorOf(line string) rune {
	for _, separator := range ";\t|," {
		if strings.ContainsRune(line, separator) {
			return separator
		}
	}
	return ' '
}

func (s *source) fieldsOf(line textfile.Line) []string {
	return split(nil, line.Text, cmp.Or(s.separator, separatorOf(line.Text)))
}

// countsFromZero holds for the names that pandas gives to columns and rows that have none.
func countsFromZero(names []string) bool {
	for i, name := range names {
		if name != strconv.Itoa(i) {
			return false
		}
	}
	return len(names) > 0
}

// numberedHeader reports whether the first of some rows of numbers is a header, and fails if it may be either.
func (s *source) numberedHeader(rows []textfile.Line) (bool, error) {
	if s.header != nil || s.declared[0] != nil || s.format != "" && s.format != CSV || len(rows) < 2 {
		return false, nil // A declared number of rows is checked.
	}
	names := s.fieldsOf(rows[0])
	if countsFromZero(names) {
		return false, rows[0].Errorf("%.40q may be a row or the numbers of the columns; pass matrix.Header(false) or matrix.Header(true)", rows[0].Text)
	}
	var labels []string
	for _, row := range rows[1:] {
		labels = append(labels, s.fieldsOf(row)[0])
	}
	return s.fill == nil && names[0] == "" && countsFromZero(names[1:]) && countsFromZero(labels), nil
}

// namesRows reports whether a header leaves its first column unnamed, as pandas and R do for the labels of rows.
func (s *source) namesRows(header textfile.Line) bool {
	names := s.fieldsOf(header)
	return len(names) == s.width && len(names) > 1 && (names[0] == "" || names[0] == "Unnamed: 0") && !slices.Contains(names[1:], "")
}

func (s *source) guess(data []textfile.Line) (Format, error) {
	name := strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(data[0].File), ".gz"), ".zst")
	byName := map[string]Format{".csv": CSV, ".tsv": CSV, ".ijv": Text, ".libsvm": LibSVM, ".svm": LibSVM}
	if format := byName[filepath.Ext(name)]; format != "" {
		return format, nil
	}
	if slices.ContainsFunc(data, func(line textfile.Line) bool { return strings.Contains(line.Text, ":") }) {
		return LibSVM, nil
	}
	var cells [][2]int
	fractions := false
	for _, line := range data {
		fields := strings.Fields(line.Text)
		if len(fields) != 3 || strings.Trim(fields[0]+fields[1], "0123456789") != "" {
			return CSV, nil
		}
		r, _ := strconv.Atoi(fields[0])
		c, _ := strconv.Atoi(fields[1])
		cells, fractions = append(cells, [2]int{r, c}), fractions || strings.Contains(fields[2], ".")
	}
	wide := s.declared[1] != nil && *s.declared[1] != 3
	if wide || s.zeroBased || (fractions || len(cells) >= sampleLines) && (walksGrid(cells, 0) || walksGrid(cells, 1)) {
		return Text, nil
	}
	return "", data[0].Errorf("each line may be a row of three columns, or the row, column and value of one entry; pass matrix.CSV or matrix.Text")
}

// walksGrid reports whether cells go through several rows, or several columns, in order and with more than one in some.
// Entries are written so, and the first two columns of a table hardly ever are.
func walksGrid(cells [][2]int, major int) bool {
	stays, moves := false, false
	for i := 1; i < len(cells); i++ {
		step := cells[i][major] - cells[i-1][major]
		if step < 0 || step == 0 && cells[i][1-major] <= cells[i-1][1-major] {
			return false
		}
		stays, moves = stays || step == 0, moves || step > 0
	}
	return stays && moves
}
