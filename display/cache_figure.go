package display

import (
	"math"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/sluice/sluice/internal/output/render"
)

const (
	cachePlotHeight = 210
	cacheRowHeight  = 20
	cacheAxisWidth  = 58
)

func cacheFigure(stretches []stretch) render.Figure {
	notes := slices.DeleteFunc(slices.Clone(stretches), func(s stretch) bool { return s.baseline() == "" })
	keyTop := float64(headerHeight + 44 + cachePlotHeight + 42)
	notesTop := keyTop + float64(len(stretches)*cacheRowHeight) + 26
	return figure(cacheTitle, notesTop+float64(len(notes)*16), func(p page) {
		p.text(alignRight(regular(12, muted)), figureWidth-margin, 32, "time counts only while a job runs")
		const gap, width = 40, (figureWidth - 2*margin - 40) / 2
		for i := range measures {
			left := float64(margin + i*(width+gap))
			p.text(bold(13, ink), left, headerHeight+24, stretches[0].measures[i].name)
			area := box{left + cacheAxisWidth, headerHeight + 44, left + width, headerHeight + 44 + cachePlotHeight}
			drawCurves(p, area, stretches, i)
			drawCacheKey(p, box{area.left, keyTop, area.right, notesTop}, stretches, i)
		}
		for i, s := range notes {
			p.text(regular(11, muted), margin+cacheAxisWidth, notesTop+float64(i*16), s.label+" is counted "+s.baseline())
		}
	})
}

func drawCurves(p page, area box, stretches []stretch, measure int) {
	low, high, longest := extent(stretches, measure)
	tick := roundStep((high - low) / 5)
	low, high = math.Floor(low/tick)*tick, math.Ceil(high/tick)*tick
	y := func(v float64) float64 { return area.bottom - (v-low)/(high-low)*(area.bottom-area.top) }
	for v := low; v <= high; v += tick {
		p.line(stroke(faint, 1), xy{area.left, y(v)}, xy{area.right, y(v)})
		p.text(alignRight(regular(11, muted)), area.left-7, y(v)+4, stretches[0].measures[measure].text(v))
	}
	p.line(stroke(muted, 1), xy{area.left, y(0)}, xy{area.right, y(0)})
	axis := timeAxis{area.left, area.right, longest}
	axis.drawTicks(p, area.bottom, area.bottom)
	for i, s := range stretches {
		points := s.curves[measure].outline(axis, y)
		end := xy{axis.x(s.duration), y(s.curves[measure].end())}
		points = append(points, end)
		if len(stretches) <= 2 {
			p.polygon(translucent(palette[i], 0.1), append(points, xy{end.x, y(0)})...)
		}
		p.line(curveLine(i), points...)
		p.dot(palette[i], end, 3.5)
	}
}

// outline traces the curve. The steps within one pixel become one upright stroke through their extremes.
func (c curve) outline(axis timeAxis, y func(float64) float64) []xy {
	var points []xy
	for held := 0.0; len(c) > 0; {
		s, x := c[0], axis.x(c[0].at)
		for ; len(c) > 0 && axis.x(c[0].at) < x+1; c = c[1:] {
			s.low, s.high, s.last = min(s.low, c[0].low), max(s.high, c[0].high), c[0].last
		}
		points = append(points, xy{x, y(held)}, xy{x, y(s.low)}, xy{x, y(s.high)}, xy{x, y(s.last)})
		held = s.last
	}
	return slices.Compact(points)
}

// curveLine makes each line thinner than the last, so that one which runs over another does not hide it.
func curveLine(i int) draw.LineStyle {
	return draw.LineStyle{Color: palette[i], Width: vg.Length(max(1.1, 2.2-0.7*float64(i))) * px}
}

func drawCacheKey(p page, area box, stretches []stretch, measure int) {
	m, peakRight := stretches[0].measures[measure], area.right-72
	p.text(alignRight(regular(11, muted)), peakRight, area.top, "peak")
	p.text(alignRight(regular(11, muted)), area.right, area.top, "at end")
	for i, s := range stretches {
		y := area.top + float64((i+1)*cacheRowHeight)
		p.line(stroke(faint, 1), xy{area.left, y - 14}, xy{area.right, y - 14})
		p.dot(palette[i], xy{area.left + 5, y - 4}, 4.5)
		p.text(regular(12, ink), area.left+16, y, fitted(regular(12, ink), s.label, peakRight-area.left-76))
		p.text(alignRight(regular(12, ink)), peakRight, y, m.text(s.curves[measure].peak()))
		p.text(alignRight(bold(12, palette[i])), area.right, y, m.text(s.curves[measure].end()))
	}
}
