package edit

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/sluice/sluice/internal/output/console"
)

const menuHeight = 10

// menu is an open list of completions.
type menu struct {
	start    int
	typed    string
	matches  []Match
	selected int // -1 until one is chosen
}

// complete indents on leading white space. Elsewhere it types as much as the matches share, and lists them.
func (e *Editor) complete() {
	code, cursor := e.text()
	if strings.Trim(code[lineStart(code, cursor):cursor], blanks) == "" {
		e.insert("\t")
		return
	}
	start, matches := e.config.Complete(code, cursor)
	typed := code[start:cursor]
	if shared := sharedPrefix(matches); len(matches) == 1 || len(shared) > len(typed) {
		e.replace(start, cursor, shared)
		typed = shared
	}
	if len(matches) > 1 {
		e.menu = &menu{start, typed, matches, -1}
	}
}

func sharedPrefix(matches []Match) string {
	if len(matches) == 0 {
		return ""
	}
	shared := matches[0].Text
	for _, m := range matches {
		for !strings.HasPrefix(m.Text, shared) {
			_, size := utf8.DecodeLastRuneInString(shared)
			shared = shared[:len(shared)-size]
		}
	}
	return shared
}

// menuKey reports whether the menu used the key.
func (e *Editor) menuKey(key string) bool {
	m := *e.menu
	_, cursor := e.text()
	r, _ := utf8.DecodeRuneInString(key)
	switch key {
	case tab, down, ctrlN:
		m.selected = (m.selected + 1) % len(m.matches)
	case shiftTab, up, ctrlP:
		m.selected = (max(m.selected, 0) + len(m.matches) - 1) % len(m.matches)
	case escape, ctrlC, ctrlG:
		e.replace(m.start, cursor, m.typed)
		e.menu = nil
		return true
	case enter, ctrlJ:
		e.menu = nil
		return m.selected >= 0
	default:
		if narrows := key == backspace || r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r); !narrows || m.selected >= 0 {
			e.menu = nil
		}
		return false
	}
	e.replace(m.start, cursor, m.matches[m.selected].Text)
	e.menu = &m
	return true
}

// narrowMenu keeps an open menu in step with the word being typed.
func (e *Editor) narrowMenu() {
	m := e.menu
	if m == nil {
		return
	}
	code, cursor := e.text()
	if cursor >= m.start && code[m.start:cursor] == m.typed {
		return
	}
	e.menu = nil
	if start, matches := e.config.Complete(code, cursor); start == m.start && len(matches) > 0 {
		e.menu = &menu{start, code[start:cursor], matches, -1}
	}
}

// rows shows the page that has the selection. A marker, not only a colour, points it out.
func (m *menu) rows(paint painter, width, height int) (rows []string) {
	size := max(min(menuHeight, height-1), 1)
	first := max(m.selected, 0) / size * size
	page := m.matches[first:min(first+size, len(m.matches))]
	widest := 0
	for _, match := range page {
		widest = max(widest, console.Width(match.Text))
	}
	for i, match := range page {
		marker, style := "  ", console.Plain
		if first+i == m.selected {
			marker, style = "> ", console.Reverse
		}
		name := console.Cut(marker+match.Text+strings.Repeat(" ", widest-console.Width(match.Text)), width)
		rows = append(rows, paint(style, name)+paint(console.Faint, console.Cut("  "+match.Detail, width-console.Width(name))))
	}
	if len(page) < len(m.matches) {
		rows = append(rows, paint(console.Faint, console.Cut(fmt.Sprintf("  %d-%d of %d", first+1, first+len(page), len(m.matches)), width)))
	}
	return rows
}
