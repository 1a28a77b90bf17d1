package textfile

import (
	"errors"
	"strings"
	"sync"

	"github.com/sluice/sluice/internal/value/udf"
)

// Table reads splits as records, which go on past a line's end inside quotes. No look at a split alone can tell whether
// it starts inside quotes, so the text before it is scanned, once for all tasks.
//
// On a cluster each worker is sent the table once, and scans for its own tasks.
type Table struct {
	_      udf.Shared
	splits []Split
	mu     sync.Mutex   `ship:"-"`
	open   map[int]bool `ship:"-"` // Whether a quoted field is open at the first line of each split that is known.
}

// NewTable takes the result of [Splits].
func NewTable(splits []Split) *Table { return &Table{splits: splits} }

// Split returns split i.
func (t *Table) Split(i int) Split { return t.splits[i] }

func (t *Table) startsInQuotes(i int, d Dialect, check func()) (bool, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.open == nil {
		t.open = map[int]bool{}
	}
	from := i
	for ; t.splits[from].Start > 0; from-- {
		if _, known := t.open[from]; known {
			break
		}
	}
	for ; from < i; from++ {
		open, err := t.splits[from].endsInQuotes(d, t.open[from], check)
		if err != nil {
			return false, err
		}
		t.open[from+1] = open
	}
	return t.open[i], nil
}

func (s Split) endsInQuotes(d Dialect, open bool, check func()) (bool, error) {
	r, err := s.Open()
	if err != nil {
		return false, err
	}
	defer r.Close()
	for r.quotedOnly = true; ; check() {
		lines, err := r.Next()
		if err != nil || len(lines) == 0 {
			return open, err
		}
		for _, line := range lines {
			open = d.endsInQuotes(line.Text, open)
		}
	}
}

// Records returns the records that start in a split. A line break inside a field becomes "\n".
type Records struct {
	reader  *Reader
	dialect Dialect
	open    bool
	foreign bool // Whether the open record began in an earlier split.
	beyond  bool // Whether the reader has passed the split, to finish the open record.
	first   Line
	text    strings.Builder
}

// Open starts on split i. It calls check now and then, which may end the task.
func (t *Table) Open(i int, d Dialect, check func()) (*Records, error) {
	open, err := t.startsInQuotes(i, d, check)
	if err != nil {
		return nil, err
	}
	r, err := t.splits[i].Open()
	if err != nil {
		return nil, err
	}
	return &Records{reader: r, dialect: d, open: open, foreign: open}, nil
}

// Next returns some records, or none at the end. The slice is reused.
func (r *Records) Next() ([]Line, error) {
	for r.open || !r.beyond {
		lines, err := r.reader.Next()
		switch {
		case err != nil:
			return nil, err
		case len(lines) == 0 && (!r.open || r.foreign):
			return nil, nil
		case len(lines) == 0:
			err = r.passEnd()
		case !r.open && !r.reader.quoted:
			return lines, nil
		default:
			lines, err = r.join(lines)
		}
		if err != nil || len(lines) > 0 {
			return lines, err
		}
	}
	return nil, nil
}

func (r *Records) passEnd() error {
	rest := r.reader.split
	if rest.End == whole {
		return r.fault()
	}
	rest.Start, rest.End = rest.End, whole
	next, err := rest.Open()
	if err == nil {
		r.reader.Close()
		r.reader, r.beyond = next, true
	}
	return err
}

func (r *Records) join(lines []Line) ([]Line, error) {
	records := lines[:0]
	for _, line := range lines {
		was := r.open
		r.open = r.dialect.endsInQuotes(line.Text, was)
		switch {
		case r.foreign:
			r.foreign = r.open
		case !was && !r.open:
			records = append(records, line)
		case !was:
			r.first = line
			r.text.Reset()
			r.text.WriteString(line.Text)
		case r.text.Len()+len(line.Text) >= maxLine:
			return nil, r.first.Errorf("a quote is not closed within %d MB", maxLine>>20)
		default:
			r.text.WriteByte('\n')
			r.text.WriteString(line.Text)
			if r.open {
				continue
			}
			// A stray quote swallows any number of rows, so this fault cannot be skipped as one.
			if err := r.fault(); err != nil {
				return nil, err
			}
			r.first.Text = r.text.String()
			if records = append(records, r.first); r.beyond {
				return records, nil
			}
		}
	}
	return records, nil
}

// fault returns what is wrong with the quotes of the record of several lines.
func (r *Records) fault() error {
	_, err := r.dialect.Fields(nil, r.text.String())
	if err == nil && r.open {
		err = errOpenQuote
	}
	if errors.Is(err, errAfterQuote) {
		return r.first.Errorf("%w, or close the quote that this line leaves open", err)
	} else if err != nil {
		return r.first.Errorf("%w", err)
	}
	return nil
}

// Close releases the file.
func (r *Records) Close() { r.reader.Close() }
