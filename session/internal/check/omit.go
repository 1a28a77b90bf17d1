package check

import (
	"go/ast"
	"go/token"
	"slices"
)

// Omit takes declarations out of a cell, and leaves everything else where it is. A method is named as in "T.String".
// goOnly is the same text without its magics.
func Omit(code, goOnly string, names []string) string {
	files := token.NewFileSet()
	parsed, err := parse(files, "cell", goOnly)
	if err != nil {
		return code
	}
	kept := []byte(code)
	erase := func(n ast.Node) (text []byte) {
		from, to := span(files, n)
		copy(kept[from:], blank(code[from:to]))
		return kept[from:to]
	}
	unname := func(given ...*ast.Ident) {
		for _, name := range given {
			if slices.Contains(names, name.Name) {
				erase(name)[0] = '_'
			}
		}
	}
	for _, decl := range parsed.declarations {
		switch decl := decl.(type) {
		case *ast.FuncDecl:
			if decl.Recv == nil && slices.Contains(names, decl.Name.Name) || slices.Contains(names, receiverName(decl)+"."+decl.Name.Name) {
				erase(decl)
			}
		case *ast.GenDecl:
			for _, spec := range decl.Specs {
				switch spec := spec.(type) {
				case *ast.TypeSpec:
					unname(spec.Name)
				case *ast.ValueSpec:
					unname(spec.Names...)
				}
			}
		}
	}
	return string(kept)
}
