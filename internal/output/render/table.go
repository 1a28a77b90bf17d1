package render

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/rivo/uniseg"

	"github.com/sluice/sluice/internal/output/console"
	"github.com/sluice/sluice/internal/output/mime"
)

// A table is a grid of one-line cells, with a summary that states its size.
type table struct {
	columns  []column
	rows     int
	headless bool
	notes    []string // A line under each row, if there are any.
	summary  string
}

type column struct {
	name    string
	kind    columnKind
	cells   []string
	missing []bool // may be nil
}

type columnKind int

const (
	words   columnKind = iota // the only kind that is cut or wrapped to fit
	figures                   // aligned to the right
	moments
	histogram
)

func (t table) bundle() mime.Bundle {
	b := mime.Plain(t.text(0))
	b.Data[mime.HTML], b.Fit = []byte(t.html()), t.text
	return b
}

const (
	columnGap  = "  "
	noteIndent = "    "
	// Text is cut to no less than narrowest, to save a table from being split, and to widestSplit if it is split.
	narrowest, widestSplit = 20, 40
)

// text lays the table out for a terminal of some width, or of any if that is 0. Long text is cut first. If that is not
// enough, the columns go on in further blocks, each led by the first.
func (t table) text(width int) string {
	var out strings.Builder
	widths := t.widths(width)
	for i, block := range blocks(widths, width) {
		if i > 0 {
			out.WriteString("\n")
		}
		line := func(cell func(j int) string) {
			cells := make([]string, len(block))
			for k, j := range block {
				cells[k] = t.columns[j].pad(cell(j), widths[j])
			}
			out.WriteString(strings.TrimRight(strings.Join(cells, columnGap), " ") + "\n")
		}
		if !t.headless {
			line(func(j int) string { return t.columns[j].name })
			line(func(j int) string { return strings.Repeat("─", widths[j]) })
		}
		for row := range t.rows {
			line(func(j int) string { return t.columns[j].cells[row] })
			if note := t.note(row); note != nil && i == 0 {
				wrapped := ansi.Wrap(strings.Join(note, "\n"), width-len(noteIndent), "")
				out.WriteString(noteIndent + strings.ReplaceAll(wrapped, "\n", "\n"+noteIndent) + "\n")
			}
		}
	}
	return out.String() + ansi.Wrap(t.summary, width, "")
}

func (c column) width() int {
	width := uniseg.StringWidth(c.name)
	for _, cell := range c.cells {
		width = max(width, uniseg.StringWidth(cell))
	}
	return width
}

func (c column) pad(cell string, width int) string {
	cell = console.Cut(cell, width)
	padding := strings.Repeat(" ", max(0, width-uniseg.StringWidth(cell)))
	if c.kind == figures {
		return padding + cell
	}
	return cell + padding
}

func (t table) widths(room int) []int {
	natural := make([]int, len(t.columns))
	for j, c := range t.columns {
		natural[j] = c.width()
	}
	if room <= 0 {
		return natural
	}
	cutTo := func(limit int) []int {
		widths := slices.Clone(natural)
		for j, c := range t.columns {
			if widths[j] = min(widths[j], room); c.kind == words {
				widths[j] = min(widths[j], limit)
			}
		}
		return widths
	}
	for limit := room; limit >= narrowest; limit-- {
		if widths := cutTo(limit); len(blocks(widths, room)) <= 1 {
			return widths
		}
	}
	return cutTo(max(1, min(widestSplit, (room-len(columnGap))/2)))
}

// blocks deals columns into runs that each fit the room.
func blocks(widths []int, room int) (runs [][]int) {
	used := 0
	for j, width := range widths {
		switch last := len(runs) - 1; {
		case j > 0 && (room <= 0 || used+len(columnGap)+width <= room):
			runs[last], used = append(runs[last], j), used+len(columnGap)+width
		case j > 0 && widths[0]+len(columnGap)+width <= room:
			runs, used = append(runs, []int{0, j}), widths[0]+len(columnGap)+width
		default:
			runs, used = append(runs, []int{j}), width
		}
	}
	return runs
}
