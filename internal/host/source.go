package host

import (
	"slices"
	"strings"
	"sync/atomic"
)

// Source is the text of a cell as it once ran. It knows what the cell has become since.
type Source struct {
	// Name is such as "cell 3".
	Name, Code string
	// Serial is the same for every run of one cell.
	Serial int

	first *Source
	// latest and deleted are kept in the first.
	latest  atomic.Pointer[Source]
	deleted atomic.Bool
}

// NewSource returns the text of a cell's run. The previous one is nil if it is the first.
func NewSource(name, code string, serial int, previous *Source) *Source {
	s := &Source{Name: name, Code: code, Serial: serial}
	if s.first = s; previous != nil {
		s.first = previous.first
	}
	s.first.latest.Store(s)
	s.first.deleted.Store(false)
	return s
}

// Delete says that the cell has left its notebook.
func (s *Source) Delete() { s.first.deleted.Store(true) }

// FirstName is the name that the cell had when it first ran.
func (s *Source) FirstName() string { return s.first.Name }

// Line returns a line, counted from 1, without its indentation.
func (s *Source) Line(number int) string {
	for line := range strings.Lines(s.Code) {
		if number--; number == 0 {
			return strings.TrimSpace(line)
		}
	}
	return ""
}

// Now returns where a line is on the screen.
func (s *Source) Now(line int) (name string, number int) {
	latest := s.first.latest.Load()
	switch {
	case s.first.deleted.Load():
		return latest.Name + " (deleted)", line
	case latest.Code == s.Code:
		return latest.Name, line
	}
	text := s.Line(line)
	if was, is := s.find(text), latest.find(text); len(is) > 0 {
		return latest.Name, is[min(max(slices.Index(was, line), 0), len(is)-1)]
	}
	return latest.Name + " (before its edit)", line
}

func (s *Source) find(text string) (numbers []int) {
	for i, line := range strings.Split(s.Code, "\n") {
		if strings.TrimSpace(line) == text {
			numbers = append(numbers, i+1)
		}
	}
	return numbers
}
