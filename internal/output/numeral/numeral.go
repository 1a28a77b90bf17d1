// Package numeral writes numbers and times for people to read, alone or so that a column of them lines up.
package numeral

import (
	"math"
	"strconv"
	"strings"
	"time"
)

// Missing stands for a value that is absent.
const Missing = "—"

const (
	mostDecimals = 6
	digits       = 6  // that are kept of a fraction which does not end
	soundDigits  = 13 // beyond these, a sum of short decimals has only its rounding errors
)

// Widen returns the float64 that is written as v is. A conversion would turn 0.7 into 0.699999988.
func Widen(v float32) float64 {
	wide, _ := strconv.ParseFloat(strconv.FormatFloat(float64(v), 'g', -1, 32), 64)
	return wide
}

// Float writes one number as [Floats] does.
func Float(v float64) string { return Floats([]float64{v})[0] }

// Floats writes numbers with the same count of decimals, at most six. Only the huge and the tiny have exponents.
func Floats(values []float64) []string {
	decimals := 0
	for _, v := range values {
		if n, ok := decimalsFor(v); ok {
			decimals = max(decimals, n)
		}
	}
	texts := make([]string, len(values))
	for i, v := range values {
		if _, ok := decimalsFor(v); ok {
			texts[i] = fixed(v, decimals)
		} else {
			texts[i] = strconv.FormatFloat(v, 'g', digits, 64)
		}
	}
	return texts
}

// decimalsFor reports false for a number that decimals do not suit.
func decimalsFor(v float64) (int, bool) {
	size := math.Abs(v)
	if math.IsNaN(v) || size >= 1e16 {
		return 0, false
	}
	if size < 1e9 {
		v, _ = strconv.ParseFloat(strconv.FormatFloat(v, 'g', soundDigits, 64), 64)
	}
	_, fraction, _ := strings.Cut(strconv.FormatFloat(v, 'f', -1, 64), ".")
	if len(fraction) <= mostDecimals && (size < 1e6 || len(fraction) <= 3) {
		return len(fraction), true
	}
	return min(mostDecimals, max(2, digits-1-int(math.Floor(math.Log10(size))))), size >= 1e-4
}

// fixed pads with zeros, where strconv would go on to spell out the binary fraction.
func fixed(v float64, decimals int) string {
	whole, fraction, _ := strings.Cut(strconv.FormatFloat(v, 'f', -1, 64), ".")
	if decimals == 0 || len(fraction) > decimals {
		return strconv.FormatFloat(v, 'f', decimals, 64)
	}
	return whole + "." + fraction + strings.Repeat("0", decimals-len(fraction))
}

// Time writes one time as [Times] does.
func Time(t time.Time) string { return Times([]time.Time{t})[0] }

// Times writes times in the shortest layout that suits them all: dates if all are midnights in one zone, and with
// fractions of a second and offsets from UTC only if one has such.
func Times(times []time.Time) []string {
	dates, decimals, zone := true, 0, ""
	for _, t := range times {
		dates = dates && IsDate(t) && t.Location().String() == times[0].Location().String()
		for t.Nanosecond()%int(math.Pow10(9-decimals)) != 0 {
			decimals += 3
		}
		if _, offset := t.Zone(); offset != 0 {
			zone = " -07:00"
		}
	}
	layout := time.DateOnly
	if !dates {
		layout = strings.TrimSuffix(time.DateTime+"."+strings.Repeat("0", decimals), ".") + zone
	}
	texts := make([]string, len(times))
	for i, t := range times {
		texts[i] = t.Format(layout)
	}
	return texts
}

// IsDate reports whether t is midnight in its own zone.
func IsDate(t time.Time) bool {
	hour, minute, second := t.Clock()
	return hour+minute+second+t.Nanosecond() == 0
}
