package session

import (
	"errors"
	"go/token"
	"strings"
	"sync"

	"github.com/rivo/uniseg"

	"github.com/sluice/sluice/internal/host"
	"github.com/sluice/sluice/session/internal/check"
	"github.com/sluice/sluice/session/internal/rt"
)

// Error is the failure of a cell.
type Error struct {
	// Name is the kind of failure: CompileError, Panic, Error, Interrupt, Exit or Finding.
	Name string
	// Message is its first line.
	Message string
	// Traceback is the whole report as plain lines, the message included.
	Traceback []string
}

func (e *Error) Error() string { return e.Message }

func newError(name string, lines []string) *Error {
	lines = strings.Split(strings.Join(lines, "\n"), "\n")
	return &Error{Name: name, Message: lines[0], Traceback: lines}
}

// sources keeps each cell's text, by name, for quoting.
type sources struct{ byName sync.Map }

func (s *sources) add(source *host.Source) { s.byName.Store(source.Name, source) }

// find returns nil for a name that no cell or file has had.
func (s *sources) find(name string) *host.Source {
	found, _ := s.byName.Load(name)
	source, _ := found.(*host.Source)
	return source
}

// line returns the line at a position, or the last one if the position is past the end.
func (s *sources) line(at token.Position) (text string, clamped token.Position) {
	var whole string
	if source := s.find(at.Filename); source != nil {
		whole = source.Code
	}
	lines := strings.Split(strings.TrimRight(whole, " \t\r\n"), "\n")
	if at.Line > len(lines) || at.Line < 1 {
		at.Line, at.Column = len(lines), len(lines[len(lines)-1])+1
	}
	return strings.TrimRight(lines[at.Line-1], "\r"), at
}

func (s *sources) compileError(err error) *Error {
	failure, ok := errors.AsType[*check.Error](err)
	if !ok {
		return newError("CompileError", []string{err.Error()})
	}
	var lines []string
	for _, problem := range failure.Problems {
		text, at := s.line(problem.Position)
		problem.Position = at
		before := expandTabs(text[:min(max(at.Column-1, 0), len(text))])
		lines = append(lines, problem.String(), "    "+expandTabs(text), "    "+strings.Repeat(" ", uniseg.StringWidth(before))+"^")
		if problem.Hint != "" {
			lines = append(lines, "  hint: "+problem.Hint)
		}
	}
	return newError("CompileError", lines)
}

func expandTabs(text string) string { return strings.ReplaceAll(text, "\t", "    ") }

func (s *sources) runError(failure *rt.Failure) *Error {
	lines := []string{failure.Message}
	for _, entry := range rt.Abridge(failure.Stack) {
		lines = append(lines, "  "+entry.String())
		if entry.Position.IsValid() {
			text, _ := s.line(entry.Position)
			lines = append(lines, "      "+strings.TrimSpace(text))
		}
	}
	if failure.Background {
		lines = append(lines, "  in a goroutine other than the cell's own")
	}
	return newError(string(failure.Kind), lines)
}
