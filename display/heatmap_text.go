package display

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/sluice/sluice/internal/output/render"
)

// shade stands for a value where there is no colour.
func shade(span interval, v float64) string {
	if !finite(v) {
		return "?"
	}
	return string([]rune(shades)[slotOf(span.share(v), utf8.RuneCountInString(shades))])
}

// tableLines writes out every name and value of a small matrix, or returns nil if they do not fit.
func (p patches) tableLines(f frame) []string {
	if p.rows > heatTextRows || p.columns > heatTextColumns {
		return nil
	}
	lines := make([]string, 1+p.rows)
	for j := -1; j < p.columns; j++ {
		cells := make([]string, len(lines))
		if j >= 0 {
			cells[0] = f.x.slots.label(j)
		}
		for i := range p.rows {
			if cells[1+i] = f.y.slots.label(i); j >= 0 {
				cells[1+i] = cellText(p.at(i, j)) + " " + strings.Repeat(shade(p.span.padded(0), p.at(i, j)), 2)
			}
		}
		for i, cell := range cells {
			lines[i] += padLeft(cell, widest(cells)) + "  "
		}
	}
	if widest(lines) >= terminalWidth {
		return nil
	}
	if f.xLabel != "" || f.yLabel != "" {
		lines = append(lines, cmp.Or(f.yLabel, "rows")+" down, "+cmp.Or(f.xLabel, "columns")+" across")
	}
	return lines
}

func (p patches) lines(f frame) (lines []string) {
	if lines = p.tableLines(f); lines != nil {
		return lines
	}
	rows, columns := heatTextRows, heatTextColumns
	if f.named && max(p.rows, p.columns) <= mostNames {
		rows, columns = mostNames, mostNames
	}
	coarse := heat{p.rows, p.columns, p.at}.averaged(rows, columns)
	span, width := coarse.span.padded(0), max(1, min(8, heatTextColumns/coarse.columns))
	labels := make([]string, coarse.rows)
	for i := range labels {
		labels[i] = render.Label(f.y.slots.label((i*f.y.slots.len()+coarse.rows-1)/coarse.rows), min(24, terminalWidth-3-coarse.columns))
	}
	if f.yLabel != "" {
		lines = append(lines, f.yLabel)
	}
	for i, label := range labels {
		line := padLeft(label, widest(labels)) + " │"
		for j := range coarse.columns {
			line += strings.Repeat(shade(span, coarse.at(i, j)), width)
		}
		lines = append(lines, line)
	}
	key := fmt.Sprintf("%s %s %s", figureText(coarse.span.low, numbers), shades, figureText(coarse.span.high, numbers))
	if len(coarse.means) < len(p.means) {
		key += ", as means of neighbouring cells"
	}
	// Names have no room under their columns, so they are numbered.
	var listed []string
	if slots := f.x.slots; f.named && slots.len() <= mostNames {
		for j := range slots.len() {
			listed = append(listed, fmt.Sprintf("%d: %s", j, slots.label(j)))
		}
		f.x = slotAxis(indices(slots.len()))
	}
	return slices.Concat(lines, f.ruler(widest(labels), width*coarse.columns), packed(listed), []string{key})
}
