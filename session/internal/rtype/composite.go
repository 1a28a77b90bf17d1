package rtype

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/sluice/sluice/internal/goruntime"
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
	if model.Comparable() {
		canonical(fmt.Sprint(goruntime.Descriptor(model)), func() reflect.Type {
			if slices.ContainsFunc(fields, func(f reflect.StructField) bool { return f.Name == "_" }) {
				goruntime.IgnoreBlankFields(model)
			}
			goruntime.MarkPlainMemory(model)
			return model
		})
	}
	if embedded == nil {
		return model
	}
	return canonical(fmt.Sprint(goruntime.Descriptor(model), embedded, capacity), func() reflect.Type {
		t := NewNamed("", structString(fields), model, capacity).Type
		goruntime.Embed(t, embedded)
		return t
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
	for _, compiled := range goruntime.CompiledAs(own.String()) {
		if compiled.Implements(own) && own.Implements(compiled) {
			return compiled
		}
	}
	return own
}

func forgeInterface(methods []Method) reflect.Type {
	methods = sorted(methods)
	key, parts := "", make([]string, len(methods))
	for i, m := range methods {
		key += fmt.Sprint(m.PkgPath, ".", m.Name, goruntime.Descriptor(m.Type), ";")
		parts[i] = m.Name + strings.TrimPrefix(m.Type.String(), "func")
		if m.PkgPath != "" {
			parts[i] = m.PkgPath[strings.LastIndex(m.PkgPath, "/")+1:] + "." + parts[i]
		}
	}
	return canonical(key, func() reflect.Type {
		entries := make([]goruntime.Method, len(methods))
		for i, m := range methods {
			entries[i] = goruntime.Method{Name: m.Name, PkgPath: m.PkgPath, Type: m.Type}
		}
		t := NewNamed("", "interface { "+strings.Join(parts, "; ")+" }", reflect.TypeFor[any](), 0).Type
		goruntime.SetInterfaceMethods(t, entries)
		return t
	})
}
