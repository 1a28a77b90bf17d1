// Package display shows values as tables, charts and text.
//
// In a cell the value of the final expression is shown by itself; [Show] does the same anywhere else. A slice of
// structs or a map becomes a table. Gonum matrices and plots, and images, have their own forms. A huge or cyclic value
// is cut short, saying so.
//
// [Line], [Scatter], [Bar], [Histogram] and [HeatMap] chart slices, maps and matrices in one line. [Markdown] and [HTML]
// are displayed formatted, and [Live] makes a display that changes in place.
//
// # Tables
//
// A struct field tagged `display:"-"` is left out, and a number tagged `display:"bytes"` is shown as "1.2 MB".
//
// # Your own types
//
// A type chooses how it is shown by having any of these methods:
//
//	DisplayAs() any          // show this value instead, such as a slice of rows or a plot
//	DisplayText() string     // the text form; without it, Error or String
//	DisplayHTML() string     // used as it is, so escape any data in it
//	DisplayMarkdown() string
//	DisplaySVG() string
//	DisplayPNG() []byte
package display

import (
	"fmt"
	"strings"

	"github.com/sluice/sluice/internal/host"
	"github.com/sluice/sluice/internal/output/mime"
	"github.com/sluice/sluice/internal/output/render"
)

// Show displays v under the running cell, and fails the cell if v is a picture that cannot be drawn. In a compiled
// program it prints v's text form on standard output.
func Show(v any) {
	if cell := host.Current(); cell != nil {
		cell.Show(rendered(v))
		return
	}
	fmt.Println(strings.TrimSuffix(render.Text(v), "\n"))
}

// rendered fails the calling cell, if there is one, for a picture that cannot be drawn.
func rendered(v any) mime.Bundle {
	b, err := render.Values(v)
	if cell := host.Current(); cell != nil && err != nil {
		cell.Fail(err)
	}
	return b
}
