package record

import (
	"encoding"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unsafe"

	"github.com/sluice/sluice/internal/value"
)

// Column is a part of each row that is written or described.
type Column struct {
	Name string
	// Type is neither a pointer nor an Optional.
	Type reflect.Type
	// Date says that its times are days.
	Date bool
	// Offset is from the last of the optional values that hold it, or else from the row.
	Offset  uintptr
	holders []holder
}

// holder is a pointer or an Optional on the way to a column.
type holder struct {
	offset  uintptr
	pointer bool
	flag    uintptr // Of an Optional's Present.
}

// Optional reports whether At can return nil.
func (c *Column) Optional() bool { return len(c.holders) > 0 }

// At returns the address of the column's value in a row, or nil if it is missing.
func (c *Column) At(row unsafe.Pointer) unsafe.Pointer {
	for _, h := range c.holders {
		if row = unsafe.Add(row, h.offset); h.pointer {
			row = *(*unsafe.Pointer)(row)
		} else if !*(*bool)(unsafe.Add(row, h.flag)) {
			return nil
		}
		if row == nil {
			return nil
		}
	}
	return unsafe.Add(row, c.Offset)
}

// maxDepth limits how deep values are nested, which also ends a cycle.
const maxDepth = 100

// within returns the column of a field of c, and passes through whatever makes it optional.
func (c Column) within(f field) Column {
	inner := Column{f.written, f.typ, f.date, c.Offset + f.offset, c.holders}
	for ; isOptional(inner.Type) && len(inner.holders) <= maxDepth; inner.Type, inner.Offset = required(inner.Type), 0 {
		h := holder{offset: inner.Offset, pointer: inner.Type.Kind() == reflect.Pointer}
		if !h.pointer {
			h.flag = inner.Type.Field(1).Offset
		}
		inner.holders = append(slices.Clip(inner.holders), h)
	}
	return inner
}

// IsText tells a type, such as big.Int or netip.Addr, that is written as the text that it makes of itself.
func IsText(t reflect.Type) bool {
	return !isScalar(t) && reflect.PointerTo(t).Implements(reflect.TypeFor[encoding.TextMarshaler]()) &&
		(t.Kind() != reflect.Struct || !slices.ContainsFunc(slices.Collect(t.Fields()), func(f reflect.StructField) bool { return f.Anonymous }))
}

// Text returns that of a value for which [IsText] holds.
func Text(t reflect.Type, at unsafe.Pointer) ([]byte, error) {
	return reflect.NewAt(t, at).Interface().(encoding.TextMarshaler).MarshalText()
}

// HasColumns tells a struct whose fields are written, from one whose insides are a library's business.
func HasColumns(t reflect.Type) bool { return isRecord(t) && !IsText(t) && !value.IsOpaque(t) }

// isSided tells engine.Pair and engine.Joined, which are aliases.
func isSided(t reflect.Type) bool {
	if t.Kind() != reflect.Struct || t.Name() != "" || t.NumField() != 2 || t.Field(0).Tag+t.Field(1).Tag != "" {
		return false
	}
	names := t.Field(0).Name + " " + t.Field(1).Name
	return names == "Key Value" || names == "Left Right"
}

// Columns lists those of rows of a type, for a format or, if that is empty, for none. They are the fields of a struct,
// or of each side of a pair or a join; any other row is one column named Value. A name that an earlier side has taken
// gets the side's as a suffix. If dotted, structs within those are taken apart too, into names such as "address.city".
func Columns(row reflect.Type, format string, dotted bool) ([]Column, error) {
	l := lister{format: format, dotted: dotted, taken: map[string]bool{}}
	l.side(Column{}.within(field{written: "Value", typ: row}), "")
	if l.err == nil && len(l.columns) == 0 {
		l.err = fmt.Errorf("a %v has no columns", row)
	}
	return l.columns, l.err
}

type lister struct {
	format  string
	dotted  bool
	columns []Column
	taken   map[string]bool // In lower case, since Spark and DuckDB ignore it.
	err     error
}

func (l *lister) side(c Column, suffix string) {
	if isSided(c.Type) {
		for i, f := range fieldsOf(c.Type, l.format) {
			if i == 1 || suffix == "" {
				suffix = "_" + strings.ToLower(f.name)
			}
			l.side(c.within(f), suffix)
		}
		return
	}
	own := []Column{c}
	if HasColumns(c.Type) {
		own = l.fields(c, "", nil)
	}
	names := map[string]bool{}
	for _, c := range own {
		if names[c.Name] && l.err == nil {
			l.err = fmt.Errorf("there are two columns named %.60q", c.Name)
		}
		names[c.Name] = true
	}
	for i, c := range own {
		for n := 1; l.taken[strings.ToLower(own[i].Name)] || n > 1 && names[own[i].Name]; n++ {
			if own[i].Name = c.Name + suffix; n > 1 {
				own[i].Name += strconv.Itoa(n)
			}
		}
	}
	for _, c := range own {
		l.taken[strings.ToLower(c.Name)] = true
	}
	l.columns = append(l.columns, own...)
}

// Members lists the fields of a nested struct for which [HasColumns] holds.
func Members(t reflect.Type, format string) (columns []Column) {
	for _, f := range fieldsOf(t, format) {
		columns = append(columns, Column{}.within(f))
	}
	return columns
}

// fields leaves a struct whole where it is within itself.
func (l *lister) fields(c Column, prefix string, outer []reflect.Type) (columns []Column) {
	outer = append(slices.Clip(outer), c.Type)
	for _, f := range fieldsOf(c.Type, l.format) {
		inner := c.within(f)
		if inner.Name = prefix + inner.Name; l.dotted && HasColumns(inner.Type) && !slices.Contains(outer, inner.Type) {
			columns = append(columns, l.fields(inner, inner.Name+".", outer)...)
		} else {
			columns = append(columns, inner)
		}
	}
	return columns
}
