package render

import (
	"fmt"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg/draw"

	"github.com/sluice/sluice/internal/output/mime"
)

func plotFigure(p *plot.Plot) Figure {
	text := "plot"
	if p.Title.Text != "" {
		text += fmt.Sprintf(" %q", p.Title.Text)
	}
	if p.X.Min <= p.X.Max && p.Y.Min <= p.Y.Max {
		text += ": " + axisText("x", p.X) + ", " + axisText("y", p.Y)
	} else {
		text += " (empty)"
	}
	return Figure{Width: 640, Height: 400, Text: text, Draw: func(c draw.Canvas) {
		if p.BackgroundColor != nil {
			c.SetColor(p.BackgroundColor)
			c.Fill(c.Path())
		}
		// Drawing settles the ranges of the axes, which would distort data added in a later cell.
		scratch := *p
		scratch.BackgroundColor = nil
		const margin = 12 * pixel
		scratch.Draw(draw.Crop(c, margin, -margin, margin, -margin))
	}}
}

// maxTiles bounds the rows, and the columns, of a grid of plots.
const maxTiles = 6

// tiledFigure draws rows of plots. A nil one leaves its place empty.
func tiledFigure(plots [][]*plot.Plot) Figure {
	var texts []string
	figures, columns, cut := make([][]Figure, min(len(plots), maxTiles)), 0, len(plots) > maxTiles
	for i := range figures {
		figures[i] = make([]Figure, min(len(plots[i]), maxTiles))
		columns, cut = max(columns, len(figures[i])), cut || len(plots[i]) > maxTiles
		for j := range figures[i] {
			if plots[i][j] != nil {
				figures[i][j] = plotFigure(plots[i][j])
				texts = append(texts, figures[i][j].Text)
			}
		}
	}
	if texts == nil {
		return Figure{Text: "no plots"}
	}
	if cut {
		return Figure{Text: fmt.Sprintf("%s\n(cut short: only %d rows of %[2]d plots can be drawn together)", strings.Join(texts, "\n"), maxTiles)}
	}
	return Figure{Width: max(640, 320*columns, min(460*columns, 920)), Height: 300 * len(figures), Text: strings.Join(texts, "\n"), Draw: func(c draw.Canvas) {
		for i, row := range figures {
			for j, f := range row {
				if f.Draw != nil {
					f.Draw(draw.Tiles{Rows: len(figures), Cols: columns}.At(c, j, i))
				}
			}
		}
	}}
}

func axisText(name string, a plot.Axis) string {
	if a.Label.Text != "" {
		name = mime.Line(a.Label.Text)
	}
	return fmt.Sprintf("%s from %.6g to %.6g", name, a.Min, a.Max)
}
