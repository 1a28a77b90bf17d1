package display

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
)

// calendarRanks orders names that are all months, or all weekdays, in full or in three letters. Otherwise it is nil.
func calendarRanks(labels []string) map[string]float64 {
	months, days := map[string]float64{}, map[string]float64{}
	for i := range 12 {
		month, day := strings.ToLower(time.Month(i+1).String()), strings.ToLower(time.Weekday(i%7).String())
		months[month], months[month[:3]] = float64(i), float64(i)
		days[day], days[day[:3]] = float64(i%7), float64(i%7)
	}
	for _, known := range []map[string]float64{months, days} {
		if ranks := ranksBy(labels, func(label string) (float64, bool) {
			rank, ok := known[strings.ToLower(label)]
			return rank, ok
		}); ranks != nil {
			return ranks
		}
	}
	return nil
}

// numericRanks puts "9" before "10", if all the names are numbers. Otherwise it is nil.
func numericRanks(labels []string) map[string]float64 {
	return ranksBy(labels, func(label string) (float64, bool) {
		v, err := strconv.ParseFloat(label, 64)
		return v, err == nil
	})
}

func ranksBy(labels []string, rank func(string) (float64, bool)) map[string]float64 {
	ranks := map[string]float64{}
	for _, label := range labels {
		if v, ok := rank(label); ok {
			ranks[label] = v
		} else if label != missingName {
			return nil
		}
	}
	return ranks
}

// compareNames orders names by their ranks, and then those without one by their letters.
func (c column) compareNames(a, b string) int {
	x, ranksA := c.ranks[a]
	y, ranksB := c.ranks[b]
	switch {
	case ranksA == ranksB:
		return cmp.Or(cmp.Compare(x, y), cmp.Compare(a, b))
	case ranksA:
		return -1
	}
	return 1
}

// compare orders two rows by this column.
func (c column) compare(i, j int) int {
	if c.unit == names {
		return c.compareNames(c.labels[i], c.labels[j])
	}
	return cmp.Compare(c.values[i], c.values[j])
}

// positions returns the numbers below n, sorted stably.
func positions(n int, compare func(i, j int) int) []int {
	order := make([]int, n)
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(i, j int) int { return cmp.Or(compare(i, j), i-j) })
	return order
}

// isSorted reports whether a column rises or falls throughout.
func (c column) isSorted() bool {
	rises, falls := false, false
	for i := 1; i < c.len() && (!rises || !falls); i++ {
		order := c.compare(i-1, i)
		rises, falls = rises || order < 0, falls || order > 0
	}
	return rises != falls
}

// allNames returns each name along the series' x once, in an order that agrees with that of each series if one does.
func allNames(all []series) column {
	merged, seen := column{unit: names, ranks: map[string]float64{}}, map[string]bool{}
	for _, s := range all {
		maps.Copy(merged.ranks, s.x.ranks)
		// A new name goes just before the next one of its series that has a place.
		before, pending, placed := map[string][]string{}, []string(nil), maps.Clone(seen)
		for _, label := range s.x.labels {
			if placed[label] {
				before[label], pending = append(before[label], pending...), nil
			} else if !seen[label] {
				seen[label], pending = true, append(pending, label)
			}
		}
		var labels []string
		for _, label := range merged.labels {
			labels = append(append(labels, before[label]...), label)
		}
		merged.labels = append(labels, pending...)
	}
	if !slices.ContainsFunc(all, func(s series) bool { return !slices.IsSortedFunc(s.x.labels, merged.compareNames) }) {
		slices.SortFunc(merged.labels, merged.compareNames)
	}
	return merged
}
