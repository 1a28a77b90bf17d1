package check

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/sluice/sluice/session/internal/bind"
)

type importer struct{}

func (importer) Import(path string) (*types.Package, error) { return bind.Dependency(path) }

// Library builds the bodies of a compiled package's generic code. The result maps "Function" and "Type.Method" to
// them, and is empty if the package has none.
func Library(path string) (map[string]*ssa.Function, error) {
	bodies, _, err := LibraryWithTypes(path)
	return bodies, err
}

// LibraryWithTypes is Library, and also returns the named types of that code.
func LibraryWithTypes(path string) (map[string]*ssa.Function, []TypeDeclaration, error) {
	checkAs, sources := bind.Source(path)
	if len(sources) == 0 {
		return nil, nil, nil
	}
	fileSet := token.NewFileSet()
	var files []*ast.File
	var declarations []ast.Decl
	for _, name := range slices.Sorted(maps.Keys(sources)) {
		file, err := parser.ParseFile(fileSet, name, sources[name], parser.SkipObjectResolution)
		if err != nil {
			return nil, nil, err
		}
		files, declarations = append(files, file), append(declarations, file.Decls...)
	}
	var failure error
	info := newInfo()
	info.FileVersions = map[*ast.File]string{}
	// The bodies of compiled functions are left out, which leaves soft errors.
	pkg, _ := (&types.Config{Importer: importer{}, Error: func(err error) {
		if e := err.(types.Error); !e.Soft && failure == nil { //nolint:errorlint // The checker reports no other kind.
			failure = fmt.Errorf("cells cannot interpret the generic code of %s: %w", path, err)
		}
	}}).Check(checkAs, fileSet, files, info)
	if failure != nil {
		return nil, nil, failure
	}
	// The variables are initialised in compiled code. The bodies stay in their files, which carry the language version.
	info.InitOrder = nil
	program := buildSSA(fileSet, pkg, info, nil).Prog
	program.CreatePackage(pkg, files, info, false).Build()
	bodies := map[string]*ssa.Function{}
	for _, decl := range declarations {
		if fn, ok := decl.(*ast.FuncDecl); ok && fn.Body != nil {
			name := fn.Name.Name
			if fn.Recv != nil {
				name = receiverName(fn) + "." + name
			} else if checkAs != path {
				// Sluice's bodies cannot add a method to a standard type, and so spell it as a function Type_Method.
				name = strings.Replace(name, "_", ".", 1)
			}
			bodies[name] = program.FuncValue(info.Defs[fn.Name].(*types.Func))
		}
	}
	return bodies, typesDeclared(info, declarations), nil
}
