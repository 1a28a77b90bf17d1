package goruntime

import (
	"errors"
	"reflect"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"unsafe"
)

// The runtime remembers which types implement which interfaces, in one table and in a cache at each assertion, and
// has no call to make it forget. Both live in the executable's data, where this file finds them by their contents.

// Assertions are the caches of the executable's type assertions and type switches.
type Assertions []assertSite

// Forget makes the runtime decide afresh which interfaces t and its pointer implement, and reports whether it could.
// Otherwise a value printed before its type gained a String method is never printed through that method.
//
//go:nocheckptr
func (sites Assertions) Forget(t reflect.Type) bool {
	variable := itabTableVariable()
	if variable == nil || len(sites) == 0 {
		return false
	}
	value, pointer := headerOf(t), headerOf(reflect.PointerTo(t))
	places := variable.Load().places()
	for i := range places {
		if m := places[i].Load(); m != nil && (m.typ == value || m.typ == pointer) {
			if m.code[0] == 0 || !m.typ.reflectType().Implements(m.iface.reflectType()) {
				places[i].Store(&forgotten)
			}
		}
	}
	for _, site := range sites {
		atomic.StoreUintptr(site.cache, site.empty)
	}
	return true
}

// forgotten takes the place of a removed entry, since an empty place would end the runtime's search early.
var forgotten = itab{iface: headerOf(reflect.TypeFor[assertMarker]()), typ: headerOf(reflect.TypeFor[itab]())}

//go:nocheckptr
func dataWords() []uintptr {
	m := executable()
	return unsafe.Slice(m.data, (uintptr(unsafe.Pointer(m.dataEnd))-uintptr(unsafe.Pointer(m.data)))/word)
}

// The markers give one assertion and one switch a mark to be found by.
type (
	assertMarker interface{ assertMark() }
	switchMarker interface{ switchMark() }
)

//go:noinline
func marked(v any) bool {
	switch v.(type) {
	case switchMarker:
		return true
	}
	_, ok := v.(assertMarker)
	return ok
}

// assertSite is the cache of one type assertion or type switch in compiled code.
type assertSite struct {
	cache *uintptr
	empty uintptr
}

// FindAssertions must be called at start-up, while each site still points to the same empty cache as a marked one.
//
//go:norace
func FindAssertions() (sites Assertions) {
	if !supported() {
		return nil
	}
	marked(nil)
	words := dataWords()
	assertMark := uintptr(Descriptor(reflect.TypeFor[assertMarker]()))
	switchMark := uintptr(Descriptor(reflect.TypeFor[switchMarker]()))
	var emptyAssert, emptySwitch uintptr
	for i := 2; i+1 < len(words); i++ {
		switch {
		case words[i] == assertMark && words[i+1] == 1: // cache, interface, "may fail"
			emptyAssert = words[i-1]
		case words[i] == switchMark && words[i-1] == 1: // cache, number of cases, interface
			emptySwitch = words[i-2]
		}
	}
	if emptyAssert == 0 || emptySwitch == 0 {
		return nil
	}
	for i, w := range words {
		if w == emptyAssert || w == emptySwitch {
			sites = append(sites, assertSite{&words[i], w})
		}
	}
	return sites
}

type itabTable struct {
	size  uintptr
	_     uintptr // The count of entries.
	first atomic.Pointer[itab]
}

//go:nocheckptr
//go:norace
func (t *itabTable) places() []atomic.Pointer[itab] { return unsafe.Slice(&t.first, t.size) }

var itabTableVariable = sync.OnceValue(findItabTable)

//go:norace
//go:nocheckptr
func findItabTable() *atomic.Pointer[itabTable] {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	known := getitab(headerOf(reflect.TypeFor[error]()), headerOf(reflect.TypeOf(errors.ErrUnsupported)), true)
	words := dataWords()
	for i, w := range words {
		if w > 1<<16 && w%word == 0 && pointsToTableWith(&words[i], known) {
			return (*atomic.Pointer[itabTable])(unsafe.Pointer(&words[i]))
		}
	}
	return nil
}

// pointsToTableWith looks for known where the runtime would, taking a fault as no for an answer.
//
//go:norace
//go:nocheckptr
func pointsToTableWith(variable *uintptr, known *itab) (found bool) {
	defer func() { _ = recover() }()
	size, count := peek(*variable), peek(*variable+word)
	if size < 512 || size > 1<<24 || size&(size-1) != 0 || count == 0 || count > size {
		return false
	}
	for step, at := uintptr(1), uintptr(known.iface.hash^known.typ.hash); step <= size; step, at = step+1, at+step {
		if entry := peek(*variable + (2+at%size)*word); entry == 0 || entry == uintptr(unsafe.Pointer(known)) {
			return entry != 0
		}
	}
	return false
}

//go:norace
//go:nocheckptr
//go:noinline
func peek(address uintptr) uintptr { return **(**uintptr)(unsafe.Pointer(&address)) }
