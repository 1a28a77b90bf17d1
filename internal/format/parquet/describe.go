package parquet

import (
	"cmp"
	"reflect"
	"slices"
	"time"

	"github.com/sluice/sluice/internal/format/record"
)

// RowType returns a struct type that holds every value of the file, with a tagged field for each column. Its nested
// structs have no names. The fields of each are named by calling name with its columns, which must return as many
// distinct exported identifiers.
//
// A value is an Optional unless the schema or the statistics rule out nulls; slices and maps are nil instead. A decimal
// is an int64 or a float64 if that keeps all its digits, and otherwise a string. A date's tag has the option "date".
func (f *File) RowType(name func(columns []string) []string) (t reflect.Type, err error) {
	err = guard(func() { t = f.root.requiredType(name) })
	return t, err
}

func (c *column) goType(name func([]string) []string) reflect.Type {
	t := c.requiredType(name)
	// Writers differ on what they count as nulls within lists and structs.
	neverNull := !c.optional || c.defined == 1 && len(c.chunks) > 0 && !c.nulls
	if neverNull || t.Kind() == reflect.Slice || t.Kind() == reflect.Map {
		return t
	}
	return record.OptionalOf(t)
}

func (c *column) requiredType(name func([]string) []string) reflect.Type {
	switch {
	case c.isLeaf():
		return c.scalarType()
	case c.keyedSimply():
		entry := c.children[0]
		return reflect.MapOf(entry.children[0].scalarType(), entry.children[1].goType(name))
	case c.kind != structKind:
		return reflect.SliceOf(c.children[0].goType(name))
	}
	fields := make([]reflect.StructField, len(c.children))
	for i, identifier := range name(c.names()) {
		child := c.children[i]
		fields[i] = reflect.StructField{Name: identifier, Type: child.goType(name), Tag: record.Tag("parquet", child.name, child.unit == day)}
	}
	return reflect.StructOf(fields)
}

// keyedSimply tells a map whose keys are integers or text.
func (c *column) keyedSimply() bool {
	return c.kind == mapKind && slices.Contains([]kind{intKind, uintKind, textKind, uuidKind}, c.children[0].children[0].kind)
}

var (
	intTypes  = map[int]reflect.Type{8: reflect.TypeFor[int8](), 16: reflect.TypeFor[int16](), 32: reflect.TypeFor[int32]()}
	uintTypes = map[int]reflect.Type{8: reflect.TypeFor[uint8](), 16: reflect.TypeFor[uint16](), 32: reflect.TypeFor[uint32]()}
)

// The most decimal digits that these types always keep.
const (
	int64Digits   = 18
	float64Digits = 15
)

func (c *column) scalarType() reflect.Type {
	switch {
	case c.kind == boolKind:
		return reflect.TypeFor[bool]()
	case c.kind == intKind:
		return cmp.Or(intTypes[c.bits], reflect.TypeFor[int64]())
	case c.kind == decimalKind && c.scale == 0 && c.precision <= int64Digits:
		return reflect.TypeFor[int64]()
	case c.kind == uintKind:
		return cmp.Or(uintTypes[c.bits], reflect.TypeFor[uint64]())
	case c.kind == floatKind && c.size < 8:
		return reflect.TypeFor[float32]()
	case c.kind == floatKind || c.kind == decimalKind && c.precision <= float64Digits:
		return reflect.TypeFor[float64]()
	case c.kind == bytesKind:
		return reflect.TypeFor[[]byte]()
	case c.kind == timeKind:
		return reflect.TypeFor[time.Time]()
	case c.kind == durationKind || c.kind == intervalKind:
		return durationType
	}
	return reflect.TypeFor[string]()
}
