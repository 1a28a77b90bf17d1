package display

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"sort"
	"strconv"

	"github.com/sluice/sluice/internal/output/render"
)

const mostBins = 1000

// Histogram counts values in bins of equal width. Each bin holds its lower edge, and the last also its upper one.
//
//	Histogram(values)           // a slice, or the values of a map or of pairs
//	Histogram(named)            // a map of slices, or the columns of a matrix, laid over each other
//	Histogram(edges, counts)    // as engine.Histogram returns them
//
// Without [Bins], the bins have round edges. Missing values, NaN and infinities are left out, and the chart says so.
func Histogram(data ...any) Chart {
	return chartOf("Histogram", data, (*request).readSheets, histogramFigure)
}

// A histogram has one more edge than each of its series has counts.
type histogram struct {
	edges  []float64
	counts []series
	unit   unit
	whole  bool // Whether the values are integers, and the edges lie half way between two.
}

func histogramFigure(r *request) (render.Figure, error) {
	read := r.countValues
	if len(r.sheets) > 1 {
		read = r.readCounts
	}
	h, err := read()
	if err != nil {
		return render.Figure{}, err
	}
	r.yLabel = cmp.Or(r.yLabel, "count")
	f := frame{
		request: r, key: seriesNames(h.counts), height: frameHeight,
		x: newAxis(interval{h.edges[0], h.edges[len(h.edges)-1], true}, h.unit, h.whole, 0.02), y: barAxis(h.counts),
	}
	return f.figure(h.lines(f), h.draw), nil
}

func (r *request) readCounts() (histogram, error) {
	var columns []column
	for _, s := range r.sheets {
		columns = append(columns, s.columns...)
	}
	if len(r.sheets) != 2 || len(columns) != 2 || !columns[0].measures() || !columns[1].measures() {
		return histogram{}, errors.New("give values, or edges and counts; to compare samples, give a map of slices")
	}
	edges, counts := columns[0].values, columns[1].values
	switch {
	case len(edges)+len(counts) == 0:
		return histogram{}, errNothing
	case len(edges) != len(counts)+1 || len(counts) == 0:
		return histogram{}, fmt.Errorf("%s need one more edge than that, not %d; to compare samples, give a map of slices", counted(len(counts), "count"), len(edges))
	case r.bins != nil:
		return histogram{}, errors.New("the edges are given, so Bins cannot be")
	case len(counts) > mostBins:
		return histogram{}, fmt.Errorf("%d bins are more than %d", len(counts), mostBins)
	case !slices.IsSorted(edges) || !finite(edges[0]) || !finite(edges[len(edges)-1]):
		return histogram{}, errors.New("the edges must be finite and in rising order")
	case slices.ContainsFunc(counts, func(v float64) bool { return !finite(v) || v < 0 }):
		return histogram{}, errors.New("the counts must be finite and not negative")
	}
	return histogram{edges: edges, counts: []series{{y: columns[1]}}, unit: columns[0].unit}, nil
}

// samples returns the columns whose values are to be counted.
func (r *request) samples() ([]series, error) {
	s := r.sheets[0]
	if len(s.columns) == 1 && s.columns[0].unit == instants {
		return []series{{y: s.columns[0]}}, nil
	}
	groups := s.groups
	if groups == nil {
		groups = []group{{sheet: s}}
	}
	var all []series
	for _, g := range groups {
		if g.byKey {
			g.columns = g.columns[1:]
		}
		g.keyed = false
		found, err := g.series(nil, false)
		if err != nil {
			return nil, err
		}
		all = append(all, found...)
	}
	var captions request
	err := captions.nameSeries(all)
	r.xLabel = cmp.Or(r.xLabel, captions.yLabel)
	return all, err
}

func (r *request) countValues() (histogram, error) {
	if r.bins != nil && (*r.bins < 1 || *r.bins > mostBins) {
		return histogram{}, fmt.Errorf("the number of bins must be from 1 to %d, not %d", mostBins, *r.bins)
	}
	all, err := r.samples()
	if err != nil {
		return histogram{}, err
	}
	h := histogram{unit: all[0].y.unit, whole: r.bins == nil && all[0].y.unit == numbers}
	var span interval
	n, missing := 0, gaps{}
	for _, s := range all {
		for _, v := range s.y.values {
			if missing.found(v) {
				continue
			}
			span.add(v)
			n, h.whole = n+1, h.whole && v == math.Trunc(v) && math.Abs(v) < 1e13
		}
	}
	if r.noteGaps(missing, "value"); n == 0 {
		return h, errNothing
	}
	h.chooseEdges(span, n/len(all), r.bins)
	for _, s := range all {
		h.counts = append(h.counts, series{y: column{name: s.y.name, unit: numbers, values: h.count(s.y.values)}})
	}
	return h, nil
}

func (h *histogram) chooseEdges(span interval, n int, bins *Bins) {
	// The Rice rule, kept to what a terminal has lines for.
	wanted := max(5, min(2*math.Cbrt(float64(n)), mostBars-2))
	least := span.high/wanted - span.low/wanted
	switch {
	case h.whole && span.high-span.low < 20:
		h.roundEdges(span, 1)
	case h.whole:
		h.roundEdges(span, max(1, roundSize(least)))
	case span.flat():
		h.edges = []float64{span.low, span.high}
	case bins == nil && max(-span.low, span.high) < 1e300:
		h.roundEdges(span, roundSize(least))
	default:
		if bins != nil {
			wanted = float64(*bins)
		}
		for i := range int(wanted) + 1 {
			h.edges = append(h.edges, span.asWritten(span.at(float64(i)/math.Floor(wanted))))
		}
		slices.Sort(h.edges) // Rounding can put close edges out of order.
	}
}

// asWritten takes the error of arithmetic off a value inside the interval, so that an edge at 0.3 is the user's 0.3.
func (in interval) asWritten(v float64) float64 {
	decimals := 14 - int(math.Floor(math.Log10(max(-in.low, in.high))))
	if v == in.low || v == in.high || decimals < 0 {
		return v
	}
	v, _ = strconv.ParseFloat(strconv.FormatFloat(v, 'f', decimals, 64), 64)
	return max(in.low, min(v+0, in.high))
}

func (h *histogram) roundEdges(span interval, step float64) {
	edge := func(i float64) float64 {
		if h.whole {
			return i*step - 0.5
		}
		// Three tenths must be 0.3 as the user writes it, or that value would fall in the bin before.
		v, _ := strconv.ParseFloat(strconv.FormatFloat(i*step, 'g', 15, 64), 64)
		return v + 0
	}
	i := math.Floor(span.low/step) + 1
	for edge(i) > span.low {
		i--
	}
	for h.edges = []float64{edge(i)}; edge(i) < span.high; i++ {
		h.edges = append(h.edges, edge(i+1))
	}
}

func (h histogram) count(values []float64) []float64 {
	counts := make([]float64, len(h.edges)-1)
	for _, v := range values {
		if finite(v) {
			counts[sort.Search(len(counts)-1, func(i int) bool { return h.edges[i+1] > v })]++
		}
	}
	return counts
}

func (h histogram) draw(p page, a plotArea) {
	for i, s := range h.counts {
		for j, n := range s.y.values {
			from, to := a.at(h.edges[j], n), a.at(h.edges[j+1], 0)
			switch width := to.x - from.x; {
			case a.x.share(h.edges[len(h.edges)-1])-a.x.share(h.edges[0]) < 0.5: // All the values are one.
				from.x, to.x = from.x-20, to.x+20
			case width > 5:
				from.x, to.x = from.x+0.5, to.x-0.5
			}
			if n > 0 {
				p.rectangle(translucent(seriesColors[i], 0.85/math.Sqrt(float64(len(h.counts)))), box{from.x, min(from.y, to.y-1), to.x, to.y})
			}
		}
	}
}

func (h histogram) lines(f frame) []string {
	slots := column{unit: names}
	for j := range len(h.edges) - 1 {
		slots.labels = append(slots.labels, h.binName(j))
	}
	if slots.len() > mostBars {
		f.x.interval = interval{h.edges[0], h.edges[slots.len()], true}.padded(0)
	}
	return f.barLines(slots, h.counts)
}

func (h histogram) binName(j int) string {
	low, high := h.edges[j], h.edges[j+1]
	if h.whole {
		low, high = low+0.5, high-0.5
	}
	ends := column{unit: h.unit, values: []float64{low, high}}
	from, to := ends.label(0), ends.label(1)
	if from == to && low != high && h.unit == numbers {
		from, to = strconv.FormatFloat(low, 'g', 15, 64), strconv.FormatFloat(high, 'g', 15, 64)
	}
	if from == to {
		return from
	}
	return from + " to " + to
}
