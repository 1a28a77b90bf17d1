package render

import (
	"fmt"
	"html"
	"reflect"
	"strings"
)

// Tables leave their colours to the theme, and are styled only inline, since an untrusted notebook loses style sheets.
// The classes keep MathJax from reading dollar signs in the data as formulas.
const (
	tableStart   = `<div class="tex2jax_ignore mathjax_ignore">`
	tableElement = `<table style="margin:0;border-collapse:collapse">`
	textStyle    = "text-align:left;white-space:pre-wrap"
	// The header needs the page's own background, to hide the rows that pass under it.
	headStyle = "position:sticky;top:0;z-index:1;box-shadow:0 1px rgba(128,128,128,0.6);" +
		"background:var(--jp-layout-color0,var(--vscode-editor-background,Canvas))"
)

func (t table) html() string {
	var out strings.Builder
	out.WriteString(tableStart)
	if len(t.columns) > 0 {
		styles := make([]string, len(t.columns))
		for j, c := range t.columns {
			styles[j] = c.style()
		}
		out.WriteString(`<div style="max-height:32em;overflow:auto">` + tableElement + "\n")
		if !t.headless {
			out.WriteString(`<thead style="` + headStyle + `"><tr>`)
			for j, c := range t.columns {
				fmt.Fprintf(&out, `<th style="%s">%s</th>`, styles[j], html.EscapeString(c.name))
			}
			out.WriteString("</tr>\n</thead>\n")
		}
		out.WriteString("<tbody>\n")
		for i := range t.rows {
			out.WriteString(t.rowStart(i))
			for j, c := range t.columns {
				fmt.Fprintf(&out, `<td style="%s">%s</td>`, styles[j], c.html(i))
			}
			out.WriteString("</tr>\n")
			if note := t.note(i); note != nil {
				fmt.Fprintf(&out, `%s<td></td><td colspan="%d" style="%s;padding-top:0;opacity:0.75">%s</td></tr>`+"\n",
					t.rowStart(i), max(1, len(t.columns)-1), textStyle, html.EscapeString(strings.Join(note, "\n")))
			}
		}
		out.WriteString("</tbody></table></div>\n")
	}
	fmt.Fprintf(&out, `<div style="padding:0.3em 0.6em;opacity:0.75"><small>%s</small></div></div>`, html.EscapeString(t.summary))
	return out.String()
}

// style lets only long text wrap, so that a narrow page scrolls the table and does not crush it.
func (c column) style() string {
	switch {
	case c.kind == figures:
		return "text-align:right;white-space:nowrap;font-variant-numeric:tabular-nums"
	case c.kind == words && c.width() > widestSplit:
		return textStyle + ";min-width:18em"
	}
	return "text-align:left;white-space:pre"
}

func (c column) html(row int) string {
	switch text := c.cells[row]; {
	case c.missing != nil && c.missing[row]:
		return `<span title="missing" style="opacity:0.55">` + text + "</span>"
	case c.kind == histogram:
		return smallBarsHTML(text)
	default:
		return html.EscapeString(text)
	}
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

// recordHTML lays out a struct, or a pointer to one, with a row for each field. It reports false for anything else,
// and for a struct that would lose part of what its text shows.
func recordHTML(v reflect.Value) (string, bool) {
	if !Bare(v).IsValid() || formatsItself(v.Type()) {
		return "", false
	}
	fields := Fields(v.Type())
	if len(fields) < 2 || len(fields) > maxColumns {
		return "", false
	}
	b := newTableBuilder(1)
	b.add(fields, []reflect.Value{v})
	var out strings.Builder
	out.WriteString(tableStart + tableElement + "<tbody>\n")
	for _, c := range b.columns {
		fmt.Fprintf(&out, `<tr><th style="text-align:left">%s</th><td style="%s">%s</td></tr>`+"\n", html.EscapeString(c.name), textStyle, c.html(0))
	}
	return out.String() + "</tbody></table></div>", !b.cutCells
}
