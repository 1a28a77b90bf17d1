package rtype

import (
	"reflect"
	"strconv"
	"sync"
	"unsafe"

	"github.com/sluice/sluice/internal/goruntime"
)

// The shapes that several kinds of type share.
var (
	PointerShape = reflect.TypeFor[unsafe.Pointer]()
	IfaceShape   = reflect.TypeFor[goruntime.Iface]()
	opaqueSlice  = reflect.TypeFor[[]byte]()
)

// Basic holds the predeclared type of each kind that has one.
var Basic = basicTypes()

func basicTypes() map[reflect.Kind]reflect.Type {
	types := map[reflect.Kind]reflect.Type{}
	for _, zero := range []any{
		false, "", 0, int8(0), int16(0), int32(0), int64(0), uint(0), uint8(0), uint16(0), uint32(0), uint64(0),
		uintptr(0), float32(0), float64(0), complex64(0), complex128(0), unsafe.Pointer(nil),
	} {
		types[reflect.TypeOf(zero).Kind()] = reflect.TypeOf(zero)
	}
	return types
}

var shapes sync.Map

// Shape returns a type that is stored and passed exactly like t, but has no names, methods, interfaces, hidden
// fields or cycles. Pointers, maps, channels and functions become unsafe.Pointer, and field i is called Fi.
// Types with the same underlying type have the same shape.
func Shape(t reflect.Type) reflect.Type {
	if shape, ok := shapes.Load(t); ok {
		return shape.(reflect.Type)
	}
	shape := newShape(t)
	shapes.Store(t, shape)
	return shape
}

func newShape(t reflect.Type) reflect.Type {
	switch t.Kind() {
	case reflect.Pointer, reflect.Map, reflect.Chan, reflect.Func:
		return PointerShape
	case reflect.Interface:
		return IfaceShape
	case reflect.Array:
		return reflect.ArrayOf(t.Len(), Shape(t.Elem()))
	case reflect.Slice:
		if Opaque(t) {
			return opaqueSlice
		}
		return reflect.SliceOf(Shape(t.Elem()))
	case reflect.Struct:
		fields := make([]reflect.StructField, t.NumField())
		for i := range fields {
			fields[i] = reflect.StructField{Name: "F" + strconv.Itoa(i), Type: Shape(t.Field(i).Type)}
		}
		return reflect.StructOf(fields)
	}
	return Basic[t.Kind()]
}

// Opaque reports whether the shape of a slice type says nothing of its elements. Giving up on slices nested
// deeply is what keeps the shape of a recursive type finite.
func Opaque(slice reflect.Type) bool { return nestsSlices(slice, 4) }

func nestsSlices(t reflect.Type, depth int) bool {
	switch t.Kind() {
	case reflect.Slice:
		return depth == 0 || nestsSlices(t.Elem(), depth-1)
	case reflect.Array:
		return nestsSlices(t.Elem(), depth)
	case reflect.Struct:
		for field := range t.Fields() {
			if nestsSlices(field.Type, depth) {
				return true
			}
		}
	}
	return false
}

// Signature returns a function type that is called exactly like fn after the given leading parameters, but takes
// and returns shapes.
func Signature(fn reflect.Type, leading ...reflect.Type) reflect.Type {
	var in, out []reflect.Type
	for _, t := range leading {
		in = append(in, Shape(t))
	}
	for t := range fn.Ins() {
		in = append(in, Shape(t))
	}
	for t := range fn.Outs() {
		out = append(out, Shape(t))
	}
	return reflect.FuncOf(in, out, false)
}
