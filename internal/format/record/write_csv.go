package record

import (
	"encoding/json"
	"fmt"
	"reflect"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
	"unsafe"

	"github.com/sluice/sluice/internal/format/textfile"
)

// Lines spells rows as lines of text. It belongs to one task.
type Lines struct {
	// Header is the line, if any, with which a file starts.
	Header []byte
	// Append adds the line of the row at an address.
	Append func(to []byte, row unsafe.Pointer) ([]byte, error)
}

// CSVStyle is how a table is written.
type CSVStyle struct {
	Separator    byte
	KeepFormulas bool
}

// Lines fails if rows of the type cannot be written.
func (s CSVStyle) Lines(row reflect.Type) (lines Lines, _ error) {
	columns, err := Columns(row, "csv", true)
	if err != nil {
		return lines, err
	}
	spellers := make([]speller, len(columns))
	for i, c := range columns {
		if spellers[i], err = s.speller(c); err == nil {
			lines.Header, err = s.appendText(lines.Header, c.Name)
		}
		if lines.Header = append(lines.Header, s.Separator); err != nil {
			return lines, inColumn(c.Name, err)
		}
	}
	lines.Header[len(lines.Header)-1] = '\n'
	lines.Append = func(to []byte, row unsafe.Pointer) (_ []byte, err error) {
		start := len(to)
		for i := range columns {
			if at := columns[i].At(row); at != nil {
				if to, err = spellers[i](to, at); err != nil {
					return to, inColumn(columns[i].Name, err)
				}
			}
			to = append(to, s.Separator)
		}
		if to = to[:len(to)-1]; len(to) == start {
			to = append(to, `""`...) // Readers pass over an empty line.
		}
		return append(to, '\n'), nil
	}
	return lines, nil
}

// speller writes as JSON what a cell cannot hold otherwise.
func (s CSVStyle) speller(c Column) (speller, error) {
	if plain := plainSpeller(c.Type, c.Date); plain != nil {
		return plain, nil
	} else if c.Type.Kind() == reflect.String {
		return func(to []byte, at unsafe.Pointer) ([]byte, error) { return s.appendText(to, *(*string)(at)) }, nil
	}
	asJSON, err := newJSONSpellers("csv").of(c.Type, c.Date)
	var spelled []byte
	return func(to []byte, at unsafe.Pointer) (_ []byte, err error) {
		if spelled, err = asJSON(spelled[:0], at); err != nil || string(spelled) == "null" {
			return to, err
		}
		text := string(spelled)
		if text[0] == '"' {
			if err := json.Unmarshal(spelled, &text); err != nil {
				return to, err
			}
		}
		return s.appendText(to, text)
	}, err
}

var signedNumber = regexp.MustCompile(`^[-+]((\d+\.?\d*|\.\d+)([eE][-+]?\d+)?)?$`)

// isFormula tells what a spreadsheet would compute. A number with a sign, or a sign alone, is harmless.
func isFormula(text string) bool {
	text = strings.TrimLeftFunc(text, func(r rune) bool { return r < ' ' || unicode.IsSpace(r) })
	first, _ := utf8.DecodeRuneInString(text)
	return strings.ContainsRune("=+-@＝＋－＠", first) && !signedNumber.MatchString(text)
}

// needsQuotes also holds for the separators that a reader might guess, and for what one would trim or take as missing.
func needsQuotes(text string) bool {
	for _, c := range []byte(text) {
		switch c {
		case ',', ';', '|', '\t', '"', '\r', '\n':
			return true
		}
	}
	return text == "" || strings.TrimSpace(text) != text || strings.HasPrefix(text, "\uFEFF") || textfile.IsMissing(text)
}

func (s CSVStyle) appendText(to []byte, text string) ([]byte, error) {
	if !utf8.ValidString(text) {
		return to, fmt.Errorf("%.40q is %w", text, textfile.ErrEncoding)
	}
	if !s.KeepFormulas && isFormula(text) {
		text = "'" + text
	}
	if !needsQuotes(text) {
		return append(to, text...), nil
	}
	return append(append(append(to, '"'), strings.ReplaceAll(text, `"`, `""`)...), '"'), nil
}
