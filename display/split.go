package display

import (
	"fmt"
	"maps"
	"slices"
)

// split finds several lines in rows such as {Day, City, Heat} or {City, Day, Heat}, or in pairs with such a key: one for
// each name in a column. A single line through them all would double back. It returns nil for other data.
func (r *request) split(s sheet) []group {
	columns := s.columns
	if len(s.keyParts) == 2 {
		columns = slices.Concat(s.keyParts, columns[1:])
	}
	if !s.keyed || len(columns) < 3 {
		return nil
	}
	isText := func(c column) bool { return c.unit == names && !c.ranked }
	x, by := 0, slices.IndexFunc(columns[1:], isText)+1
	switch {
	case by > 0:
	case isText(columns[0]):
		x = 1
	case s.keyParts == nil:
		if by = slices.IndexFunc(columns[1:], func(c column) bool { return c.unit == names }) + 1; by == 0 {
			return nil
		}
	default:
		return nil
	}
	rest := []column{columns[x]}
	for j, c := range columns {
		if j != x && j != by && c.measures() {
			rest = append(rest, c)
		}
	}
	if len(rest) < 2 || !columns[0].repeats() && !columns[x].repeats() {
		return nil
	}
	rows := map[string][]int{}
	for i, name := range columns[by].labels {
		rows[name] = append(rows[name], i)
	}
	if len(rows)*(len(rest)-1) > len(seriesColors) {
		if s.keyParts == nil && x == 0 {
			r.notes = append(r.notes, fmt.Sprintf("one line joins all %s values of %s, too many for a line each", grouped(len(rows)), columns[by].name))
		}
		return nil
	}
	var groups []group
	for _, name := range slices.SortedFunc(maps.Keys(rows), columns[by].compareNames) {
		order := rows[name]
		if !isText(rest[0]) {
			slices.SortStableFunc(order, rest[0].compare)
		}
		part := sheet{keyed: true, columns: reordered(rest, order)}
		if part.columns[0].repeats() {
			return nil
		}
		groups = append(groups, group{columns[by].label(order[0]), part})
	}
	return groups
}

// repeats reports whether a value comes twice.
func (c column) repeats() bool {
	return len(slices.Compact(slices.Sorted(slices.Values(c.labels))))+len(slices.Compact(slices.Sorted(slices.Values(c.values)))) < c.len()
}
