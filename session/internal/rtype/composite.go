package rtype

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unsafe"
)

var (
	compositeMu sync.Mutex
	composites  = map[string]reflect.Type{}
)

// canonical returns the one type that has the given key, making it if there is none yet.
func canonical(key string, create func() reflect.Type) reflect.Type {
	compositeMu.Lock()
	defer compositeMu.Unlock()
	if composites[key] == nil {
		composites[key] = create()
	}
	return composites[key]
}

// StructOf is reflect.StructOf without its limits on embedded fields. A type that embeds is forged, with room for
// the given number of promoted methods.
func StructOf(fields []reflect.StructField, capacity int) reflect.Type {
	plain := slices.Clone(fields)
	var embedded []int
	for i := range plain {
		if plain[i].Anonymous {
			plain[i].Anonymous = false
			embedded = append(embedded, i)
		}
	}
	model := reflect.StructOf(plain)
	if embedded == nil {
		return model
	}
	return canonical(fmt.Sprint(Descriptor(model), embedded, capacity), func() reflect.Type {
		f := forge("", structString(fields), 0, model, capacity)
		descriptor := (*structDescriptor)(unsafe.Pointer(f.value))
		entries := slices.Clone(descriptor.fields)
		offsetOf(unsafe.Pointer(&entries[0]))
		for _, i := range embedded {
			entries[i].name = encodeName(fields[i].Name, string(fields[i].Tag), "", true)
		}
		descriptor.fields = entries
		return f.Type
	})
}

func structString(fields []reflect.StructField) string {
	parts := make([]string, len(fields))
	for i, field := range fields {
		parts[i] = field.Type.String()
		if !field.Anonymous {
			parts[i] = field.Name + " " + parts[i]
		}
		if field.Tag != "" {
			parts[i] += " " + strconv.Quote(string(field.Tag))
		}
	}
	return "struct { " + strings.Join(parts, "; ") + " }"
}

// InterfaceOf returns the unnamed interface type with the given methods, of which it reads the names and types.
func InterfaceOf(methods []Method) reflect.Type {
	if len(methods) == 0 {
		return reflect.TypeFor[any]()
	}
	own := forgeInterface(methods)
	for _, pointer := range typesByString("*" + own.String()) {
		if compiled := pointer.reflectType().Elem(); compiled.Implements(own) && own.Implements(compiled) {
			return compiled
		}
	}
	return own
}

// ownInterface returns a forged interface with t's methods. The entries of a compiled one cannot be copied, because
// they are relative to the executable.
func ownInterface(t reflect.Type) reflect.Type {
	methods := make([]Method, t.NumMethod())
	for i := range methods {
		m := t.Method(i)
		methods[i] = Method{Name: m.Name, PkgPath: m.PkgPath, Type: m.Type}
	}
	return forgeInterface(methods)
}

func forgeInterface(methods []Method) reflect.Type {
	methods = sorted(methods)
	key, parts := "", make([]string, len(methods))
	for i, m := range methods {
		key += fmt.Sprint(m.PkgPath, ".", m.Name, Descriptor(m.Type), ";")
		parts[i] = m.Name + strings.TrimPrefix(m.Type.String(), "func")
		if m.PkgPath != "" {
			parts[i] = m.PkgPath[strings.LastIndex(m.PkgPath, "/")+1:] + "." + parts[i]
		}
	}
	return canonical(key, func() reflect.Type {
		entries := make([]interfaceEntry, len(methods))
		offsetOf(unsafe.Pointer(&entries[0]))
		for i, m := range methods {
			entries[i] = interfaceEntry{nameOffset(m.Name, m.PkgPath), typeOffset(m.Type)}
		}
		f := forge("", "interface { "+strings.Join(parts, "; ")+" }", 0, reflect.TypeFor[any](), 0)
		descriptor := (*interfaceDescriptor)(unsafe.Pointer(f.value))
		descriptor.methods = entries
		descriptor.equal = Equal(reflect.TypeFor[error]())
		return f.Type
	})
}
