package check

import (
	"go/ast"
	"go/token"
	"go/types"
	"strings"

	"golang.org/x/tools/go/ssa"
)

// buildSSA builds the declarations. Generic functions stay generic: lowering specialises them.
func buildSSA(files *token.FileSet, pkg *types.Package, info *types.Info, declarations []ast.Decl) *ssa.Package {
	defined := map[types.Object]bool{}
	for _, object := range info.Defs {
		defined[object] = true
	}
	// The builder wants a member for everything referred to. Stubs for just those cost far less than whole packages.
	stubs := map[*types.Package][]ast.Decl{}
	for _, object := range info.Uses {
		if !defined[object] {
			defined[object] = true
			if decl := stub(info, object); decl != nil {
				stubs[object.Pkg()] = append(stubs[object.Pkg()], decl)
			}
		}
	}
	program := ssa.NewProgram(files, ssa.BareInits|ssa.GlobalDebug)
	for other, decls := range stubs {
		if other != pkg {
			program.CreatePackage(other, []*ast.File{{Decls: decls}}, info, false)
		}
	}
	built := program.CreatePackage(pkg, []*ast.File{{Decls: append(stubs[pkg], declarations...)}}, info, false)
	built.Build()
	return built
}

// stub returns a bare declaration of a package-level function or variable, or nil for any other object.
func stub(info *types.Info, object types.Object) ast.Decl {
	name := ast.NewIdent(object.Name())
	switch object := object.(type) {
	case *types.Func:
		if object.Signature().Recv() == nil {
			info.Defs[name] = object
			return &ast.FuncDecl{Name: name, Type: &ast.FuncType{}}
		}
	case *types.Var:
		if object.Kind() == types.PackageVar {
			info.Defs[name] = object
			return &ast.GenDecl{Tok: token.VAR, Specs: []ast.Spec{&ast.ValueSpec{Names: []*ast.Ident{name}}}}
		}
	}
	return nil
}

// IsWrapper reports whether fn stands for a method value or a method expression.
func IsWrapper(fn *ssa.Function) bool {
	return strings.HasSuffix(fn.Name(), "$bound") || strings.HasSuffix(fn.Name(), "$thunk")
}
