package parquet

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"time"

	library "github.com/parquet-go/parquet-go"
)

// File is a Parquet file of any schema.
type File struct{ file *library.File }

// Open reads the footer.
func Open(from io.ReaderAt, size int64) (f File, err error) {
	err = guard(func() (err error) {
		f.file, err = library.OpenFile(from, size, library.SkipPageIndex(true), library.SkipBloomFilters(true))
		return err
	})
	return f, err
}

// Groups returns the number of rows in each row group.
func (f File) Groups() []int64 {
	var sizes []int64
	for _, group := range f.file.RowGroups() {
		sizes = append(sizes, group.NumRows())
	}
	return sizes
}

// Columns returns the names at the top of the schema.
func (f File) Columns() []string {
	var names []string
	for _, field := range f.file.Schema().Fields() {
		names = append(names, field.Name())
	}
	return names
}

// Values reads a row group as trees of the kind that package json decodes, with times and binary data besides.
type Values struct {
	rows    library.Rows
	left    int64
	columns map[string]*column
	buffer  []library.Row
}

// Values starts on a row group. The keys of each row are those of columns, whose values are places in [File.Columns].
func (f File) Values(group int, columns map[string]int) (*Values, error) {
	v := &Values{columns: map[string]*column{}, buffer: make([]library.Row, batchRows)}
	return v, guard(func() error {
		leaves := 0
		root := newColumn(f.file.Schema(), 0, 0, &leaves)
		for key, i := range columns {
			v.columns[key] = root.children[i]
		}
		g := f.file.RowGroups()[group]
		v.rows, v.left = g.Rows(), g.NumRows()
		return nil
	})
}

// Next returns some rows, or none at the end.
func (v *Values) Next() (rows []map[string]any, err error) {
	if v.left <= 0 {
		return nil, nil
	}
	err = guard(func() error {
		n, err := v.rows.ReadRows(v.buffer)
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		} else if n == 0 {
			return fmt.Errorf("it has %d rows fewer than its footer says", v.left)
		}
		v.left -= int64(n)
		var leaves [][]library.Value
		for _, row := range v.buffer[:n] {
			leaves = leaves[:0]
			row.Range(func(_ int, values []library.Value) bool { leaves = append(leaves, values); return true })
			object := make(map[string]any, len(v.columns))
			for key, c := range v.columns {
				object[key] = c.value(leaves[c.first:c.end])
			}
			rows = append(rows, object)
		}
		return nil
	})
	return rows, err
}

// Close releases the buffers.
func (v *Values) Close() { _ = v.rows.Close() } // It only read.

// column is a node of the schema, with the levels at which it is present and at which it repeats.
type column struct {
	name             string
	node             library.Node
	defined, repeats int
	first, end       int // Its leaves.
	children         []*column
	annotation       string
	convert          func(library.Value) any
}

func newColumn(node library.Node, defined, repeats int, leaves *int) *column {
	c := &column{node: node, defined: defined, repeats: repeats, first: *leaves}
	if logical := node.Type().LogicalType(); logical != nil {
		c.annotation = logical.String()
	}
	if node.Leaf() {
		c.convert = converter(c.annotation)
		*leaves++
	}
	for _, field := range node.Fields() {
		d, r := defined, repeats
		if field.Repeated() {
			d, r = d+1, r+1
		} else if field.Optional() {
			d++
		}
		child := newColumn(field, d, r, leaves)
		child.name, c.children = field.Name(), append(c.children, child)
	}
	c.end = *leaves
	return c
}

// value assembles the column from the values of each of its leaves.
func (c *column) value(leaves [][]library.Value) any {
	absent := leaves[0][0].DefinitionLevel() < c.defined
	if !c.node.Repeated() {
		if absent {
			return nil
		}
		return c.item(leaves)
	}
	list, rest, item := []any{}, slices.Clone(leaves), make([][]library.Value, len(leaves))
	for !absent && len(rest[0]) > 0 {
		for i, values := range rest {
			n := 1
			for n < len(values) && values[n].RepetitionLevel() > c.repeats {
				n++
			}
			item[i], rest[i] = values[:n], values[n:]
		}
		list = append(list, c.item(item))
	}
	return list
}

func (c *column) item(leaves [][]library.Value) any {
	if c.convert != nil {
		return c.convert(leaves[0][0])
	}
	// A list is wrapped in one group and each of its items in another.
	if only := c.children[0]; len(c.children) == 1 &&
		(only.node.Repeated() && (only.name == "list" || c.annotation == "LIST") || c.node.Repeated() && c.name == "list") {
		return only.value(leaves)
	}
	object := make(map[string]any, len(c.children))
	for _, child := range c.children {
		object[child.name] = child.value(leaves[child.first-c.first : child.end-c.first])
	}
	if pairs, ok := object["key_value"].([]any); ok && len(object) == 1 {
		return entries(pairs)
	}
	return object
}

func entries(pairs []any) map[string]any {
	object := make(map[string]any, len(pairs))
	for _, pair := range pairs {
		entry, _ := pair.(map[string]any)
		object[fmt.Sprint(entry["key"])] = entry["value"]
	}
	return object
}

// converter gives a leaf's values the meaning of its logical type, as the library spells that.
func converter(annotation string) func(library.Value) any {
	kind, details, _ := strings.Cut(strings.TrimSuffix(annotation, ")"), "(")
	switch {
	case kind == "STRING" || kind == "ENUM" || kind == "JSON":
		return func(v library.Value) any { return string(v.ByteArray()) }
	case kind == "DATE":
		return func(v library.Value) any { return time.Unix(int64(v.Int32())*secondsPerDay, 0).UTC() }
	case kind == "TIMESTAMP" && strings.Contains(details, "MILLIS"):
		return func(v library.Value) any { return time.UnixMilli(v.Int64()).UTC() }
	case kind == "TIMESTAMP" && strings.Contains(details, "MICROS"):
		return func(v library.Value) any { return time.UnixMicro(v.Int64()).UTC() }
	case kind == "TIMESTAMP":
		return func(v library.Value) any { return time.Unix(0, v.Int64()).UTC() }
	case kind == "DECIMAL":
		_, digits, _ := strings.Cut(details, ",")
		scale, _ := strconv.Atoi(digits)
		return func(v library.Value) any { return decimal(v, scale) }
	case kind == "INT" && strings.HasSuffix(details, "false"):
		return unsigned
	}
	return physical
}

const (
	secondsPerDay = 24 * 60 * 60
	julianEpoch   = 2440588
	maxScale      = 400
)

func physical(v library.Value) any {
	switch v.Kind() {
	case library.Boolean:
		return v.Boolean()
	case library.Int32:
		return json.Number(strconv.Itoa(int(v.Int32())))
	case library.Int64:
		return json.Number(strconv.FormatInt(v.Int64(), 10))
	case library.Int96: // Spark's timestamp: nanoseconds and a Julian day.
		i := v.Int96()
		return time.Unix((int64(i[2])-julianEpoch)*secondsPerDay, int64(i[1])<<32|int64(i[0])).UTC()
	case library.Float:
		return float(float64(v.Float()))
	case library.Double:
		return float(v.Double())
	default:
		return bytes.Clone(v.ByteArray())
	}
}

// float spells a whole number in full, so that an integer field can take it.
func float(x float64) json.Number {
	if x == math.Trunc(x) {
		return json.Number(strconv.FormatFloat(x, 'f', 0, 64))
	}
	return json.Number(strconv.FormatFloat(x, 'g', -1, 64))
}

func unsigned(v library.Value) any {
	if v.Kind() == library.Int32 {
		return json.Number(strconv.FormatUint(uint64(v.Uint32()), 10))
	}
	return json.Number(strconv.FormatUint(v.Uint64(), 10))
}

func decimal(v library.Value, scale int) any {
	if scale < 0 || scale > maxScale {
		panic(fmt.Sprintf("a decimal has %d places", scale))
	}
	n := new(big.Int)
	switch v.Kind() {
	case library.Int32:
		n.SetInt64(int64(v.Int32()))
	case library.Int64:
		n.SetInt64(v.Int64())
	default:
		raw := v.ByteArray()
		if n.SetBytes(raw); len(raw) > 0 && raw[0] >= 0x80 { // Two's complement.
			n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(raw))))
		}
	}
	unit := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(scale)), nil)
	return json.Number(new(big.Rat).SetFrac(n, unit).FloatString(scale))
}
