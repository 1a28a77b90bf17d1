// Package site records where a data set was made, persisted or computed.
package site

import (
	"fmt"
	"path"
	"runtime"
	"slices"

	"github.com/sluice/sluice/internal/host"
)

// Site has the user's line and, when a library acted for it, the library's.
type Site struct {
	User    string
	Library string
}

func (s Site) String() string {
	if s.User == "" || s.Library == "" {
		return s.User + s.Library
	}
	return s.Library + " from " + s.User
}

// Mark is a site that has not been looked up yet, which is the costly part.
type Mark struct {
	inCell bool
	cell   string
	line   int
	source *host.Source
	stack  []uintptr
	known  *Site
}

// Known returns the mark of a site that another process has looked up.
func Known(s Site) Mark { return Mark{known: &s} }

// Here marks the calling goroutine's position.
func Here() Mark {
	var stack [32]uintptr
	m := Mark{stack: slices.Clone(stack[:runtime.Callers(2, stack[:])])}
	if cell := host.Current(); cell != nil {
		m.inCell = true
		m.cell, m.line = cell.Position()
		if session, ok := cell.(interface {
			Source(name string) *host.Source
		}); ok {
			m.source = session.Source(m.cell)
		}
	}
	return m
}

func (m Mark) frames(yield func(runtime.Frame) bool) {
	frames := runtime.CallersFrames(m.stack)
	for more := len(m.stack) > 0; more; {
		var frame runtime.Frame
		if frame, more = frames.Next(); !yield(frame) {
			return
		}
	}
}

// Resolve looks the mark up. It names a cell by the number that it has now.
func (m Mark) Resolve() Site {
	if m.source != nil {
		m.cell, m.line = m.source.Now(m.line)
	}
	return m.lookUp()
}

// Stable is Resolve with a name that does not change when the cell runs again.
func (m Mark) Stable() Site {
	if m.source != nil {
		m.cell = m.source.FirstName()
	}
	return m.lookUp()
}

// Source returns the text of a cell's line, or "".
func (m Mark) Source() string {
	if m.source == nil {
		return ""
	}
	return m.source.Line(m.line)
}

// Cell returns the serial number of the cell that has the line, or 0.
func (m Mark) Cell() int {
	if m.source == nil {
		return 0
	}
	return m.source.Serial
}

func (m Mark) lookUp() Site {
	if m.known != nil {
		return *m.known
	}
	var s Site
	if m.cell != "" {
		s.User = fmt.Sprintf("%s:%d", m.cell, m.line)
	}
	for frame := range m.frames {
		line := func() string { return fmt.Sprintf("%s:%d", path.Base(frame.File), frame.Line) }
		name, inLibrary := libraryOf(frame)
		switch {
		case name != "" && s.Library == "":
			s.Library = name + "/" + line()
		case inLibrary || isSluice(frame):
		case m.inCell || packageOf(frame) == "runtime":
			return s
		default:
			s.User = line()
			return s
		}
	}
	return s
}

// InLibrary reports whether a library was acting, even one whose generic code a cell interprets.
func (m Mark) InLibrary() bool {
	if m.known != nil {
		return m.known.Library != ""
	}
	for frame := range m.frames {
		if _, inLibrary := libraryOf(frame); inLibrary {
			return true
		}
	}
	return false
}

func (m Mark) String() string { return m.Resolve().String() }
