// Package codec measures, encodes and copies rows of any type, unexported fields included.
//
// No encoding outlives the context that made it. In one for a temporary file, values which have an identity but no
// content, such as functions, stay in memory beside the bytes. In one for a cluster they have stand-ins.
package codec

import (
	"reflect"
	"strings"
	"sync"
	"unsafe"

	"github.com/sluice/sluice/internal/value/batch"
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
		known, _ = shapes.LoadOrStore(t, builder{begun: map[reflect.Type]*shape{}}.build(t))
	}
	return known.(*shape)
}

type builder struct {
	begun    map[reflect.Type]*shape
	portable bool
}

func (b builder) build(t reflect.Type) *shape {
	if s := b.begun[t]; s != nil {
		return s
	}
	s := &shape{kind: opaque, typ: t, size: t.Size()}
	b.begun[t] = s
	switch k := t.Kind(); {
	case batch.TypeOf(t).Flat:
		s.kind = flat
	case k == reflect.String:
		s.kind = text
	case k == reflect.Slice:
		s.kind, s.elem, s.rows = slice, b.build(t.Elem()), batch.TypeOf(t.Elem())
	case k == reflect.Array:
		s.kind, s.elem, s.length = array, b.build(t.Elem()), t.Len()
	case k == reflect.Pointer && (b.portable && !isForeignHandle(t.Elem()) || !b.portable && !isHandle(t.Elem())):
		s.kind, s.elem = pointer, b.build(t.Elem())
	case k == reflect.Map:
		s.kind, s.key, s.elem = mapping, b.build(t.Key()), b.build(t.Elem())
	case k == reflect.Interface && t != errorType:
		s.kind = boxed
	case k == reflect.Struct && (!b.portable || t != batchType):
		s.kind = record
		for f := range t.Fields() {
			if !b.portable || f.Tag.Get("ship") != "-" {
				s.fields = append(s.fields, field{b.build(f.Type), f.Offset})
			}
		}
	}
	return s
}

// isHandle reports whether a pointer to t stands for a live thing, such as a time zone, a file or a type, which a
// copy would not be.
func isHandle(t reflect.Type) bool {
	switch path := t.PkgPath(); path {
	case "time":
		return t.Name() == "Location" || t.Name() == "Timer" || t.Name() == "Ticker"
	case "os", "reflect", "runtime", "sync", "errors", "context":
		return true
	default:
		return strings.HasPrefix(path, "internal/") || strings.HasPrefix(path, "github.com/traefik/yaegi/") ||
			path == ownPackages+"internal/dataflow/lineage"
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
