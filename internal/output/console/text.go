package console

import (
	"os"
	"regexp"
	"strings"
	"unicode"

	"github.com/rivo/uniseg"
	"golang.org/x/term"
)

// Style is the parameters of a colour or emphasis. Only the terminal's own palette is used, so its theme applies.
type Style string

// The styles in use.
const (
	Plain   Style = ""
	Bold    Style = "1"
	Faint   Style = "2"
	Reverse Style = "7"
	Red     Style = "31"
	BoldRed Style = "1;31"
	Green   Style = "32"
	Yellow  Style = "33"
	Magenta Style = "35"
	Cyan    Style = "36"
)

const reset = "\x1b[0m"

var styleCode = regexp.MustCompile("\x1b\\[[0-9;]*m")

// Paint styles one line of text.
func (s Style) Paint(text string) string {
	if s == Plain || text == "" {
		return text
	}
	return "\x1b[" + string(s) + "m" + text + reset
}

// Unpaint removes all styles.
func Unpaint(text string) string { return styleCode.ReplaceAllString(text, "") }

// Width counts the columns that a line takes. It may be painted.
func Width(line string) int { return uniseg.StringWidth(Unpaint(line)) }

// Columns returns the width that a line printed on a file may have, or 0 if the file is not a terminal.
func Columns(file *os.File) int {
	width, _, err := term.GetSize(int(file.Fd()))
	if err != nil {
		return 0
	}
	return width
}

// Visible replaces the control characters that a terminal would obey, except newlines and tabs, with their symbols.
func Visible(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\n' || r == '\t' || !unicode.IsControl(r):
			return r
		case r < ' ':
			return '␀' + r
		}
		return unicode.ReplacementChar
	}, strings.ReplaceAll(text, "\r\n", "\n"))
}

// Cut makes unpainted text one line of at most width columns, with an ellipsis if some was lost.
func Cut(text string, width int) string {
	text = strings.NewReplacer("\n", " ", "\t", "    ").Replace(Visible(text))
	if uniseg.StringWidth(text) <= width {
		return text
	}
	if width < 1 {
		return ""
	}
	end := 0
	for g := uniseg.NewGraphemes(text); g.Next() && g.Width() < width; width -= g.Width() {
		_, end = g.Positions()
	}
	return text[:end] + "…"
}
