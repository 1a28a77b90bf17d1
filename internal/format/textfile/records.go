package textfile

import (
	"cmp"
	"errors"
	"strings"
)

// Records returns the records that start in a split, which go on past a line's end inside quotes. A line break inside
// a field becomes "\n".
type Records struct {
	table   *Table
	index   int
	dialect *Dialect
	certain bool  // Whether the user gave the quoting, or the input shows it.
	start   int64 // Of the file's rows.
	check   func()

	reader  *Reader
	open    bool
	foreign bool // Whether the open record began in an earlier split.
	beyond  bool // Whether the reader has passed the split, to finish the open record.
	first   Line
	text    strings.Builder
}

// records starts on split i of a file whose rows begin at start. It calls check now and then, which may end the task.
func (t *Table) records(i int, d *Dialect, start int64, check func()) (_ *Records, err error) {
	r := &Records{table: t, index: i, dialect: d, certain: d.Quoting != Unsettled, start: start, check: check}
	if r.open, err = r.startsInQuotes(); err != nil {
		return nil, err
	}
	r.foreign = r.open
	r.reader, err = t.splits[i].Open()
	return r, err
}

// startsInQuotes scans the text before the split, once for all tasks.
func (r *Records) startsInQuotes() (bool, error) {
	t, from := r.table, r.index
	if t.splits[from].Start == 0 {
		return false, nil
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.open == nil {
		t.open = map[int]bool{}
	}
	for ; t.splits[from].Start > 0; from-- {
		if _, known := t.open[from]; known {
			break
		}
	}
	for ; from < r.index; from++ {
		open, err := r.endsInQuotes(t.splits[from], t.open[from])
		if err != nil {
			return false, err
		}
		t.open[from+1] = open
	}
	return t.open[r.index], nil
}

func (r *Records) endsInQuotes(s Split, open bool) (bool, error) {
	reader, err := s.Open()
	if err != nil {
		return false, err
	}
	defer reader.Close()
	for reader.quotedOnly = true; ; r.check() {
		lines, err := r.lines(reader, open)
		if err != nil || len(lines) == 0 {
			return open, err
		}
		for _, line := range lines {
			open = r.dialect.endsInQuotes(line.Text, open)
		}
	}
}

// lines returns the reader's next, and first settles the quoting if there is more than one way to read them.
func (r *Records) lines(reader *Reader, open bool) ([]Line, error) {
	lines, err := reader.Next()
	d := r.dialect
	if err == nil && d.Quoting == Unsettled && (open || reader.quoted) && (reader.escaped || d.mayBeUnquoted()) {
		d.Quoting, err = r.table.quoting(r.index, *d, r.start, r.check)
		r.certain, d.Quoting = d.Quoting != Unsettled, cmp.Or(d.Quoting, Doubled)
	}
	return lines, err
}

// Next returns some records, or none at the end. The slice is reused.
func (r *Records) Next() ([]Line, error) {
	for r.open || !r.beyond {
		lines, err := r.lines(r.reader, r.open)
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
	if err == nil && !r.certain && r.dialect.swallows(r.text.String()) {
		err = errors.New(doubtQuotes)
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
