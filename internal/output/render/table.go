package render

import (
	"fmt"
	"html"
	"strings"

	"github.com/rivo/uniseg"

	"github.com/sluice/sluice/internal/output/mime"
)

// A table is a grid of one-line cells, with a summary that states its size.
type table struct {
	columns []column
	rows    [][]string
	notes   []string // A line under each row, if there are any.
	summary string
}

type column struct {
	name  string
	right bool // aligned to the right
}

func (t table) bundle() mime.Bundle {
	b := mime.Plain(t.text())
	b.Data[mime.HTML] = []byte(t.html())
	return b
}

func (t table) header() []string {
	names := make([]string, len(t.columns))
	for i, c := range t.columns {
		names[i] = c.name
	}
	return names
}

func (t table) text() string {
	if len(t.columns) == 0 {
		return t.summary
	}
	widths := make([]int, len(t.columns))
	for _, row := range append([][]string{t.header()}, t.rows...) {
		for i, cell := range row {
			widths[i] = max(widths[i], uniseg.StringWidth(cell))
		}
	}
	rule := make([]string, len(widths))
	for i, width := range widths {
		rule[i] = strings.Repeat("─", width)
	}
	var out strings.Builder
	out.WriteString(t.line(t.header(), widths) + "\n" + t.line(rule, widths) + "\n")
	for i, row := range t.rows {
		out.WriteString(t.line(row, widths) + "\n")
		for _, line := range t.note(i) {
			out.WriteString("    " + line + "\n")
		}
	}
	return out.String() + t.summary
}

func (t table) line(row []string, widths []int) string {
	padded := make([]string, len(row))
	for i, cell := range row {
		padding := strings.Repeat(" ", widths[i]-uniseg.StringWidth(cell))
		if t.columns[i].right {
			padded[i] = padding + cell
		} else {
			padded[i] = cell + padding
		}
	}
	return strings.TrimRight(strings.Join(padded, "  "), " ")
}

// Tables leave their colours to the theme, and are styled only inline, since an untrusted notebook loses style sheets.
// The classes keep MathJax from reading dollar signs in the data as formulas.
const (
	tableStart   = `<div class="tex2jax_ignore mathjax_ignore">`
	tableElement = `<table style="margin:0;border-collapse:collapse">`
	textStyle    = "text-align:left;white-space:pre-wrap"
)

func (t table) html() string {
	var out strings.Builder
	out.WriteString(tableStart)
	if len(t.columns) > 0 {
		out.WriteString(`<div style="max-height:32em;overflow:auto">` + tableElement + "\n<thead>")
		t.htmlRow(&out, "<tr>", "th", t.header())
		out.WriteString("</thead>\n<tbody>\n")
		for i, row := range t.rows {
			t.htmlRow(&out, t.rowStart(i), "td", row)
			if note := t.note(i); note != nil {
				fmt.Fprintf(&out, `%s<td></td><td colspan="%d" style="%s;padding-top:0;opacity:0.75">%s</td></tr>`+"\n",
					t.rowStart(i), max(1, len(row)-1), textStyle, html.EscapeString(strings.Join(note, "\n")))
			}
		}
		out.WriteString("</tbody></table></div>\n")
	}
	fmt.Fprintf(&out, `<div style="padding:0.3em 0.6em;opacity:0.75"><small>%s</small></div></div>`, html.EscapeString(t.summary))
	return out.String()
}

// rowStart stripes a table with notes itself, because the theme's stripes would part each row from its note.
func (t table) rowStart(row int) string {
	switch {
	case len(t.notes) == 0:
		return "<tr>"
	case row%2 == 0:
		return `<tr style="background-color:transparent">`
	}
	return `<tr style="background-color:rgba(128,128,128,0.12)">`
}

func (t table) htmlRow(out *strings.Builder, start, element string, row []string) {
	out.WriteString(start)
	for i, cell := range row {
		style := textStyle
		if t.columns[i].right {
			style = "text-align:right;white-space:nowrap"
		}
		fmt.Fprintf(out, `<%s style="%s">%s</%[1]s>`, element, style, html.EscapeString(cell))
	}
	out.WriteString("</tr>\n")
}
