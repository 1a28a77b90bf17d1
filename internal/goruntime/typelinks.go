package goruntime

import (
	"reflect"
	"slices"
	"unsafe"
)

// The linker lists the composite types of the executable and of each plugin, among them a pointer to every named type.

//go:linkname typelinks reflect.typelinks
func typelinks() (sections []unsafe.Pointer, offsets [][]int32)

//go:linkname typesByString reflect.typesByString
func typesByString(s string) []*header

// CompiledTypes returns the types to which the executable and its plugins have pointer types. It passes over the given
// number of those files, and also returns how many there are.
func CompiledTypes(skip int) (all []reflect.Type, files int) {
	sections, offsets := typelinks()
	for i := skip; i < len(sections); i++ {
		for _, offset := range offsets[i] {
			if t := TypeAt(unsafe.Add(sections[i], offset)); t.Kind() == reflect.Pointer {
				all = append(all, t.Elem())
			}
		}
	}
	return all, len(sections)
}

// CompiledAs returns those of CompiledTypes that print as name.
func CompiledAs(name string) (found []reflect.Type) {
	for _, pointer := range typesByString("*" + name) {
		found = append(found, pointer.reflectType().Elem())
	}
	return found
}

// Pruned reports whether the linker has dropped the code of one of a compiled type's exported methods.
func Pruned(t reflect.Type) bool {
	h := headerOf(t)
	return h.flags&flagUncommon != 0 && slices.ContainsFunc(h.uncommon().entries(int(h.uncommon().exported)), func(m methodEntry) bool {
		return m.signature == -1 || m.viaInterface == -1 || m.direct == -1
	})
}
