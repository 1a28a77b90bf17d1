// Package funcs names the function values of this executable, so that another process can make them again.
//
// A function value is a word that points to the address of its code, followed by what it captures.
package funcs

import (
	"bytes"
	"reflect"
	"runtime"
	"sync"
	"unsafe"
)

// Symbol is the linker's name for some code, which every build of a program shares.
type Symbol struct {
	Name string
	// Ordinal tells a function written in assembly from its wrapper of the same name.
	Ordinal int
}

// module and function mirror the start of the runtime's moduledata and _func. runtime.Func will not do: it elides type
// arguments, names what is inlined at an entry, and cannot list functions.
type module struct {
	_       unsafe.Pointer
	names   []byte
	_, _, _ []byte
	records []byte
	table   []struct{ entry, record uint32 } // The last one marks the end.
}

type function struct {
	_    uint32
	name int32
}

//go:linkname findfunc runtime.findfunc
func findfunc(pc uintptr) (*function, *module)

//go:linkname findObject runtime.findObject
func findObject(p, refBase, refOffset uintptr) (base uintptr, span unsafe.Pointer, index uintptr)

// Word returns the word of a function value.
func Word(f any) unsafe.Pointer { return (*[2]unsafe.Pointer)(unsafe.Pointer(&f))[1] }

// Static reports whether the linker made a function value, which then captures nothing.
func Static(word unsafe.Pointer) bool {
	base, _, _ := findObject(uintptr(word), 0, 0)
	return base == 0
}

func (m *module) name(f *function) []byte {
	rest := m.names[f.name:]
	return rest[:bytes.IndexByte(rest, 0)]
}

// Name returns the name of a function value's code.
func Name(word unsafe.Pointer) string {
	f, m := findfunc(*(*uintptr)(word))
	return string(m.name(f))
}

// SymbolOf names a function value's code, unless that is in a plugin.
func SymbolOf(word unsafe.Pointer) (Symbol, bool) {
	name := Name(word)
	for i, entry := range entries(name) {
		if entry == *(*uintptr)(word) {
			return Symbol{name, i}, true
		}
	}
	return Symbol{Name: name}, false
}

// Entry returns the address of the code, if this executable has it.
func (s Symbol) Entry() (uintptr, bool) {
	if all := entries(s.Name); s.Ordinal < len(all) {
		return all[s.Ordinal], true
	}
	return 0, false
}

var entriesByName sync.Map

func entries(name string) []uintptr {
	if known, ok := entriesByName.Load(name); ok {
		return known.([]uintptr)
	}
	var found []uintptr
	_, m := findfunc(reflect.ValueOf(Word).Pointer())
	for _, row := range m.table[:len(m.table)-1] {
		if record := unsafe.Pointer(&m.records[row.record]); string(m.name((*function)(record))) == name {
			found = append(found, (*runtime.Func)(record).Entry())
		}
	}
	entriesByName.Store(name, found)
	return found
}
