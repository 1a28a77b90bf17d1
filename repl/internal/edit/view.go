package edit

import (
	"iter"
	"strings"

	"github.com/rivo/uniseg"

	"github.com/sluice/sluice/internal/output/console"
)

const tabWidth = 4

type painter func(console.Style, string) string

// view is the input at one moment.
type view struct {
	paint              painter
	prompt, code       string
	cursor             int
	markStart, markEnd int
	// footer, if set, gives at most height rows to show under the input.
	footer func(paint painter, width, height int) []string
	// scroll is the first row shown of an input taller than the screen. It carries over from view to view.
	scroll *int
}

// glyph is what one character looks like, and the range of bytes that it stands for.
type glyph struct {
	text               string
	offset, end, width int
}

func glyphs(line string) iter.Seq[glyph] {
	return func(yield func(glyph) bool) {
		column := 0
		for clusters := uniseg.NewGraphemes(line); clusters.Next(); {
			g := glyph{text: clusters.Str(), width: clusters.Width()}
			g.offset, g.end = clusters.Positions()
			if g.text == "\t" {
				g.width = tabWidth - column%tabWidth
				g.text = strings.Repeat(" ", g.width)
			} else if g.width == 0 {
				g.text = console.Visible(g.text)
				g.width = console.Width(g.text)
			}
			if column += g.width; !yield(g) {
				return
			}
		}
	}
}

// frame lays the input out for a screen, with the cursor in sight.
func (v view) frame(width, height int) console.Frame {
	var footer []string
	if v.footer != nil {
		footer = v.footer(v.paint, width, height/2)
	}
	f := v.layout(width)
	room := max(height-len(footer), 1)
	top := min(max(*v.scroll, f.Row-room+1), f.Row, max(len(f.Rows)-room, 0))
	*v.scroll = top
	f.Rows, f.Row = append(f.Rows[top:min(top+room, len(f.Rows))], footer...), f.Row-top
	return f
}

// echo is the input as it stays on the screen. The terminal wraps it, so that a long line can be copied whole.
func (v view) echo() string {
	const unlimited = 1 << 30
	v.markStart, v.markEnd = 0, 0
	return strings.Join(v.layout(unlimited).Rows, "\n")
}

func (v view) layout(width int) (f console.Frame) {
	first, later := v.prompt, strings.Repeat(" ", max(len(v.prompt)-4, 0))+"... "
	if width < 2*len(first)+tabWidth {
		first, later = ">", " "
	}
	margin := len(first)
	styles := highlight(v.code)
	row := rowBuilder{paint: v.paint}
	start := 0
	for line := range strings.SplitSeq(v.code, "\n") {
		if start == 0 {
			row.begin(v.paint(console.Green, first), margin)
		} else {
			row.begin(v.paint(console.Faint, later), margin)
		}
		for g := range glyphs(line) {
			if row.column+g.width > width && row.column > margin {
				f.Rows = append(f.Rows, row.end())
				row.begin(strings.Repeat(" ", margin), margin)
			}
			at := start + g.offset
			if at <= v.cursor && v.cursor < start+g.end {
				f.Row, f.Column = len(f.Rows), row.column
			}
			if v.markStart <= at && at < v.markEnd {
				row.add(g, console.Reverse)
			} else {
				row.add(g, styles[at])
			}
		}
		if start += len(line) + 1; v.cursor == start-1 {
			f.Row, f.Column = len(f.Rows), row.column
		}
		f.Rows = append(f.Rows, row.end())
	}
	return f
}

// rowBuilder paints each run of one style once.
type rowBuilder struct {
	paint        painter
	painted, run []byte
	style        console.Style
	column       int
}

func (r *rowBuilder) begin(margin string, width int) {
	r.painted, r.column = append(r.painted[:0], margin...), width
}

func (r *rowBuilder) add(g glyph, style console.Style) {
	if style != r.style {
		r.endRun()
	}
	r.run, r.style, r.column = append(r.run, g.text...), style, r.column+g.width
}

func (r *rowBuilder) endRun() {
	r.painted, r.run = append(r.painted, r.paint(r.style, string(r.run))...), r.run[:0]
}

func (r *rowBuilder) end() string {
	r.endRun()
	return string(r.painted)
}
