package display

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"
)

// A series is a column of values and their places.
type series struct {
	x, y column
	// byKey and given are those of its sheet.
	byKey bool
	given []int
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
func (r *request) readSeries() ([]series, error) {
	sheets, points := r.sheets, r.kind == "Scatter"
	var x *column
	if first := sheets[0]; len(sheets) > 1 && len(first.columns) == 1 {
		x, sheets = &first.columns[0], sheets[1:]
	}
	var all []series
	for _, s := range sheets {
		groups := s.groups
		if groups == nil && x == nil && r.kind == "Line" {
			groups = r.split(s)
		}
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
	r.shareClock(all)
	return all, r.nameSeries(all)
}

// shareClock has all the series read their times on the clock of the first.
func (r *request) shareClock(all []series) {
	var shared *clock
	for i := range all {
		x := &all[i].x
		if x.clock == nil {
			continue
		}
		if shared == nil {
			shared = &clock{offset: x.clock.offset}
		}
		shift := shared.offset - x.clock.offset
		if shared.mixed = shared.mixed || x.clock.mixed || shift != 0; shift != 0 {
			x.values = slices.Clone(x.values)
			for j, v := range x.values {
				if finite(v) {
					x.values[j] += float64(shift)
				}
			}
		}
	}
	if shared != nil && shared.mixed {
		r.notes = append(r.notes, "all times are shown in UTC"+time.Time{}.In(time.FixedZone("", shared.offset)).Format("-07:00"))
	}
}

func (g group) series(x *column, points bool) ([]series, error) {
	columns := g.columns
	if measured := slices.DeleteFunc(slices.Clone(columns), func(c column) bool { return c.unit == names }); points && len(measured) > 1 {
		columns = measured
	}
	switch {
	case x != nil && g.byKey:
		return nil, errors.New("a map or pairs have their own x, so give no other before them")
	case x == nil && len(columns) > 1 && (g.keyed || points):
		x, columns = &columns[0], columns[1:]
	}
	var found []series
	for _, y := range columns {
		if !y.measures() {
			continue
		}
		s := series{y: y, byKey: g.byKey, given: g.given, field: y.name}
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
