package display

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/sluice/sluice/internal/output/render"
)

// LossCurve charts a measure that a fit takes after each iteration, such as a model's loss or likelihood, under the
// given name. A second panel has the size of each change on a logarithmic scale, which shows whether a curve that
// looks flat is still moving.
//
// If a value is NaN or infinite, the chart shows that error and Save returns it.
func LossCurve(name string, values []float64) Chart {
	title := render.Label(name, 60) + " by iteration"
	if len(values) == 0 {
		return notice(title, "no iterations to show")
	}
	const largest = 1e300 // Leaves room for differences, and for an axis around them.
	if i := slices.IndexFunc(values, func(v float64) bool { return !(math.Abs(v) <= largest) }); i >= 0 {
		return Chart{err: fmt.Errorf("display: cannot chart %s: iteration %d has the value %v", title, i+1, values[i])}
	}
	values = slices.Clone(values)
	f := figure(title, headerHeight+310, func(p page) {
		p.text(alignRight(regular(12, muted)), figureWidth-margin, 32, lossSummary(values))
		const top, bottom, middle = headerHeight + 44, headerHeight + 260, figureWidth * 0.56
		p.text(bold(13, ink), margin, headerHeight+24, "Value")
		drawLoss(p, box{margin + 62, top, middle - 24, bottom}, values)
		p.text(bold(13, ink), middle+12, headerHeight+24, "Size of the change from the iteration before")
		drawChanges(p, box{middle + 62, top, figureWidth - margin - 8, bottom}, values)
	})
	f.Text = lossText(title, values)
	return Chart{figure: f}
}

func lossSummary(values []float64) string {
	if len(values) == 1 {
		return fmt.Sprintf("%.6g after 1 iteration", values[0])
	}
	return fmt.Sprintf("from %.6g to %.6g in %s", values[0], values[len(values)-1], counted(len(values), "iteration"))
}

func drawLoss(p page, area box, values []float64) {
	low, high := slices.Min(values), slices.Max(values)
	span := max(high-low, math.Abs(high)*1e-6, 1e-300)
	if low == high {
		span = max(math.Abs(high), 1)
		low, high = low-span/2, high+span/2
	}
	unit := math.Pow(10, math.Floor(math.Log10(span/5)))
	tick := unit * roundStep(span/5/unit)
	first := math.Floor(low / tick)
	ticks := max(1, math.Ceil(high/tick)-first)
	y := func(v float64) float64 { return area.bottom - (v/tick-first)/ticks*(area.bottom-area.top) }
	for i := range int(ticks) + 1 {
		v := (first + float64(i)) * tick
		drawLevel(p, area, y(v), strconv.FormatFloat(v, 'g', 8, 64))
	}
	x := drawIterations(p, area, len(values))
	points := make([]xy, len(values))
	for i, v := range values {
		points[i] = xy{x(i + 1), y(v)}
	}
	drawSeries(p, points)
}

func drawChanges(p page, area box, values []float64) {
	var powers []xy // Of each iteration that changed the value.
	low, high := math.Inf(1), math.Inf(-1)
	for i := 1; i < len(values); i++ {
		if change := math.Abs(values[i] - values[i-1]); change > 0 {
			power := math.Log10(change)
			powers, low, high = append(powers, xy{float64(i + 1), power}), min(low, math.Floor(power)), max(high, math.Floor(power)+1)
		}
	}
	if len(powers) == 0 {
		p.text(regular(12, muted), area.left-50, area.top+8, "No change")
		return
	}
	y := func(power float64) float64 { return area.bottom - (power-low)/(high-low)*(area.bottom-area.top) }
	for power := low; power <= high; power += roundStep((high - low) / 6) {
		drawLevel(p, area, y(power), strconv.FormatFloat(math.Pow(10, power), 'g', 5, 64))
	}
	x := drawIterations(p, area, len(values))
	for i, q := range powers {
		powers[i] = xy{x(int(q.x)), y(q.y)}
	}
	drawSeries(p, powers)
}

func drawLevel(p page, area box, y float64, label string) {
	p.line(stroke(faint, 1), xy{area.left, y}, xy{area.right, y})
	p.text(alignRight(regular(11, muted)), area.left-7, y+4, label)
}

// drawIterations labels the axis below the area, and returns where each iteration is on it.
func drawIterations(p page, area box, n int) (x func(iteration int) float64) {
	x = func(iteration int) float64 {
		return area.left + (float64(iteration)-0.5)/float64(n)*(area.right-area.left)
	}
	p.line(stroke(muted, 1), xy{area.left, area.bottom}, xy{area.right, area.bottom})
	step := int(roundStep(float64(n) * (textWidth(regular(11, muted), grouped(n)) + 18) / (area.right - area.left)))
	for i := step; i <= n; i += step {
		p.line(stroke(muted, 1), xy{x(i), area.bottom}, xy{x(i), area.bottom + 4})
		p.text(centred(regular(11, muted)), x(i), area.bottom+17, grouped(i))
	}
	p.text(centred(regular(11, muted)), (area.left+area.right)/2, area.bottom+35, "iteration")
	return x
}

// drawSeries joins points that run from left to right. Of those in one pixel, it draws the extremes.
func drawSeries(p page, points []xy) {
	var line []xy
	for rest := points; len(rest) > 0; {
		top, bottom := rest[0], rest[0]
		for x := rest[0].x; len(rest) > 0 && rest[0].x < x+1; rest = rest[1:] {
			if q := rest[0]; q.y < top.y {
				top = q
			} else if q.y > bottom.y {
				bottom = q
			}
		}
		if top.x > bottom.x {
			top, bottom = bottom, top
		}
		line = append(line, top, bottom)
	}
	p.line(stroke(blue, 2), slices.Compact(line)...)
	const mostDots = 40
	if len(points) > mostDots {
		points = points[len(points)-1:]
	}
	for _, q := range points {
		p.dot(blue, q, 3)
	}
}

// lossText lists the first iteration, the last, and some evenly between.
func lossText(title string, values []float64) string {
	const mostRows, barWidth = 12, 36
	lines := []string{title, lossSummary(values), fmt.Sprintf("%9s %13s %11s", "iteration", "value", "change")}
	low, high, rows := slices.Min(values), slices.Max(values), min(len(values), mostRows)
	for row := range rows {
		i, change, bar := row*(len(values)-1)/max(1, rows-1), "", 1
		if i > 0 {
			change = fmt.Sprintf("%+.3g", values[i]-values[i-1])
		}
		if high > low {
			bar += int(math.Round((values[i] - low) / (high - low) * (barWidth - 1)))
		}
		lines = append(lines, fmt.Sprintf("%9d %13.6g %11s %*s", i+1, values[i], change, bar, "•"))
	}
	return strings.Join(lines, "\n")
}
