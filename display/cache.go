package display

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/internal/dataflow/scheduler"
	"github.com/sluice/sluice/internal/dataflow/storage"
	"github.com/sluice/sluice/internal/output/render"
)

// CacheHistory charts the bytes cached, in memory and on disk, and the number of persisted data sets, since the
// application began. Time counts only while a job runs. A long history is thinned, but its peaks are exact. Shuffle output and
// checkpoints are not counted. For an event log that has no sizes, it charts partitions in place of bytes.
func CacheHistory(app Application) Chart {
	live, log, err := behind(app)
	if err != nil {
		return Chart{err: err}
	} else if live != nil {
		return cacheChart([]stretch{newStretch("history", live.Store().History().Whole())})
	}
	s := newStretch(cmp.Or(log.Totals().Name, "history"), log.History())
	if !log.Totals().Sized {
		s.measures[0].name, s.measures[0].format = "Cached partitions", measures[1].format
	}
	return cacheChart([]stretch{s})
}

// CacheDuring calls work and charts, under a label, what was added to the cache meanwhile. What was cached before is
// taken as zero, so runs can be compared with [Overlay] whatever the earlier ones left behind. A run that
// releases older data goes below zero, and one that evicts older data shows only the net change.
func CacheDuring(sc *engine.Context, label string, work func()) Chart {
	if sc == nil {
		return Chart{err: errNoContext}
	}
	return cacheChart([]stretch{newStretch(label, (*scheduler.Runtime)(sc).Store().History().During(work))})
}

// Overlay draws up to six charts from [CacheDuring] or [CacheHistory] as one, each from its own start.
func Overlay(charts ...Chart) Chart {
	var all []stretch
	for i, c := range charts {
		if c.err != nil {
			return c
		}
		if c.stretches == nil {
			return Chart{err: fmt.Errorf("display: Overlay takes charts from CacheDuring or CacheHistory, and chart %d is neither", i+1)}
		}
		if all = append(all, c.stretches...); all[0].measures[0].name != c.stretches[0].measures[0].name {
			return Chart{err: errors.New("display: Overlay cannot draw an event log that has no sizes with a history that has them")}
		}
	}
	if len(all) > len(palette) {
		return Chart{err: fmt.Errorf("display: Overlay can tell %d charts apart, not %d", len(palette), len(all))}
	}
	if len(all) == 2 && all[0].label == all[1].label { // As two runs of one program are.
		all[0].label, all[1].label = "1: "+all[0].label, "2: "+all[1].label
	}
	return cacheChart(all)
}

func cacheChart(stretches []stretch) Chart {
	changed := func(s stretch) bool { return len(s.curves[0]) > 1 }
	var c Chart
	if slices.ContainsFunc(stretches, changed) {
		c.figure = cacheFigure(stretches)
		c.figure.Text = cacheText(stretches)
	} else {
		c = notice(cacheTitle, "nothing was persisted or released")
	}
	c.stretches = stretches
	return c
}

const cacheTitle = "Cache over time"

// A measure is one of the two things that are charted.
type measure struct {
	name   string
	of     func(storage.Reading) int64
	format func(float64) string
}

var measures = [...]measure{
	{"Cached bytes", func(r storage.Reading) int64 { return r.Bytes }, render.ByteSize},
	{"Persisted data sets", func(r storage.Reading) int64 { return r.Entries }, func(v float64) string { return grouped(int(v)) }},
}

func (m measure) text(v float64) string {
	if v < 0 {
		return "-" + m.format(-v)
	}
	return m.format(v)
}

// A stretch is a part of the history, measured from its own start.
type stretch struct {
	label    string
	start    storage.Reading
	duration time.Duration
	measures [len(measures)]measure
	curves   [len(measures)]curve
}

// A curve starts at zero and holds each step's last value until the next step.
type curve []step

type step struct {
	at              time.Duration
	low, high, last float64
}

func newStretch(label string, t storage.Trace) stretch {
	s := stretch{label: render.Label(label, 24), start: t.Start, duration: t.Duration, measures: measures}
	for i, m := range measures {
		added := func(r storage.Reading) float64 { return float64(m.of(r) - m.of(t.Start)) }
		s.curves[i] = curve{{}}
		for _, sample := range t.Samples {
			s.curves[i] = append(s.curves[i], step{sample.At, added(sample.Low), added(sample.High), added(sample.Last)})
		}
	}
	return s
}

// baseline says what was taken as zero, or is "".
func (s stretch) baseline() string {
	if s.start == (storage.Reading{}) {
		return ""
	}
	return fmt.Sprintf("on top of %s in %s", render.ByteSize(float64(s.start.Bytes)), counted(int(s.start.Entries), "data set"))
}

func (c curve) end() float64 { return c[len(c)-1].last }

func (c curve) extremes() (low, high float64) {
	for _, s := range c {
		low, high = min(low, s.low), max(high, s.high)
	}
	return low, high
}

func (c curve) peak() float64 {
	_, high := c.extremes()
	return high
}

// extent returns what the axes of a measure must cover.
func extent(stretches []stretch, measure int) (low, high float64, longest time.Duration) {
	for _, s := range stretches {
		l, h := s.curves[measure].extremes()
		low, high, longest = min(low, l), max(high, h), max(longest, s.duration)
	}
	return low, max(high, low+1), max(longest, time.Microsecond)
}
