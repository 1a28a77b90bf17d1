// Package console draws on a terminal: text that scrolls, and below it rows that change, such as progress bars and
// the input being edited.
package console

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"

	"golang.org/x/term"
)

const (
	saveCursor    = "\x1b7"
	restoreCursor = "\x1b8"
	index         = "\x1bD" // down a row in the same column, scrolling at the bottom
	eraseBelow    = "\r\x1b[J"
	eraseRight    = "\x1b[K"
	hideCursor    = "\x1b[?25l"
	showCursor    = "\x1b[?25h"
)

// Capable reports whether f is a terminal that can move its cursor.
func Capable(f *os.File) bool {
	return term.IsTerminal(int(f.Fd())) && os.Getenv("TERM") != "dumb" && enableEscapes(f)
}

// Frame is the input being edited, as rows narrower than the screen, and the place of the cursor in them.
type Frame struct {
	Rows        []string
	Row, Column int
}

// block is some rows that can change.
type block struct {
	id   string
	rows func(width int) []string
}

// Screen owns a terminal. Any goroutine may call its methods.
type Screen struct {
	file   *os.File
	size   func() (width, height int)
	colour bool

	mu      sync.Mutex
	out     []byte
	midLine bool   // the scrolling text has an unfinished line
	waiting string // whole lines that wait for the end of that one
	held    string // an unfinished line that came during editing
	blocks  []block
	editor  func(width, height int) Frame
	drawn   Frame
	below   bool // what was drawn starts on the row under the cursor
}

// NewScreen takes a terminal that is Capable, with its cursor at the start of a line.
func NewScreen(f *os.File) *Screen {
	fd := int(f.Fd())
	return &Screen{file: f, colour: os.Getenv("NO_COLOR") == "", size: func() (int, int) {
		if width, height, err := term.GetSize(fd); err == nil && width > 0 && height > 0 {
			return width, height
		}
		return 80, 24
	}}
}

// Size returns the columns and rows.
func (s *Screen) Size() (width, height int) { return s.size() }

// Paint styles text, unless NO_COLOR is set.
func (s *Screen) Paint(style Style, text string) string {
	if !s.colour {
		return text
	}
	return style.Paint(text)
}

// change takes away the rows that can change, calls f and draws them again, all in one write so that nothing flickers.
func (s *Screen) change(f func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.erase()
	f()
	s.draw()
	s.flush()
}

func (s *Screen) flush() {
	if len(s.out) > 0 {
		_, _ = s.file.Write(s.out) // There is nowhere to report a lost terminal.
		s.out = s.out[:0]
	}
}

func (s *Screen) put(texts ...string) {
	for _, text := range texts {
		s.out = append(s.out, text...)
	}
}

// Print adds to the scrolling text.
func (s *Screen) Print(text string) { s.change(func() { s.print(text) }) }

func (s *Screen) print(text string) {
	if s.editor != nil {
		text = s.held + text
		end := strings.LastIndexByte(text, '\n') + 1
		const mostHeld = 4096
		if len(text)-end > mostHeld {
			text, end = text+"\n", len(text)+1
		}
		// The terminal is raw, so a newline alone would stay in its column.
		s.put(strings.ReplaceAll(text[:end], "\n", "\r\n"))
		s.held = text[end:]
		return
	}
	if line, rest, ended := strings.Cut(text, "\n"); ended && s.waiting != "" {
		text, s.waiting = line+"\n"+s.waiting+rest, ""
	}
	if text != "" {
		s.put(text)
		s.midLine = !strings.HasSuffix(text, "\n")
	}
}

// PrintLines adds whole lines to the scrolling text, starting on a new one.
func (s *Screen) PrintLines(lines string) {
	s.change(func() {
		if s.midLine {
			s.freshLine()
		}
		s.printAround(lines)
	})
}

// printAround prints whole lines without splitting an unfinished one.
func (s *Screen) printAround(lines string) {
	if s.midLine {
		s.waiting += lines
		return
	}
	held := s.held
	s.held = ""
	s.print(lines + held)
}

// FreshLine moves to the start of a line, even after text that the screen did not see, such as the echo of keys.
func (s *Screen) FreshLine() { s.change(s.freshLine) }

// A screen's width of spaces wraps to the next row unless the cursor was in the first column.
func (s *Screen) freshLine() {
	width, _ := s.size()
	s.put(strings.Repeat(" ", width), "\r", eraseRight, s.waiting)
	s.midLine, s.waiting = false, ""
}

// Set shows rows under the scrolling text, in place of any that have the same id. They must fit the width given.
func (s *Screen) Set(id string, rows func(width int) []string) {
	s.change(func() {
		if i := slices.IndexFunc(s.blocks, func(b block) bool { return b.id == id }); i >= 0 {
			s.blocks[i].rows = rows
		} else {
			s.blocks = append(s.blocks, block{id, rows})
		}
	})
}

// Fold replaces the rows set under id with lines of scrolling text, which may be none.
func (s *Screen) Fold(id, lines string) {
	s.change(func() {
		s.blocks = slices.DeleteFunc(s.blocks, func(b block) bool { return b.id == id })
		s.printAround(lines)
	})
}

// Edit shows the input at the bottom. The function is called again at each change, from any goroutine.
func (s *Screen) Edit(editor func(width, height int) Frame) {
	s.change(func() {
		if s.editor == nil {
			s.freshLine()
		}
		s.editor = editor
	})
}

// EndEdit replaces the input with lines of scrolling text.
func (s *Screen) EndEdit(lines string) {
	s.change(func() {
		if s.held != "" {
			s.print("\n")
		}
		s.print(lines)
		s.editor = nil
	})
}

// Redraw fits the rows that can change to a new size.
func (s *Screen) Redraw() { s.change(func() {}) }

// Wipe empties the screen of scrolling text.
func (s *Screen) Wipe() { s.change(func() { s.put("\x1b[H\x1b[2J") }) }

// Control sends a sequence that neither prints nor moves the cursor.
func (s *Screen) Control(sequence string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.put(sequence)
	s.flush()
}

func (s *Screen) erase() {
	switch {
	case len(s.drawn.Rows) == 0:
	case s.below:
		s.put(saveCursor, move(1, 'B'), eraseBelow, restoreCursor)
	default:
		// A terminal that has been made narrower has wrapped the rows again.
		width, _ := s.size()
		up := s.drawn.Column / width
		for _, row := range s.drawn.Rows[:s.drawn.Row] {
			up += max(Width(row)-1, 0)/width + 1
		}
		// The first row is erased alone, since tmux takes erasing from the top corner as a cue to save the screen.
		s.put(move(up, 'A'), "\r", eraseRight, saveCursor, move(1, 'B'), eraseBelow, restoreCursor)
	}
	s.drawn = Frame{}
}

// draw leaves the cursor in the input or, if there is none, where the scrolling text goes on.
func (s *Screen) draw() {
	if s.editor == nil && len(s.blocks) == 0 && s.waiting == "" {
		return
	}
	width, height := s.size()
	width = max(width-1, 1) // Terminals differ on what writing in the last column does.
	var input Frame
	if s.editor != nil {
		input = s.editor(width, height)
	}
	var rows []string
	for line := range strings.Lines(s.waiting + s.held[strings.LastIndexByte(s.held, '\r')+1:]) {
		rows = append(rows, Cut(Unpaint(strings.TrimSuffix(line, "\n")), width))
	}
	for _, b := range s.blocks {
		rows = append(rows, b.rows(width)...)
	}
	// A row that scrolls off the top could not be erased.
	rows = rows[max(len(rows)-max(height-1-len(input.Rows), 0), 0):]
	s.drawn, s.below = Frame{Rows: append(rows, input.Rows...)}, s.midLine
	if s.editor != nil {
		s.drawn.Row, s.drawn.Column = len(rows)+input.Row, input.Column
	}
	n, text := len(s.drawn.Rows), strings.Join(s.drawn.Rows, "\r\n")
	switch {
	case n == 0:
	case s.below:
		s.put(strings.Repeat(index, n), move(n, 'A'), saveCursor, "\r\n", text, restoreCursor)
	default:
		s.put(hideCursor, text, "\r", move(n-1-s.drawn.Row, 'A'), move(s.drawn.Column, 'C'), showCursor)
	}
}

func move(n int, direction byte) string {
	if n == 0 {
		return ""
	}
	return fmt.Sprintf("\x1b[%d%c", n, direction)
}
