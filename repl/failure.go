package repl

import (
	"errors"
	"slices"
	"strings"

	"github.com/rivo/uniseg"

	"github.com/sluice/sluice/internal/output/console"
	"github.com/sluice/sluice/session"
)

// fail reports a cell's error. On a screen each message stands out, and quoted code stays as it is.
func (o *output) fail(err error) {
	lines := []string{err.Error()}
	if cellErr, ok := errors.AsType[*session.Error](err); ok && len(cellErr.Traceback) > 0 {
		lines = slices.Clone(cellErr.Traceback)
	}
	screen := o.stderr.screen
	if screen == nil {
		o.stderr.print(strings.Join(lines, "\n") + "\n")
		return
	}
	width, _ := screen.Size()
	for i := 1; i < len(lines); i++ {
		if isCaret(lines[i]) {
			lines[i-1], lines[i] = excerpt(lines[i-1], lines[i], width)
		}
	}
	var report strings.Builder
	for _, line := range lines {
		style := console.Plain
		switch {
		case !strings.HasPrefix(line, " ") || isCaret(line):
			style = console.BoldRed
		case !strings.HasPrefix(line, "   "):
			style = console.Cyan
		}
		report.WriteString(screen.Paint(style, console.Visible(line)) + "\n")
	}
	screen.FreshLine() // The terminal may have echoed Ctrl-C.
	screen.Print(report.String())
}

func isCaret(line string) bool { return strings.TrimLeft(line, " ") == "^" }

// excerpt cuts quoted code down to the part around its caret, which would point at the wrong place if the code wrapped.
func excerpt(code, caret string, width int) (string, string) {
	const lead = "    …"
	column := len(caret) - 1
	if console.Width(code) > width && column > width*3/4 && width > 4*console.Width(lead) {
		for column > width/2 && code != "" {
			var dropped int
			_, code, dropped, _ = uniseg.FirstGraphemeClusterInString(code, -1)
			column -= dropped
		}
		code, column = lead+code, column+console.Width(lead)
	}
	if column >= width-1 {
		return code, strings.Repeat(" ", column) + "^"
	}
	return console.Cut(code, width), strings.Repeat(" ", column) + "^"
}
