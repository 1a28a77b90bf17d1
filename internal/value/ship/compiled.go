package ship

import (
	"reflect"
	"slices"
	"sync"

	"github.com/sluice/sluice/internal/goruntime"
)

var compiled struct {
	sync.Mutex
	files int
	byKey map[string][]reflect.Type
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
	var added []reflect.Type
	added, compiled.files = goruntime.CompiledTypes(compiled.files)
	for _, t := range added {
		index(t)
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
