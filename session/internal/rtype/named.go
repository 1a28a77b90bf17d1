package rtype

import (
	"reflect"
	"sync"
	"sync/atomic"
	"unsafe"
)

// Forged is a type made by this package, together with the pointer type that shares its methods.
type Forged struct {
	Type reflect.Type

	value, pointer *header
	capacity       int
	// models are the types whose descriptors were copied; they own the memory that the copies point to.
	models []reflect.Type
	bound  map[methodKey]*boundMethod
}

var (
	forged sync.Map
	serial atomic.Uint32
)

// ForgedOf returns t's maker, or nil if t was compiled or made by reflect.
func ForgedOf(t reflect.Type) *Forged {
	f, _ := forged.Load(t)
	made, _ := f.(*Forged)
	return made
}

// Capacity returns the number of methods that the type has room for.
func (f *Forged) Capacity() int { return f.capacity }

// NewNamed makes a named type that prints as name and has room for the given number of methods. Until Complete is
// called it stands on skeleton, a type laid out like the real underlying type, which lets that refer back to it.
func NewNamed(pkgPath, name string, skeleton reflect.Type, capacity int) *Forged {
	return forge(pkgPath, name, flagNamed, skeleton, capacity)
}

func forge(pkgPath, name string, flags uint8, model reflect.Type, capacity int) *Forged {
	f := &Forged{capacity: capacity, bound: map[methodKey]*boundMethod{}}
	f.value = newDescriptor(pkgPath, name, flags, model, capacity)
	f.Type = f.value.reflectType()
	f.models = append(f.models, model)

	f.pointer = newDescriptor("", "*"+name, 0, reflect.TypeFor[*byte](), capacity)
	*(**header)(unsafe.Add(unsafe.Pointer(f.pointer), unsafe.Sizeof(header{}))) = f.value
	f.value.pointer = offsetOf(unsafe.Pointer(f.pointer))
	forged.Store(f.Type, f)
	return f
}

// Complete gives a named type its underlying type.
func (f *Forged) Complete(underlying reflect.Type) {
	f.models = append(f.models, underlying)
	copyLayout(f.value, underlying)
}

func newDescriptor(pkgPath, name string, flags uint8, model reflect.Type, capacity int) *header {
	methodsAt := unsafe.Sizeof(uncommon{}) + uintptr(len(parameters(model)))*word
	size := descriptorSize(model.Kind()) + methodsAt + uintptr(capacity)*unsafe.Sizeof(methodEntry{})
	// The runtime views the methods as a huge array, so a spare word keeps that view inside the allocation.
	h := (*header)(unsafe.Pointer(&make([]uintptr, size/word+1)[0]))
	h.hash = serial.Add(1) * 2654435761
	h.flags = flags | flagUncommon
	h.name = nameOffset(name, "")
	copyLayout(h, model)
	h.uncommon().offset = uint32(methodsAt)
	if pkgPath != "" {
		h.uncommon().pkgPath = nameOffset(pkgPath, "")
	}
	return h
}

// copyLayout copies all of model's descriptor except its identity.
func copyLayout(h *header, model reflect.Type) {
	const identityFlags = flagUncommon | flagExtraStar | flagNamed
	identity, size := *h, descriptorSize(model.Kind())
	copy(unsafe.Slice((*byte)(unsafe.Pointer(h)), size), unsafe.Slice((*byte)(Descriptor(model)), size))
	h.hash, h.name, h.pointer = identity.hash, identity.name, identity.pointer
	h.flags = h.flags&^identityFlags | identity.flags&identityFlags
	for i, parameter := range parameters(model) {
		*(**header)(unsafe.Add(unsafe.Pointer(h.uncommon()), unsafe.Sizeof(uncommon{})+uintptr(i)*word)) = parameter
	}
	if model.Kind() == reflect.Interface && model.NumMethod() > 0 {
		(*interfaceDescriptor)(unsafe.Pointer(h)).methods = (*interfaceDescriptor)(Descriptor(ownInterface(model))).methods
	}
}

// parameters returns the types that follow a function's descriptor.
func parameters(t reflect.Type) []*header {
	if t.Kind() != reflect.Func {
		return nil
	}
	var all []*header
	for in := range t.Ins() {
		all = append(all, headerOf(in))
	}
	for out := range t.Outs() {
		all = append(all, headerOf(out))
	}
	return all
}

// Compiled returns the named type of the executable that prints as name, or nil. A type that has lost exported
// methods to the linker is left out: nothing that a cell can reach has that type, so it can be made afresh.
func Compiled(pkgPath, name string) reflect.Type {
	for _, pointer := range typesByString("*" + name) {
		if t := pointer.reflectType().Elem(); t.PkgPath() == pkgPath && !pruned(pointer) && !pruned(headerOf(t)) {
			return t
		}
	}
	return nil
}

func pruned(h *header) bool {
	if h.flags&flagUncommon == 0 {
		return false
	}
	for _, m := range h.uncommon().entries(int(h.uncommon().exported)) {
		if m.signature == -1 || m.viaInterface == -1 || m.direct == -1 {
			return true
		}
	}
	return false
}
