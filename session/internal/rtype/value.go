// Package rtype makes, at run time, the types that reflect cannot: named types with methods, interfaces, and structs
// with embedded fields. They are ordinary types to the runtime, so fmt, encoding/json, errors, type switches and maps
// treat a cell's values exactly as they treat a compiled program's. It also gives each type its shape.
package rtype

import (
	"reflect"
	"unsafe"
)

// At returns the variable of type t at p.
func At(t reflect.Type, p unsafe.Pointer) reflect.Value { return reflect.NewAt(t, p).Elem() }

// Spill copies v to the heap and returns its address.
func Spill(v reflect.Value) unsafe.Pointer {
	p := reflect.New(v.Type())
	p.Elem().Set(v)
	return p.UnsafePointer()
}
