// Package table holds the formats that package bind reads and its generator writes: symbols, doc comments, archives.
package table

import (
	"fmt"
	"go/types"
)

// Entries returns the elements of a package's map[string]any, in which % stands for the package's name.
func Entries(pkg *types.Package) []string {
	entries := []string{}
	for _, name := range pkg.Scope().Names() {
		object := pkg.Scope().Lookup(name)
		if !object.Exported() {
			continue
		}
		switch object := object.(type) {
		case *types.Func:
			if !Generic(object) {
				entries = append(entries, fmt.Sprintf("%q: %%.%[1]s", name))
			}
		case *types.Var:
			entries = append(entries, fmt.Sprintf("%q: &%%.%[1]s", name))
		case *types.TypeName:
			if iface, ok := object.Type().Underlying().(*types.Interface); !Generic(object) && (!ok || iface.IsMethodSet()) {
				entries = append(entries, fmt.Sprintf("%q: (*%%.%[1]s)(nil)", name))
			}
		}
	}
	return entries
}

// Generic reports whether a function or type has type parameters.
func Generic(object types.Object) bool {
	generic, ok := object.Type().(interface{ TypeParams() *types.TypeParamList })
	if named, isNamed := object.Type().(*types.Named); isNamed && named.TypeArgs().Len() > 0 {
		return false
	}
	return ok && generic.TypeParams().Len() > 0
}

// HasGenericCode reports whether a function or type is generic, or has a generic method.
func HasGenericCode(object types.Object) bool {
	if named, ok := object.Type().(*types.Named); ok && named.Obj() == object {
		for method := range named.Methods() {
			if Generic(method) {
				return true
			}
		}
	}
	return Generic(object)
}
