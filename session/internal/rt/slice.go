package rt

import (
	"fmt"
	"math/bits"
	"reflect"
	"unicode/utf8"
	"unsafe"

	"github.com/sluice/sluice/internal/goruntime"
	"github.com/sluice/sluice/session/internal/rtype"
)

// New returns the allocator of a type too large to allocate unchecked.
func New(t reflect.Type) func() unsafe.Pointer {
	return func() unsafe.Pointer {
		CheckAllocation(1, t.Size())
		return reflect.New(t).UnsafePointer()
	}
}

// Offset returns the address of element i of the array at p.
func Offset(p unsafe.Pointer, i, size int) unsafe.Pointer {
	if p == nil {
		NilPanic()
	}
	return unsafe.Add(p, i*size)
}

// SliceData is unsafe.SliceData.
func SliceData(s goruntime.Slice) unsafe.Pointer { return s.Data }

// SliceAt slices the array of n elements at p.
func SliceAt(p unsafe.Pointer, n int) goruntime.Slice {
	if p == nil {
		NilPanic()
	}
	return goruntime.Slice{Data: p, Len: n, Cap: n}
}

// UnsafeSlice is unsafe.Slice for elements of the given size.
func UnsafeSlice(p unsafe.Pointer, n, size int) goruntime.Slice {
	switch high, bytes := bits.Mul(uint(n), uint(size)); {
	case p == nil && n > 0:
		RuntimePanic("unsafe.Slice: ptr is nil and len is not zero")
	case n < 0 || high != 0 || uintptr(bytes) > -uintptr(p):
		RuntimePanic("unsafe.Slice: len out of range")
	}
	return goruntime.Slice{Data: p, Len: n, Cap: n}
}

// IndexPanic raises the runtime's own error for index i of n elements.
func IndexPanic(i, n int) { _ = make([]struct{}, n)[i] }

// Reslice is s[low:high] for elements of the given size. The bounds are checked by applying them to a stand-in.
func Reslice(s goruntime.Slice, low, high, size int) goruntime.Slice {
	return rebase(s, make([]struct{}, s.Len, s.Cap)[low:high], low*size)
}

// Reslice3 is s[low:high:limit].
func Reslice3(s goruntime.Slice, low, high, limit, size int) goruntime.Slice {
	return rebase(s, make([]struct{}, s.Len, s.Cap)[low:high:limit], low*size)
}

func rebase(s goruntime.Slice, bounds []struct{}, offset int) goruntime.Slice {
	if cap(bounds) == 0 {
		// The address past the end would keep another object alive.
		offset = 0
	}
	return goruntime.Slice{Data: unsafe.Add(s.Data, offset), Len: len(bounds), Cap: cap(bounds)}
}

// Substring is s[low:high].
func Substring(s string, low, high int) string { return s[low:high] }

// ArrayPointer converts a slice to a pointer to an array of n elements.
func ArrayPointer(s goruntime.Slice, n int) unsafe.Pointer {
	if s.Len < n {
		panic(runtimeError(fmt.Sprintf(
			"runtime error: cannot convert slice with length %d to array or pointer to array with length %d", s.Len, n)))
	}
	return s.Data
}

// MakeSlice returns the built-in make for a slice type.
func MakeSlice(t reflect.Type) func(length, capacity int) goruntime.Slice {
	return func(length, capacity int) goruntime.Slice {
		_ = make([]struct{}, length, capacity)
		CheckAllocation(capacity, t.Elem().Size())
		return goruntime.Slice{Data: reflect.MakeSlice(t, length, capacity).UnsafePointer(), Len: length, Cap: capacity}
	}
}

// Copy returns the built-in copy for a slice type.
func Copy(t reflect.Type) func(to, from goruntime.Slice) int {
	elem, size := goruntime.Descriptor(t.Elem()), int(t.Elem().Size())
	if size > 0 && !goruntime.HasPointers(t.Elem()) {
		return func(to, from goruntime.Slice) int {
			n := min(to.Len, from.Len)
			copy(unsafe.Slice((*byte)(to.Data), n*size), unsafe.Slice((*byte)(from.Data), n*size))
			return n
		}
	}
	return func(to, from goruntime.Slice) int {
		if size == 0 {
			return min(to.Len, from.Len)
		}
		return goruntime.CopyElements(elem, to.Data, to.Len, from.Data, from.Len)
	}
}

// Append returns the built-in append for a slice type.
func Append(t reflect.Type) func(s, more goruntime.Slice) goruntime.Slice {
	copyInto, size := Copy(t), t.Elem().Size()
	grow := func(s goruntime.Slice, n int) goruntime.Slice {
		CheckAllocation(s.Len+n, size)
		rtype.At(t, unsafe.Pointer(&s)).Grow(n)
		return s
	}
	return func(s, more goruntime.Slice) goruntime.Slice {
		if more.Len == 0 {
			return s
		}
		if s.Cap-s.Len < more.Len {
			s = grow(s, more.Len)
		}
		copyInto(goruntime.Slice{Data: unsafe.Add(s.Data, uintptr(s.Len)*size), Len: more.Len}, more)
		s.Len += more.Len
		return s
	}
}

// StringBytes views a string as a slice, for append and copy to read.
func StringBytes(s string) []byte { return unsafe.Slice(unsafe.StringData(s), len(s)) }

// ClearSlice returns the built-in clear for a slice type.
func ClearSlice(t reflect.Type) func(goruntime.Slice) {
	return func(s goruntime.Slice) { rtype.At(t, unsafe.Pointer(&s)).Clear() }
}

// NextRune advances a range over a string that has come to the given index.
func NextRune(text string, at int) (ok bool, r rune, next int) {
	r, width := utf8.DecodeRuneInString(text[at:])
	return width > 0, r, at + width
}

// ShiftPanic raises the runtime's own error for a negative shift count.
func ShiftPanic(count int) { _ = 1 << count }
