package display

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/output/render"
)

const (
	mostBars  = 40 // that have a line each
	barHeight = 20
)

// Bar draws a bar from zero for each value, side by side if there are several series. It takes the same data as
// [Line], with labels for x:
//
//	Bar(counts)             // a map or pairs
//	Bar(labels, y1, y2, ...)
//	Bar(y)
//
// Keys that are numbers, times, months, weekdays or other enumerations are in their own order. Other names are drawn
// largest first, except that pairs which are sorted, by key or by any part of the value, keep their order.
//
// Bars with names lie flat, so that the names can be read. Of more than 40 such, the largest are shown.
func Bar(data ...any) Chart { return chartOf("Bar", data, (*request).readSheets, barFigure) }

func barFigure(r *request) (render.Figure, error) {
	all, err := r.readSeries()
	if err != nil {
		return render.Figure{}, err
	}
	slots, err := sharedSlots(all)
	if err != nil {
		return render.Figure{}, err
	}
	var missing gaps
	for _, s := range all {
		for _, v := range s.y.values {
			missing.found(v)
		}
	}
	if r.noteGaps(missing, "bar"); missing.absent+missing.other == slots.len()*len(all) {
		return render.Figure{}, errNothing
	}
	if slots.unit == names {
		slots = r.chooseBars(slots, all)
	}
	f := frame{request: r, x: slotAxis(slots), y: barAxis(all), key: seriesNames(all), height: frameHeight}
	text := f.barLines(slots, all)
	if slots.unit != names {
		return f.figure(text, func(p page, a plotArea) { drawUprightBars(p, a, all) }), nil
	}
	f.x, f.y, f.down = f.y, f.x, true
	r.xLabel, r.yLabel = r.yLabel, r.xLabel
	f.height, f.spare = max(60, float64(slots.len())*(barHeight+12*float64(len(all)-1)+4)), 48
	return f.figure(text, func(p page, a plotArea) { drawFlatBars(p, a, all) }), nil
}

// sharedSlots returns the labels of the bars, which every series must have.
func sharedSlots(all []series) (column, error) {
	slots := all[0].x
	same := func(a, b float64) bool { return cmp.Compare(a, b) == 0 }
	for _, s := range all[1:] {
		switch {
		case s.x.len() != slots.len():
			return slots, fmt.Errorf("%s has %s, but %s has %d", all[0].y.name, counted(slots.len(), "value"), s.y.name, s.x.len())
		case !slices.Equal(s.x.labels, slots.labels) || !slices.EqualFunc(s.x.values, slots.values, same):
			return slots, errors.New("the series must have the same labels")
		}
	}
	return slots, nil
}

// chooseBars orders the series, and cuts them to the largest. It returns the labels that remain.
func (r *request) chooseBars(slots column, all []series) column {
	size := make([]float64, slots.len())
	for _, s := range all {
		for i, v := range s.y.values {
			if finite(v) {
				size[i] = max(size[i], math.Abs(v))
			}
		}
	}
	order := positions(len(size), func(i, j int) int { return cmp.Compare(size[j], size[i]) })
	if len(order) > mostBars {
		r.notes = append(r.notes, fmt.Sprintf("the largest %d of %s", mostBars, grouped(len(order))))
		order = order[:mostBars]
	}
	switch slices.Sort(order); {
	case !all[0].byKey || slots.ranked:
	case all[0].given != nil:
		slices.SortStableFunc(order, func(a, b int) int { return all[0].given[a] - all[0].given[b] })
	default:
		slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(all[0].y.values[b], all[0].y.values[a]) })
	}
	for i := range all {
		all[i].y = all[i].y.reordered(order)
	}
	return slots.reordered(order)
}

// barAxis includes zero, and has room only at the ends where the bars are.
func barAxis(all []series) axis {
	span, whole := interval{set: true}, true
	for _, s := range all {
		for _, v := range s.y.values {
			if finite(v) {
				span.add(v)
				whole = whole && v == math.Trunc(v)
			}
		}
	}
	a := newAxis(span, all[0].y.unit, whole, 0.04)
	if span.low == 0 {
		a.low = 0
	} else if span.high == 0 && !span.flat() {
		a.high = 0
	}
	return a
}

func (f frame) barLines(slots column, all []series) []string {
	if slots.len() > mostBars {
		g := grid{frame: f}
		for i, s := range all {
			for j, span := range envelope(s.y.values, 2*gridColumns) {
				if x := f.x.at((float64(j) + 0.5) / float64(min(slots.len(), 2*gridColumns))); span.high > span.low {
					g.join(i, xy{x, span.low}, xy{x, span.high})
				}
			}
		}
		return g.lines()
	}
	var labels []string
	var values []float64
	for j := range slots.len() {
		for i, s := range all {
			label := slots.label(j)
			if f.key != nil {
				label = render.Label(label, 24) + " " + padLeft(render.Label(f.key[i], 20), min(20, widest(f.key)))
			}
			labels, values = append(labels, label), append(values, s.y.values[j])
		}
	}
	return append(f.captionLine(), barsText(labels, values, all[0].y.unit)...)
}

// captionLine names the axes of a text form that has none.
func (f frame) captionLine() []string {
	switch {
	case f.xLabel == "" && f.yLabel == "":
		return nil
	case f.xLabel == "":
		return []string{f.yLabel}
	}
	return []string{strings.TrimSpace(f.yLabel + " by " + f.xLabel)}
}

// envelope returns what the bars cover in each of at most n equal parts.
func envelope(values []float64, n int) []interval {
	spans := slices.Repeat([]interval{{set: true}}, min(n, len(values)))
	for i, v := range values {
		if finite(v) {
			spans[i*len(spans)/len(values)].add(v)
		}
	}
	return spans
}

func drawUprightBars(p page, a plotArea, all []series) {
	for i, s := range all {
		spans := envelope(s.y.values, int(a.right-a.left))
		slot := (a.right - a.left) / float64(len(spans))
		width, fill := min(0.8*slot/float64(len(all)), 64), translucent(seriesColors[i], 0.85)
		offset := (slot-width*float64(len(all)))/2 + width*float64(i)
		if width < 2 { // Gaps this thin would show as stripes.
			width, offset, fill = slot, 0, translucent(seriesColors[i], 0.85/math.Sqrt(float64(len(all))))
		}
		for j, span := range spans {
			if left := a.left + slot*float64(j) + offset; span.high > span.low {
				bottom := a.level(a.y.share(span.low))
				p.rectangle(fill, box{left, min(a.level(a.y.share(span.high)), bottom-1), left + width, bottom})
			}
		}
	}
}

func drawFlatBars(p page, a plotArea, all []series) {
	thickness := min(0.76*(a.bottom-a.top)/float64(all[0].y.len())/float64(len(all)), 24)
	for i, s := range all {
		for j, v := range s.y.values {
			zero := a.at(0, float64(j))
			top, end := zero.y+thickness*(float64(i)-float64(len(all))/2), zero.x
			if finite(v) && v != 0 {
				end = a.at(v, 0).x
				p.rectangle(translucent(seriesColors[i], 0.85), box{min(zero.x, end), top, max(zero.x, end, min(zero.x, end)+1), top + thickness})
			}
			p.text(regular(11, ink), max(zero.x, end)+5, top+thickness/2+4, figureText(v, s.y.unit))
		}
	}
}
