package render

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"slices"
	"strings"
	"unicode"

	xdraw "golang.org/x/image/draw"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgsvg"

	"github.com/sluice/sluice/internal/output/mime"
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
	// Err says why there is nothing to draw.
	Err error
}

func (f Figure) size() (width, height vg.Length) {
	return vg.Length(f.Width) * pixel, vg.Length(f.Height) * pixel
}

// paint draws on a background of its own, so that the picture reads on any page.
func (f Figure) paint(target vg.CanvasSizer) {
	c := draw.New(target)
	c.SetColor(color.White)
	c.Fill(c.Path())
	f.Draw(c)
}

// PNG draws the figure with two pixels for each CSS pixel.
func (f Figure) PNG() ([]byte, error) {
	c := vgimg.NewWith(vgimg.UseWH(f.size()), vgimg.UseDPI(pngDPI))
	f.paint(rasterCanvas{c})
	return encodePNG(c.Image())
}

// rasterCanvas mends what gonum's own does badly.
type rasterCanvas struct{ *vgimg.Canvas }

// Stroke strokes a long line in short pieces. The rasteriser's time grows with the square of how often one
// path crosses a row of pixels, so a noisy line would take minutes.
func (c rasterCanvas) Stroke(path vg.Path) {
	const long, mostTurns = 256, 6
	if len(path) <= long || slices.ContainsFunc(path[1:], func(step vg.PathComp) bool { return step.Type != vg.LineComp }) {
		c.Canvas.Stroke(path)
		return
	}
	for start := 0; start < len(path)-1; {
		// A piece ends once it has turned back a few times, so a smooth line stays whole and keeps its dashes.
		end := start + 1
		for turns, rising := 0, false; end < len(path)-1 && turns < mostTurns; end++ {
			if rise := path[end+1].Pos.Y - path[end].Pos.Y; rise != 0 && (rise > 0) != rising {
				turns, rising = turns+1, !rising
			}
		}
		c.Canvas.Stroke(append(vg.Path{{Type: vg.MoveComp, Pos: path[start].Pos}}, path[start+1:end+1]...))
		start = end
	}
}

// shade dims a picture on a dark page. Inverting it would reverse what darker and lighter stand for.
const shade = `<style>@media (prefers-color-scheme: dark) { .sluice-shade { opacity: 0.22 } }</style>
<rect class="sluice-shade" width="100%" height="100%" fill="black" opacity="0" pointer-events="none"/>
`

// SVG draws the figure as a complete SVG document.
func (f Figure) SVG() ([]byte, error) {
	c := &measuredCanvas{Canvas: vgsvg.New(f.size())}
	f.paint(c)
	var out strings.Builder
	if _, err := c.WriteTo(&out); err != nil {
		return nil, err
	}
	// Few systems other than Linux have the Liberation fonts; these have the same metrics. Text in the figure cannot
	// match, because its quotes and brackets are escaped.
	additions := strings.NewReplacer(
		"</svg>", shade+"</svg>",
		`"font-family:Liberation Sans;`, `"font-family:Liberation Sans,Arial,Helvetica,sans-serif;`,
		`"font-family:Liberation Serif;`, `"font-family:Liberation Serif,Times New Roman,serif;`,
		`"font-family:Liberation Mono;`, `"font-family:Liberation Mono,Courier New,monospace;`,
	)
	return []byte(mime.Lines(c.withWidths(additions.Replace(out.String())))), nil
}

// measuredCanvas remembers the width of each piece of text, so that a browser which has to use another font keeps the
// text within the room that was left for it.
type measuredCanvas struct {
	*vgsvg.Canvas
	widths []vg.Length // Zero where the measure is not to be trusted.
}

func (c *measuredCanvas) FillString(face font.Face, at vg.Point, text string) {
	width := face.Width(text)
	// The font lacks most other scripts, and a browser merges spaces.
	foreign := func(r rune) bool { return r > unicode.MaxLatin1 && r != '…' }
	if strings.ContainsFunc(text, foreign) || text != strings.Join(strings.Fields(text), " ") {
		width = 0
	}
	c.widths = append(c.widths, width)
	c.Canvas.FillString(face, at, text)
}

func (c *measuredCanvas) withWidths(svg string) string {
	parts := strings.SplitAfter(svg, "<text ")
	for i, width := range c.widths {
		if width > 0 && i < len(parts)-1 {
			parts[i] += fmt.Sprintf(`textLength="%.2f" lengthAdjust="spacingAndGlyphs" `, width.Points())
		}
	}
	return strings.Join(parts, "")
}

func (r renderer) figure(f Figure) (b mime.Bundle) {
	// Gonum panics at what it cannot draw, such as zero on a logarithmic axis.
	defer func() {
		if cause := recover(); cause != nil {
			b = r.undrawn(f.Text, errors.New(plain(cause)))
		}
	}()
	if f.Err != nil {
		*r.failure = f.Err
	}
	b = mime.Plain(f.Text)
	if !r.pictures || f.Draw == nil {
		return b
	}
	raster, err := f.PNG()
	if err != nil {
		return r.undrawn(f.Text, err)
	}
	vector, err := f.SVG()
	if err != nil {
		return r.undrawn(f.Text, err)
	}
	b.Data[mime.PNG] = raster
	if len(vector) <= maxSVGBytes {
		b.Data[mime.SVG] = vector
	}
	b.Width, b.Height = f.Width, f.Height
	return b
}

func (r renderer) undrawn(text string, err error) mime.Bundle {
	*r.failure = fmt.Errorf("the picture cannot be drawn: %w", err)
	return mime.Plain(fmt.Sprintf("%s\n(cannot be drawn: %v)", text, err))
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
		return r.undrawn(text, err)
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
	runes := []rune(mime.Line(s))
	if len(runes) > limit {
		return string(runes[:limit-1]) + "…"
	}
	return string(runes)
}
