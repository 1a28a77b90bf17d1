package display

import (
	"fmt"
	"reflect"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/sluice/sluice/internal/dataflow/lineage"
	"github.com/sluice/sluice/internal/output/render"
)

// A sheet is one argument of a chart, as columns.
type sheet struct {
	columns []column
	// keyed says that the first column tells the rows apart, and unordered that their order means nothing.
	keyed, unordered, fromMap bool
	// groups are the entries of a map of lists, which has no columns of its own.
	groups []group
}

type group struct {
	name string
	sheet
}

func isList(v reflect.Value) bool { return v.Kind() == reflect.Slice || v.Kind() == reflect.Array }

func readSheet(data any) (sheet, error) {
	if m, ok := asMatrix(data); ok {
		return matrixSheet(m)
	}
	v := bare(reflect.ValueOf(data))
	switch {
	case isList(v):
		return rowsSheet(v.Len(), v.Index, fmt.Sprintf("%T", data))
	case v.Kind() == reflect.Map:
		return mapSheet(v)
	}
	return sheet{}, unchartable(data)
}

func unchartable(data any) error {
	if _, ok := lineage.Behind(data); ok {
		return fmt.Errorf("a chart runs no job, so Collect, Take or sample the %v first", data)
	}
	if text, ok := data.(string); ok {
		return fmt.Errorf("%.40q is not data; for a title, write display.Title(%.40[1]q)", text)
	}
	return fmt.Errorf("cannot chart a value of type %T; give a slice, a map or a matrix", data)
}

// asMatrix also takes the result of `var m mat.Dense`, of which only the address is a matrix.
func asMatrix(data any) (mat.Matrix, bool) {
	switch v := reflect.ValueOf(data); {
	case v.Kind() == reflect.Pointer && v.IsNil():
		return nil, false
	case v.Kind() == reflect.Struct:
		address := reflect.New(v.Type())
		address.Elem().Set(v)
		data = address.Interface()
	}
	m, ok := data.(mat.Matrix)
	return m, ok
}

func tooWide(columns int) error {
	return fmt.Errorf("each column is a series, and %d are more than the %d that a chart tells apart; try HeatMap", columns, len(seriesColors))
}

func matrixSheet(m mat.Matrix) (sheet, error) {
	rows, columns := m.Dims()
	if rows == 1 {
		m, rows, columns = m.T(), columns, rows
	}
	if columns > len(seriesColors)+1 {
		return sheet{}, tooWide(columns)
	}
	s := sheet{columns: make([]column, max(1, columns))}
	for j := range s.columns {
		s.columns[j] = column{unit: numbers, values: make([]float64, rows)}
		for i := range rows {
			s.columns[j].values[i] = m.At(i, j)
		}
	}
	return s, nil
}

// rowsSheet reads rows that are single values, structs or lists.
func rowsSheet(n int, row func(int) reflect.Value, typeName string) (sheet, error) {
	if c := newColumn("", n, row); c.unit != unusable {
		return sheet{columns: []column{c}}, nil
	}
	first := bare(row(0))
	for i := range n {
		switch v := bare(row(i)); {
		case !v.IsValid():
			return sheet{}, fmt.Errorf("row %d is nil", i)
		case v.Type() != first.Type():
			return sheet{}, fmt.Errorf("row %d is of type %v, but row 0 of type %v", i, v.Type(), first.Type())
		case isList(v) && v.Len() != first.Len():
			return sheet{}, fmt.Errorf("row %d has %s, but row 0 has %d", i, counted(v.Len(), "value"), first.Len())
		}
	}
	var s sheet
	switch {
	case first.Kind() == reflect.Struct:
		s = structSheet(first.Type(), n, row)
	case isList(first) && first.Len() > len(seriesColors)+1:
		return sheet{}, tooWide(first.Len())
	case isList(first):
		s.keyed = first.Kind() == reflect.Array
		for j := range first.Len() {
			s.columns = append(s.columns, newColumn("", n, func(i int) reflect.Value { return bare(row(i)).Index(j) }))
		}
	}
	s.columns = slices.DeleteFunc(s.columns, func(c column) bool { return c.unit == unusable })
	if s.keyed = s.keyed && len(s.columns) > 1; len(s.columns) == 0 {
		return sheet{}, fmt.Errorf("there are no numbers in %s", typeName)
	}
	return s, nil
}

func structSheet(t reflect.Type, n int, row func(int) reflect.Value) sheet {
	s := sheet{keyed: true, unordered: t.NumField() == 2 && t.Field(0).Name == "Key" && t.Field(1).Name == "Value"}
	for _, f := range render.Fields(t) {
		c := newColumn(f.Name, n, func(i int) reflect.Value { return f.Of(bare(row(i))) })
		if s.unordered {
			c.name = ""
			if c.unit == unusable && f.Name == "Key" {
				c = printed(n, func(i int) reflect.Value { return f.Of(bare(row(i))) })
			}
		}
		s.columns = append(s.columns, c)
	}
	return s
}

// printed names rows by keys that are not simple values.
func printed(n int, key func(int) reflect.Value) column {
	c := column{unit: names, labels: make([]string, n)}
	for i := range n {
		c.labels[i] = render.Plain(key(i).Interface())
	}
	return c
}

func mapSheet(m reflect.Value) (sheet, error) {
	keys, values := render.Entries(m)
	key := newColumn("", len(keys), func(i int) reflect.Value { return keys[i] })
	if key.unit == unusable {
		key = printed(len(keys), func(i int) reflect.Value { return keys[i] })
	}
	if len(values) > 0 && (bare(values[0]).Kind() == reflect.Slice || bare(values[0]).Kind() == reflect.Map) {
		return groupedSheet(key, values)
	}
	s, err := rowsSheet(len(values), func(i int) reflect.Value { return values[i] }, m.Type().String())
	return sheet{columns: append([]column{key}, s.columns...), keyed: true, fromMap: true}, err
}

func groupedSheet(key column, lists []reflect.Value) (sheet, error) {
	if len(lists) > len(seriesColors) {
		return sheet{}, fmt.Errorf("each entry of the map is a series, and %d are more than the %d that a chart tells apart", len(lists), len(seriesColors))
	}
	var s sheet
	for i, list := range lists {
		if m := bare(list); m.Kind() == reflect.Map && slices.Contains([]reflect.Kind{reflect.Map, reflect.Interface, reflect.Pointer}, m.Type().Elem().Kind()) {
			return sheet{}, fmt.Errorf("%v is nested too deeply to chart", m.Type())
		}
		inner, err := readSheet(list.Interface())
		if err == nil && inner.groups != nil {
			err = fmt.Errorf("%v is nested too deeply to chart", list.Type())
		}
		if err != nil {
			return sheet{}, fmt.Errorf("%s: %w", key.label(i), err)
		}
		s.groups = append(s.groups, group{key.label(i), inner})
	}
	return s, nil
}
