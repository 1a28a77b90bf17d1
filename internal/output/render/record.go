package render

import (
	"fmt"
	"html"
	"reflect"
	"strings"
)

// recordHTML lays out a struct, or a pointer to one, with a row for each field. It reports false for anything else,
// and for a struct that would lose part of what its text shows.
func recordHTML(v reflect.Value) (string, bool) {
	if !v.IsValid() || isNilPointer(v) || formatsItself(v.Type()) {
		return "", false
	}
	sources := fieldSources(v.Type())
	if len(sources) < 2 || len(sources) > maxColumns {
		return "", false
	}
	b := newTableBuilder(sources)
	var out strings.Builder
	out.WriteString(tableStart + tableElement + "<tbody>\n")
	for i, cell := range b.cells(v) {
		fmt.Fprintf(&out, `<tr><th style="text-align:left">%s</th><td style="%s">%s</td></tr>`+"\n",
			html.EscapeString(sources[i].name), textStyle, html.EscapeString(cell))
	}
	return out.String() + "</tbody></table></div>", !b.cutCells
}
