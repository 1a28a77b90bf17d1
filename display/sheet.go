package display

import (
	"fmt"
	"reflect"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/internal/output/render"
)

// A sheet is one argument of a chart, as columns.
type sheet struct {
	columns []column
	// keyed says that the first column tells the rows apart, and byKey that it is the key of a map or of pairs, in order.
	keyed, byKey bool
	// keyParts are the fields of such a key, if it is a struct.
	keyParts []column
	// given ranks the rows as a list of pairs had them, if that list was sorted by something.
	given []int
	// unshown are the fields of a summary, of which only the mean is drawn.
	unshown []column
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
	v := render.Bare(reflect.ValueOf(data))
	switch {
	case isList(v):
		return listSheet(v, fmt.Sprintf("%T", data))
	case v.Kind() == reflect.Map:
		return mapSheet(v)
	}
	return sheet{}, unchartable(data)
}

func unchartable(data any) error {
	if text, ok := data.(string); ok {
		return fmt.Errorf("%.40q is not data; for a title, write display.Title(%.40[1]q)", text)
	}
	return fmt.Errorf("cannot chart a value of type %T; give a slice, a map, a matrix or an RDD", data)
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

func listSheet(list reflect.Value, typeName string) (sheet, error) {
	t, err := rowType(list.Len(), list.Index)
	if err != nil || t == nil || !render.IsPair(t) {
		return rowsSheet(list.Len(), list.Index, typeName)
	}
	part := func(j int) func(int) reflect.Value {
		return func(i int) reflect.Value { return render.Bare(list.Index(i)).Field(j) }
	}
	for i := range list.Len() {
		if !render.Bare(list.Index(i)).IsValid() {
			return sheet{}, fmt.Errorf("row %d is nil", i)
		}
	}
	return keyedSheet(list.Len(), part(0), part(1), typeName)
}

// rowType returns the one type of the rows that are not absent, or nil if there are none.
func rowType(n int, row func(int) reflect.Value) (t reflect.Type, err error) {
	first := 0
	for i := range n {
		switch v := render.Bare(row(i)); {
		case !v.IsValid():
		case t == nil:
			t, first = v.Type(), i
		case v.Type() != t:
			return nil, fmt.Errorf("row %d is of type %v, but row %d of type %v", i, v.Type(), first, t)
		}
	}
	return t, nil
}

// rowsSheet reads rows that are single values, structs or lists.
func rowsSheet(n int, row func(int) reflect.Value, typeName string) (s sheet, err error) {
	if c := newColumn("", n, row); c.unit != unusable {
		return sheet{columns: []column{c}}, nil
	}
	t, err := rowType(n, row)
	switch {
	case err != nil:
	case t == reflect.TypeFor[engine.Summary]():
		s.unshown = fieldColumns(t, n, row)
		s.columns = []column{newColumn("Mean", n, func(i int) reflect.Value {
			if v := render.Bare(row(i)); v.IsValid() && v.FieldByName("Count").Int() > 0 {
				return v.FieldByName("Mean")
			}
			return reflect.Value{}
		})}
	case t.Kind() == reflect.Struct:
		s = structSheet(t, n, row)
	case t.Kind() == reflect.Slice || t.Kind() == reflect.Array:
		s.keyed = t.Kind() == reflect.Array
		s.columns, err = listColumns(n, row)
	}
	if err != nil {
		return sheet{}, err
	}
	s.columns = slices.DeleteFunc(s.columns, func(c column) bool { return c.unit == unusable })
	if s.keyed = s.keyed && len(s.columns) > 1; len(s.columns) == 0 {
		return sheet{}, fmt.Errorf("there are no numbers in %s", typeName)
	}
	return s, nil
}

func structSheet(t reflect.Type, n int, row func(int) reflect.Value) sheet {
	s := sheet{keyed: true, columns: fieldColumns(t, n, row)}
	// Whatever the first field holds, it is x: the next must not take its place.
	if len(s.columns) > 1 && s.columns[0].unit == unusable {
		f := render.Fields(t)[0]
		s.columns[0] = printed(f.Name, n, func(i int) reflect.Value { return f.Of(row(i)) })
	}
	return s
}

func fieldColumns(t reflect.Type, n int, row func(int) reflect.Value) (columns []column) {
	for _, f := range render.Fields(t) {
		columns = append(columns, newColumn(f.Name, n, func(i int) reflect.Value { return f.Of(row(i)) }))
	}
	return columns
}

func listColumns(n int, row func(int) reflect.Value) (columns []column, err error) {
	width := 0
	for i := range n {
		switch v := render.Bare(row(i)); {
		case !v.IsValid():
			return nil, fmt.Errorf("row %d is nil", i)
		case i == 0:
			width = v.Len()
		case v.Len() != width:
			return nil, fmt.Errorf("row %d has %s, but row 0 has %d", i, counted(v.Len(), "value"), width)
		}
	}
	if width > len(seriesColors)+1 {
		return nil, tooWide(width)
	}
	for j := range width {
		columns = append(columns, newColumn("", n, func(i int) reflect.Value { return render.Bare(row(i)).Index(j) }))
	}
	return columns, nil
}
