package console

import (
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/term"

	"github.com/sluice/sluice/internal/output/mime"
)

// Progress draws progress displays as bars that fold to one line. Where the file is not a terminal that can move its
// cursor, it writes only that line. Any goroutine may call its methods.
type Progress struct {
	file   *os.File
	screen *Screen // nil if there are no bars
}

// NewProgress draws on w, which is usually standard error.
func NewProgress(w *os.File) *Progress {
	p := &Progress{file: w}
	if Capable(w) {
		p.screen = NewScreen(w)
	}
	return p
}

// Screen returns the screen that has the bars, or nil if there are none.
func (p *Progress) Screen() *Screen { return p.screen }

// Show draws a state of a progress display. It ignores other bundles.
func (p *Progress) Show(b mime.Bundle) {
	if b.Progress == nil {
		return
	}
	state := *b.Progress
	last := Visible(strings.TrimSpace(string(b.Data[mime.Text])))
	switch {
	case p.screen == nil && state.Done:
		fmt.Fprintln(p.file, last)
	case p.screen == nil:
	case state.Done:
		p.screen.Fold(b.ID, p.screen.Paint(Faint, last)+"\n")
	default:
		p.screen.Set(b.ID, func(width int) []string { return p.bar(state, width) })
	}
}

// Print writes text to w. If that is the terminal, the text goes above the bars.
func (p *Progress) Print(w *os.File, text string) {
	if p.screen != nil && term.IsTerminal(int(w.Fd())) {
		p.screen.Print(text)
	} else {
		_, _ = io.WriteString(w, text)
	}
}

// Clear takes the bars away, until their next states, so that the terminal can be written to directly.
func (p *Progress) Clear() {
	if s := p.screen; s != nil {
		s.change(func() {
			s.blocks = nil
			if s.waiting != "" {
				s.freshLine()
			}
		})
	}
}

// bar puts the detail on a row of its own if it does not fit beside the bar.
func (p *Progress) bar(state mime.Progress, width int) []string {
	fraction := 0.0
	if state.Fraction > 0 { // NaN is not.
		fraction = min(state.Fraction, 1)
	}
	percent := fmt.Sprintf("%3d%%", int(100*fraction))
	title := Cut(state.Title, width/3)
	cells := min(20, width-Width(title)-len(percent)-2)
	if cells < 1 {
		return []string{Cut(strings.TrimSpace(percent), width)}
	}
	done := int(fraction * float64(cells))
	row := fmt.Sprintf("%s %s%s %s", p.screen.Paint(Bold, title),
		p.screen.Paint(Green, strings.Repeat("█", done)), p.screen.Paint(Faint, strings.Repeat("░", cells-done)), percent)
	switch detail := Cut(state.Detail, width-2); {
	case detail == "":
		return []string{row}
	case Width(row)+2+Width(detail) <= width:
		return []string{row + "  " + detail}
	default:
		return []string{row, "  " + detail}
	}
}
