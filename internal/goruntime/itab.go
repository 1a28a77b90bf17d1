package goruntime

import (
	"reflect"
	"unsafe"
)

// itab is the method table of one type for one interface. It records a failed match with a zero first method.
type itab struct {
	iface *header
	typ   *header
	hash  uint32
	code  [1]uintptr
}

//go:linkname getitab runtime.getitab
func getitab(iface, typ *header, canFail bool) *itab

// Tab returns the first word of an interface of type iface that holds a value of the described type, or nil if that
// type does not implement it.
func Tab(iface reflect.Type, descriptor unsafe.Pointer) unsafe.Pointer {
	if descriptor == nil || iface.NumMethod() == 0 {
		return descriptor
	}
	return unsafe.Pointer(getitab(headerOf(iface), (*header)(descriptor), true))
}

// Dynamic is the inverse of Tab.
func Dynamic(iface reflect.Type, tab unsafe.Pointer) unsafe.Pointer {
	if tab == nil || iface.NumMethod() == 0 {
		return tab
	}
	return unsafe.Pointer((*itab)(tab).typ)
}

// TabMethod returns method i of a table as a function whose first parameter is the interface's data word.
func TabMethod(tab unsafe.Pointer, i int) unsafe.Pointer { return unsafe.Add(tab, TabOffset(i)) }

// TabOffset returns where method i lies in a table.
func TabOffset(i int) uintptr { return unsafe.Offsetof(itab{}.code) + uintptr(i)*word }
