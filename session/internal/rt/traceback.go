package rt

import (
	"fmt"
)

// String gives the line and the function, if it has a name.
func (at Location) String() string {
	text := fmt.Sprintf("at %s:%d", at.Position.Filename, at.Position.Line)
	if at.Function != "" {
		text += ", in " + at.Function
	}
	return text
}

// Entry is a line of a traceback: a call, or a note of how many were left out.
type Entry struct {
	Location
	Omitted int
}

// Abridge keeps both ends of a long stack.
func Abridge(stack []Location) []Entry {
	const inner, outer = 8, 6
	var entries []Entry
	for i, at := range stack {
		if i < inner || i >= len(stack)-outer || len(stack) == inner+outer+1 {
			entries = append(entries, Entry{Location: at})
		} else if i == inner {
			entries = append(entries, Entry{Omitted: len(stack) - inner - outer})
		}
	}
	return entries
}

func (e Entry) String() string {
	if e.Omitted > 0 {
		return fmt.Sprintf("... %d more calls", e.Omitted)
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
