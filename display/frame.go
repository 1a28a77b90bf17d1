package display

import (
	"image"
	"image/color"
	"math"
	"strings"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/sluice/sluice/internal/output/render"
)

// The layout of a one-line chart, in CSS pixels.
const (
	frameWidth  = 720
	frameHeight = 290 // of the area inside the axes
	keyHeight   = 20
	mostNames   = 60 // along an axis that shows them all
)

var seriesColors = [...]color.RGBA{blue, orange, green, purple, {0xc2, 0x3b, 0x80, 0xff}, {0x94, 0x74, 0x00, 0xff}, {0x2a, 0xa8, 0xd0, 0xff}, muted}

// A frame is what one-line charts share: a title, a key, two axes and notes.
type frame struct {
	*request
	x, y axis
	key  []string
	// height is that of the area, and spare the room to leave on its right.
	height, spare float64
	// down has y grow downwards, with every slot named if there is room.
	down bool
	// named has every slot of x named, with the names turned if they need to be.
	named bool
}

// plotArea maps values to the page.
type plotArea struct {
	box
	x, y axis
	down bool
}

func (a plotArea) at(x, y float64) xy {
	return xy{a.left + a.x.share(x)*(a.right-a.left), a.level(a.y.share(y))}
}

func (a plotArea) level(share float64) float64 {
	if a.down {
		return a.top + share*(a.bottom-a.top)
	}
	return a.bottom - share*(a.bottom-a.top)
}

func joinNotes(notes []string) string { return strings.Join(notes, "; ") }

func (f frame) figure(text []string, paint func(page, plotArea)) render.Figure {
	axes := f.layOut()
	top, below := 16.0, 32+axes.drop
	if f.title != "" {
		top += 30
	}
	places := f.keyPlaces(top)
	if len(places) > 0 {
		top = places[len(places)-1].y + keyHeight
	}
	if f.xLabel != "" {
		below += 18
	}
	height := top + f.height + below + 16*float64(len(f.notes))
	return render.Figure{Width: frameWidth, Height: int(math.Ceil(height)), Text: f.text(text), Draw: func(c draw.Canvas) {
		p := page{c}
		p.text(bold(16, ink), margin, 30, fitted(bold(16, ink), f.title, frameWidth-2*margin))
		for i, at := range places {
			p.card(seriesColors[i], nil, box{at.x, at.y, at.x + 11, at.y + 11}, 2)
			p.text(regular(12, ink), at.x+16, at.y+10, f.key[i])
		}
		paint(p, f.drawAxes(p, axes, top))
		for i, note := range f.notes {
			p.text(regular(11, muted), margin, top+f.height+below+6+16*float64(i), capitalized(note))
		}
	}}
}

func (f frame) keyPlaces(top float64) (places []xy) {
	at := xy{margin, top}
	for _, name := range f.key {
		width := 32 + 1.1*textWidth(regular(12, ink), name)
		if at.x > margin && at.x+width > frameWidth {
			at = xy{margin, at.y + keyHeight}
		}
		places, at.x = append(places, at), at.x+width
	}
	return places
}

// axesLayout is the labels of a frame's axes, and the room that they take.
type axesLayout struct {
	levels, ticks []tick
	left, right   float64
	// turn is the angle of the ticks' labels, and drop the height that this adds.
	turn, drop float64
	size       vg.Length // of those labels
}

func (f frame) layOut() axesLayout {
	const widestLabel, widestTurned = 220, 150
	small := regular(11, muted)
	width := func(s string) float64 { return textWidth(small, s) }
	l := axesLayout{levels: f.y.ticks(7), right: frameWidth - margin - 8 - f.spare, size: 11}
	if f.down {
		l.levels = f.y.ticks(max(1, int(f.height/14)))
	}
	for i, t := range l.levels {
		l.levels[i].label = fitted(small, t.label, widestLabel)
		l.left = max(l.left, 1.05*width(l.levels[i].label))
	}
	if l.left += margin + 6; f.yLabel != "" {
		l.left += 20
	}
	l.ticks = f.x.fittingTicks(l.right-l.left, 14, width)
	n := f.x.slots.len()
	if !f.named || len(l.ticks) == n || n > mostNames {
		return l
	}
	l.ticks, l.turn = f.x.ticks(n), math.Pi/4
	slot := (l.right - l.left) / float64(n)
	if slot < 22 {
		l.turn, l.size = math.Pi/2, vg.Length(min(11, slot+1))
	}
	for i, t := range l.ticks {
		l.ticks[i].label = fitted(small, t.label, widestTurned)
		length := width(l.ticks[i].label)
		l.drop = max(l.drop, length*math.Sin(l.turn)-4)
		l.left = max(l.left, length*math.Cos(l.turn)-float64(i)*slot+4)
	}
	return l
}

func (f frame) drawAxes(p page, l axesLayout, top float64) plotArea {
	small, caption := regular(11, muted), centred(regular(12, ink))
	if f.yLabel != "" {
		upright := caption
		upright.Rotation, upright.YAlign = math.Pi/2, draw.YCenter
		p.canvas.FillText(upright, p.at(xy{margin + 4, top + f.height/2}), fitted(caption, f.yLabel, f.height+32))
	}
	a := plotArea{box{math.Round(l.left), top, l.right, top + f.height}, f.x, f.y, f.down}
	for _, t := range l.levels {
		y := a.level(t.share)
		if !f.down {
			p.line(stroke(faint, 1), xy{a.left, y}, xy{a.right, y})
		}
		p.text(alignRight(small), a.left-7, y+4, t.label)
	}
	for _, t := range l.ticks {
		x := a.left + t.share*(a.right-a.left)
		if f.x.slots.len() == 0 {
			p.line(stroke(faint, 1), xy{x, a.top}, xy{x, a.bottom})
		}
		p.line(stroke(muted, 1), xy{x, a.bottom}, xy{x, a.bottom + 4})
		if l.turn != 0 {
			turned := alignRight(regular(l.size, muted))
			turned.Rotation = l.turn
			p.text(turned, x+4, a.bottom+8+4*math.Cos(l.turn), t.label)
			continue
		}
		half := textWidth(small, t.label)/2 + 4
		p.text(centred(small), max(half, min(x, frameWidth-half)), a.bottom+17, t.label)
	}
	p.line(stroke(muted, 1), xy{a.left, a.bottom}, xy{a.right, a.bottom})
	p.text(caption, (a.left+a.right)/2, a.bottom+37+l.drop, fitted(caption, f.xLabel, a.right-a.left))
	return a
}

// image stretches a picture over a box.
func (p page) image(b box, img image.Image) {
	p.canvas.DrawImage(vg.Rectangle{Min: p.at(xy{b.left, b.bottom}), Max: p.at(xy{b.right, b.top})}, img)
}

// text puts the title and the notes round the lines of a text form.
func (f frame) text(body []string) string {
	var lines []string
	if f.title != "" {
		lines = append(lines, f.title)
	}
	for _, line := range body {
		lines = append(lines, strings.TrimRight(line, " "))
	}
	for _, note := range f.notes {
		lines = append(lines, "("+note+")")
	}
	return strings.Join(lines, "\n")
}
