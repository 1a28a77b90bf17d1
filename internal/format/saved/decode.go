package saved

import (
	"encoding/binary"
	"errors"
	"math"
	"reflect"
	"unsafe"
)

var errMalformed = errors.New("its rows do not fit their type")

// decoder fills zero values from bytes, which it does not trust. It does nothing after its first error.
type decoder struct {
	data []byte
	err  error
}

// require returns whether all is well, now and so far.
func (d *decoder) require(ok bool) bool {
	if !ok && d.err == nil {
		d.err = errMalformed
	}
	return d.err == nil
}

func (d *decoder) take(n int) []byte {
	if !d.require(n >= 0 && n <= len(d.data)) {
		return nil
	}
	taken := d.data[:n:n]
	d.data = d.data[n:]
	return taken
}

func (d *decoder) count() int {
	n, width := binary.Uvarint(d.data)
	if !d.require(width > 0 && n <= math.MaxInt32) {
		return 0
	}
	d.take(width)
	return int(n)
}

func (d *decoder) value(l *Layout, p unsafe.Pointer, depth int) {
	if !d.require(depth <= maxDepth) {
		return
	}
	switch l.kind {
	case reflect.Bool, reflect.Int8, reflect.Uint8:
		if b := d.take(1); d.require(b != nil && (l.kind != reflect.Bool || b[0] <= 1)) {
			*(*byte)(p) = b[0]
		}
	case reflect.Int, reflect.Int16, reflect.Int32, reflect.Int64:
		if n, width := binary.Varint(d.data); d.require(width > 0 && !l.typ.OverflowInt(n)) {
			l.at(p).SetInt(n)
			d.take(width)
		}
	case reflect.Uint, reflect.Uint16, reflect.Uint32, reflect.Uint64, reflect.Uintptr:
		if n, width := binary.Uvarint(d.data); d.require(width > 0 && !l.typ.OverflowUint(n)) {
			l.at(p).SetUint(n)
			d.take(width)
		}
	case reflect.Float32, reflect.Complex64:
		for i, b := 0, d.take(int(l.typ.Size())); i < len(b); i += 4 {
			*(*uint32)(unsafe.Add(p, i)) = binary.LittleEndian.Uint32(b[i:])
		}
	case reflect.Float64, reflect.Complex128:
		for i, b := 0, d.take(int(l.typ.Size())); i < len(b); i += 8 {
			*(*uint64)(unsafe.Add(p, i)) = binary.LittleEndian.Uint64(b[i:])
		}
	case reflect.String:
		*(*string)(p) = string(d.take(d.count()))
	case reflect.Array:
		d.values(l.elem, p, l.typ.Len(), depth)
	case reflect.Struct:
		if l.self != byFields {
			d.unmarshal(l, p)
		}
		for _, f := range l.fields {
			d.value(f.Layout, unsafe.Add(p, f.offset), depth)
		}
	default:
		if n := d.count() - 1; n >= 0 {
			d.reference(l, l.at(p), n, depth+1)
		}
	}
}

func (d *decoder) values(l *Layout, first unsafe.Pointer, n, depth int) {
	if l.kind == reflect.Uint8 {
		copy(unsafe.Slice((*byte)(first), n), d.take(n))
		return
	}
	for i, size := 0, int(l.typ.Size()); i < n && d.err == nil; i++ {
		d.value(l, unsafe.Add(first, i*size), depth)
	}
}

func (d *decoder) reference(l *Layout, v reflect.Value, n, depth int) {
	switch {
	case l.kind == reflect.Pointer:
		*(*unsafe.Pointer)(v.Addr().UnsafePointer()) = reflect.New(l.elem.typ).UnsafePointer()
		d.value(l.elem, v.UnsafePointer(), depth)
	case l.kind == reflect.Slice:
		if d.require(n <= len(d.data) || l.elem.empty()) {
			v.Set(reflect.MakeSlice(l.typ, n, n))
			d.values(l.elem, v.UnsafePointer(), n, depth)
		}
	case d.require(n <= len(d.data)+1):
		v.Set(reflect.MakeMapWithSize(l.typ, n))
		for i := 0; i < n && d.err == nil; i++ {
			key, value := reflect.New(l.key.typ), reflect.New(l.elem.typ)
			d.value(l.key, key.UnsafePointer(), depth)
			d.value(l.elem, value.UnsafePointer(), depth)
			v.SetMapIndex(key.Elem(), value.Elem())
		}
	}
}

// empty reports whether values take no bytes.
func (l *Layout) empty() bool {
	var e encoder
	e.value(l, reflect.New(l.typ).UnsafePointer(), 0)
	return len(e.data) == 0
}

func (d *decoder) unmarshal(l *Layout, p unsafe.Pointer) {
	n := d.count() - 1
	if n < 0 {
		return
	}
	switch data, v := d.take(n), reflect.NewAt(l.typ, p).Interface(); {
	case d.err != nil:
	case l.self == byBinary:
		d.err = v.(binaryValue).UnmarshalBinary(data)
	default:
		d.err = v.(gobValue).GobDecode(data)
	}
}
