package textfile

import (
	"fmt"
	"sync"
)

// Line is a line of text, without its ending, and where it came from.
type Line struct {
	Text string
	File string
	// Offset counts the bytes of text before the line. It is zero for the first line of a file.
	Offset int64
}

// Errorf returns an error that starts with the file and line number, as in "ratings.csv:12: ". A task that starts in
// the middle of a file cannot know its line numbers, so the lines are counted when the error is first printed.
func (l Line) Errorf(format string, args ...any) error {
	return &lineError{position: sync.OnceValue(l.position), cause: fmt.Errorf(format, args...)}
}

type lineError struct {
	position func() string
	cause    error
}

func (e *lineError) Error() string { return e.position() + ": " + e.cause.Error() }
func (e *lineError) Unwrap() error { return e.cause }

func (l Line) position() string {
	r, err := Split{Path: l.File, absolute: l.File, End: l.Offset}.open()
	if err == nil {
		defer r.Close()
	}
	for number := 1; err == nil; {
		var before []Line
		if before, err = r.Next(); err == nil && len(before) == 0 {
			return fmt.Sprintf("%s:%d", l.File, number)
		}
		number += len(before)
	}
	return fmt.Sprintf("%s at byte %d", l.File, l.Offset)
}
