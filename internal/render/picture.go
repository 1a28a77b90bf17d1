package render

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"strings"

	xdraw "golang.org/x/image/draw"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgsvg"

	"github.com/sluice/sluice/internal/mime"
)

const (
	pixel        = vg.Inch / 96 // a CSS pixel
	pngDPI       = 2 * 96       // sharp on dense screens
	maxSVGBytes  = 2 << 20      // beyond this a browser is better off with the PNG
	maxImageSide = 2048         // pixels
)

// Figure is a drawing with a text form.
type Figure struct {
	// Width and Height are in CSS pixels.
	Width, Height int
	// Draw draws on a white canvas. If it is nil the figure has only its text.
	Draw func(draw.Canvas)
	Text string
}

func (f Figure) size() (width, height vg.Length) {
	return vg.Length(f.Width) * pixel, vg.Length(f.Height) * pixel
}

// paint draws on a background of its own, because a picture cannot see the notebook's theme.
func (f Figure) paint(target vg.CanvasSizer) {
	c := draw.New(target)
	c.SetColor(color.White)
	c.Fill(c.Path())
	f.Draw(c)
}

// PNG draws the figure with two pixels for each CSS pixel.
func (f Figure) PNG() ([]byte, error) {
	c := vgimg.NewWith(vgimg.UseWH(f.size()), vgimg.UseDPI(pngDPI))
	f.paint(c)
	return encodePNG(c.Image())
}

// SVG draws the figure as a complete SVG document.
func (f Figure) SVG() ([]byte, error) {
	c := vgsvg.New(f.size())
	f.paint(c)
	var out strings.Builder
	if _, err := c.WriteTo(&out); err != nil {
		return nil, err
	}
	// Few systems other than Linux have the Liberation fonts; these have the same metrics. Text in the figure cannot
	// match, because its quotes are escaped.
	fallbacks := strings.NewReplacer(
		`"font-family:Liberation Sans;`, `"font-family:Liberation Sans,Arial,Helvetica,sans-serif;`,
		`"font-family:Liberation Serif;`, `"font-family:Liberation Serif,Times New Roman,serif;`,
		`"font-family:Liberation Mono;`, `"font-family:Liberation Mono,Courier New,monospace;`,
	)
	return []byte(fallbacks.Replace(out.String())), nil
}

func (r renderer) figure(f Figure) mime.Bundle {
	b := mime.Plain(f.Text)
	if !r.pictures || f.Draw == nil {
		return b
	}
	raster, err := f.PNG()
	if err != nil {
		return undrawn(f.Text, err)
	}
	vector, err := f.SVG()
	if err != nil {
		return undrawn(f.Text, err)
	}
	b.Data[mime.PNG] = raster
	if len(vector) <= maxSVGBytes {
		b.Data[mime.SVG] = vector
	}
	b.Width, b.Height = f.Width, f.Height
	return b
}

func undrawn(text string, err error) mime.Bundle {
	return mime.Plain(fmt.Sprintf("%s\n(cannot be drawn: %v)", text, err))
}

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

func axisText(name string, a plot.Axis) string {
	if a.Label.Text != "" {
		name = visible(a.Label.Text)
	}
	return fmt.Sprintf("%s from %.6g to %.6g", name, a.Min, a.Max)
}

func (r renderer) image(img image.Image) mime.Bundle {
	size := img.Bounds().Size()
	text := fmt.Sprintf("%d×%d image", size.X, size.Y)
	if img.Bounds().Empty() {
		return mime.Plain(text + " (empty)")
	}
	if !r.pictures {
		return mime.Plain(text)
	}
	if longest := max(size.X, size.Y); longest > maxImageSide {
		scale := func(side int) int { return max(1, int(float64(side)*maxImageSide/float64(longest))) }
		small := image.NewRGBA(image.Rect(0, 0, scale(size.X), scale(size.Y)))
		xdraw.ApproxBiLinear.Scale(small, small.Rect, img, img.Bounds(), xdraw.Src, nil)
		img = small
		text += fmt.Sprintf(", shown at %d×%d", small.Rect.Dx(), small.Rect.Dy())
	}
	data, err := encodePNG(img)
	if err != nil {
		return undrawn(text, err)
	}
	b := mime.Plain(text)
	b.Data[mime.PNG] = data
	return b
}

func encodePNG(img image.Image) ([]byte, error) {
	var out bytes.Buffer
	err := png.Encode(&out, img)
	return out.Bytes(), err
}

// Label makes a user's text fit for one line of a figure, of at most limit characters.
func Label(s string, limit int) string {
	// XML has no way to write the last two code points of the basic plane.
	runes := []rune(strings.NewReplacer("\ufffe", `\ufffe`, "\uffff", `\uffff`).Replace(visible(s)))
	if len(runes) > limit {
		return string(runes[:limit-1]) + "…"
	}
	return string(runes)
}

// ByteSize writes a size as a table does, such as "1.2 MB".
func ByteSize(n float64) string { return byteSize(n) }
