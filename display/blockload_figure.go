package display

import (
	"image/color"
	"slices"
	"strconv"

	xfont "golang.org/x/image/font"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/sluice/sluice/internal/output/render"
)

// The layout, in CSS pixels.
const (
	px           = vg.Inch / 96
	figureWidth  = 920
	headerHeight = 48
	sideHeight   = 256
	margin       = 20
	panelGap     = 22
	axisWidth    = 34 // for the labels left of a panel's bars
)

// highSkew is where a panel's skew is picked out as worth attention.
const highSkew = 1.5

var (
	ink   = color.RGBA{0x1f, 0x29, 0x37, 0xff}
	muted = color.RGBA{0x5b, 0x65, 0x73, 0xff}
	faint = color.RGBA{0xe3, 0xe6, 0xea, 0xff}
	alarm = color.RGBA{0xc0, 0x26, 0x26, 0xff}

	userColors    = barColors{usual: color.RGBA{0x93, 0xbb, 0xe3, 0xff}, busiest: color.RGBA{0x2f, 0x6f, 0xb5, 0xff}}
	productColors = barColors{usual: color.RGBA{0x8f, 0xcf, 0xbe, 0xff}, busiest: color.RGBA{0x1b, 0x85, 0x6f, 0xff}}
)

type barColors struct{ usual, busiest color.RGBA }

func blockLoadFigure(sides []side) render.Figure {
	height := headerHeight + max(len(sides)*sideHeight, 40)
	return render.Figure{Width: figureWidth, Height: height, Draw: func(c draw.Canvas) {
		c = draw.Crop(c, margin*px, -margin*px, 0, 0)
		c.FillText(bold(17, ink), below(c, 32), "ALS block load")
		if len(sides) == 0 {
			c.FillText(regular(13, muted), below(c, 60), capitalized(noBlocks))
			return
		}
		drawKey(c)
		c.Max.Y -= headerHeight * px
		for _, s := range sides {
			row := c
			row.Min.Y = row.Max.Y - sideHeight*px
			drawSide(row, s)
			c.Max.Y = row.Min.Y
		}
	}}
}

// room is the width to leave for text, which a browser may draw in a wider font than the one it was measured in.
func room(style draw.TextStyle, text string) vg.Length { return style.Width(text) * 1.2 }

func drawKey(c draw.Canvas) {
	style := regular(12, muted)
	x := c.Max.X
	for _, item := range []string{"skew = max / mean", "darker bar = busiest block", "mean"} {
		x -= room(style, item)
		c.FillText(style, vg.Point{X: x, Y: c.Max.Y - 32*px}, item)
		x -= 8 * px
	}
	y := c.Max.Y - 27*px
	c.StrokeLine2(meanLine(), x-22*px, y, x+2*px, y)
}

func drawSide(c draw.Canvas, s side) {
	colors := userColors
	if s.category == "product" {
		colors = productColors
	}
	c.StrokeLine2(draw.LineStyle{Color: faint, Width: px}, c.Min.X, c.Max.Y, c.Max.X, c.Max.Y)
	heading, at := bold(14, colors.busiest), below(c, 24)
	c.FillText(heading, at, s.title())
	at.X += room(heading, s.title()) + 6*px
	c.FillText(regular(12, muted), at, s.size())

	tiles := draw.Tiles{Rows: 1, Cols: len(s.loads), PadX: panelGap * px, PadTop: 34 * px, PadBottom: 8 * px}
	for i, l := range s.loads {
		drawPanel(tiles.At(c, i, 0), bars{load: l, blocks: s.blocks, colors: colors})
	}
}

func drawPanel(c draw.Canvas, b bars) {
	c.FillText(bold(13, ink), below(c, 14), capitalized(b.name))
	skew := regular(13, ink)
	if b.skew() >= highSkew {
		skew = bold(13, alarm)
	}
	skew.XAlign = draw.XRight
	c.FillText(skew, vg.Point{X: c.Max.X, Y: below(c, 14).Y}, "skew "+b.skewText())
	c.FillText(regular(11, ink), below(c, 30), "total "+grouped(b.total()))
	c.FillText(regular(11, muted), below(c, 45), "mean "+b.meanText()+" · max "+grouped(b.peak()))

	// The bars draw their own ticks, so that every panel has the same frame whatever its labels.
	p := plot.New()
	p.BackgroundColor = nil
	p.HideAxes()
	p.X.Padding, p.Y.Padding = 0, 0
	p.Add(b)
	area := draw.Crop(c, axisWidth*px, 0, 32*px, -58*px)
	p.Draw(area)
	caption := regular(11, muted)
	caption.XAlign = draw.XCenter
	c.FillText(caption, vg.Point{X: area.Center().X, Y: c.Min.Y + 2*px}, "block")
}

// bars plots one load: a bar for each block, a grid behind them and the mean across them.
type bars struct {
	load
	blocks []int
	colors barColors
}

func (b bars) DataRange() (xmin, xmax, ymin, ymax float64) {
	return -0.5, float64(len(b.values)) - 0.5, 0, float64(max(b.peak(), 1)) * 1.04
}

func (b bars) Plot(c draw.Canvas, p *plot.Plot) {
	x, y := p.Transforms(&c)
	b.drawGrid(c, y)
	slot := x(1) - x(0)
	half := min(slot*0.38, 24*px)
	if slot < 3*px {
		half = max(slot, px) / 2 // gaps this thin would show as stripes
	}
	bar := func(i int, half vg.Length, fill color.Color) {
		at := x(float64(i))
		top := max(y(float64(b.values[i])), y(0)+px) // a small load must not look like none
		c.SetColor(fill)
		c.Fill(vg.Rectangle{Min: vg.Point{X: at - half, Y: y(0)}, Max: vg.Point{X: at + half, Y: top}}.Path())
	}
	for i, v := range b.values {
		if v > 0 {
			bar(i, half, b.colors.usual)
		}
	}
	if peak := b.peak(); peak > slices.Min(b.values) {
		for i, v := range b.values {
			if v == peak {
				bar(i, max(half, px), b.colors.busiest)
			}
		}
	}
	c.StrokeLine2(draw.LineStyle{Color: muted, Width: px}, c.Min.X, y(0), c.Max.X, y(0))
	c.StrokeLine2(meanLine(), c.Min.X, y(b.mean()), c.Max.X, y(b.mean()))
	b.drawBlockLabels(c, x)
}

func (b bars) drawGrid(c draw.Canvas, y func(float64) vg.Length) {
	label := regular(11, muted)
	label.XAlign, label.YAlign = draw.XRight, draw.YCenter
	top := float64(b.peak()) * 1.04
	step := roundStep(top / 4)
	for v := 0.0; v <= top; v += step {
		c.StrokeLine2(draw.LineStyle{Color: faint, Width: px}, c.Min.X, y(v), c.Max.X, y(v))
		c.FillText(label, vg.Point{X: c.Min.X - 5*px, Y: y(v)}, abbreviated(v))
	}
}

func (b bars) drawBlockLabels(c draw.Canvas, x func(float64) vg.Length) {
	label := regular(11, muted)
	label.XAlign = draw.XCenter
	room := label.Width(strconv.Itoa(slices.Max(b.blocks))) + 8*px
	step := int(roundStep(float64(room / (x(1) - x(0)))))
	for i := 0; i < len(b.blocks); i += step {
		c.FillText(label, vg.Point{X: x(float64(i)), Y: c.Min.Y - 15*px}, strconv.Itoa(b.blocks[i]))
	}
}

// roundStep returns the first of 1, 2, 5, 10, 20, 50, ... that is at least least.
func roundStep(least float64) float64 {
	for power := 1.0; ; power *= 10 {
		for _, digit := range []float64{1, 2, 5} {
			if digit*power >= least {
				return digit * power
			}
		}
	}
}

// abbreviated writes a round count briefly, such as "1.5k".
func abbreviated(v float64) string {
	suffixes := []string{"", "k", "M", "G", "T", "P", "E"}
	i := 0
	for ; v >= 1000 && i < len(suffixes)-1; i++ {
		v /= 1000
	}
	return strconv.FormatFloat(v, 'g', 4, 64) + suffixes[i]
}

// below returns the point on c's left edge that is the given number of pixels from its top.
func below(c draw.Canvas, pixels vg.Length) vg.Point {
	return vg.Point{X: c.Min.X, Y: c.Max.Y - pixels*px}
}

func meanLine() draw.LineStyle {
	return draw.LineStyle{Color: ink, Width: 1.25 * px, Dashes: []vg.Length{5 * px, 3 * px}}
}

func regular(pixels vg.Length, c color.Color) text.Style {
	return text.Style{
		Color:   c,
		Font:    font.Font{Typeface: "Liberation", Variant: "Sans", Size: pixels * px},
		Handler: plot.DefaultTextHandler,
	}
}

func bold(pixels vg.Length, c color.Color) text.Style {
	style := regular(pixels, c)
	style.Font.Weight = xfont.WeightBold
	return style
}
