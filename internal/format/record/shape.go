// Package record maps the user's structs to and from the columns of CSV, JSON and Parquet, by the names of their fields.
package record

import (
	"fmt"
	"reflect"
	"time"
	"unsafe"
)

type field struct {
	name   string // Of its column.
	offset uintptr
	typ    reflect.Type
	// written is the name, unless that is only the field's own and another format's tag gives one.
	written string
	date    bool
}

// at reaches unexported fields too.
func (f field) at(row unsafe.Pointer) reflect.Value {
	return reflect.NewAt(f.typ, unsafe.Add(row, f.offset)).Elem()
}

var timeType = reflect.TypeFor[time.Time]()

// fieldsOf lists the fields of a struct and of those it embeds, but for any whose tag is "-".
func fieldsOf(t reflect.Type, format string) []field {
	var fields []field
	for f := range t.Fields() {
		switch own := parseTag(f.Tag.Get(format)); {
		case own.omitted || f.Name == "_":
		case !own.named && f.Anonymous && isRecord(f.Type):
			for _, inner := range fieldsOf(f.Type, format) {
				inner.offset += f.Offset
				fields = append(fields, inner)
			}
		default:
			fields = append(fields, tagged(f, own))
		}
	}
	return fields
}

// rowFields is fieldsOf for the type of a whole row.
func rowFields(t reflect.Type, tag string) ([]field, error) {
	if isRecord(t) {
		if fields := fieldsOf(t, tag); len(fields) > 0 {
			return fields, nil
		}
	}
	return nil, fmt.Errorf("a row must be a struct with a field for each column to read, not %v", t)
}

func isRecord(t reflect.Type) bool { return t.Kind() == reflect.Struct && !isTime(t) && !isOptional(t) }

func isTime(t reflect.Type) bool { return t.Kind() == reflect.Struct && t.ConvertibleTo(timeType) }

// isOptional tells pointers and engine.Optional, which is an alias.
func isOptional(t reflect.Type) bool {
	return t.Kind() == reflect.Pointer || t.Kind() == reflect.Struct && t.NumField() == 2 &&
		t.Field(0).Name == "Value" && t.Field(1).Name == "Present" && t.Field(1).Type.Kind() == reflect.Bool
}

// required returns the type that t holds if it is optional, or else t.
func required(t reflect.Type) reflect.Type {
	switch {
	case t.Kind() == reflect.Pointer:
		return t.Elem()
	case isOptional(t):
		return t.Field(0).Type
	}
	return t
}

// present gives an optional a value, and returns it to be set.
func present(v reflect.Value) reflect.Value {
	if v.Kind() == reflect.Pointer {
		v.Set(reflect.New(v.Type().Elem()))
		return v.Elem()
	}
	v.Field(1).SetBool(true)
	return v.Field(0)
}

func isNumber(t reflect.Type) bool { return t.Kind() >= reflect.Int && t.Kind() <= reflect.Float64 }

func isScalar(t reflect.Type) bool {
	return isNumber(t) || t.Kind() == reflect.Bool || t.Kind() == reflect.String || isTime(t)
}

func isFloat(t reflect.Type) bool { return t.Kind() == reflect.Float32 || t.Kind() == reflect.Float64 }
