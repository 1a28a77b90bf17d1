package saved

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"reflect"
	"slices"
	"unsafe"
)

// maxDepth bounds the pointers, slices and maps on a path into a row, which is how a cycle is noticed.
const maxDepth = 100_000

var errTooDeep = fmt.Errorf("a row refers to itself, or is nested more than %d deep", maxDepth)

// encoder appends values. It does nothing after its first error.
type encoder struct {
	data []byte
	err  error
}

func (e *encoder) count(n int) { e.data = binary.AppendUvarint(e.data, uint64(n)) }

func (e *encoder) value(l *Layout, p unsafe.Pointer, depth int) {
	if depth > maxDepth {
		e.err = errTooDeep
	}
	if e.err != nil {
		return
	}
	switch l.kind {
	case reflect.Bool, reflect.Int8, reflect.Uint8:
		e.data = append(e.data, *(*byte)(p))
	case reflect.Int, reflect.Int16, reflect.Int32, reflect.Int64:
		e.data = binary.AppendVarint(e.data, l.at(p).Int())
	case reflect.Uint, reflect.Uint16, reflect.Uint32, reflect.Uint64, reflect.Uintptr:
		e.data = binary.AppendUvarint(e.data, l.at(p).Uint())
	case reflect.Float32, reflect.Complex64:
		for _, bits := range unsafe.Slice((*uint32)(p), l.typ.Size()/4) {
			e.data = binary.LittleEndian.AppendUint32(e.data, bits)
		}
	case reflect.Float64, reflect.Complex128:
		for _, bits := range unsafe.Slice((*uint64)(p), l.typ.Size()/8) {
			e.data = binary.LittleEndian.AppendUint64(e.data, bits)
		}
	case reflect.String:
		e.count(len(*(*string)(p)))
		e.data = append(e.data, *(*string)(p)...)
	case reflect.Array:
		e.values(l.elem, p, l.typ.Len(), depth)
	case reflect.Struct:
		if l.self != byFields {
			e.marshal(l, p)
		}
		for _, f := range l.fields {
			e.value(f.Layout, unsafe.Add(p, f.offset), depth)
		}
	default:
		e.reference(l, l.at(p), depth+1)
	}
}

func (l *Layout) at(p unsafe.Pointer) reflect.Value { return reflect.NewAt(l.typ, p).Elem() }

func (e *encoder) values(l *Layout, first unsafe.Pointer, n, depth int) {
	if l.kind == reflect.Uint8 {
		e.data = append(e.data, unsafe.Slice((*byte)(first), n)...)
		return
	}
	for i, size := 0, int(l.typ.Size()); i < n; i++ {
		e.value(l, unsafe.Add(first, i*size), depth)
	}
}

func (e *encoder) reference(l *Layout, v reflect.Value, depth int) {
	switch {
	case v.IsNil():
		e.count(0)
	case l.kind == reflect.Pointer:
		e.count(1)
		e.value(l.elem, v.UnsafePointer(), depth)
	case l.kind == reflect.Slice:
		e.count(v.Len() + 1)
		e.values(l.elem, v.UnsafePointer(), v.Len(), depth)
	default:
		e.count(v.Len() + 1)
		e.entries(l, v, depth)
	}
}

// entries writes a map in the order of its bytes, so that equal rows make equal files.
func (e *encoder) entries(l *Layout, m reflect.Value, depth int) {
	key, value := reflect.New(l.key.typ), reflect.New(l.elem.typ)
	var entries [][]byte
	for it := m.MapRange(); it.Next() && e.err == nil; {
		key.Elem().SetIterKey(it)
		value.Elem().SetIterValue(it)
		var entry encoder
		entry.value(l.key, key.UnsafePointer(), depth)
		entry.value(l.elem, value.UnsafePointer(), depth)
		entries, e.err = append(entries, entry.data), entry.err
	}
	slices.SortFunc(entries, bytes.Compare)
	for i := 0; i < len(entries) && e.err == nil; i++ {
		e.data = append(e.data, entries[i]...)
	}
}

func (e *encoder) marshal(l *Layout, p unsafe.Pointer) {
	var data []byte
	switch v := reflect.NewAt(l.typ, p); {
	case v.Elem().IsZero():
		e.count(0) // Some types, such as mat.Dense, refuse to read their own zero value.
		return
	case l.self == byBinary:
		data, e.err = v.Interface().(binaryValue).MarshalBinary()
	default:
		data, e.err = v.Interface().(gobValue).GobEncode()
	}
	e.count(len(data) + 1)
	e.data = append(e.data, data...)
}
