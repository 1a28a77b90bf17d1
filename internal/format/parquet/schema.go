package parquet

import (
	"time"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"
)

// kind is what a column's values mean.
type kind uint8

const (
	structKind kind = iota
	listKind
	mapKind // A list of structs of a key and a value.
	boolKind
	intKind
	uintKind
	floatKind
	decimalKind
	textKind
	bytesKind
	uuidKind
	timeKind     // Units since 1970, or an INT96.
	durationKind // A time of day too.
	intervalKind // Months, days and milliseconds.
	nullKind
)

var kindNames = [...]string{
	"structs", "lists", "maps", "booleans", "integers", "integers", "floating-point numbers", "decimals", "text",
	"binary data", "UUIDs", "times", "durations", "intervals", "nulls",
}

const day = 24 * time.Hour

// column is a node of a schema, rid of the groups that only wrap lists and maps.
type column struct {
	name     string
	kind     kind
	optional bool
	// defined is the definition level from which a value is there, and repeats the number of lists around it.
	defined, repeats uint8
	children         []*column

	// The rest concerns leaves.
	physical         format.Type
	size             int // Of a plain value in bytes, where that is fixed.
	bits             int // Of an integer.
	precision, scale int
	unit             time.Duration
	calendar         calendar
	nulls            bool // Whether the statistics allow for any.
	chunks           []chunk

	spark UserDefined `ship:"-"` // Of a struct that is being written.
}

func (c *column) isLeaf() bool { return c.kind > mapKind }

// holdsBytes tells the leaves whose values are kept as strings from those whose values are kept as words.
func (c *column) holdsBytes() bool {
	return c.physical == format.Int96 || c.physical >= format.ByteArray
}

func (c *column) leaves() (found []*column) {
	if c.isLeaf() {
		return []*column{c}
	}
	for _, child := range c.children {
		found = append(found, child.leaves()...)
	}
	return found
}

// number gives a column and those below it their levels.
func (c *column) number(defined, repeats uint8) {
	if c.optional {
		defined++
	}
	c.defined, c.repeats = defined, repeats
	if c.kind == listKind || c.kind == mapKind {
		defined, repeats = defined+1, repeats+1
	}
	for _, child := range c.children {
		child.number(defined, repeats)
	}
}

// element is a node of the schema as it is stored.
type element struct {
	*format.SchemaElement
	children []element
}

func parseSchema(flat []format.SchemaElement) *column {
	var next func(depth int) element
	next = func(depth int) element {
		if len(flat) == 0 {
			damaged("its schema is cut short")
		} else if depth > maxDepth {
			refuse("its columns are nested more than %d deep", maxDepth)
		}
		e := element{SchemaElement: &flat[0]}
		flat = flat[1:]
		for range e.NumChildren.V {
			e.children = append(e.children, next(depth+1))
		}
		return e
	}
	root := next(0).asStruct()
	root.number(0, 0)
	return root
}

func (e element) repeated() bool { return e.RepetitionType.V == format.Repeated }

// field is the column that an element makes in a struct.
func (e element) field() *column {
	c := e.value()
	if e.repeated() {
		return &column{name: e.Name, kind: listKind, children: []*column{c}}
	}
	c.optional = e.RepetitionType.V == format.Optional
	return c
}

// value is the column that an element makes, but for its repetition.
func (e element) value() *column {
	if len(e.children) == 0 && e.Type.Valid {
		return e.asLeaf()
	}
	if len(e.children) != 1 || !e.children[0].repeated() {
		return e.asStruct()
	}
	inner := e.children[0]
	switch e.annotation().(type) {
	case *format.MapType:
		if len(inner.children) == 2 {
			entry := inner.asStruct()
			entry.children[0].name, entry.children[1].name = "key", "value"
			return &column{name: e.Name, kind: mapKind, children: []*column{entry}}
		}
	case *format.ListType:
	default:
		return e.asStruct()
	}
	// Older writers repeat the item itself. These are the format's rules for telling that.
	if len(inner.children) != 1 || inner.children[0].repeated() || inner.Name == "array" || inner.Name == e.Name+"_tuple" {
		return &column{name: e.Name, kind: listKind, children: []*column{inner.value()}}
	}
	return &column{name: e.Name, kind: listKind, children: []*column{inner.children[0].field()}}
}

func (e element) asStruct() *column {
	c := &column{name: e.Name}
	for _, child := range e.children {
		c.children = append(c.children, child.field())
	}
	return c
}

var physicalTypes = [...]column{
	format.Boolean:           {kind: boolKind},
	format.Int32:             {kind: intKind, size: 4, bits: 32},
	format.Int64:             {kind: intKind, size: 8, bits: 64},
	format.Int96:             {kind: timeKind, size: 12},
	format.Float:             {kind: floatKind, size: 4},
	format.Double:            {kind: floatKind, size: 8},
	format.ByteArray:         {kind: bytesKind},
	format.FixedLenByteArray: {kind: bytesKind},
}

func newLeaf(name string, physical format.Type) *column {
	c := physicalTypes[physical]
	c.name, c.physical = name, physical
	return &c
}

// maxDigits is far more than any writer gives a decimal.
const maxDigits = 1000

func (e element) asLeaf() *column {
	if e.Type.V < 0 || int(e.Type.V) >= len(physicalTypes) || e.Type.V == format.FixedLenByteArray && e.TypeLength.V < 1 {
		damaged("the column %.40q has no known type", e.Name)
	}
	c := newLeaf(e.Name, e.Type.V)
	if c.physical == format.FixedLenByteArray {
		c.size = int(e.TypeLength.V)
	}
	integer, raw := c.kind == intKind, c.kind == bytesKind
	means := func(k kind, possible bool) {
		if c.kind = k; !possible {
			damaged("the column %.40q cannot hold %s as %v", c.name, kindNames[k], c.physical)
		}
	}
	switch a := e.annotation().(type) {
	case *format.StringType, *format.EnumType, *format.JsonType:
		means(textKind, raw)
	case *format.UUIDType:
		means(uuidKind, c.size == 16)
	case *format.Float16Type:
		means(floatKind, c.size == 2)
	case *format.IntType:
		if c.bits = int(a.BitWidth); !a.IsSigned {
			means(uintKind, integer)
		}
	case *format.DecimalType:
		c.precision, c.scale = int(a.Precision), int(a.Scale)
		means(decimalKind, (integer || raw) && c.scale >= 0 && c.scale <= maxDigits)
	case *format.DateType:
		means(timeKind, integer)
		c.unit = day
	case *format.TimestampType:
		means(timeKind, integer && a.Unit.Value != nil)
		c.unit = a.Unit.Value.Duration()
	case *format.TimeType:
		means(durationKind, integer && a.Unit.Value != nil)
		c.unit = a.Unit.Value.Duration()
	case *format.NullType:
		c.kind = nullKind
	case nil:
		if e.ConvertedType.Valid && e.ConvertedType.V == deprecated.Interval {
			means(intervalKind, raw && c.size == 12)
		}
	}
	return c
}

var (
	millis = format.TimeUnit{Value: &format.MilliSeconds{}}
	micros = format.TimeUnit{Value: &format.MicroSeconds{}}
	nanos  = format.TimeUnit{Value: &format.NanoSeconds{}}
)

// convertedTypes gives the meaning of the older annotations, which some writers still use alone.
var convertedTypes = map[deprecated.ConvertedType]format.LogicalTypeValue{
	deprecated.UTF8: &format.StringType{}, deprecated.Enum: &format.EnumType{}, deprecated.Json: &format.JsonType{},
	deprecated.List: &format.ListType{}, deprecated.Map: &format.MapType{}, deprecated.MapKeyValue: &format.MapType{},
	deprecated.Date:            &format.DateType{},
	deprecated.TimeMillis:      &format.TimeType{IsAdjustedToUTC: true, Unit: millis},
	deprecated.TimeMicros:      &format.TimeType{IsAdjustedToUTC: true, Unit: micros},
	deprecated.TimestampMillis: &format.TimestampType{IsAdjustedToUTC: true, Unit: millis},
	deprecated.TimestampMicros: &format.TimestampType{IsAdjustedToUTC: true, Unit: micros},
	deprecated.Uint8:           &format.IntType{BitWidth: 8},
	deprecated.Uint16:          &format.IntType{BitWidth: 16},
	deprecated.Uint32:          &format.IntType{BitWidth: 32},
	deprecated.Uint64:          &format.IntType{BitWidth: 64},
	deprecated.Int8:            &format.IntType{BitWidth: 8, IsSigned: true},
	deprecated.Int16:           &format.IntType{BitWidth: 16, IsSigned: true},
}

func (e element) annotation() format.LogicalTypeValue {
	switch {
	case e.LogicalType.Value != nil || !e.ConvertedType.Valid:
		return e.LogicalType.Value
	case e.ConvertedType.V == deprecated.Decimal:
		return &format.DecimalType{Scale: e.Scale.V, Precision: e.Precision.V}
	}
	return convertedTypes[e.ConvertedType.V]
}

// meaning is what a writer's own schema says of a leaf. The zero value says nothing.
type meaning struct {
	kind kind
	unit time.Duration
}

// refine gives the bare integers of column i their meanings, if it has that name and there is one for each leaf.
func (c *column) refine(i int, name string, meanings []meaning) {
	if i >= len(c.children) || c.children[i].name != name {
		return
	}
	leaves := c.children[i].leaves()
	for i := 0; i < len(leaves) && len(leaves) == len(meanings); i++ {
		if m := meanings[i]; leaves[i].kind == intKind && m.unit != 0 {
			leaves[i].kind, leaves[i].unit = m.kind, m.unit
		}
	}
}

func (c *column) names() []string {
	names := make([]string, len(c.children))
	for i, child := range c.children {
		names[i] = child.name
	}
	return names
}
