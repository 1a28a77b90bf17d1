package session

import (
	"slices"
	"strings"

	"github.com/sluice/sluice/session/internal/check"
	"github.com/sluice/sluice/session/internal/script"
)

// incomplete reports whether code is the beginning of a cell that needs more lines.
func incomplete(code string) bool {
	directives, rest := script.Split(code)
	if n := len(directives); n > 0 {
		last := directives[n-1]
		_, below, _ := strings.Cut(rest[last.End:], "\n")
		if last.TakesText() { // An empty line ends it.
			return last.Body == "" || strings.TrimSpace(code[strings.LastIndexByte(code, '\n')+1:]) != ""
		}
		// A cell magic applies to what follows it.
		if last.ForCell() && strings.TrimSpace(below) == "" && !slices.ContainsFunc(directives, forLine) && check.Empty(rest[:last.Start]) {
			return true
		}
		if last.Name == script.Shell && script.Continued(code[last.Start:last.End]) {
			return true
		}
	}
	return check.Incomplete(rest)
}

func forLine(d script.Directive) bool { return !d.ForCell() }

// Completeness says whether code is "complete", "incomplete" or "invalid", by its syntax alone. For incomplete code
// it also returns the indentation of the next line.
func Completeness(code string) (status, indent string) {
	_, rest := script.Split(code)
	switch {
	case incomplete(code):
		return "incomplete", strings.Repeat("\t", check.Depth(rest))
	case !check.Parses(rest):
		return "invalid", ""
	}
	return "complete", ""
}
