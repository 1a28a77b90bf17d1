package op

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/format/textfile"
)

const (
	skipOption = "SkipBadRows"
	// DateOption applies to the readers of times.
	DateOption = "DateLayout"
)

var (
	// NumberOptions apply to the readers that take decimal commas.
	NumberOptions = []string{string(DecimalComma), string(DecimalPoint)}
	// TableOptions apply to the readers of tables.
	TableOptions = append([]string{
		"Separator", "SkipLines", "Columns", "ColumnNumbers", string(Header), string(NoHeader),
		string(DoubledQuotes), string(BackslashQuotes), string(NoQuotes),
	}, NumberOptions...)
)

// FormatFlag is an option of a reader that has no value. Of two that contradict each other, the later counts.
type FormatFlag string

// The flags of readers.
const (
	Header       FormatFlag = "Header"
	NoHeader     FormatFlag = "NoHeader"
	DecimalComma FormatFlag = "DecimalComma"
	DecimalPoint FormatFlag = "DecimalPoint"

	DoubledQuotes   FormatFlag = "DoubledQuotes"
	BackslashQuotes FormatFlag = "BackslashQuotes"
	NoQuotes        FormatFlag = "NoQuotes"

	Lossless FormatFlag = "Lossless"
)

func (f FormatFlag) apply(s *settings) (string, error) {
	switch f {
	case DoubledQuotes:
		s.format.Quoting = textfile.Doubled
	case BackslashQuotes:
		s.format.Quoting = textfile.Backslash
	case NoQuotes:
		s.format.Quoting = textfile.Unquoted
	case Lossless:
		s.format.Lossless = true
	case Header, NoHeader:
		s.format.Header, s.format.NoHeader = f == Header, f == NoHeader
	default:
		s.format.Numbers = textfile.Numbers{Comma: f == DecimalComma, Stated: true}
	}
	return string(f), checkHeader(s.format)
}

// FormatOf returns what some options say about files, which are tables of separated fields or else of any format.
func FormatOf(options []Option, tables bool) (textfile.Format, error) {
	var s settings
	for _, option := range options {
		if name, err := option.apply(&s); err != nil {
			return s.format, err
		} else if !tables && slices.Contains(TableOptions, name) {
			return s.format, fmt.Errorf("%s applies only to CSV", name)
		}
	}
	return s.format, nil
}

func checkHeader(f textfile.Format) error {
	if f.NoHeader && len(f.Columns) > 0 {
		return errors.New("the names of Columns need a header; with NoHeader use ColumnNumbers")
	}
	return nil
}

type readOption struct {
	name string
	set  func(*settings) error
}

func (o readOption) apply(s *settings) (string, error) { return o.name, o.set(s) }

// Separator sets what stands between fields.
func Separator(separator string) Option {
	return readOption{"Separator", func(s *settings) error {
		if s.format.Separator = separator; separator == "" || strings.ContainsAny(separator, "\"\r\n") {
			return fmt.Errorf("%q cannot separate fields", separator)
		}
		return nil
	}}
}

// SkipLines passes over the first lines of each file.
func SkipLines(n int) Option {
	return readOption{"SkipLines", func(s *settings) error {
		if s.format.SkipLines = n; n < 0 {
			return fmt.Errorf("cannot skip %d lines", n)
		}
		return nil
	}}
}

// Columns names the column of each field.
func Columns(names []string) Option {
	names = slices.Clone(names)
	return readOption{"Columns", func(s *settings) error {
		s.format.Columns, s.format.ColumnNumbers = names, nil
		return checkHeader(s.format)
	}}
}

// ColumnNumbers gives the column of each field, from 1.
func ColumnNumbers(numbers []int) Option {
	numbers = slices.Clone(numbers)
	return readOption{"ColumnNumbers", func(s *settings) error {
		s.format.Columns, s.format.ColumnNumbers = nil, numbers
		if slices.ContainsFunc(numbers, func(n int) bool { return n < 1 || n > textfile.MaxFields }) {
			return fmt.Errorf("columns are numbered from 1 to %d, not %v", textfile.MaxFields, numbers)
		}
		return nil
	}}
}

// DateLayout sets the spelling of times.
func DateLayout(layout string) Option {
	return readOption{DateOption, func(s *settings) error {
		if s.format.DateLayout = layout; !strings.ContainsAny(layout, "0123456") {
			return fmt.Errorf("the date layout %q must show how 2 January 2006 is written, as \"2/1/2006\" does", layout)
		}
		return nil
	}}
}
