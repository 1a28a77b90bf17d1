package rt

import (
	"fmt"
	"slices"
)

// String gives the line and the function, if it has a name.
func (at Location) String() string {
	text := fmt.Sprintf("at %s:%d", at.Position.Filename, at.Position.Line)
	if at.Function != "" {
		text += ", in " + at.Function
	}
	return text
}

func (at Location) sameLine(other Location) bool {
	at.Position.Offset, at.Position.Column = other.Position.Offset, other.Position.Column
	return at == other
}

// Entry is a line of a traceback: a number of calls at one place or, with no place, a number left out.
type Entry struct {
	Location
	Calls int
}

// Abridge folds repeated calls, and keeps both ends of what is still too long.
func Abridge(stack []Location) []Entry {
	var entries []Entry
	for _, at := range stack {
		if last := len(entries) - 1; last >= 0 && entries[last].sameLine(at) {
			entries[last].Calls++
		} else {
			entries = append(entries, Entry{at, 1})
		}
	}
	const inner, outer = 8, 6
	if len(entries) <= inner+outer+1 {
		return entries
	}
	var omitted Entry
	for _, entry := range entries[inner : len(entries)-outer] {
		omitted.Calls += entry.Calls
	}
	return slices.Replace(entries, inner, len(entries)-outer, omitted)
}

func (e Entry) String() string {
	switch {
	case !e.Position.IsValid():
		return fmt.Sprintf("... %d more calls", e.Calls)
	case e.Calls > maxNativeCalls/2:
		return fmt.Sprintf("%v (many times)", e.Location)
	case e.Calls > 1:
		return fmt.Sprintf("%v (%d times)", e.Location, e.Calls)
	}
	return e.Location.String()
}

// Traceback returns a stack as lines of text.
func Traceback(stack []Location) (lines []string) {
	for _, entry := range Abridge(stack) {
		lines = append(lines, entry.String())
	}
	return lines
}
