package display

import (
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/sluice/sluice/internal/output/numeral"
)

// An interval grows to hold values. Its zero value holds none.
type interval struct {
	low, high float64
	set       bool
}

func (in *interval) add(v float64) {
	switch {
	case !in.set:
		*in = interval{v, v, true}
	case v < in.low:
		in.low = v
	case v > in.high:
		in.high = v
	}
}

// share says where v lies, from 0 to 1. Halving keeps the widest range from overflowing.
func (in interval) share(v float64) float64 { return (v/2 - in.low/2) / (in.high/2 - in.low/2) }

// at is the inverse of share.
func (in interval) at(share float64) float64 { return in.low*(1-share) + in.high*share }

// flat reports whether the values are too close for an axis to tell them apart.
func (in interval) flat() bool {
	return in.high-in.low <= max(1e-300, 1e-14*max(math.Abs(in.low), math.Abs(in.high)))
}

// padded adds a share of the length at each end, and gives a flat interval a length.
func (in interval) padded(share float64) interval {
	pad := (in.high/2 - in.low/2) * 2 * share
	if math.IsInf(pad, 0) || math.IsNaN(pad) {
		return in
	}
	if in.flat() {
		pad = 1
		if size := math.Abs(in.low); size > 1e-290 {
			pad = size / 10
		}
	}
	return interval{max(in.low-pad, -math.MaxFloat64), min(in.high+pad, math.MaxFloat64), true}
}

// An axis is an interval that is not flat, and the way to write its values.
type axis struct {
	interval
	unit  unit
	whole bool // Whether only integers mean anything.
	// slots, if it is not empty, names the positions 0, 1, 2 and so on.
	slots column
}

func newAxis(in interval, u unit, whole bool, pad float64) axis {
	if u == instants && in.flat() {
		in.low, in.high = in.low-1, in.high+1
	}
	return axis{interval: in.padded(pad), unit: u, whole: whole}
}

func slotAxis(slots column) axis {
	return axis{interval: interval{-0.5, float64(slots.len()) - 0.5, true}, whole: true, slots: slots}
}

type tick struct {
	share float64
	label string
}

// ticks returns round values, at most about n.
func (a axis) ticks(n int) []tick {
	least := a.high/float64(n) - a.low/float64(n)
	if a.unit == instants && a.slots.len() == 0 {
		return a.timeTicks(least)
	}
	step := roundSize(min(least, 1e308))
	if a.whole {
		step = max(1, step)
	}
	var ticks []tick
	for first, i := math.Ceil(a.low/step), 0.0; i <= float64(n) && (first+i)*step <= a.high; i++ {
		v := (first+i)*step + 0
		if a.slots.len() > 0 {
			ticks = append(ticks, tick{a.share(v), a.slots.label(int(math.Abs(v)))})
		} else {
			ticks = append(ticks, tick{a.share(v), a.write(v, step)})
		}
	}
	return ticks
}

// fittingTicks returns as many ticks as have room side by side.
func (a axis) fittingTicks(length, gap float64, width func(string) float64) []tick {
	most := 10
	if a.slots.len() > 0 {
		most = min(a.slots.len(), 60)
	}
	for n := most; ; n-- {
		ticks, fit := a.ticks(n), true
		for i := 1; i < len(ticks); i++ {
			fit = fit && (ticks[i].share-ticks[i-1].share)*length >= (width(ticks[i].label)+width(ticks[i-1].label))/2+gap
		}
		if fit || n == 1 {
			return ticks
		}
	}
}

// roundSize returns the first of ..., 0.5, 1, 2, 5, 10, ... that is at least least.
func roundSize(least float64) float64 {
	power := math.Pow10(int(math.Floor(math.Log10(least))))
	return power * roundStep(least/power*(1-1e-12))
}

// write gives a multiple of step with the digits that tell it from its neighbours.
func (a axis) write(v, step float64) string {
	if v == 0 {
		return "0"
	}
	if a.unit == durations {
		return figureText(v, durations)
	}
	last := int(math.Floor(math.Log10(step) + 1e-9))
	if size := max(math.Abs(a.low), math.Abs(a.high)); size < 1e-4 || size >= 1e15 || last >= 9 {
		return strconv.FormatFloat(v, 'g', max(1, int(math.Floor(math.Log10(size)))-last+1), 64)
	}
	if last >= 0 && max(math.Abs(a.low), math.Abs(a.high)) >= 10_000 {
		return separated(v)
	}
	return strconv.FormatFloat(v, 'f', max(0, -last), 64)
}

func separated(v float64) string {
	if v < 0 {
		return "-" + separated(-v)
	}
	return grouped(int(math.Round(v)))
}

// figureText writes one value of the data.
func figureText(v float64, u unit) string {
	switch size := math.Abs(v); {
	case isAbsent(v):
		return numeral.Missing
	case u == durations && size < 9e9:
		return time.Duration(math.Round(v * 1e9)).String()
	case size < 1e15 && v == math.Trunc(v):
		return separated(v)
	case size >= 1000 && size < 1e15:
		whole, fraction, _ := strings.Cut(numeral.Float(v), ".")
		rounded, _ := strconv.ParseFloat(whole, 64)
		return strings.TrimSuffix(separated(rounded)+"."+fraction, ".")
	}
	return strconv.FormatFloat(v, 'g', 6, 64)
}

func timeOf(seconds float64) time.Time { return time.UnixMilli(int64(math.Round(seconds * 1e3))).UTC() }

func exactTime(seconds float64) string {
	if !finite(seconds) {
		return numeral.Missing
	}
	return strings.TrimSuffix(timeOf(seconds).Format("2006-01-02 15:04:05.999"), " 00:00:00")
}

const secondsPerDay = 24 * 3600

func (a axis) timeTicks(least float64) (ticks []tick) {
	const month = 30.44 * secondsPerDay
	add := func(t time.Time, layout string) bool {
		v := float64(t.UnixMilli()) / 1e3
		if v >= a.low && v <= a.high {
			ticks = append(ticks, tick{a.share(v), t.Format(layout)})
		}
		return v <= a.high
	}
	if least > 14*secondsPerDay {
		months, layout := int(firstFrom(least/month, 1, 2, 3, 6)), "2006-01"
		if months == 0 {
			months, layout = 12*int(roundStep(least/month/12)), "2006"
		}
		start := timeOf(a.low).Year() * 12 / months * months
		for add(time.Date(0, time.Month(start+1), 1, 0, 0, 0, 0, time.UTC), layout) {
			start += months
		}
		return ticks
	}
	step, layout := firstFrom(least, 0.001, 0.01, 0.1, 0.5, 1, 2, 5, 15, 30, 60, 120, 300, 900, 1800, 3600, 3*3600, 6*3600, 12*3600,
		secondsPerDay, 2*secondsPerDay, 7*secondsPerDay, 14*secondsPerDay), "2006-01-02"
	switch {
	case step < 60:
		layout = "15:04:05.999"
	case step < secondsPerDay:
		layout = "Jan 2 15:04"
	}
	for i := math.Floor(a.low / step); add(timeOf(i*step), layout); {
		i++
	}
	return ticks
}

// firstFrom returns the first step that is at least least, or zero.
func firstFrom(least float64, steps ...float64) float64 {
	for _, step := range steps {
		if step >= least {
			return step
		}
	}
	return 0
}
