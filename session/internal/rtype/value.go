package rtype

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

// At returns the variable of type t at p.
func At(t reflect.Type, p unsafe.Pointer) reflect.Value { return reflect.NewAt(t, p).Elem() }

// Word returns the pointer that a function, map, channel or pointer consists of.
func Word(v any) unsafe.Pointer { return (*Iface)(unsafe.Pointer(&v)).Data }

// FromWord is the inverse of Word. A function may take any type that is laid out like its own.
func FromWord(t reflect.Type, p unsafe.Pointer) reflect.Value {
	return reflect.ValueOf(*(*any)(unsafe.Pointer(&Iface{Tab: Descriptor(t), Data: p})))
}

// Spill copies v to the heap and returns its address.
func Spill(v reflect.Value) unsafe.Pointer {
	p := reflect.New(v.Type())
	p.Elem().Set(v)
	return p.UnsafePointer()
}

// madeFunc is the layout of a function made by reflect.MakeFunc.
type madeFunc struct {
	code uintptr
	_    [4]uintptr
	body func([]reflect.Value) []reflect.Value
}

var madeFuncCode = reflect.MakeFunc(reflect.TypeFor[func()](), nil).Pointer()

// BodyOf returns what reflect.MakeFunc was given to make the function fn, or nil if fn was compiled.
func BodyOf(fn unsafe.Pointer) func([]reflect.Value) []reflect.Value {
	if fn == nil || *(*uintptr)(fn) != madeFuncCode {
		return nil
	}
	return (*madeFunc)(fn).body
}

// HasPointers reports whether the garbage collector looks inside values of type t.
func HasPointers(t reflect.Type) bool { return headerOf(t).ptrBytes > 0 }
