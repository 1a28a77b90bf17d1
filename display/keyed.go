package display

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/output/render"
)

func mapSheet(m reflect.Value) (sheet, error) {
	keys, values := render.Entries(m)
	s, err := keyedSheet(len(keys), func(i int) reflect.Value { return keys[i] }, func(i int) reflect.Value { return values[i] }, m.Type().String())
	s.given = nil
	return s, err
}

// keyedSheet reads the entries of a map or a list of pairs, and puts them in the order of their keys.
func keyedSheet(n int, key, value func(int) reflect.Value, typeName string) (sheet, error) {
	keys := newColumn("", n, key)
	compare, parts := keys.compare, []column(nil)
	if keys.unit == unusable {
		keys, compare = printed("", n, key), func(i, j int) int { return render.CompareKeys(key(i), key(j)) }
		if t := key(0).Type(); t.Kind() == reflect.Struct {
			parts = fieldColumns(t, n, key)
		}
	}
	order := positions(n, compare)
	for i := range n {
		if kind := render.Bare(value(i)).Kind(); kind == reflect.Slice || kind == reflect.Map {
			return groupedSheet(keys.reordered(order), func(i int) reflect.Value { return value(order[i]) })
		}
	}
	values, err := rowsSheet(n, value, typeName)
	if err != nil {
		return sheet{}, err
	}
	s := sheet{columns: reordered(append([]column{keys}, values.columns...), order), keyed: true, byKey: true}
	if !slices.ContainsFunc(parts, func(c column) bool { return c.unit == unusable }) {
		s.keyParts = reordered(parts, order)
	}
	s.given = sortedOrder(order, slices.Concat(values.columns, values.unshown))
	return s, nil
}

// sortedOrder takes the places that pairs had, in the order of their keys. It returns them if the pairs were sorted, by
// the key or by any part of the value, and nil if they were as a shuffle leaves them. Equal values go by their keys.
func sortedOrder(places []int, values []column) []int {
	if !slices.IsSorted(places) && !slices.ContainsFunc(values, column.isSorted) {
		return nil
	}
	runs := make([]int, len(places))
	for i := 1; i < len(runs); i++ {
		if runs[i] = runs[i-1]; slices.ContainsFunc(values, func(c column) bool { return c.compare(i-1, i) != 0 }) {
			runs[i]++
		}
	}
	return pick(runs, places)
}

// printed names rows by values that are not simple ones.
func printed(name string, n int, at func(int) reflect.Value) column {
	c := column{name: name, unit: names, labels: make([]string, n)}
	var known reflect.Type
	var fields []render.Field
	for i := range n {
		v := at(i)
		if v.IsValid() && v.Type() != known {
			if known, fields = v.Type(), nil; !known.Implements(reflect.TypeFor[fmt.Stringer]()) {
				fields = render.Fields(known)
			}
		}
		parts := make([]string, len(fields))
		for j, f := range fields {
			parts[j] = render.Cell(f.Of(v))
		}
		if c.labels[i] = strings.Join(parts, ", "); len(parts) == 0 {
			c.labels[i] = cmp.Or(render.Cell(v), `""`)
		}
	}
	return c
}

func groupedSheet(keys column, list func(int) reflect.Value) (sheet, error) {
	if keys.len() > len(seriesColors) {
		return sheet{}, fmt.Errorf("each key's list is a series, and %d are more than the %d that a chart tells apart", keys.len(), len(seriesColors))
	}
	var s sheet
	for i := range keys.len() {
		v := render.Bare(list(i))
		if !v.IsValid() {
			v = reflect.ValueOf([]float64{})
		}
		inner, err := sheet{}, fmt.Errorf("%v is nested too deeply to chart", v.Type())
		if !holdsLists(v) {
			inner, err = readSheet(v.Interface())
		}
		if err != nil {
			return sheet{}, fmt.Errorf("%s: %w", keys.label(i), err)
		}
		s.groups = append(s.groups, group{keys.label(i), inner})
	}
	return s, nil
}

// holdsLists reports whether a map, or a list of pairs, has values that would be series in their turn.
func holdsLists(v reflect.Value) bool {
	var values []reflect.Value
	if v.Kind() == reflect.Map {
		_, values = render.Entries(v)
	}
	for i := 0; isList(v) && i < v.Len(); i++ {
		row := render.Bare(v.Index(i))
		if !row.IsValid() || !render.IsPair(row.Type()) {
			break
		}
		values = append(values, row.Field(1))
	}
	return slices.ContainsFunc(values, func(v reflect.Value) bool {
		return render.Bare(v).Kind() == reflect.Slice || render.Bare(v).Kind() == reflect.Map
	})
}
