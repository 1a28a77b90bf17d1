// Package codec measures, encodes and copies rows of any type, unexported fields included.
//
// The encoding serves temporary files and never outlives the process. That lets values which have an identity but no
// content, such as functions, stay in memory beside the bytes.
package codec

import (
	"reflect"
	"strings"
	"sync"
	"unsafe"

	"github.com/sluice/sluice/internal/batch"
)

type kind uint8

const (
	flat kind = iota
	text
	slice
	array
	record
	pointer
	mapping
	boxed
	opaque // Kept by reference.
)

// maxDepth bounds the walk through a value. Whatever lies deeper is kept by reference.
const maxDepth = 10_000

// shape is a type prepared for walking.
type shape struct {
	kind      kind
	typ       reflect.Type
	size      uintptr
	length    int
	key, elem *shape
	rows      *batch.Type // The elements of a slice.
	fields    []field
}

type field struct {
	*shape
	offset uintptr
}

var shapes sync.Map

func shapeOf(t reflect.Type) *shape {
	known, ok := shapes.Load(t)
	if !ok {
		known, _ = shapes.LoadOrStore(t, build(t, map[reflect.Type]*shape{}))
	}
	return known.(*shape)
}

func build(t reflect.Type, begun map[reflect.Type]*shape) *shape {
	if s := begun[t]; s != nil {
		return s
	}
	s := &shape{kind: opaque, typ: t, size: t.Size()}
	begun[t] = s
	switch k := t.Kind(); {
	case batch.TypeOf(t).Flat:
		s.kind = flat
	case k == reflect.String:
		s.kind = text
	case k == reflect.Slice:
		s.kind, s.elem, s.rows = slice, build(t.Elem(), begun), batch.TypeOf(t.Elem())
	case k == reflect.Array:
		s.kind, s.elem, s.length = array, build(t.Elem(), begun), t.Len()
	case k == reflect.Pointer && !isHandle(t.Elem()):
		s.kind, s.elem = pointer, build(t.Elem(), begun)
	case k == reflect.Map:
		s.kind, s.key, s.elem = mapping, build(t.Key(), begun), build(t.Elem(), begun)
	case k == reflect.Interface && t != reflect.TypeFor[error]():
		s.kind = boxed
	case k == reflect.Struct:
		s.kind = record
		for f := range t.Fields() {
			s.fields = append(s.fields, field{build(f.Type, begun), f.Offset})
		}
	}
	return s
}

// isHandle reports whether a pointer to t stands for a live thing, such as a time zone, a file or a type, which a
// copy would not be.
func isHandle(t reflect.Type) bool {
	switch path := t.PkgPath(); path {
	case "time":
		return t.Name() != "Time" && t.Kind() == reflect.Struct
	case "os", "reflect", "runtime", "sync", "errors", "context":
		return true
	default:
		return strings.HasPrefix(path, "internal/") || strings.HasPrefix(path, "github.com/traefik/yaegi/") ||
			strings.HasSuffix(path, "/internal/lineage")
	}
}

// reference identifies what a pointer, a map, a slice or a string refers to.
type reference struct {
	to     unsafe.Pointer
	as     *shape
	length int
}

func textReference(s *shape, v string) reference {
	return reference{unsafe.Pointer(unsafe.StringData(v)), s, len(v)}
}

// sharedBytes is the size from which a string or a slice that occurs twice stays one. Remembering each smaller one
// would cost more than sometimes having two.
const sharedBytes = 512

// tracks reports whether a slice of n elements is remembered. One that lies deep may be part of a cycle.
func (s *shape) tracks(n, depth int) bool {
	return n*int(s.elem.size) >= sharedBytes || n > 0 && depth > 4 && s.elem.kind != flat
}

func (s *shape) value(p unsafe.Pointer) reflect.Value { return reflect.NewAt(s.typ, p).Elem() }

// entries visits a copy of each key and value of the map at p.
func (s *shape) entries(p unsafe.Pointer, visit func(key, value unsafe.Pointer)) {
	key, value := reflect.New(s.key.typ), reflect.New(s.elem.typ)
	for it := s.value(p).MapRange(); it.Next(); {
		key.Elem().SetIterKey(it)
		value.Elem().SetIterValue(it)
		visit(key.UnsafePointer(), value.UnsafePointer())
	}
}

// unbox returns a copy of the value in the interface at p, or a nil shape if there is none.
func (s *shape) unbox(p unsafe.Pointer) (*shape, unsafe.Pointer) {
	inner := s.value(p).Elem()
	if !inner.IsValid() {
		return nil, nil
	}
	held := reflect.New(inner.Type())
	held.Elem().Set(inner)
	return shapeOf(inner.Type()), held.UnsafePointer()
}
