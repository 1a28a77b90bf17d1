package goruntime

import (
	"reflect"
	"unsafe"
)

// Iface is the layout of an interface value. Tab is the dynamic type for an empty interface and a method table
// for any other.
type Iface struct {
	Tab  unsafe.Pointer
	Data unsafe.Pointer
}

// Slice is the layout of a slice.
type Slice struct {
	Data     unsafe.Pointer
	Len, Cap int
}

// Descriptor returns the word by which an empty interface names t.
func Descriptor(t reflect.Type) unsafe.Pointer { return unsafe.Pointer(headerOf(t)) }

// TypeAt is the inverse of Descriptor.
func TypeAt(descriptor unsafe.Pointer) reflect.Type {
	return reflect.TypeOf(*(*any)(unsafe.Pointer(&Iface{Tab: descriptor})))
}

// Direct reports whether an interface holds a value of type t in its data word, and not behind it.
func Direct(t reflect.Type) bool { return headerOf(t).flags&flagDirect != 0 }

// Equal returns the function that compares two values of a comparable type by address.
func Equal(t reflect.Type) func(a, b unsafe.Pointer) bool { return headerOf(t).equal }

// Word returns the pointer that a function, map, channel or pointer consists of.
func Word(v any) unsafe.Pointer { return (*Iface)(unsafe.Pointer(&v)).Data }

// WordOf is Word for a reflect.Value.
func WordOf(v reflect.Value) unsafe.Pointer { return Word(v.Interface()) }

// FromWord is the inverse of Word. A function may take any type that is laid out like its own.
func FromWord(t reflect.Type, p unsafe.Pointer) reflect.Value {
	return reflect.ValueOf(*(*any)(unsafe.Pointer(&Iface{Tab: Descriptor(t), Data: p})))
}

// HasPointers reports whether the garbage collector looks inside values of type t.
func HasPointers(t reflect.Type) bool { return headerOf(t).ptrBytes > 0 }

// CopyElements is the built-in copy for slices of the described type, whose size must not be zero.
//
//go:linkname CopyElements runtime.typedslicecopy
//go:noescape
func CopyElements(elem, to unsafe.Pointer, toLen int, from unsafe.Pointer, fromLen int) int

//go:linkname findObject runtime.findObject
func findObject(p, refBase, refOffset uintptr) (base uintptr, span unsafe.Pointer, index uintptr)

// Static reports whether p points outside the heap. A function value that does was made by the linker, and so
// captures nothing.
func Static(p unsafe.Pointer) bool {
	base, _, _ := findObject(uintptr(p), 0, 0)
	return base == 0
}
