package textfile

import (
	"fmt"
	"strconv"
	"strings"
	"sync/atomic"
)

// Line is a line of text, without its ending, and where it came from.
type Line struct {
	Text string
	File string
	// Offset counts the bytes of text before the line. It is zero for the first line of a file.
	Offset int64
	// Origin finds the file again from any working folder or machine, and tells whether it has changed. It is text, so
	// that lines can be compared, used as keys and saved.
	Origin string
}

func (s Split) origin() string { return fmt.Sprintf("%d %d %s", s.size, s.modified, s.absolute) }

// before returns a split for the lines before this one. A Line that no reader made has only its file's name.
func (l Line) before() (Split, error) {
	s := Split{Path: l.File, absolute: l.File, End: l.Offset}
	fields := strings.SplitN(l.Origin, " ", 3)
	if len(fields) < 3 {
		return s, nil
	}
	s.size, _ = strconv.ParseInt(fields[0], 10, 64) // A wrong number is taken for a change.
	s.modified, _ = strconv.ParseInt(fields[1], 10, 64)
	s.absolute = fields[2]
	return s, s.Changed()
}

// Errorf returns an error that starts with the file and line number, as in "ratings.csv:12: ". A task that starts in
// the middle of a file cannot know its line numbers, so the lines are counted when the error is first printed. If the
// file has changed or gone by then, the error gives the byte offset.
func (l Line) Errorf(format string, args ...any) error {
	l.Text = ""
	return &lineError{line: l, cause: fmt.Errorf(format, args...)}
}

type lineError struct {
	line     Line
	cause    error
	position atomic.Pointer[string] `ship:"-"`
}

func (e *lineError) Error() string {
	if e.position.Load() == nil {
		e.position.CompareAndSwap(nil, new(e.line.position()))
	}
	return *e.position.Load() + ": " + e.cause.Error()
}

func (e *lineError) Unwrap() error { return e.cause }

func (l Line) position() string {
	number, err := l.number()
	if err != nil {
		return fmt.Sprintf("%s at byte %d", l.File, l.Offset)
	}
	return fmt.Sprintf("%s:%d", l.File, number)
}

func (l Line) number() (int, error) {
	if l.Offset == 0 {
		return 1, nil
	}
	s, err := l.before()
	if err != nil {
		return 0, err
	}
	r, err := s.open()
	if err != nil {
		return 0, err
	}
	defer r.Close()
	for number := 1; ; {
		before, err := r.Next()
		if err != nil || len(before) == 0 {
			if r.offset > l.Offset {
				number-- // It is a record inside a line.
			}
			return number, err
		}
		number += len(before)
	}
}
