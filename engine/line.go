package engine

import (
	"fmt"

	"github.com/sluice/sluice/internal/format/textfile"
)

// Line is a line of text, without its ending, and where it came from.
type Line struct {
	Text string
	File string
	// Offset counts the bytes of text before the line. It is zero for the first line of a file.
	Offset int64

	origin string `display:"-"` // The fields are those of a textfile.Line, which is how the source writes them.
}

// Errorf returns an error that starts with the file and line number, as in "ratings.csv:12: ". The lines are counted
// when the error is first printed. If the file has changed or gone by then, the error gives the byte offset.
func (l Line) Errorf(format string, args ...any) error {
	return textfile.Line{File: l.File, Offset: l.Offset, Origin: l.origin}.Errorf(format, args...)
}

// Format prints the exported fields, as fmt does for any struct.
func (l Line) Format(f fmt.State, verb rune) {
	type Line struct {
		Text, File string
		Offset     int64
	}
	_, _ = fmt.Fprintf(f, fmt.FormatString(f, verb), Line{l.Text, l.File, l.Offset})
}
