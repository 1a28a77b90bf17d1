package link

import (
	"github.com/sluice/sluice/session/internal/check"
	"github.com/sluice/sluice/session/internal/reify"
)

// library holds the functions of a compiled package that cells run from source, by "Function" or "Type.Method".
type library struct {
	functions map[string]*function
	types     []check.TypeDeclaration
}

func (l *Linker) library(path string) *library {
	if l.libraries[path] == nil {
		bodies, declared, err := check.LibraryWithTypes(path)
		if err != nil {
			reify.Refuse("%w", err)
		}
		l.libraries[path] = &library{map[string]*function{}, declared}
		for name, fn := range bodies {
			l.libraries[path].functions[name] = &function{source: &source{fn: fn, place: place{Library: path, Name: name}}}
		}
	}
	return l.libraries[path]
}

func (l *Linker) libraryFunction(path, name string) *function {
	f := l.library(path).functions[name]
	if f == nil {
		reify.Refuse("%s.%s is generic code that cells cannot call", path, name)
	}
	return f
}
