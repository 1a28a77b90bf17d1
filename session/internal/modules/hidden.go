package modules

import (
	"bytes"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"slices"
	"strings"

	"github.com/sluice/sluice/session/internal/bind"
)

// hiddenVariables returns declarations that reach the unexported variables of packages with generic code, which a
// cell runs from source, and the statements that add them to the tables. Of two variables with one name, the linker
// keeps the larger or the initialised one, so a byte can stand for any.
func hiddenVariables(packages []bind.Package) (declarations, statements string) {
	var declared, added strings.Builder
	count := 0
	for _, p := range packages {
		if _, hasTable := tableHome(p.Path); !hasTable {
			continue
		}
		for _, file := range slices.Sorted(maps.Keys(p.Source)) {
			for _, name := range unexportedVariables(p.Source[file]) {
				count++
				fmt.Fprintf(&declared, "//go:linkname v%d %s.%s\nvar v%[1]d byte\n", count, symbolPrefix(p.Path), name)
				fmt.Fprintf(&added, "Tables[%q][%q] = &v%d\n", p.Path, name, count)
			}
		}
	}
	return declared.String(), added.String()
}

// symbolPrefix spells an import path as the linker does.
func symbolPrefix(importPath string) string {
	last := strings.LastIndexByte(importPath, '/') + 1
	return importPath[:last] + strings.ReplaceAll(importPath[last:], ".", "%2e")
}

func unexportedVariables(source []byte) (names []string) {
	if bytes.Contains(source, []byte("//go:linkname")) {
		return nil // A variable may have another's symbol.
	}
	file, _ := parser.ParseFile(token.NewFileSet(), "", source, parser.SkipObjectResolution) // It has been compiled.
	for _, declaration := range file.Decls {
		if group, ok := declaration.(*ast.GenDecl); ok && group.Tok == token.VAR {
			for _, spec := range group.Specs {
				for _, name := range spec.(*ast.ValueSpec).Names {
					if !name.IsExported() && name.Name != "_" {
						names = append(names, name.Name)
					}
				}
			}
		}
	}
	return names
}
