package render

import (
	"cmp"
	"reflect"
	"slices"
	"strings"
	"sync"
)

// The struct tags that say how a field is shown, and the values of the first.
const (
	tagKey       = "display"
	headingKey   = "heading"
	tagOmit      = "-"
	tagBytes     = "bytes"
	tagHistogram = "histogram"
)

// A Field is a column of a table of structs. It may lie deep in the row.
type Field struct {
	Name string
	path string // the name with nothing left out
	// index leads from the row to the field, through pointers and optional values. It is nil for the row itself.
	index []int
	typ   reflect.Type
	tag   string
}

func hasFields(t reflect.Type, first, second string) bool {
	return t.Kind() == reflect.Struct && t.NumField() == 2 && t.Field(0).Name == first && t.Field(1).Name == second
}

// IsPair reports whether t is laid out as an engine.Pair.
func IsPair(t reflect.Type) bool { return hasFields(t, "Key", "Value") }

// optionals saves building the description of two fields for each value of a long column.
var optionals sync.Map // reflect.Type to bool

// IsOptional reports whether t is laid out as an engine.Optional.
func IsOptional(t reflect.Type) bool {
	if t.Kind() != reflect.Struct || t.NumField() != 2 {
		return false
	}
	is, known := optionals.Load(t)
	if !known {
		is = hasFields(t, "Value", "Present") && t.Field(1).Type.Kind() == reflect.Bool && !formatsItself(t)
		optionals.Store(t, is)
	}
	return is.(bool)
}

// mostWrappers bounds a chain of pointers, which can lead to itself.
const mostWrappers = 8

// Bare looks through interfaces, pointers and optional values. The result is not valid if one is nil or absent.
func Bare(v reflect.Value) reflect.Value {
	for range mostWrappers {
		switch kind := v.Kind(); {
		case kind == reflect.Interface || kind == reflect.Pointer:
			v = v.Elem()
		case kind != reflect.Struct || !IsOptional(v.Type()):
			return v
		case v.Field(1).Bool():
			v = v.Field(0)
		default:
			return reflect.Value{}
		}
	}
	return v
}

// BareType is the type of what [Bare] returns, as far as t tells.
func BareType(t reflect.Type) reflect.Type {
	for range mostWrappers {
		if t = pointee(t); IsOptional(t) {
			t = t.Field(0).Type
		}
	}
	return t
}

// Fields returns a column for each field of t and of the structs in it, if t is a struct or holds one. A struct that
// formats itself and exports nothing, such as time.Time, has none.
func Fields(t reflect.Type) []Field {
	record := BareType(t)
	if record.Kind() != reflect.Struct {
		return nil
	}
	if (formatsItself(t) || formatsItself(record) || formatsItself(reflect.PointerTo(record)) && t != record) &&
		!slices.ContainsFunc(reflect.VisibleFields(record), reflect.StructField.IsExported) {
		return nil
	}
	return distinct(flatten(record, record))
}

// flatten follows no pointer to a struct of type root, and none at all if that is nil, so that it stops short of a
// whole graph of objects.
func flatten(t, root reflect.Type) (fields []Field) {
	for f := range t.Fields() {
		tag := f.Tag.Get(tagKey)
		if tag == tagOmit || f.Name == "_" {
			continue
		}
		outer := Field{Name: cmp.Or(f.Tag.Get(headingKey), f.Name), path: f.Name, index: f.Index, typ: f.Type, tag: tag}
		fields = append(fields, outer.spread(root, f.Anonymous || IsPair(t))...)
	}
	return fields
}

// spread returns the columns of a field: those of its own fields if it is plain data, and otherwise itself.
func (f Field) spread(root reflect.Type, unnamed bool) []Field {
	record := BareType(f.typ)
	if record.Kind() != reflect.Struct || formatsItself(reflect.PointerTo(record)) || strings.HasPrefix(record.PkgPath()+"/", "sync/") {
		return []Field{f}
	}
	for t := f.typ; t != record; t = t.Field(0).Type {
		if t.Kind() == reflect.Pointer {
			if root == nil || root == record || holdsLock(record) {
				return []Field{f}
			}
			root = nil
			break
		}
	}
	inner := flatten(record, root)
	if inner == nil && !unnamed {
		return []Field{f}
	}
	return f.over(inner, unnamed)
}

// over makes the columns of f's own type into columns of f's row.
func (f Field) over(inner []Field, unnamed bool) []Field {
	for i := range inner {
		g := &inner[i]
		if g.path, g.index = f.path+"."+g.path, slices.Concat(f.index, g.index); !unnamed {
			g.Name = f.Name + "." + g.Name
		}
	}
	return inner
}

// distinct gives their whole paths to the fields that share a name.
func distinct(fields []Field) []Field {
	uses := map[string]int{}
	for _, f := range fields {
		uses[f.Name]++
	}
	for i, f := range fields {
		if uses[f.Name] > 1 {
			fields[i].Name = f.path
		}
	}
	return fields
}

// Of returns the field of a row, which is not valid if the way to it is nil or absent. It can be used even if it is
// unexported.
func (f Field) Of(row reflect.Value) reflect.Value {
	for _, i := range f.index {
		if row = Bare(row); !row.IsValid() {
			break
		}
		row = field(row, i)
	}
	return row
}
