package render

import (
	"reflect"
	"strings"

	"github.com/sluice/sluice/internal/output/mime"
)

// A digest is shown as a table that it lays out itself: a slice of structs, a note under each, and a summary.
type digest interface {
	DisplayTable() (rows any, notes []string, summary string)
}

func digestTable(d digest) table {
	rows, notes, summary := d.DisplayTable()
	list := reflect.ValueOf(rows)
	t, ok := tabulate(list)
	switch {
	case !ok || t.rows == 0:
		return table{summary: mime.Line(summary)}
	case t.rows < reflect.Indirect(list).Len():
		summary += "; " + t.summary
	}
	t.notes, t.summary = notes, mime.Line(summary)
	return t
}

// note returns the lines under a row.
func (t table) note(row int) (lines []string) {
	if row < len(t.notes) {
		for line := range strings.Lines(t.notes[row]) {
			lines = append(lines, mime.Line(strings.TrimSuffix(line, "\n")))
		}
	}
	return lines
}
