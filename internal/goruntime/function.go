package goruntime

import (
	"reflect"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"
)

// A function value is a word that points to the address of its code, followed by what it captures.

// Code returns the address of a function value's code.
func Code(fn unsafe.Pointer) uintptr { return *(*uintptr)(fn) }

// MethodValueLayout returns what the word of a method value points to: its code, and then its receiver.
func MethodValueLayout(receiver reflect.Type) reflect.Type {
	return reflect.StructOf([]reflect.StructField{{Name: "Code", Type: reflect.TypeFor[uintptr]()}, {Name: "Receiver", Type: receiver}})
}

// Callable is the object behind a function value that an interpreter makes.
type Callable interface {
	Call(args []reflect.Value) []reflect.Value
}

var forwardCode, goroutineCode, promoteCode = bareCode()

// Promote returns a function value that adds an offset to its first argument, loads the pointer there if told to, and
// jumps to method. Given nil, it jumps to otherwise.
func Promote(method unsafe.Pointer, offset uintptr, load bool, otherwise unsafe.Pointer) unsafe.Pointer {
	return unsafe.Pointer(&struct {
		code      uintptr
		method    unsafe.Pointer
		offset    uintptr
		otherwise unsafe.Pointer
		load      bool
	}{promoteCode, method, offset, otherwise, load})
}

// forwarder is a function value that jumps to another, which can be replaced while compiled code holds this one.
type forwarder struct {
	code     uintptr
	target   unsafe.Pointer
	callable Callable
}

// MakeFunc returns a function value that calls c.
func MakeFunc(signature reflect.Type, c Callable) unsafe.Pointer {
	return unsafe.Pointer(&forwarder{forwardCode, Word(reflect.MakeFunc(signature, c.Call).Interface()), c})
}

// Redirect makes a result of MakeFunc call another function value from now on.
func Redirect(fn, target unsafe.Pointer) { atomic.StorePointer(&(*forwarder)(fn).target, target) }

// claimed maps code to the function that finds the Callable behind a function value with that code.
var claimed sync.Map

// Claim has CallableOf use find for each function value with the given code.
func Claim(code uintptr, find func(fn unsafe.Pointer) Callable) { claimed.Store(code, find) }

// MadeFrom is the inverse of MakeFunc. It returns nil for any other function.
func MadeFrom(fn unsafe.Pointer) Callable {
	if fn == nil || Code(fn) != forwardCode {
		return nil
	}
	return (*forwarder)(fn).callable
}

// CallableOf is MadeFrom that also knows the functions whose code is claimed.
func CallableOf(fn unsafe.Pointer) Callable {
	if c := MadeFrom(fn); c != nil || fn == nil {
		return c
	}
	if find, ok := claimed.Load(Code(fn)); ok {
		return find.(func(unsafe.Pointer) Callable)(fn)
	}
	return nil
}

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
	capture := func(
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
