package textfile

import (
	"errors"
	"fmt"
	"strings"
)

// Spaces is the separator that stands for any run of spaces and tabs.
const Spaces = " "

// Separators are in the order to try them, so that a decimal comma is not taken for one.
var Separators = []string{"::", "\t", ";", ",", "|", Spaces}

// MaxFields is the most that a record may have.
const MaxFields = 1 << 20

// Dialect is how a table is cut into fields. A quote is special only at the start of a field.
type Dialect struct {
	Separator string
	// Quoting is settled by the reader of records before it returns one for which that matters.
	Quoting Quoting
	// Width, if not zero, is how many fields a record should have. It helps to settle the quoting.
	Width int
	// Comment, if not nil, tells the lines whose quotes mean nothing.
	Comment func(line string) bool
}

var (
	// ErrTooManyFields is the fault of a record with more than MaxFields.
	ErrTooManyFields = fmt.Errorf("a row may have at most %d fields", MaxFields)

	errOpenQuote  = errors.New("the quote is never closed; if quotes are plain text in this file, pass engine.NoQuotes")
	errAfterQuote = errors.New(`there is text after the closing quote; pass engine.BackslashQuotes if the file has \" for ` +
		`a quote, or engine.NoQuotes if its quotes are plain text; or else write a quote inside a field as ""`)
)

// InColumn says which field, counted from 0, a fault is in. The name may be empty.
func InColumn(i int, name string, err error) error {
	if name == "" {
		return fmt.Errorf("column %d: %w", i+1, err)
	}
	return fmt.Errorf("column %d (%.40s): %w", i+1, name, err)
}

// Fields appends the fields of a record to dst, without their quotes and the space around them. While the quoting is
// unsettled, as it is in a look at a file's head, any that fits will do.
func (d Dialect) Fields(dst []string, text string) ([]string, error) {
	if len(d.Separator) == 1 && d.Separator != Spaces && len(text) < MaxFields {
		if fields, ok := plainFields(dst, text, d.Separator[0]); ok {
			return fields, nil
		}
	}
	fields, err := d.quotedFields(dst, text)
	if err == nil || d.Quoting != Unsettled || errors.Is(err, ErrTooManyFields) {
		return fields, err
	}
	if fields, err := d.with(Backslash).quotedFields(dst, text); err == nil {
		return fields, nil
	}
	if d.mayBeUnquoted() && strings.Contains(text, d.Separator) {
		return d.with(Unquoted).quotedFields(dst, text)
	}
	return nil, err
}

func (d Dialect) quotedFields(dst []string, text string) ([]string, error) {
	if d.Separator == Spaces {
		text = strings.TrimSpace(text)
	} else if len(text) >= MaxFields && d.Separator != "" && !strings.Contains(text, `"`) && strings.Count(text, d.Separator) >= MaxFields {
		return nil, ErrTooManyFields // Counting is far quicker than cutting.
	}
	for more := true; more; {
		if len(dst) == MaxFields {
			return nil, ErrTooManyFields
		}
		var field string
		if text = d.skipSpace(text); !strings.HasPrefix(text, `"`) || d.Quoting == Unquoted {
			field, text, more = d.cut(text)
			dst = append(dst, trim(field))
			continue
		}
		end := d.Quoting.closingQuote(text[1:]) + 1
		if end == 0 {
			return nil, InColumn(len(dst), "", errOpenQuote)
		}
		dst = append(dst, d.Quoting.unescape(text[1:end]))
		if field, text, more = d.cut(text[end+1:]); trim(field) != "" {
			return nil, InColumn(len(dst)-1, "", errAfterQuote)
		}
	}
	return dst, nil
}

// plainFields is the quick way through a record with no quotes.
func plainFields(dst []string, text string, separator byte) ([]string, bool) {
	start := 0
	for i := range len(text) {
		switch text[i] {
		case separator:
			dst, start = append(dst, trim(text[start:i])), i+1
		case '"':
			return nil, false
		}
	}
	return append(dst, trim(text[start:])), true
}

func trim(s string) string {
	if s == "" || s[0]-'!' < 94 && s[len(s)-1]-'!' < 94 { // Both ends are visible ASCII.
		return s
	}
	return strings.TrimSpace(s)
}

func (d Dialect) skipSpace(text string) string {
	for text != "" && (text[0] == ' ' || text[0] == '\t' && d.Separator != "\t") {
		text = text[1:]
	}
	return text
}

// cut takes any usual separator if the dialect has none yet.
func (d Dialect) cut(text string) (field, rest string, found bool) {
	var marks string
	switch d.Separator {
	case "":
		marks = ":\t;,|"
	case Spaces:
		marks = " \t"
	default:
		return strings.Cut(text, d.Separator)
	}
	if i := strings.IndexAny(text, marks); i >= 0 {
		return text[:i], text[i+1:], true
	}
	return text, "", false
}

// endsInQuotes reports whether a quoted field is open at the end of a line, given whether one was at its start.
func (d Dialect) endsInQuotes(line string, open bool) bool {
	if d.Quoting == Unquoted || !strings.Contains(line, `"`) || !open && d.Comment != nil && d.Comment(line) {
		return open
	}
	for more := true; more; open = false {
		if !open {
			line, open = strings.CutPrefix(d.skipSpace(line), `"`)
		}
		if open {
			end := d.Quoting.closingQuote(line)
			if end < 0 {
				return true
			}
			line = line[end+1:]
		}
		_, line, more = d.cut(line)
	}
	return false
}

// Join puts together the lines of a file's head that belong to one record. The last may be incomplete.
func (d Dialect) Join(lines []Line) []Line {
	var records []Line
	open := false
	for _, line := range lines {
		if open {
			records[len(records)-1].Text += "\n" + line.Text
		} else {
			records = append(records, line)
		}
		escapes := d.Quoting == Unsettled && strings.Contains(line.Text, `\"`)
		open = d.endsInQuotes(line.Text, open) && (!escapes || d.with(Backslash).endsInQuotes(line.Text, open))
	}
	return records
}

// LooseFields splits a line of numbers at its first kind of separator, or else at white space, and drops empty fields
// from its end.
func LooseFields(dst []string, line string) ([]string, error) {
	d := Dialect{Separator: Spaces, Quoting: Doubled}
	if i := strings.IndexAny(line, "\t;|,"); i >= 0 {
		d.Separator = line[i : i+1]
	}
	fields, err := d.Fields(dst, line)
	return fields[:Filled(fields)], err
}
