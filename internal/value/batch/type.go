// Package batch handles runs of rows whose type is known only at run time.
package batch

import (
	"reflect"
	"sync"
	"unsafe"

	"github.com/sluice/sluice/internal/value/udf"
)

// Type is the memory layout of a row or of one of its fields.
type Type struct {
	Go   reflect.Type
	Size uintptr
	// Flat is true when values hold no pointers, so that their bytes are all there is to them.
	Flat bool
	// Mutable is true when a copy of a value can share memory that may be written, as a slice does and a string does not.
	Mutable bool

	slice   reflect.Type
	text    bool // Whether the values are strings.
	moves   []move
	strings []uintptr // The offsets of the strings held directly.
}

// move copies count words at an offset, all pointers or all not. The collector must see the former being written.
type move struct {
	offset  uintptr
	count   int
	pointer bool
}

const word = unsafe.Sizeof(uintptr(0))

var types sync.Map

// TypeOf returns the layout of t.
func TypeOf(t reflect.Type) *Type {
	if known, ok := types.Load(t); ok {
		return known.(*Type)
	}
	layout := &Type{Go: t, Size: t.Size(), slice: reflect.SliceOf(t), text: t.Kind() == reflect.String}
	pointers := map[uintptr]bool{}
	layout.survey(t, 0, pointers)
	layout.Flat = len(pointers) == 0
	for offset := uintptr(0); !layout.Flat && offset < layout.Size; offset += word {
		if last := len(layout.moves) - 1; last >= 0 && layout.moves[last].pointer == pointers[offset] {
			layout.moves[last].count++
		} else {
			layout.moves = append(layout.moves, move{offset, 1, pointers[offset]})
		}
	}
	known, _ := types.LoadOrStore(t, layout)
	return known.(*Type)
}

func (t *Type) survey(part reflect.Type, offset uintptr, pointers map[uintptr]bool) {
	switch part.Kind() {
	case reflect.Struct:
		for field := range part.Fields() {
			t.survey(field.Type, offset+field.Offset, pointers)
		}
	case reflect.Array:
		for i := uintptr(0); i < part.Size() && !TypeOf(part.Elem()).Flat; i += part.Elem().Size() {
			t.survey(part.Elem(), offset+i, pointers)
		}
	case reflect.String:
		pointers[offset] = true
		t.strings = append(t.strings, offset)
	case reflect.Interface:
		pointers[offset], pointers[offset+word], t.Mutable = true, true, true
	case reflect.Slice, reflect.Pointer, reflect.Map, reflect.Chan, reflect.Func, reflect.UnsafePointer:
		pointers[offset], t.Mutable = true, true
	default:
	}
}

// Field is a part of each row.
type Field struct {
	*Type
	Offset uintptr
}

// Field returns field i of a struct.
func (t *Type) Field(i int) Field {
	field := t.Go.Field(i)
	return Field{TypeOf(field.Type), field.Offset}
}

// Copy assigns the first n values of src to those of dst, which must not overlap them.
func (t *Type) Copy(n int, dst, src udf.Column) {
	switch {
	case n == 0 || t.Size == 0:
	case t.Flat && t.Size == 1:
		copyAs[byte](n, dst, src)
	case t.Flat && t.Size == 4:
		copyAs[[4]byte](n, dst, src)
	case t.Flat && t.Size == 8:
		copyAs[[8]byte](n, dst, src)
	case t.Flat && t.Size == 16:
		copyAs[[16]byte](n, dst, src)
	case t.Flat && t.Size == 24:
		copyAs[[24]byte](n, dst, src)
	case t.Flat && t.Size == 32:
		copyAs[[32]byte](n, dst, src)
	case t.Flat:
		for i := range n {
			copy(unsafe.Slice((*byte)(udf.At(&dst, i)), t.Size), unsafe.Slice((*byte)(udf.At(&src, i)), t.Size))
		}
	case t.text:
		copyAs[string](n, dst, src)
	default:
		for _, m := range t.moves {
			to, from := dst, src
			to.Base, from.Base = unsafe.Add(dst.Base, m.offset), unsafe.Add(src.Base, m.offset)
			if m.pointer {
				copyWords[unsafe.Pointer](n, m.count, to, from)
			} else {
				copyWords[uintptr](n, m.count, to, from)
			}
		}
	}
}

func copyAs[T any](n int, dst, src udf.Column) {
	switch to, from := udf.Strided(&dst), udf.Strided(&src); {
	case dst.Index != nil:
		for i := range n {
			*(*T)(udf.At(&dst, i)) = *(*T)(udf.At(&src, i))
		}
	case src.Index != nil:
		for i, row := range src.Index[:n] {
			v := *(*T)(from.At(int(row))) // Without the variable, the compiler calls memmove in case the two overlap.
			*(*T)(to.At(i)) = v
		}
	default:
		for i := range n {
			v := *(*T)(from.At(i))
			*(*T)(to.At(i)) = v
		}
	}
}

func copyWords[T any](n, count int, dst, src udf.Column) {
	if count == 1 {
		copyAs[T](n, dst, src)
		return
	}
	for i := range n {
		copy(unsafe.Slice((*T)(udf.At(&dst, i)), count), unsafe.Slice((*T)(udf.At(&src, i)), count))
	}
}
