package goruntime

import (
	"reflect"
	"slices"
	"sync/atomic"
	"unsafe"
)

var serial atomic.Uint32

// NewType makes a type that is laid out like model and prints as name, together with its pointer type. Each has room
// for the given number of methods. It is a named type if it has a package. It is never freed, because the runtime
// keeps untraced pointers to it.
func NewType(pkgPath, name string, model reflect.Type, capacity int) reflect.Type {
	value := newDescriptor(pkgPath, name, model, capacity)
	pointer := newDescriptor("", "*"+name, reflect.TypeFor[*byte](), capacity)
	*(**header)(unsafe.Add(unsafe.Pointer(pointer), unsafe.Sizeof(header{}))) = value
	value.pointer = offsetOf(unsafe.Pointer(pointer))
	offsetOf(unsafe.Pointer(value))
	return value.reflectType()
}

func newDescriptor(pkgPath, name string, model reflect.Type, capacity int) *header {
	methodsAt := unsafe.Sizeof(uncommon{}) + uintptr(len(parameters(model)))*word
	size := descriptorSize(model.Kind()) + methodsAt + uintptr(capacity)*unsafe.Sizeof(methodEntry{})
	// The runtime views the methods as a huge array, so a spare word keeps that view inside the allocation.
	h := (*header)(unsafe.Pointer(&make([]uintptr, size/word+1)[0]))
	h.hash = serial.Add(1) * 2654435761
	h.flags = flagUncommon
	h.name = nameOffset(name, "")
	CopyLayout(h.reflectType(), model)
	h.uncommon().offset = uint32(methodsAt)
	if pkgPath != "" {
		h.flags |= flagNamed
		h.uncommon().pkgPath = nameOffset(pkgPath, "")
	}
	return h
}

// CopyLayout gives a type of NewType all of model's descriptor except its identity. The model must be of the same
// kind as the first, and a function must have as many parameters and results together.
func CopyLayout(t, model reflect.Type) {
	const identityFlags = flagUncommon | flagExtraStar | flagNamed
	// The collector does not look inside the copy, so the model has to keep alive what both point to.
	typeOffset(model)
	h, size := headerOf(t), descriptorSize(model.Kind())
	identity := *h
	copy(unsafe.Slice((*byte)(unsafe.Pointer(h)), size), unsafe.Slice((*byte)(Descriptor(model)), size))
	h.hash, h.name, h.pointer = identity.hash, identity.name, identity.pointer
	h.flags = h.flags&^identityFlags | identity.flags&identityFlags
	for i, parameter := range parameters(model) {
		*(**header)(unsafe.Add(unsafe.Pointer(h.uncommon()), unsafe.Sizeof(uncommon{})+uintptr(i)*word)) = headerOf(parameter)
	}
	if model.Kind() == reflect.Interface && model.NumMethod() > 0 {
		// The entries of a compiled interface are relative to the executable, and so cannot be copied.
		var methods []Method
		for m := range model.Methods() {
			methods = append(methods, Method{Name: m.Name, PkgPath: m.PkgPath, Type: m.Type})
		}
		SetInterfaceMethods(t, methods)
	}
}

// parameters returns the types that follow a function's descriptor.
func parameters(t reflect.Type) []reflect.Type {
	if t.Kind() != reflect.Func {
		return nil
	}
	return slices.AppendSeq(slices.Collect(t.Ins()), t.Outs())
}

// Method is an entry of a method table. A table lists the exported ones first, and is in order of name.
type Method struct {
	// PkgPath is empty for an exported method.
	Name, PkgPath string
	// Type is the signature without the receiver.
	Type reflect.Type
	// ViaInterface takes the interface's data word as its receiver, and Direct takes the receiver itself.
	ViaInterface, Direct EntryPoint
}

// SetMethods replaces the methods of a type of NewType, or of its pointer, and reports whether any differs.
func SetMethods(t reflect.Type, methods []Method) (changed bool) {
	u, exported := headerOf(t).uncommon(), uint16(0)
	entries := make([]methodEntry, len(methods))
	for i, m := range methods {
		entries[i] = methodEntry{nameOffset(m.Name, m.PkgPath), typeOffset(m.Type), m.ViaInterface.offset, m.Direct.offset}
		if m.PkgPath == "" {
			exported++
		}
	}
	if slices.Equal(entries, u.entries(int(u.count))) {
		return false
	}
	copy(u.entries(len(entries)), entries)
	u.count, u.exported = uint16(len(entries)), exported
	return true
}

// SetInterfaceMethods gives an interface of NewType its methods, of which there must be at least one.
func SetInterfaceMethods(t reflect.Type, methods []Method) {
	entries := make([]interfaceEntry, len(methods))
	offsetOf(unsafe.Pointer(&entries[0]))
	for i, m := range methods {
		entries[i] = interfaceEntry{nameOffset(m.Name, m.PkgPath), typeOffset(m.Type)}
	}
	descriptor := (*interfaceDescriptor)(Descriptor(t))
	descriptor.methods, descriptor.equal = entries, Equal(reflect.TypeFor[error]())
}

// Embed marks fields of a struct of NewType as embedded.
func Embed(t reflect.Type, fields []int) {
	descriptor := (*structDescriptor)(Descriptor(t))
	entries := slices.Clone(descriptor.fields)
	offsetOf(unsafe.Pointer(&entries[0]))
	for _, i := range fields {
		entries[i].name = encodeName(t.Field(i).Name, string(t.Field(i).Tag), "", true)
	}
	descriptor.fields = entries
}

// IgnoreBlankFields makes == pass over the blank fields of a comparable struct, which one made by reflect does not.
func IgnoreBlankFields(t reflect.Type) {
	if Static(Descriptor(t)) {
		return
	}
	var compared []fieldEntry
	for i, entry := range (*structDescriptor)(Descriptor(t)).fields {
		if t.Field(i).Name != "_" {
			compared = append(compared, entry)
		}
	}
	headerOf(t).equal = func(a, b unsafe.Pointer) bool {
		return !slices.ContainsFunc(compared, func(f fieldEntry) bool {
			return !f.typ.equal(unsafe.Add(a, f.offset), unsafe.Add(b, f.offset))
		})
	}
}

// PlainMemory reports whether values of type t are compared and hashed as a run of bytes.
func PlainMemory(t reflect.Type) bool { return headerOf(t).flags&flagPlainMemory != 0 }

// MarkPlainMemory has a struct of reflect's compared and hashed as its bytes if a compiled one would be. No map may
// have it as a key yet.
func MarkPlainMemory(t reflect.Type) {
	size := uintptr(0)
	for field := range t.Fields() {
		if field.Name == "_" || !PlainMemory(field.Type) {
			return
		}
		size += field.Type.Size()
	}
	if size == t.Size() && !Static(Descriptor(t)) {
		headerOf(t).flags |= flagPlainMemory
		headerOf(t).equal = func(a, b unsafe.Pointer) bool {
			return unsafe.String((*byte)(a), size) == unsafe.String((*byte)(b), size)
		}
	}
}
