package display

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"

	"github.com/sluice/sluice/internal/dataflow/lineage"
	"github.com/sluice/sluice/internal/dataflow/op"
	"github.com/sluice/sluice/internal/output/render"
)

// These options follow the data of [Line], [Scatter], [Bar], [Histogram] or [HeatMap]. Each is also a method
// of [Chart], for when the data is all the results of a call.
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

// A request is the copied data of a one-line chart, and the words that go round its picture.
type request struct {
	kind   string
	sheets []sheet
	heat   *heatData
	build  func(*request) (render.Figure, error)

	title, xLabel, yLabel string
	bins                  *Bins
	notes                 []string // What was left out or merged.
}

// errNothing makes a chart that says that it is empty, which is no fault of the caller's.
var errNothing = errors.New("no values to show")

const (
	longestCaption = 72
	mostRDDRows    = 1_000_000
)

// chartOf has read copy the data, and build draw the copy, now and whenever an option is added.
func chartOf(kind string, arguments []any, read func(*request, []any) error, build func(*request) (render.Figure, error)) Chart {
	r := request{kind: kind, build: build}
	var data []any
	for _, argument := range arguments {
		if err, ok := argument.(error); ok { // That of an action whose results are the arguments.
			return r.failed(err)
		}
		if argument == nil || r.set(argument) {
			continue
		}
		rows, err := collected(argument)
		if err != nil {
			return r.failed(err)
		}
		data = append(data, rows)
	}
	if len(data) > 0 {
		if err := read(&r, data); err != nil {
			return r.failed(err)
		}
	}
	return r.chart()
}

// set reports false if option is none.
func (r *request) set(option any) bool {
	switch option := option.(type) {
	case Title:
		r.title = render.Label(string(option), longestCaption)
	case XLabel:
		r.xLabel = render.Label(string(option), longestCaption)
	case YLabel:
		r.yLabel = render.Label(string(option), longestCaption)
	case Bins:
		r.bins = &option
	default:
		return false
	}
	return true
}

// collected returns the rows of an RDD, and any other data as it is.
func collected(data any) (any, error) {
	if _, ok := lineage.Behind(data); !ok {
		return data, nil
	}
	rows, err := op.Take(lineage.Of(reflect.Indirect(reflect.ValueOf(data)).Interface()), mostRDDRows+1)
	if err == nil && reflect.ValueOf(rows).Len() > mostRDDRows {
		err = fmt.Errorf("the %v has more than %s rows; reduce or sample it first, or count it with engine.Histogram", data, grouped(mostRDDRows))
	}
	return rows, err
}

func (r *request) readSheets(data []any) error {
	for _, d := range data {
		s, err := readSheet(d)
		if err != nil {
			return err
		}
		r.sheets = append(r.sheets, s)
	}
	return nil
}

func (r request) failed(err error) Chart {
	return Chart{err: fmt.Errorf("display.%s: %w", r.kind, err)}
}

func (r request) chart() Chart {
	scratch := r // which gains notes and the names of fields
	f, err := render.Figure{}, errNothing
	switch {
	case r.bins != nil && r.kind != "Histogram":
		err = errors.New("only Histogram takes Bins")
	case r.sheets != nil || r.heat != nil:
		f, err = r.build(&scratch)
	}
	switch {
	case errors.Is(err, errNothing):
		f = notice(cmp.Or(r.title, r.kind), joinNotes(append([]string{err.Error()}, scratch.notes...))).figure
	case err != nil:
		return r.failed(err)
	}
	return Chart{figure: f, request: &r}
}

// gaps counts the values that cannot be drawn.
type gaps struct{ absent, other int }

// found counts a point if any of its coordinates is such a value, and reports whether it did.
func (g *gaps) found(coordinates ...float64) bool {
	switch {
	case !slices.ContainsFunc(coordinates, func(v float64) bool { return !finite(v) }):
		return false
	case slices.ContainsFunc(coordinates, isAbsent):
		g.absent++
	default:
		g.other++
	}
	return true
}

func (r *request) noteGaps(g gaps, noun string) {
	if g.absent > 0 {
		r.notes = append(r.notes, "left out as missing: "+counted(g.absent, noun))
	}
	if g.other > 0 {
		r.notes = append(r.notes, "left out for NaN or Inf: "+counted(g.other, noun))
	}
}

func finite(v float64) bool { return !math.IsNaN(v) && !math.IsInf(v, 0) }
