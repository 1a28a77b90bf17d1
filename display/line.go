package display

import (
	"cmp"
	"image"
	"image/color"
	imagedraw "image/draw"
	"math"
	"slices"

	"github.com/sluice/sluice/internal/output/render"
)

const (
	mostCorners = 8000 // of a line, once it is thinned
	mostDots    = 3000 // beyond this, points are drawn as a density
)

// Line joins points in the order given. The data, which options may follow, is one of:
//
//	Line(y)                 // against 0, 1, 2, ...
//	Line(x, y1, y2, ...)    // x may hold numbers, times, durations or names
//	Line(m)                 // a map or pairs, in the order of the keys
//	Line(rows)              // structs: the first field is x, and each later number is a series
//	Line(x, named)          // a map of slices names its series; x may be left out
//	Line(matrix)            // each column is a series
//
// The values of a map or of pairs may be numbers, structs, whose numbers are series, or slices, which are a series
// each. Of an [engine.Summary] the mean is drawn. Rows such as {Day, City, Heat}, and keys such as {City, Day}, give a
// line for each City. An [engine.RDD] of up to a million rows stands for the slice of its rows, and runs a job.
//
// A missing value, a NaN or an infinity leaves a gap, and the chart says so. A long line is thinned and keeps its peaks;
// one with over 8,000 turns after that is drawn as points. Times in several zones are read in that of the first.
// If the data cannot be charted, the chart shows that error and Save returns it.
func Line(data ...any) Chart {
	return chartOf("Line", data, (*request).readSheets, func(r *request) (render.Figure, error) { return pointsFigure(r, true) })
}

// Scatter draws a dot for each point, or their density above 3,000. It takes the same data as [Line], except that
// the first column of a matrix is x. A map of slices of points gives each group a colour. Text fields are
// ignored if two others remain.
func Scatter(data ...any) Chart {
	return chartOf("Scatter", data, (*request).readSheets, func(r *request) (render.Figure, error) { return pointsFigure(r, false) })
}

func pointsFigure(r *request, joined bool) (render.Figure, error) {
	all, err := r.readSeries()
	if err != nil {
		return render.Figure{}, err
	}
	f, err := pointsFrame(r, all)
	if err != nil {
		return render.Figure{}, err
	}
	var lines [][][]xy
	for i := 0; joined && i < len(all); i++ {
		var pieces [][]xy
		pieces, joined = f.thinned(all[i])
		if lines = append(lines, pieces); !joined {
			r.notes = append(r.notes, "too many turns or gaps to join, so drawn as points")
		}
	}
	if !joined {
		return f.figure(f.pointsText(all), func(p page, a plotArea) { drawPoints(p, a, all) }), nil
	}
	return f.figure(f.linesText(lines), func(p page, a plotArea) {
		for i, pieces := range lines {
			drawLine(p, a, seriesColors[i], pieces, all[i].y.len())
		}
	}), nil
}

// pointsFrame fits axes to the series, in which it replaces names with their positions.
func pointsFrame(r *request, all []series) (frame, error) {
	slots, places := allNames(all), map[string]float64{}
	for i, label := range slots.labels {
		places[label] = float64(i)
	}
	var xs, ys interval
	missing, wholeX, wholeY := gaps{}, true, true
	for i := range all {
		s := &all[i]
		if s.x.labels != nil {
			s.place(places)
		}
		for j, y := range s.y.values {
			if x := s.x.values[j]; !missing.found(x, y) {
				xs.add(x)
				ys.add(y)
				wholeX, wholeY = wholeX && x == math.Trunc(x), wholeY && y == math.Trunc(y)
			}
		}
	}
	if r.noteGaps(missing, "point"); !xs.set {
		return frame{}, errNothing
	}
	f := frame{
		request: r, key: seriesNames(all), height: frameHeight,
		x: newAxis(xs, all[0].x.unit, wholeX, 0.02), y: newAxis(ys, all[0].y.unit, wholeY && !ys.flat(), 0.05),
	}
	if slots.len() > 0 {
		f.x, f.named = slotAxis(slots), true
	}
	return f, nil
}

// place replaces the names in x with their places. Unless a name comes twice, it puts the points in that order.
func (s *series) place(places map[string]float64) {
	x := column{unit: names}
	for _, label := range s.x.labels {
		x.values = append(x.values, places[label])
	}
	if s.x = x; !x.repeats() {
		order := positions(x.len(), func(i, j int) int { return cmp.Compare(x.values[i], x.values[j]) })
		s.x, s.y = x.reordered(order), s.y.reordered(order)
	}
}

// thinned cuts a series at its gaps. Of each run of points within one pixel's width, it keeps the ends and the
// extremes, which draw the same line. It reports false if too many remain.
func (f frame) thinned(s series) (pieces [][]xy, ok bool) {
	xs, ys, corners := s.x.values, s.y.values, 0
	usable := func(i int) bool { return i < len(ys) && finite(xs[i]) && finite(ys[i]) }
	pixel := func(i int) int { return int(f.x.share(xs[i]) * frameWidth) }
	for i := 0; i < len(ys) && corners <= mostCorners; i++ {
		var piece []xy
		for usable(i) && corners <= mostCorners {
			first, low, high := i, i, i
			for at := pixel(i); usable(i) && pixel(i) == at; i++ {
				if ys[i] < ys[low] {
					low = i
				} else if ys[i] > ys[high] {
					high = i
				}
			}
			for _, j := range slices.Compact([]int{first, min(low, high), max(low, high), i - 1}) {
				piece, corners = append(piece, xy{xs[j], ys[j]}), corners+1
			}
		}
		if piece != nil {
			pieces = append(pieces, piece)
		}
	}
	return pieces, corners <= mostCorners
}

func drawLine(p page, a plotArea, c color.RGBA, pieces [][]xy, points int) {
	style := stroke(c, 2)
	if points > frameWidth {
		style = stroke(c, 1.25)
	}
	for _, piece := range pieces {
		line := make([]xy, len(piece))
		for i, q := range piece {
			if line[i] = a.at(q.x, q.y); points <= 40 || len(piece) == 1 {
				p.dot(c, line[i], 3)
			}
		}
		p.line(style, line...)
	}
}

func (s series) points(yield func(x, y float64) bool) {
	for i, y := range s.y.values {
		if x := s.x.values[i]; finite(x) && finite(y) && !yield(x, y) {
			return
		}
	}
}

func drawPoints(p page, a plotArea, all []series) {
	n := 0
	for _, s := range all {
		n += s.y.len()
	}
	if n > mostDots {
		p.image(a.box, density(a, all))
		return
	}
	radius, opacity := 3.5, 0.8
	if n > 300 {
		radius, opacity = 2.25, 0.55
	}
	for i, s := range all {
		for x, y := range s.points {
			p.dot(translucent(seriesColors[i], opacity), a.at(x, y), radius)
		}
	}
}

// density shades each patch by the logarithm of the points in it. A lone point still shows.
func density(a plotArea, all []series) image.Image {
	const patch, scale = 3, 6 // in CSS pixels, and in those of the image
	width, height := int((a.right-a.left)/patch), int((a.bottom-a.top)/patch)
	img := image.NewRGBA(image.Rect(0, 0, width*scale, height*scale))
	for i, s := range all {
		counts := make([]int, width*height)
		for x, y := range s.points {
			counts[slotOf(1-a.y.share(y), height)*width+slotOf(a.x.share(x), width)]++
		}
		full := math.Log(float64(max(8, slices.Max(counts))))
		for at, n := range counts {
			if n > 0 {
				shade := image.NewUniform(translucent(seriesColors[i], 0.3+0.7*math.Log(float64(n))/full))
				corner := image.Pt(at%width, at/width).Mul(scale)
				imagedraw.Draw(img, image.Rect(0, 0, scale, scale).Add(corner), shade, image.Point{}, imagedraw.Over)
			}
		}
	}
	return img
}

// slotOf says which of n equal parts a share falls in.
func slotOf(share float64, n int) int { return max(0, min(int(share*float64(n)), n-1)) }
