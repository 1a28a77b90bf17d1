package display

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/sluice/sluice/internal/format/files"
	"github.com/sluice/sluice/internal/output/mime"
	"github.com/sluice/sluice/internal/output/render"
)

// Chart is a picture that also has a text form. It is shown when it is a cell's value or is passed to [Show].
type Chart struct {
	figure render.Figure
	err    error // why the data cannot be charted

	stretches []stretch // of a chart that Overlay takes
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

// Save writes the chart to a file whose name ends in .png or .svg.
func (c Chart) Save(path string) error {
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
