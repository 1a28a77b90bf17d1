package display

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/sluice/sluice/mllib/als"
	"github.com/sluice/sluice/mllib/lda"
)

// ALSSearch charts the result of [als.Search]: the measure that it judged by against the penalty, with a line for each
// rank and a ring round the best.
func ALSSearch(search *als.SearchResult) Chart {
	const title = "Search over ranks and penalties"
	if search == nil || len(search.Trials) == 0 {
		return notice(title, "no trials to show")
	}
	panel, oneEach := trialPanel{across: "RegParam"}, search.Trials[0].RegParam == search.Trials[len(search.Trials)-1].RegParam
	for _, t := range search.Trials {
		name, value := t.Measure()
		line, place := "rank "+strconv.Itoa(t.Rank), strconv.FormatFloat(t.RegParam, 'g', 4, 64)
		if oneEach {
			line, place, panel.across = "RegParam "+place, strconv.Itoa(t.Rank), "rank"
		}
		panel.measure = name + map[string]string{"RMSE": " (lower is better)", "NDCG": " (higher is better)"}[name]
		panel.add(line, place, value, t.Rank == search.Chosen.Rank && t.RegParam == search.Chosen.RegParam)
	}
	return trialsChart(title, search.String(), panel)
}

// TopicSearch charts the result of [lda.Search]: coherence beside perplexity, with a ring round the chosen model.
func TopicSearch(search *lda.SearchResult) Chart {
	const title = "Search over the number of topics"
	if search == nil || search.Best == nil || len(search.Trials) == 0 {
		return notice(title, "no trials to show")
	}
	coherence := trialPanel{measure: "Coherence (higher is better)", across: "topics"}
	perplexity := trialPanel{measure: "Held-out perplexity (lower is better)", across: "topics"}
	for _, t := range search.Trials {
		coherence.add("", strconv.Itoa(t.K), t.Coherence, t.K == search.Best.K())
		perplexity.add("", strconv.Itoa(t.K), t.Perplexity, t.K == search.Best.K())
	}
	return trialsChart(title, search.String(), coherence, perplexity)
}

// A trialPanel has lines of scores, whose places are evenly spaced, since a grid is seldom linear.
type trialPanel struct {
	measure, across string
	places, names   []string
	lines           [][]float64
	chosenLine      int
	chosenPlace     int
}

// add takes the scores line by line.
func (t *trialPanel) add(line, place string, value float64, chosen bool) {
	if len(t.names) == 0 || t.names[len(t.names)-1] != line {
		t.names, t.lines = append(t.names, line), append(t.lines, nil)
	}
	last := len(t.lines) - 1
	if len(t.lines[last]) == len(t.places) {
		t.places = append(t.places, place)
	}
	if chosen {
		t.chosenLine, t.chosenPlace = last, len(t.lines[last])
	}
	t.lines[last] = append(t.lines[last], value)
}

func trialsChart(title, verdict string, panels ...trialPanel) Chart {
	text := []string{title}
	for _, t := range panels {
		if slices.ContainsFunc(slices.Concat(t.lines...), func(v float64) bool { return !(math.Abs(v) < 1e300) }) {
			return Chart{err: fmt.Errorf("display: cannot chart a score that is not finite: %s", t.measure)}
		}
		text = append(text, t.text()...)
	}
	f := figure(title, headerHeight+330, func(p page) {
		p.text(regular(12, muted), margin, headerHeight+318, capitalized(verdict))
		width := float64(figureWidth-2*margin) / float64(len(panels))
		for i, t := range panels {
			left := margin + float64(i)*width
			p.text(bold(13, ink), left, headerHeight+24, t.measure)
			t.draw(p, box{left + 56, headerHeight + 44, left + width - 24, headerHeight + 260})
		}
	})
	f.Text = strings.Join(append(text, verdict), "\n")
	return Chart{figure: f}
}

func (t trialPanel) text() []string {
	row := func(heading string, cell func(line int) string) string {
		text := fmt.Sprintf("%9s", heading)
		for line := range t.lines {
			text += fmt.Sprintf(" %10s", cell(line))
		}
		return strings.TrimRight(text, " ")
	}
	rows := []string{t.measure, row(t.across, func(line int) string { return t.names[line] + " " })}
	for i, place := range t.places {
		rows = append(rows, row(place, func(line int) string {
			switch {
			case i >= len(t.lines[line]):
				return ""
			case line == t.chosenLine && i == t.chosenPlace:
				return fmt.Sprintf("%.4g*", t.lines[line][i])
			}
			return fmt.Sprintf("%.4g ", t.lines[line][i])
		}))
	}
	return rows
}

func (t trialPanel) draw(p page, area box) {
	if t.names[0] != "" {
		area.right -= 90
		for i, name := range t.names {
			y := area.top + float64(i)*min(18, (area.bottom-area.top)/float64(len(t.names)))
			p.dot(seriesColors[i%len(seriesColors)], xy{area.right + 18, y}, 4)
			p.text(regular(12, ink), area.right+28, y+4, name)
		}
	}
	y := drawScoreLevels(p, area, slices.Concat(t.lines...))
	step := (area.right - area.left) / float64(len(t.places))
	x := func(place int) float64 { return area.left + (float64(place)+0.5)*step }
	p.line(stroke(muted, 1), xy{area.left, area.bottom}, xy{area.right, area.bottom})
	for i := 0; i < len(t.places); i += int(math.Ceil(40 / step)) {
		p.text(centred(regular(11, muted)), x(i), area.bottom+17, t.places[i])
	}
	p.text(centred(regular(11, muted)), (area.left+area.right)/2, area.bottom+35, t.across)
	best := xy{x(t.chosenPlace), y(t.lines[t.chosenLine][t.chosenPlace])}
	p.dot(ink, best, 8.5)
	p.dot(tint(ink, 0), best, 7)
	for i, values := range t.lines {
		colour, points := seriesColors[i%len(seriesColors)], make([]xy, len(values))
		for place, v := range values {
			points[place] = xy{x(place), y(v)}
			p.dot(colour, points[place], 3.5)
		}
		p.line(stroke(colour, 2), points...)
	}
}

// drawScoreLevels rules the area at round numbers, and returns the height of each value.
func drawScoreLevels(p page, area box, values []float64) (y func(float64) float64) {
	low, high := slices.Min(values), slices.Max(values)
	room := max((high-low)/20, math.Abs(high)/1e4, 1e-9)
	low, high = low-room, high+room
	unit := math.Pow(10, math.Floor(math.Log10((high-low)/5)))
	tick := unit * roundStep((high-low)/5/unit)
	y = func(v float64) float64 { return area.bottom - (v-low)/(high-low)*(area.bottom-area.top) }
	for i := int(math.Ceil(low / tick)); float64(i)*tick <= high; i++ {
		drawLevel(p, area, y(float64(i)*tick), strconv.FormatFloat(float64(i)*tick, 'g', 8, 64))
	}
	return y
}
