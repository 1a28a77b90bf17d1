package textfile

import (
	"fmt"
	"reflect"
	"unicode/utf8"
	"unsafe"
)

// Source makes rows of one type from a table. Without a Parser it has only lines.
type Source struct {
	Table  *Table
	Row    reflect.Type
	Format Format
	// Parser is called for each split, and may look at the head of its file.
	Parser func(Split, Format) (Parser, error)
}

// Cursor is one pass over some splits.
type Cursor struct {
	source   Source
	next, to int
	check    func()
	survey   shown // If not nil, the pass is only to see the dates.
	fault    error // Of such a pass made for this one.

	parser  Parser
	records pager // Nil between splits.
}

type pager interface {
	Next() ([]Line, error)
	Close()
}

// Open starts on a partition. The cursor calls check now and then, which may end the task.
func (s Source) Open(partition int, check func()) *Cursor {
	from, to := s.Table.span(partition)
	return &Cursor{source: s, next: from, to: to, check: check}
}

// Close releases the open file.
func (c *Cursor) Close() {
	if c.records != nil {
		c.records.Close()
		c.records = nil
	}
}

func (c *Cursor) openNext() (err error) {
	i, s := c.next, c.source
	split := s.Table.splits[i]
	if c.next++; s.Parser != nil {
		if s.Format.Dates = c.survey; c.survey == nil {
			s.Format.Dates = &inputDates{cursor: c, split: i}
		}
		if c.parser, err = s.Parser(split, s.Format); err != nil {
			return err
		}
	}
	switch {
	case c.parser.Elements:
		return c.use(split.elements())
	case c.parser.Dialect != nil:
		c.parser.Dialect.Quoting = s.Format.Quoting
		return c.use(s.Table.records(i, c.parser.Dialect, c.parser.Start, c.check))
	}
	return c.use(split.Open())
}

func (c *Cursor) use(records pager, err error) error {
	if err == nil {
		c.records = records
	}
	return err
}

// page returns some records, or none at the end of a split, and whether any of the partition was left.
func (c *Cursor) page() (_ []Line, more bool, _ error) {
	for c.check(); c.records == nil; {
		if c.next == c.to {
			return nil, false, nil
		} else if c.source.Table.splits[c.next].insideALine() {
			c.next++ // A look at the file's head could cost as much as the long line.
		} else if err := c.openNext(); err != nil {
			return nil, false, err
		}
	}
	records, err := c.records.Next()
	if len(records) == 0 {
		c.Close()
	}
	return records, err == nil, err
}

// Lines returns some lines, or none at the end. The slice is reused.
func (c *Cursor) Lines() ([]Line, error) {
	for {
		if lines, more, err := c.page(); !more || len(lines) > 0 {
			return lines, err
		}
	}
}

// Rows makes some rows, or none at the end, in the memory that room gives for so many. It passes the fault of each
// bad row to bad, which returns an error to stop.
func (c *Cursor) Rows(room func(rows int) unsafe.Pointer, bad func(error) error) (n int, _ error) {
	size := int(c.source.Row.Size())
	for n == 0 {
		records, more, err := c.page()
		if !more {
			return 0, err
		}
		rows := room(max(1, len(records)))
		for i := range records {
			if record := &records[i]; record.Offset < c.parser.Start {
				continue
			} else if ok, err := c.parser.Row(record.Text, unsafe.Add(rows, n*size)); c.fault != nil {
				return 0, c.fault
			} else if err != nil {
				if err = bad(record.Errorf("%w", err)); err != nil {
					return 0, err
				}
			} else if ok {
				n++
			}
		}
		if len(records) == 0 && c.parser.End != nil {
			if ok, err := c.parser.End(rows); err != nil {
				return 0, fmt.Errorf("%s: %w", c.source.Table.splits[c.next-1].Path, err)
			} else if ok {
				n++
			}
		}
	}
	return n, nil
}

// FindEncodingFault returns an error that places the first line that is not UTF-8, or nil if it finds none.
func (t *Table) FindEncodingFault() error {
	c := &Cursor{source: Source{Table: t}, to: len(t.splits), check: func() {}}
	defer c.Close()
	for {
		lines, _ := c.Lines() // The caller has a fault to report already.
		if len(lines) == 0 {
			return nil
		}
		for _, line := range lines {
			if !utf8.ValidString(line.Text) {
				return line.Errorf("%w", ErrFileEncoding)
			}
		}
	}
}
