package goruntime

import (
	"bytes"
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
	_       [7]uintptr
	// The variables that have pointers and initial values lie between these.
	data, dataEnd *uintptr
}

type function struct {
	_    uint32
	name int32
}

//go:linkname findfunc runtime.findfunc
func findfunc(pc uintptr) (*function, *module)

func (m *module) name(f *function) []byte {
	rest := m.names[f.name:]
	return rest[:bytes.IndexByte(rest, 0)]
}

func executable() *module {
	_, m := findfunc(Code(Word(Word)))
	return m
}

// FuncName returns the name of a function value's code.
func FuncName(fn unsafe.Pointer) string {
	f, m := findfunc(Code(fn))
	return string(m.name(f))
}

// SymbolOf names a function value's code, unless that is in a plugin.
func SymbolOf(fn unsafe.Pointer) (Symbol, bool) {
	name := FuncName(fn)
	for i, entry := range entries(name) {
		if entry == Code(fn) {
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
	m := executable()
	for _, row := range m.table[:len(m.table)-1] {
		if record := unsafe.Pointer(&m.records[row.record]); string(m.name((*function)(record))) == name {
			found = append(found, (*runtime.Func)(record).Entry())
		}
	}
	entriesByName.Store(name, found)
	return found
}
