package check

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"maps"
	"slices"

	"golang.org/x/tools/go/ssa"
)

// Cell is a cell that compiles.
type Cell struct {
	// Start is the first of the cell's positions.
	Start token.Pos
	// Steps are the functions to call, in order: initialisers, statements, and main.
	Steps []*ssa.Function
	// Vars are the variables that the statements declare, numbered as in the calls to Define.
	Vars []Declaration
	// Members are the functions, types and constants, and the variables that exist before the first step.
	Members []Declaration
	// Methods are the methods, of this cell's types and of earlier ones.
	Methods []*ssa.Function
	// Types are the types that the cell declares, and the earlier ones whose method sets it may change.
	Types []*types.Named
	// Borrowed are the copies of earlier cells' objects that the cell refers to.
	Borrowed []types.Object
	// Imports are the paths that the cell imports.
	Imports []string
	// Result says how much of the final expression to show.
	Result Result
	// Trace says what the cell makes, and from what.
	Trace Trace

	name    string
	code    string
	marks   []Mark
	scope   *Scope
	checker *checker
}

// Result is a way to show a cell's final expression.
type Result int

const (
	// Whole is the usual way.
	Whole Result = iota
	// Brief is for a call that returns its receiver only so that calls can be chained.
	Brief
	// Hide shows nothing, though an error still fails the cell.
	Hide
)

// Declaration is an object that a cell declares.
type Declaration struct {
	Object types.Object
	// Replaces is the object of the same name and type, if any, whose users are to see this one instead.
	Replaces types.Object
	// Body is set for a function.
	Body *ssa.Function

	syntax ast.Node
}

// declaration records an object that takes its name from previous.
func (c *checker) declaration(object, previous types.Object) Declaration {
	d := Declaration{Object: object}
	c.symbols[object] = &symbol{object: object, born: object.Pos()}
	if c.symbols[previous] != nil && interchangeable(object, previous) {
		d.Replaces, c.symbols[object] = previous, c.symbols[previous]
	}
	return d
}

func interchangeable(a, b types.Object) bool {
	sameKind := false
	switch a := a.(type) {
	case *types.Var:
		_, sameKind = b.(*types.Var)
	case *types.Func:
		_, sameKind = b.(*types.Func)
	case *types.Const:
		b, ok := b.(*types.Const)
		return ok && types.Identical(a.Type(), b.Type()) && constant.Compare(a.Val(), token.EQL, b.Val())
	}
	return sameKind && types.Identical(a.Type(), b.Type())
}

func (c *checker) finish(pkg *ssa.Package) {
	cell := c.cell
	for object := range c.symbols {
		if object.Parent() == c.outer {
			cell.Borrowed = append(cell.Borrowed, object)
		}
	}
	for i, d := range c.definitions {
		cell.Vars[i].syntax = d.by
	}
	for _, decl := range withoutTypes(c.syntax.declarations, c.unchanged) {
		c.collect(pkg.Prog, decl)
	}
	cell.Types = append(cell.Types, c.revisedTypes()...)
	if len(c.info.InitOrder) > 0 || pkg.Members["init#1"] != nil {
		cell.Steps = append(cell.Steps, pkg.Func("init"))
	}
	if len(c.syntax.statements) > 0 {
		for _, decl := range c.stretches {
			cell.Steps = append(cell.Steps, pkg.Func(decl.(*ast.FuncDecl).Name.Name))
		}
	}
	if main, ok := c.pkg.Scope().Lookup("main").(*types.Func); ok && !mentions(c.syntax.statements...)["main"] {
		cell.Steps = append(cell.Steps, pkg.Prog.FuncValue(main))
	}
}

func (c *checker) collect(program *ssa.Program, decl ast.Decl) {
	add := func(name *ast.Ident, syntax ast.Node, body *ssa.Function) {
		if name.Name != "_" {
			d := c.declaration(c.info.Defs[name], c.outer.Lookup(name.Name))
			d.syntax, d.Body = syntax, body
			c.cell.Members = append(c.cell.Members, d)
		}
	}
	if fn, ok := decl.(*ast.FuncDecl); ok {
		if body := program.FuncValue(c.info.Defs[fn.Name].(*types.Func)); fn.Recv == nil {
			add(fn.Name, fn, body)
		} else if fn.Name.Name != "_" {
			c.cell.Methods = append(c.cell.Methods, body)
		}
		return
	}
	for _, spec := range decl.(*ast.GenDecl).Specs {
		switch spec := spec.(type) {
		case *ast.ValueSpec:
			for _, name := range spec.Names {
				add(name, spec, nil)
			}
		case *ast.TypeSpec:
			add(spec.Name, spec, nil)
			if named, ok := c.info.Defs[spec.Name].Type().(*types.Named); ok && !spec.Assign.IsValid() {
				c.cell.Types = append(c.cell.Types, named)
			}
		}
	}
}

// Declare puts the cell's imports, members and methods in scope, and returns any warnings.
func (cell *Cell) Declare() (warnings []string) {
	s, c := cell.scope, cell.checker
	s.mu.Lock()
	defer s.mu.Unlock()
	s.cells++
	cell.keepText()
	maps.Copy(s.conducts, c.conducts)
	cell.declareMethods()
	for _, name := range c.imports {
		s.put(&symbol{object: name}, s.cells)
	}
	s.dotImports = append(c.dotImports, s.dotImports...)
	members := slices.DeleteFunc(slices.Clone(cell.Members), func(d Declaration) bool { return d.Object.Name() == "init" })
	// Code that this cell replaces must not be warned about, whichever comes first.
	for _, d := range slices.Concat(members, cell.Vars) {
		if old := s.symbols[d.Object.Name()]; old != nil {
			old.uses = nil
		}
	}
	for _, d := range members {
		warnings = append(warnings, cell.declare(d))
	}
	return slices.DeleteFunc(warnings, func(warning string) bool { return warning == "" })
}

// DeclareVar puts Vars[i] in scope, and returns a warning or "".
func (cell *Cell) DeclareVar(i int) string {
	cell.scope.mu.Lock()
	defer cell.scope.mu.Unlock()
	return cell.declare(cell.Vars[i])
}

func (cell *Cell) declare(d Declaration) string {
	sym := cell.checker.symbols[d.Object]
	sym.object, sym.cell = d.Object, cell.scope.cells
	_, isVariable := d.Object.(*types.Var)
	sym.uses = cell.checker.uses(d.syntax, isVariable)
	return cell.scope.put(sym, cell.scope.cells)
}

func (cell *Cell) declareMethods() {
	s, c := cell.scope, cell.checker
	fresh := map[*namedType]bool{}
	for _, named := range cell.Types {
		t := s.named[named.Obj().Pos()]
		if t == nil {
			t = &namedType{named: named, cellName: cell.name}
			s.named[named.Obj().Pos()], fresh[t] = t, true
		}
		t.methods = slices.DeleteFunc(t.methods, func(m *method) bool { return !c.keepsMethod(t, m) })
	}
	for _, fn := range cell.Methods {
		object := fn.Object().(*types.Func)
		receiver := ReceiverOf(object).Obj()
		t := s.named[receiver.Pos()]
		t.methods = append(t.methods, &method{
			symbol:   symbol{object: object, cell: s.cells, uses: c.uses(fn.Syntax(), false)},
			withType: fresh[t] || c.unchanged[receiver.Name()],
		})
	}
}

// uses returns the symbols that root refers to, or only those in its function literals.
func (c *checker) uses(root ast.Node, inLiterals bool) map[*symbol]bool {
	var used map[*symbol]bool
	ast.Inspect(root, func(n ast.Node) bool {
		if literal, ok := n.(*ast.FuncLit); ok && inLiterals {
			used = merge(used, c.uses(literal, false))
			return false
		}
		if name, ok := n.(*ast.Ident); ok && !inLiterals && c.symbols[c.info.Uses[name]] != nil {
			used = merge(used, map[*symbol]bool{c.symbols[c.info.Uses[name]]: true})
		}
		return true
	})
	return used
}

func merge(into, from map[*symbol]bool) map[*symbol]bool {
	if into == nil {
		return from
	}
	maps.Copy(into, from)
	return into
}
