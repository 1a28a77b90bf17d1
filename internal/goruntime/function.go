package goruntime

import (
	"reflect"
	"runtime"
	"slices"
	"unsafe"
)

// A function value is a word that points to the address of its code, followed by what it captures.

// Code returns the address of a function value's code.
func Code(fn unsafe.Pointer) uintptr { return *(*uintptr)(fn) }

// MethodValueLayout returns what the word of a method value points to: its code, and then its receiver.
func MethodValueLayout(receiver reflect.Type) reflect.Type {
	return reflect.StructOf([]reflect.StructField{{Name: "Code", Type: reflect.TypeFor[uintptr]()}, {Name: "Receiver", Type: receiver}})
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
	if fn == nil || Code(fn) != madeFuncCode {
		return nil
	}
	return (*madeFunc)(fn).body
}

// Callable is the object behind a function value that an interpreter makes.
type Callable interface {
	Call(args []reflect.Value) []reflect.Value
}

// boundCall is the layout of the method value Callable.Call.
type boundCall struct {
	code     uintptr
	receiver Callable
}

var boundCallCode = Code(Word(bindCall(reflect.Value{})))

// MakeFunc returns a function value that calls c.
func MakeFunc(signature reflect.Type, c Callable) unsafe.Pointer {
	return Word(reflect.MakeFunc(signature, bindCall(c)).Interface())
}

// CallableOf is the inverse of MakeFunc. It returns nil for any other function.
func CallableOf(fn unsafe.Pointer) Callable {
	if body := Word(BodyOf(fn)); body != nil && Code(body) == boundCallCode {
		return (*boundCall)(body).receiver
	}
	return nil
}

// bindCall stays a call, so that the compiler cannot bind a concrete method in place of the interface's.
//
//go:noinline
func bindCall(c Callable) func([]reflect.Value) []reflect.Value { return c.Call }

// rawFunc takes every register in which Go passes arguments, and the start of the stack. Any function whose
// parameters and results fit in maxRawSize can be called as one.
type rawFunc = func(
	i0, i1, i2, i3, i4, i5, i6, i7, i8, i9, i10, i11, i12, i13, i14, i15 uintptr,
	f0, f1, f2, f3, f4, f5, f6, f7, f8, f9, f10, f11, f12, f13, f14, f15 float64,
	stack [128]uintptr)

const maxRawSize = 100 * word

// PanicInto panics with the value, having deferred a call of fn. It returns if fn recovers, which only a function
// that is itself deferred can do, and not one called through reflect. One with very large arguments cannot.
func PanicInto(value any, signature reflect.Type, fn unsafe.Pointer, args []reflect.Value) {
	size := uintptr(0)
	for _, t := range parameters(signature) {
		size += t.Size() + word
	}
	if size > maxRawSize {
		defer FromWord(signature, fn).Call(args)
		panic(value)
	}
	var raise func()
	var capture rawFunc = func(
		i0, i1, i2, i3, i4, i5, i6, i7, i8, i9, i10, i11, i12, i13, i14, i15 uintptr,
		f0, f1, f2, f3, f4, f5, f6, f7, f8, f9, f10, f11, f12, f13, f14, f15 float64,
		stack [128]uintptr,
	) {
		raise = func() {
			defer (*(*rawFunc)(unsafe.Pointer(&fn)))(
				i0, i1, i2, i3, i4, i5, i6, i7, i8, i9, i10, i11, i12, i13, i14, i15,
				f0, f1, f2, f3, f4, f5, f6, f7, f8, f9, f10, f11, f12, f13, f14, f15, stack)
			panic(value)
		}
	}
	// reflect places the arguments, and the padding makes its frame as large as that of a rawFunc.
	padding := reflect.Zero(reflect.TypeFor[[160]uintptr]())
	padded := reflect.FuncOf(append(slices.Collect(signature.Ins()), padding.Type()), nil, false)
	FromWord(padded, Word(capture)).Call(append(slices.Clip(args), padding))
	defer runtime.KeepAlive(args)
	raise()
}
