package textfile

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unsafe"
)

// A file's format is found from its first HeadLines lines, or from fewer if they hold headBytes.
const (
	HeadLines = 100
	headBytes = 4 << 20
)

// Format holds what the user has said about some files. Whatever is zero is found from each file.
type Format struct {
	Separator        string
	Header, NoHeader bool
	SkipLines        int
	Numbers          Numbers
	DateLayout       string
	Quoting          Quoting
	// Lossless refuses a value that its field would change, or that no field takes.
	Lossless bool
	// Dates, if not nil, knows the dates in the rest of the input. A Source sets it for each parser.
	Dates Dates
	// Columns or ColumnNumbers, which count from 1, say where each field of a row is.
	Columns       []string
	ColumnNumbers []int
}

// Parser makes the rows of one split.
type Parser struct {
	// Dialect is nil unless quotes can carry a record over several lines.
	Dialect *Dialect
	// Elements says that the file is a JSON array, whose elements are the records.
	Elements bool
	// Start is the offset of the first line that can hold a row.
	Start int64
	// Row overwrites the row at an address, or returns false if the record rightly gives none.
	Row func(record string, row unsafe.Pointer) (bool, error)
	// End, if not nil, may give a last row.
	End func(row unsafe.Pointer) (bool, error)
}

// Separators returns those that a file may have.
func (f Format) Separators() []string {
	if f.Separator != "" {
		return []string{f.Separator}
	}
	return Separators
}

// Head returns the first lines of the split's file after those to skip.
func (f Format) Head(s Split) ([]Line, error) { return s.headAfter(f.SkipLines, HeadLines, headBytes) }

// CheckColumns refuses a choice of columns that does not suit rows of so many fields.
func (f Format) CheckColumns(fields int) error {
	for _, n := range []int{len(f.Columns), len(f.ColumnNumbers)} {
		if n != 0 && n != fields {
			return fmt.Errorf("%d columns are given, but a row has %d fields", n, fields)
		}
	}
	return nil
}

// FindColumn returns the place of a name in a header, or -1. The nearest spelling counts: the exact one, then one in
// another letter case, then one with other punctuation inside, and last one such as "_id" or "price %".
func FindColumn(header []string, name string) (int, error) {
	const longestName = 1 << 10
	canonical := Canonical(name)
	alike := func(s string) bool { return canonical != "" && len(s) < longestName && Canonical(s) == canonical }
	for _, matches := range []func(string) bool{
		func(s string) bool { return s == name },
		func(s string) bool { return strings.EqualFold(s, name) },
		func(s string) bool { return alike(s) && strings.TrimFunc(s, isPunctuation) == s },
		alike,
	} {
		if i := slices.IndexFunc(header, matches); i >= 0 {
			if slices.ContainsFunc(header[i+1:], matches) {
				return i, fmt.Errorf("there are two columns named %.40q", header[i])
			}
			return i, nil
		}
	}
	return -1, nil
}

func isPunctuation(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }

// Canonical drops the letter case, punctuation and spaces of a column's name.
func Canonical(name string) string {
	return strings.Map(func(r rune) rune {
		if isPunctuation(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, name)
}

// IsMissing tells what R, databases and spreadsheets write for no value.
func IsMissing(text string) bool {
	switch text {
	case "NA", "N/A", "n/a", "#N/A", "NULL", "null", "None", `\N`:
		return true
	}
	return false
}

// Filled returns how many fields there are up to the last with any text.
func Filled(fields []string) int {
	n := len(fields)
	for n > 0 && fields[n-1] == "" {
		n--
	}
	return n
}
