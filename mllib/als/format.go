package als

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/sluice/sluice/internal/format/textfile"
)

const spaces = textfile.Spaces

// A format is how one file lays out its ratings.
type format struct {
	separator string
	columns   columns
	// A row has at least minFields fields, and any past maxFields are empty.
	minFields, maxFields int
	numbers              textfile.Numbers
	// header is kept because files that were joined end to end repeat it.
	header string
	// firstRow is the number of the first line that can hold a rating.
	firstRow int
}

// A headFault is a fault at a line of the head of a file.
type headFault struct {
	line int
	err  error
}

// detectFormat finds the format from the first lines of a file. What stands above the header or the first rating is a
// title, unless it could be a damaged rating: that is left to be reported.
func detectFormat(head, separators []string) (format, *headFault) {
	var doubtful []format // Those of lines that resemble a rating but are none.
	for i, line := range head {
		for _, separator := range separators {
			fields, err := split(nil, strings.TrimLeft(line, "#%"), separator)
			if err != nil || len(fields) < len(roles) {
				continue
			}
			f := newFormat(separator, fields, i+1)
			// The words of a title or a comment can look like names, but then the next line is not a row under them.
			prose := separator == spaces || isComment(line)
			if namedColumns(fields).complete() && (!prose || f.namesNextRow(head[i+1:])) {
				return f.withHeader(line, fields, i+1)
			}
			if _, ok, _ := newRowParser(f).parse(line); ok {
				return f.withLinesAbove(head[:i])
			}
			if !isComment(line) && f.resemblesRow(fields) {
				doubtful = append(doubtful, f)
			}
		}
	}
	if len(doubtful) > 0 {
		return doubtful[0].withLinesAbove(head[:doubtful[0].firstRow-1])
	}
	// Nothing is recognisable, so the first line with any text will be reported.
	return format{separator: likelySeparator(head, separators), columns: positional, minFields: 3, maxFields: 3, firstRow: 1}, nil
}

func newFormat(separator string, fields []string, firstRow int) format {
	filled := len(fields)
	for filled > len(roles) && fields[filled-1] == "" {
		filled--
	}
	f := format{separator: separator, columns: positional, minFields: filled, maxFields: len(fields), firstRow: firstRow}
	// A table need not start in a spreadsheet's first column.
	if margin := slices.IndexFunc(fields, func(s string) bool { return s != "" }); margin > 0 && filled-margin >= len(roles) {
		f.columns = columns{margin, margin + 1, margin + 2}
	}
	return f
}

// namesNextRow reports whether the next line with any text, if there is one, is a row of this format's width.
func (f format) namesNextRow(rest []string) bool {
	next := slices.IndexFunc(rest, func(line string) bool { return !ignorable(line) })
	if next < 0 {
		return true
	}
	fields, err := split(nil, rest[next], f.separator)
	return err == nil && len(fields) >= f.minFields && slices.ContainsFunc(fields, isNumber)
}

func (f format) withHeader(line string, names []string, number int) (format, *headFault) {
	columns, err := resolveColumns(names)
	if err != nil {
		return format{}, &headFault{number, err}
	}
	f = newFormat(f.separator, names, number+1)
	f.columns, f.header = columns, line
	return f, nil
}

// withLinesAbove settles a format whose first rating came before any header that names all three columns.
func (f format) withLinesAbove(above []string) (format, *headFault) {
	var nearest []string
	number := 0
	for i, line := range above {
		if ignorable(line) {
			continue
		}
		fields, err := split(nil, line, f.separator)
		if err != nil || startsWithNumber(fields) || f.resemblesRow(fields) || isNumeric(line) || slices.ContainsFunc(fields, textfile.IsMissing) {
			f.firstRow = i + 1
			break
		}
		nearest, number = fields, i+1
	}
	if len(nearest) < f.minFields || len(nearest) > f.maxFields || slices.Contains(nearest[1:len(roles)], "") {
		return f, nil
	}
	return f.withHeader(above[number-1], nearest, number)
}

// ratingTexts returns the ratings of some lines as they are written.
func (f format) ratingTexts(lines []string) []string {
	var texts []string
	for _, line := range lines {
		if fields, _ := split(nil, line, f.separator); len(fields) > f.columns[2] && !isComment(line) {
			texts = append(texts, fields[f.columns[2]])
		}
	}
	return texts
}

func likelySeparator(head, separators []string) string {
	for _, separator := range separators {
		if slices.ContainsFunc(head, func(line string) bool { return strings.Contains(line, separator) }) {
			return separator
		}
	}
	if len(separators) == 1 {
		return separators[0]
	}
	return ","
}

// resemblesRow reports whether fields are a rating, sound or not, rather than a title or a header.
func (f format) resemblesRow(fields []string) bool {
	filled := slices.DeleteFunc(slices.Clone(fields), func(s string) bool { return s == "" })
	if len(filled) < len(roles) {
		return false
	}
	// Between spaces, a single number among words is more likely the year in a title.
	words := len(slices.DeleteFunc(filled[:len(roles):len(roles)], isNumber))
	return words < len(roles)-1 || f.separator != spaces && slices.ContainsFunc(fields, isNumber)
}

var twoNumbersFirst = regexp.MustCompile(`^\W*\d+[\s,;:|"]+-?\d`)

// isNumeric reports whether a line has numbers and no words, or starts with two ids, whatever separates them.
func isNumeric(line string) bool {
	digits := strings.IndexFunc(line, unicode.IsDigit)
	letters := strings.IndexFunc(line, unicode.IsLetter)
	return digits >= 0 && (letters < 0 || twoNumbersFirst.MatchString(line))
}

func startsWithNumber(fields []string) bool { return len(fields) > 0 && isNumber(fields[0]) }

func isNumber(field string) bool {
	_, err := strconv.ParseFloat(strings.Replace(field, ",", ".", 1), 64)
	return err == nil
}

func isComment(line string) bool {
	return strings.HasPrefix(line, "%") || strings.HasPrefix(line, "#") && !spreadsheetError.MatchString(line)
}

// spreadsheetError matches cells such as #N/A and #REF!, which are damaged data and not comments.
var spreadsheetError = regexp.MustCompile(`^#(N/A|[A-Z/0]+[!?])`)

// ignorable reports whether a line is a comment or an empty row, which a spreadsheet saves as separators alone.
func ignorable(line string) bool {
	for _, c := range []byte(line) {
		if strings.IndexByte(" \t\r,;:|\"", c) < 0 {
			return isComment(line)
		}
	}
	return true
}

// split appends the line's fields to dst, without their quotes and the space around them.
func split(dst []string, line, separator string) ([]string, error) {
	return textfile.Dialect{Separator: separator}.Fields(dst, line)
}
