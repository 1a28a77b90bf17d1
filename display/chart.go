package display

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"gonum.org/v1/plot/vg/draw"

	"github.com/sluice/sluice/internal/format/files"
	"github.com/sluice/sluice/internal/host"
	"github.com/sluice/sluice/internal/output/mime"
	"github.com/sluice/sluice/internal/output/render"
)

// Chart is a picture that also has a text form. It is shown when it is a cell's value or is passed to [Show].
type Chart struct {
	figure render.Figure
	err    error // why the data cannot be charted

	request   *request       // of a one-line chart
	untitled  *render.Figure // of another chart, once Title has put a heading over it
	stretches []stretch      // of a chart that Overlay takes
}

// Title returns the chart with a title. It is the option [Title], for when the data is all the results of a call.
func (c Chart) Title(title string) Chart {
	if c.request != nil || c.figure.Draw == nil {
		return c.with(Title(title))
	}
	const band = 32
	if c.untitled == nil {
		c.untitled = new(c.figure)
	}
	under, title := *c.untitled, render.Label(title, longestCaption)
	c.figure = render.Figure{Width: under.Width, Height: under.Height + band, Text: title + "\n" + under.Text, Draw: func(canvas draw.Canvas) {
		page{canvas}.text(bold(20, ink), margin, 30, fitted(bold(20, ink), title, float64(under.Width-2*margin)))
		under.Draw(draw.Crop(canvas, 0, 0, 0, -band*px))
	}}
	return c
}

// XLabel returns the chart with the option [XLabel].
func (c Chart) XLabel(label string) Chart { return c.with(XLabel(label)) }

// YLabel returns the chart with the option [YLabel].
func (c Chart) YLabel(label string) Chart { return c.with(YLabel(label)) }

// Bins returns a histogram with the option [Bins].
func (c Chart) Bins(n int) Chart { return c.with(Bins(n)) }

func (c Chart) with(option any) Chart {
	switch {
	case c.err != nil:
		return c
	case c.request == nil:
		return Chart{err: fmt.Errorf("display: this chart takes no %T; Line, Scatter, Bar, Histogram and HeatMap make those that do", option)}
	}
	r := *c.request
	r.set(option)
	return r.chart()
}

// String returns the chart as text for a terminal.
func (c Chart) String() string {
	if c.err != nil {
		return mime.Lines(c.err.Error())
	}
	return c.figure.Text
}

// DisplayAs makes the chart display itself. The type of the result is not part of the API.
func (c Chart) DisplayAs() any {
	if c.err != nil {
		return render.Figure{Text: c.String(), Err: c.err}
	}
	return c.figure
}

// Err says why the data cannot be charted, or is nil. Displaying such a chart fails the cell.
func (c Chart) Err() error { return c.err }

// Save writes the chart to a file whose name ends in .png or .svg. For a script other than Latin, Greek or
// Cyrillic, a PNG needs a font on this system, and has code points without one; an SVG uses its viewer's fonts.
func (c Chart) Save(path string) (err error) {
	defer host.Mark(&err)
	if c.err != nil {
		return c.err
	}
	if c.figure.Draw == nil {
		return fmt.Errorf("display: cannot save %s: the chart is the zero Chart", path)
	}
	var encode func() ([]byte, error)
	switch strings.ToLower(filepath.Ext(path)) {
	case ".png":
		encode = c.figure.PNG
	case ".svg":
		encode = c.figure.SVG
	default:
		return fmt.Errorf("display: cannot save %s: the name must end in .png or .svg", path)
	}
	data, err := encode()
	if err != nil {
		return fmt.Errorf("display: cannot save %s: %w", path, err)
	}
	return os.WriteFile(files.ExpandHome(path), data, 0o666)
}
