package ship

import (
	"reflect"
	"slices"
	"sync"
	"unsafe"
)

// typelinks lists the composite types of the executable and of each plugin, among them a pointer to every named type.
//
//go:linkname typelinks reflect.typelinks
func typelinks() (sections []unsafe.Pointer, offsets [][]int32)

var compiled struct {
	sync.Mutex
	sections int
	byKey    map[string][]reflect.Type
}

func keyOf(t reflect.Type) string {
	if t.Name() == "" {
		return t.String()
	}
	return t.PkgPath() + "." + t.Name()
}

// compiledTypes returns the named types and interfaces with a key. Types declared in functions may share one.
func compiledTypes(key string) []reflect.Type {
	compiled.Lock()
	defer compiled.Unlock()
	if compiled.byKey == nil {
		compiled.byKey = map[string][]reflect.Type{}
	}
	for sections, offsets := typelinks(); compiled.sections < len(sections); compiled.sections++ {
		for _, offset := range offsets[compiled.sections] {
			if t := typeAt(unsafe.Add(sections[compiled.sections], offset)); t.Kind() == reflect.Pointer {
				index(t.Elem())
			}
		}
	}
	return compiled.byKey[key]
}

func index(t reflect.Type) {
	if t.Name() != "" || t.Kind() == reflect.Interface {
		if key := keyOf(t); !slices.Contains(compiled.byKey[key], t) {
			compiled.byKey[key] = append(compiled.byKey[key], t)
		}
	}
}

func typeAt(descriptor unsafe.Pointer) reflect.Type {
	var empty any
	*(*unsafe.Pointer)(unsafe.Pointer(&empty)) = descriptor
	return reflect.TypeOf(empty)
}
