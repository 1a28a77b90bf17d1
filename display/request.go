package display

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/sluice/sluice/internal/output/render"
)

// These options follow the data of [Line], [Scatter], [Bar], [Histogram] or [HeatMap].
type (
	// Title is written above a chart.
	Title string
	// XLabel names the horizontal axis or, in [Bar], what the bars stand for.
	XLabel string
	// YLabel names the vertical axis or, in [Bar], what their lengths measure.
	YLabel string
	// Bins is the number of bars in a [Histogram], from 1 to 1,000.
	Bins int
)

// A request is the arguments of a one-line chart, and the words that go round its picture.
type request struct {
	data                  []any
	title, xLabel, yLabel string
	bins                  *Bins
	notes                 []string // What was left out or merged.
}

// errNothing makes a chart that says that it is empty, which is no fault of the caller's.
var errNothing = errors.New("no values to show")

const longestCaption = 72

func chartOf(kind string, arguments []any, build func(*request) (render.Figure, error)) Chart {
	r := &request{}
	for _, argument := range arguments {
		switch argument := argument.(type) {
		case Title:
			r.title = render.Label(string(argument), longestCaption)
		case XLabel:
			r.xLabel = render.Label(string(argument), longestCaption)
		case YLabel:
			r.yLabel = render.Label(string(argument), longestCaption)
		case Bins:
			r.bins = &argument
		case error: // That of an action whose results are the arguments.
			return Chart{err: fmt.Errorf("display.%s: %w", kind, argument)}
		case nil:
		default:
			r.data = append(r.data, argument)
		}
	}
	f, err := render.Figure{}, errNothing
	switch {
	case r.bins != nil && kind != "Histogram":
		err = errors.New("only Histogram takes Bins")
	case len(r.data) > 0:
		f, err = build(r)
	}
	switch {
	case errors.Is(err, errNothing):
		return notice(cmp.Or(r.title, kind), joinNotes(append([]string{err.Error()}, r.notes...)))
	case err != nil:
		return Chart{err: fmt.Errorf("display.%s: %w", kind, err)}
	}
	return Chart{figure: f}
}

func (r *request) noteMissing(n int, noun string) {
	if n > 0 {
		r.notes = append(r.notes, "left out for NaN or Inf: "+counted(n, noun))
	}
}

func finite(v float64) bool { return !math.IsNaN(v) && !math.IsInf(v, 0) }

// A series is a column of values and their places.
type series struct {
	x, y    column
	fromMap bool
	// field is the name that y had before it took that of its group.
	field string
}

func indices(n int) column {
	c := column{unit: numbers, values: make([]float64, n)}
	for i := range c.values {
		c.values[i] = float64(i)
	}
	return c
}

// readSeries finds x and the series in the data. A chart of points takes x from any data with two columns.
func (r *request) readSeries(points bool) ([]series, error) {
	sheets := make([]sheet, len(r.data))
	for i, data := range r.data {
		var err error
		if sheets[i], err = readSheet(data); err != nil {
			return nil, err
		}
	}
	var x *column
	if first := sheets[0]; len(sheets) > 1 && len(first.columns) == 1 {
		x, sheets = &first.columns[0], sheets[1:]
	}
	var all []series
	for _, s := range sheets {
		groups := s.groups
		if groups == nil {
			groups = []group{{sheet: s}}
		}
		for _, g := range groups {
			found, err := g.series(x, points)
			if err != nil {
				return nil, err
			}
			all = append(all, found...)
		}
	}
	return all, r.nameSeries(all)
}

func (g group) series(x *column, points bool) ([]series, error) {
	columns := g.columns
	if measured := slices.DeleteFunc(slices.Clone(columns), func(c column) bool { return c.unit == names }); points && len(measured) > 1 {
		columns = measured
	}
	switch {
	case x != nil && (g.fromMap || g.unordered):
		return nil, errors.New("a map or pairs have their own x, so give no other before them")
	case x == nil && len(columns) > 1 && (g.keyed || points):
		if g.unordered && columns[0].unit != names {
			order := orderBy(columns[0].len(), func(i int) float64 { return g.columns[0].values[i] })
			columns = []column{columns[0].reordered(order), columns[1].reordered(order)}
		}
		x, columns = &columns[0], columns[1:]
	}
	var found []series
	for _, y := range columns {
		if !y.measures() {
			continue
		}
		s := series{y: y, fromMap: g.fromMap, field: y.name}
		if x != nil {
			s.x = *x
		} else {
			s.x = indices(y.len())
		}
		if s.x.len() != y.len() {
			return nil, fmt.Errorf("x has %s, but %s has %s", counted(s.x.len(), "value"), cmp.Or(g.name, y.name, "y"), grouped(y.len()))
		}
		found = append(found, s)
	}
	if found == nil {
		return nil, errors.New("the values to chart must be numbers")
	}
	for i := range found {
		if y := &found[i].y; g.name != "" && len(found) == 1 {
			y.name = g.name
		} else if g.name != "" {
			y.name = g.name + " " + cmp.Or(y.name, fmt.Sprint(i+1))
		}
	}
	return found, nil
}

// nameSeries checks that the series can share a chart, and fills in the names that were not given.
func (r *request) nameSeries(all []series) error {
	if len(all) > len(seriesColors) {
		return fmt.Errorf("%d series are more than the %d that a chart tells apart", len(all), len(seriesColors))
	}
	first := all[max(0, slices.IndexFunc(all, func(s series) bool { return s.y.len() > 0 }))]
	for i := range all {
		switch s := &all[i]; {
		case s.y.len() == 0:
			s.x.unit, s.y.unit = first.x.unit, first.y.unit
		case s.x.unit != first.x.unit || s.y.unit != first.y.unit:
			return errors.New("the series mix numbers, times, durations or names on one axis")
		}
	}
	r.xLabel = cmp.Or(r.xLabel, first.x.name)
	if len(all) == 1 {
		r.yLabel = cmp.Or(r.yLabel, first.y.name)
		return nil
	}
	if !slices.ContainsFunc(all, func(s series) bool { return s.field != first.field }) {
		r.yLabel = cmp.Or(r.yLabel, first.field)
	}
	for i := range all {
		all[i].y.name = cmp.Or(all[i].y.name, fmt.Sprintf("series %d", i+1))
	}
	return nil
}

// seriesNames returns what the key lists, which is nothing for a single series.
func seriesNames(all []series) (key []string) {
	for _, s := range all {
		if len(all) > 1 {
			key = append(key, s.y.name)
		}
	}
	return key
}
