package record

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
	"unsafe"

	"github.com/sluice/sluice/internal/format/textfile"
)

// Sample is how much of some files to look at.
type Sample struct {
	Files  []textfile.Split
	Format textfile.Format
	// Bytes is the most text to take from each.
	Bytes int64
	// Stopped is asked now and then.
	Stopped func() error
}

// MaxColumns is the most that a type is inferred for.
const MaxColumns = 10_000

var (
	errNoRows      = errors.New("there is nothing to infer columns from")
	errManyColumns = fmt.Errorf("there are more than %d columns, which is too many for a struct", MaxColumns)
)

// read passes records to the parser of a file, whose rows mean nothing. It keeps the first fault of one in misfit.
func (s Sample) read(file textfile.Split, p textfile.Parser, misfit *error) error {
	see, left := p.Row, s.Bytes
	p.Row = func(record string, _ unsafe.Pointer) (bool, error) {
		left -= int64(len(record)) + 1
		_, err := see(record, nil)
		return true, err
	}
	cursor := textfile.Source{
		Table: textfile.NewTable([]textfile.Split{file}, 1), Row: reflect.TypeFor[struct{}](), Format: s.Format,
		Parser: func(textfile.Split, textfile.Format) (textfile.Parser, error) { return p, nil },
	}.Open(0, func() {})
	defer cursor.Close()
	bad := func(err error) error {
		if *misfit = cmp.Or(*misfit, err); errors.Is(err, errEncoding) || errors.Is(err, errManyColumns) {
			return err
		} else if left <= 0 {
			return errEnough
		}
		return s.Stopped()
	}
	for left > 0 {
		n, err := cursor.Rows(func(int) unsafe.Pointer { return unsafe.Pointer(new(byte)) }, bad)
		if err = cmp.Or(err, s.Stopped()); errors.Is(err, errEnough) {
			break
		} else if n == 0 || err != nil {
			return err
		}
	}
	return nil
}

var errEnough = errors.New("the sample is complete")

func (in *Inferred) remarkOn(misfit error) {
	if misfit != nil {
		in.remark("A row is bad, and fails an action unless you pass engine.SkipBadRows: %v", misfit)
	}
}

// tableSurvey gathers the columns of tables. The first file that has any decides them.
type tableSurvey struct {
	Sample
	Inferred
	names      []string
	guesses    []*guess
	positional bool
	misfit     error
}

// CSV infers the columns of tables.
func (s Sample) CSV() (Inferred, error) {
	t := &tableSurvey{Sample: s}
	for _, file := range s.Files {
		if err := t.survey(file); err != nil {
			return Inferred{}, err
		}
	}
	// Separators at the end of each line make no column.
	for n := len(t.names); n > 1 && t.names[n-1] == "" && !t.guesses[n-1].values && !t.guesses[n-1].marked; n-- {
		t.names, t.guesses = t.names[:n-1], t.guesses[:n-1]
	}
	if len(t.names) == 0 {
		return Inferred{}, fmt.Errorf("%s: %w", s.Files[0].Path, errNoRows)
	}
	numbers, taken := make([]string, len(t.names)), map[string]bool{}
	for i, given := range t.names {
		name := given
		if name == "" && t.positional {
			name = "column" + strconv.Itoa(i+1)
		}
		for n := 2; taken[name] || name != given && slices.Contains(t.names, name); n++ {
			name = cmp.Or(given, "column") + "_" + strconv.Itoa(n)
		}
		taken[name], numbers[i] = true, strconv.Itoa(i+1)
		t.add("csv", name, t.guesses[i], shownOrder(t.guesses))
	}
	if t.positional && t.Format.Header {
		t.Options = append(t.Options, "Header", "ColumnNumbers("+strings.Join(numbers, ", ")+")")
	} else if t.positional {
		t.Options = append(t.Options, "NoHeader")
	}
	t.remarkOn(t.misfit)
	return t.Inferred, nil
}

func (t *tableSurvey) survey(file textfile.Split) error {
	head, err := t.Format.Head(file)
	if err = cmp.Or(err, tooWide(head)); err != nil {
		return err
	}
	l := findLayout(head, t.Format)
	if len(l.rows) == 0 && len(head) >= textfile.HeadLines {
		return head[0].Errorf("the first %d lines are empty; pass engine.SkipLines", len(head))
	} else if len(l.rows) == 0 {
		return nil
	}
	first, dialect := l.rows[0], textfile.Dialect{Separator: l.separator, Quoting: t.Format.Quoting}
	switch _, err := dialect.Fields(nil, first.Text); {
	case err != nil:
		return first.Errorf("%w", err)
	case len(first.cells) > MaxColumns:
		return first.Errorf("%w", errManyColumns)
	case !utf8.ValidString(first.Text):
		return first.Errorf("%w", errEncoding)
	case t.names == nil:
		t.adopt(l, head)
	}
	columns, err := t.columnsOf(first.cells)
	if err != nil {
		return first.Errorf("%w", err)
	}
	p, numbers := textfile.Parser{Dialect: &dialect, Start: first.Offset}, l.numbers(t.Format)
	if dialect.Width = len(first.cells); l.header {
		p.Start++
	}
	var cells []string
	var gap bool // In one column, a blank line above a value is a null. Those at the end are no sign of one.
	p.Row = func(record string, _ unsafe.Pointer) (_ bool, err error) {
		cells, err = dialect.Fields(cells[:0], record)
		switch filled := textfile.Filled(cells); {
		case err != nil || filled == 0 && (len(first.cells) > 1 || record != `""`):
			gap = gap || err == nil && len(first.cells) == 1
			return false, err
		case l.header && len(cells) == len(first.cells) && slices.Equal(cells[1:], first.cells[1:]) && strings.TrimPrefix(cells[0], "\uFEFF") == first.cells[0]:
			return false, nil
		case !utf8.ValidString(record):
			return false, errEncoding
		case len(cells) < textfile.Filled(first.cells) || filled > len(first.cells):
			return false, fmt.Errorf("want %d fields separated by %q; found %d", len(first.cells), l.separator, len(cells))
		}
		if gap {
			columns[0].seeCell("", numbers, t.Format.DateLayout)
		}
		for i, cell := range cells[:min(len(cells), len(columns))] {
			columns[i].seeCell(cell, numbers, t.Format.DateLayout)
		}
		return false, nil
	}
	return t.read(file, p, &t.misfit)
}

// adopt takes the columns of the first file, and holds the others to its layout.
func (t *tableSurvey) adopt(l layout, head []textfile.Line) {
	first := l.rows[0]
	t.names = make([]string, len(first.cells))
	if l.header {
		copy(t.names, first.cells)
	} else if !t.Format.NoHeader {
		t.remark("No line looks like a header; pass engine.Header if there is one")
	}
	if l.header && twoHeaders(l.rows) {
		t.remark("The row %.60q has only words, so columns of values are text; delete it if it is a second header", l.rows[1].Text)
	}
	for range t.names {
		t.guesses = append(t.guesses, new(guess))
	}
	named := t.names[:textfile.Filled(t.names)]
	t.positional = !l.header || len(slices.Compact(slices.Sorted(slices.Values(named)))) < len(named) ||
		slices.ContainsFunc(l.rows, func(c cut) bool { return textfile.Filled(c.cells) > len(named) && len(c.cells) == len(t.names) })
	if t.Format.Separator == "" && (t.positional || l.stated) {
		t.Format.Separator, t.Options = l.separator, append(t.Options, fmt.Sprintf("Separator(%q)", l.separator))
	}
	if t.positional && len(l.titles) > 0 {
		t.Format.SkipLines += slices.IndexFunc(head, func(line textfile.Line) bool { return line.Offset == first.Offset })
		t.Options = append(t.Options, fmt.Sprintf("SkipLines(%d)", t.Format.SkipLines))
	} else if slices.ContainsFunc(l.titles, func(c cut) bool { return textfile.Filled(c.cells) > 1 }) {
		t.remark("The lines above %.60q are taken for a title", first.Text)
	}
	t.Format.Header, t.Format.NoHeader = l.header, !l.header
}

// columnsOf returns the guess for each column of a file.
func (t *tableSurvey) columnsOf(header []string) ([]*guess, error) {
	if t.positional || slices.Equal(header, t.names) {
		return t.guesses, nil
	}
	columns := make([]*guess, len(header))
	for i, name := range t.names {
		if column, _ := textfile.FindColumn(header, name); column >= 0 {
			columns[column] = t.guesses[i]
		}
	}
	for i, name := range header {
		if columns[i] == nil {
			columns[i] = new(guess)
			if name != "" {
				return nil, fmt.Errorf("the files have different columns: this one has %.60q, and the first does not; read them apart", name)
			}
		}
	}
	return columns, nil
}

// numbers finds the decimal mark as the reader will, from the columns that hold only numerals.
func (l layout) numbers(format textfile.Format) textfile.Numbers {
	rows := l.rows
	if l.header {
		rows = rows[1:]
	}
	var samples []string
	for i, name := range l.rows[0].cells {
		var column []string
		for _, c := range rows {
			if i < len(c.cells) && c.cells[i] != "" && !textfile.IsMissing(c.cells[i]) && (!l.header || c.cells[i] != name) {
				column = append(column, c.cells[i])
			}
		}
		if !slices.ContainsFunc(column, func(cell string) bool { return !readsWithSomeMark(cell) }) {
			samples = append(samples, column...)
		}
	}
	return format.Numbers.Infer(l.separator, samples)
}
