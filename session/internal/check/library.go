package check

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/sluice/sluice/session/internal/bind"
)

type importer struct{}

func (importer) Import(path string) (*types.Package, error) { return bind.Import(path) }

// Library builds the bodies of a compiled package's generic code. The result maps "Function" and "Type.Method" to
// them, and is empty if the package has none.
func Library(path string) (map[string]*ssa.Function, error) {
	checkAs, sources := bind.Source(path)
	if len(sources) == 0 {
		return nil, nil
	}
	fileSet := token.NewFileSet()
	var files []*ast.File
	var declarations []ast.Decl
	for _, name := range slices.Sorted(maps.Keys(sources)) {
		file, err := parser.ParseFile(fileSet, name, sources[name], parser.SkipObjectResolution)
		if err != nil {
			return nil, err
		}
		files, declarations = append(files, file), append(declarations, file.Decls...)
	}
	var failure error
	info := newInfo()
	// The bodies of compiled functions are left out, which leaves soft errors.
	pkg, _ := (&types.Config{Importer: importer{}, Error: func(err error) {
		if e := err.(types.Error); !e.Soft && failure == nil { //nolint:errorlint // The checker reports no other kind.
			failure = fmt.Errorf("the embedded source of %s does not compile: %w", path, err)
		}
	}}).Check(checkAs, fileSet, files, info)
	if failure != nil {
		return nil, failure
	}
	program := buildSSA(fileSet, pkg, info, declarations).Prog
	bodies := map[string]*ssa.Function{}
	for _, decl := range declarations {
		if fn, ok := decl.(*ast.FuncDecl); ok && fn.Body != nil {
			name := fn.Name.Name
			if fn.Recv != nil {
				name = receiverName(fn) + "." + name
			}
			bodies[name] = program.FuncValue(info.Defs[fn.Name].(*types.Func))
		}
	}
	return bodies, nil
}
