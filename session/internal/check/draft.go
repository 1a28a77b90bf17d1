package check

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/sluice/sluice/session/internal/bind"
)

// Placeholder stands for the name at the cursor, which may be empty, partial or a keyword.
const Placeholder = "ǁcursor"

// Draft is a cell that is still being written, checked as far as its errors allow and seen from one name in it.
// The name itself is left unresolved, so one draft serves to list what could stand there and to look up what does.
type Draft struct {
	// Path leads from the name out to the declaration or statement that holds it.
	Path    []ast.Node
	Info    *types.Info
	Package *types.Package

	checker *checker
	session *Scope
	text    text
	// inherited are the session's declarations, as they stood at the check.
	inherited []types.Object
}

// Draft checks code around the name at code[start:end], or returns nil if no name can stand there. It leaves the
// scope as it is, and may be called while a cell is being checked, declared or run.
func (s *Scope) Draft(code string, start, end int) *Draft {
	s.mu.RLock()
	defer s.mu.RUnlock()
	// Positions identify types, so the draft's must lie beyond those of all cells.
	files := token.NewFileSet()
	files.AddFile("earlier cells", -1, s.Files.Base())
	own := text{token.Pos(files.Base()), code}
	parsed := parseUnfinished(files, code[:start], Placeholder, code[end:])
	if parsed == nil {
		return nil
	}
	view := &Scope{Files: files, symbols: s.symbols, named: s.named, dotImports: s.dotImports}
	c := view.newChecker("cell", parsed, view.unchangedTypes("cell", parsed))
	c.info.Scopes = map[ast.Node]*types.Scope{}
	d := &Draft{Info: c.info, Package: c.pkg, checker: c, session: s, text: own}
	for _, decl := range append(c.run(false), c.statements) {
		if d.Path == nil {
			d.Path = pathTo(decl, Placeholder)
		}
	}
	if d.Path == nil {
		return nil
	}
	for _, sym := range s.symbols {
		d.inherited = append(d.inherited, sym.object)
	}
	for _, pkg := range slices.Concat(c.dotImports, s.dotImports) {
		d.inherited = append(d.inherited, Exports(bind.Latest(pkg))...)
	}
	return d
}

func pathTo(root ast.Node, name string) (path []ast.Node) {
	ast.PreorderStack(root, nil, func(n ast.Node, stack []ast.Node) bool {
		if ident, ok := n.(*ast.Ident); ok && ident.Name == name && path == nil {
			path = append(slices.Clone(stack), n)
			slices.Reverse(path)
		}
		return path == nil
	})
	return path
}

func (s *syntax) spells(name string) bool {
	return slices.ContainsFunc(s.nodes(), func(n ast.Node) bool { return pathTo(n, name) != nil })
}

// Visible returns what is in scope at the name, innermost first, so that an object hides later ones of its name.
// Packages that need no import are not among them.
func (d *Draft) Visible() (objects []types.Object) {
	c, pos := d.checker, d.Path[0].Pos()
	for scope := d.innermost(); scope != c.pkg.Scope(); scope = scope.Parent() {
		for _, object := range contents(scope) {
			if _, found := scope.LookupParent(object.Name(), pos); found == object {
				objects = append(objects, object)
			}
		}
	}
	// Statements see only the variables declared above them, which are among the locals.
	promoted := map[types.Object]bool{}
	for _, global := range c.globals {
		promoted[global] = d.Path[len(d.Path)-1] == c.statements
	}
	objects = append(objects, slices.DeleteFunc(contents(c.pkg.Scope()), func(o types.Object) bool { return promoted[o] })...)
	for _, name := range c.imports {
		objects = append(objects, name)
	}
	return slices.DeleteFunc(slices.Concat(objects, d.inherited, contents(types.Universe)), Hidden)
}

// Hidden reports whether an object is the checker's own, or has a name that no code can refer to.
func Hidden(object types.Object) bool {
	name := object.Name()
	return name == Placeholder || name == "_" || !token.IsIdentifier(name)
}

func (d *Draft) innermost() *types.Scope {
	for _, n := range d.Path {
		switch fn := n.(type) {
		case *ast.FuncDecl:
			n = fn.Type
		case *ast.FuncLit:
			n = fn.Type
		}
		if scope := d.Info.Scopes[n]; scope != nil {
			return scope
		}
	}
	return d.Package.Scope()
}

func contents(scope *types.Scope) (objects []types.Object) {
	for _, name := range scope.Names() {
		objects = append(objects, scope.Lookup(name))
	}
	return objects
}

// Exports returns the members of a package that cells can use.
func Exports(pkg *types.Package) []types.Object {
	return slices.DeleteFunc(contents(pkg.Scope()), func(o types.Object) bool { return !o.Exported() })
}

// Packages returns the packages that an operand may stand for, the likeliest first. A short name that was never
// imported may be any package which has the members that the cell selects from it elsewhere.
func (d *Draft) Packages(operand ast.Expr) []*types.Package {
	ident, _ := operand.(*ast.Ident)
	name, ok := d.Info.Uses[ident].(*types.PkgName)
	if !ok {
		return nil
	}
	chosen := name.Imported()
	packages := []*types.Package{chosen}
	if name.Pos().IsValid() {
		return packages
	}
	selected := selections(d.checker.syntax.nodes())[ident.Name]
	for _, path := range bind.Named(ident.Name) {
		other, err := bind.Import(path)
		lacks := func(member string) bool {
			return chosen.Scope().Lookup(member) != nil && other.Scope().Lookup(member) == nil
		}
		if err == nil && other != chosen && !slices.ContainsFunc(selected, lacks) {
			packages = append(packages, other)
		}
	}
	return packages
}
