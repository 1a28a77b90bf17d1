// Package display shows values as tables, charts and text.
//
// In a cell the value of the final expression is shown by itself; [Show] does the same anywhere else. A slice of
// structs or a map becomes a table. Gonum matrices and plots, and images, have their own forms. A huge or cyclic value
// is cut short, saying so.
//
// [Line], [Scatter], [Bar], [Histogram] and [HeatMap] chart slices, maps, matrices and small RDDs in one line.
// [Markdown] and [HTML] are displayed formatted, and [Live] makes a display that changes in place.
//
// Strings are not quoted, unless they are empty. A nested pointer to a struct that holds a mutex shows as an address. A map
// can be shown while a goroutine writes it, and its entries are then from slightly different moments.
//
// # Tables
//
// Each field is a column, unexported ones too, and so is each field of a struct inside, as in a pair or a join. A column
// of numbers has one count of decimals, at most six, and a column of times is as short as they all allow. A nil or an
// absent [engine.Optional] is "—". Struct tags change a column:
//
//	display:"-"          // leaves it out
//	display:"bytes"      // shows a number as "1.2 MB", in powers of 1000
//	display:"histogram"  // draws a slice of counts as small bars
//	heading:"25%"        // names it
//
// # Your own types
//
// A type chooses how it is shown by having any of these methods:
//
//	DisplayAs() any          // show this value instead, such as a slice of rows or a plot
//	DisplayTable() (rows any, notes []string, summary string) // structs, a note under each, and a last line
//	DisplayText() string     // the text form; without it, Error or String
//	DisplayHTML() string     // used as it is, so escape any data in it
//	DisplayMarkdown() string
//	DisplaySVG() string      // an untrusted notebook skips it and LaTeX needs Inkscape for it, so give a PNG too
//	DisplayPNG() []byte
//
// These apply to the displayed value itself. Inside a table or a slice, a value is formatted by Error or String.
package display

import (
	"fmt"
	"os"
	"strings"

	"github.com/sluice/sluice/internal/host"
	"github.com/sluice/sluice/internal/output/console"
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
	fmt.Println(strings.TrimSuffix(render.TextWithin(v, console.Columns(os.Stdout)), "\n"))
}

// rendered fails the calling cell, if there is one, for a picture that cannot be drawn.
func rendered(v any) mime.Bundle {
	b, err := render.Values(v)
	if cell := host.Current(); cell != nil && err != nil {
		cell.Fail(err)
	}
	return b
}
