package display

import (
	"image/color"
	"math"
	"strconv"
	"time"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/sluice/sluice/internal/output/render"
)

// These stay apart for most kinds of colour blindness, and are dark enough for text on white.
var (
	orange = color.RGBA{0xc8, 0x55, 0x0a, 0xff}
	blue   = color.RGBA{0x2f, 0x6f, 0xb5, 0xff}
	green  = color.RGBA{0x1b, 0x85, 0x6f, 0xff}
	purple = color.RGBA{0x7c, 0x4d, 0xb8, 0xff}

	palette = [...]color.RGBA{orange, blue, green, purple, {0x94, 0x74, 0x00, 0xff}, muted}
)

// A page is a canvas measured in CSS pixels from its top left corner.
type page struct{ canvas draw.Canvas }

type xy struct{ x, y float64 }

type box struct{ left, top, right, bottom float64 }

// figure puts a title over a drawing.
func figure(title string, height float64, paint func(page)) render.Figure {
	return render.Figure{Width: figureWidth, Height: int(math.Ceil(height)), Draw: func(c draw.Canvas) {
		p := page{c}
		p.text(bold(17, ink), margin, 32, title)
		p.line(stroke(faint, 1), xy{margin, headerHeight}, xy{figureWidth - margin, headerHeight})
		paint(p)
	}}
}

// notice is the chart for when there is nothing to show.
func notice(title, reason string) Chart {
	f := figure(title, headerHeight+44, func(p page) {
		p.text(regular(13, muted), margin, headerHeight+26, capitalized(reason))
	})
	f.Text = title + ": " + reason
	return Chart{figure: f}
}

func (p page) at(q xy) vg.Point {
	return vg.Point{X: p.canvas.Min.X + vg.Length(q.x)*px, Y: p.canvas.Max.Y - vg.Length(q.y)*px}
}

// text writes on the baseline y.
func (p page) text(style draw.TextStyle, x, y float64, s string) {
	lift := float64((style.Font.Size - style.FontExtents().Ascent) / px) // which FillText adds
	// FillText aligns by a width that is too small for wide scripts.
	shift := float64(style.XAlign) * (textWidth(style, s) - float64(style.Width(s)/px))
	sin, cos := math.Sincos(style.Rotation)
	p.canvas.FillText(style, p.at(xy{x + shift*cos + lift*sin, y + lift*cos - shift*sin}), s)
}

func (p page) path(points []xy) vg.Path {
	var path vg.Path
	path.Move(p.at(points[0]))
	for _, q := range points[1:] {
		path.Line(p.at(q))
	}
	return path
}

// rounded is like path, but curves each corner.
func (p page) rounded(radius float64, points []xy) vg.Path {
	toward := func(from, to xy) vg.Point {
		share := min(0.5, radius/math.Hypot(to.x-from.x, to.y-from.y))
		return p.at(xy{from.x + (to.x-from.x)*share, from.y + (to.y-from.y)*share})
	}
	path := p.path(points[:1])
	for i := 1; i < len(points)-1; i++ {
		path.Line(toward(points[i], points[i-1]))
		path.QuadTo(p.at(points[i]), toward(points[i], points[i+1]))
	}
	path.Line(p.at(points[len(points)-1]))
	return path
}

func (p page) stroke(style draw.LineStyle, path vg.Path) {
	p.canvas.SetLineStyle(style)
	p.canvas.Stroke(path)
}

func (p page) fill(c color.Color, path vg.Path) {
	path.Close()
	p.canvas.SetColor(c)
	p.canvas.Fill(path)
}

func (p page) line(style draw.LineStyle, points ...xy) { p.stroke(style, p.path(points)) }

func (p page) polygon(c color.Color, points ...xy) { p.fill(c, p.path(points)) }

func (p page) rectangle(c color.Color, b box) {
	p.polygon(c, xy{b.left, b.top}, xy{b.right, b.top}, xy{b.right, b.bottom}, xy{b.left, b.bottom})
}

// card fills a box with round corners, and outlines it unless edge is nil.
func (p page) card(fill, edge color.Color, b box, radius float64) {
	start := xy{(b.left + b.right) / 2, b.top}
	path := p.rounded(radius, []xy{start, {b.right, b.top}, {b.right, b.bottom}, {b.left, b.bottom}, {b.left, b.top}, start})
	p.fill(fill, path)
	if edge != nil {
		p.stroke(stroke(edge, 1), path)
	}
}

func (p page) dot(c color.Color, centre xy, radius float64) {
	path := p.path([]xy{{centre.x + radius, centre.y}})
	path.Arc(p.at(centre), vg.Length(radius)*px, 0, 2*math.Pi)
	p.fill(c, path)
}

// arrow follows the points, and has its tip on the last.
func (p page) arrow(style draw.LineStyle, points ...xy) {
	last := len(points) - 1
	tip, from := points[last], points[last-1]
	length := math.Hypot(tip.x-from.x, tip.y-from.y)
	dx, dy := (tip.x-from.x)/length, (tip.y-from.y)/length
	base := xy{tip.x - 6*dx, tip.y - 6*dy}
	p.stroke(style, p.rounded(7, append(points[:last:last], base)))
	p.polygon(style.Color, tip, xy{base.x + 3.5*dy, base.y - 3.5*dx}, xy{base.x - 3.5*dy, base.y + 3.5*dx})
}

func stroke(c color.Color, pixels vg.Length) draw.LineStyle {
	return draw.LineStyle{Color: c, Width: pixels * px}
}

func translucent(c color.RGBA, opacity float64) color.Color {
	return color.NRGBA{c.R, c.G, c.B, uint8(opacity * 0xff)}
}

// tint mixes a share of a colour into white.
func tint(c color.RGBA, share float64) color.RGBA {
	mix := func(v uint8) uint8 { return 0xff - uint8(float64(0xff-v)*share) }
	return color.RGBA{mix(c.R), mix(c.G), mix(c.B), 0xff}
}

func alignRight(style draw.TextStyle) draw.TextStyle {
	style.XAlign = draw.XRight
	return style
}

func centred(style draw.TextStyle) draw.TextStyle {
	style.XAlign = draw.XCenter
	return style
}

func textWidth(style draw.TextStyle, s string) float64 {
	return float64(render.TextWidth(style.Handler.Cache().Lookup(style.Font, style.Font.Size), s) / px)
}

// fitted cuts text short to fit a width.
func fitted(style draw.TextStyle, s string, width float64) string {
	for runes := []rune(s); len(runes) > 0 && textWidth(style, s) > width; {
		runes = runes[:len(runes)-1]
		s = string(runes) + "…"
	}
	return s
}

// A timeAxis runs from zero at the left to span at the right.
type timeAxis struct {
	left, right float64
	span        time.Duration
}

func (a timeAxis) x(t time.Duration) float64 {
	return a.left + float64(t)/float64(a.span)*(a.right-a.left)
}

// drawTicks labels the axis below bottom, with a line from top for each label.
func (a timeAxis) drawTicks(p page, top, bottom float64) {
	tick := time.Duration(roundStep(float64(a.span) * 56 / (a.right - a.left)))
	for t := time.Duration(0); t <= a.span; t += tick {
		p.line(stroke(faint, 1), xy{a.x(t), top}, xy{a.x(t), bottom + 4})
		p.text(centred(regular(11, muted)), a.x(t), bottom+17, brief(t))
	}
}

// brief writes a duration to three digits, such as "1.25 ms".
func brief(d time.Duration) string {
	if d == 0 {
		return "0"
	}
	v := float64(d)
	for _, unit := range []string{" ns", " µs", " ms", " s"} {
		if v < 999.5 {
			return strconv.FormatFloat(v, 'g', 3, 64) + unit
		}
		v /= 1000
	}
	return grouped(int(d.Round(time.Second).Seconds())) + " s"
}

// counted is such as "1 task" or "2,000 tasks".
func counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return grouped(n) + " " + noun
}
