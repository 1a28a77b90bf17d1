package check

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
)

// unchangedTypes returns the types that the cell declares exactly as they already stand. They keep their identity,
// so running a cell again does not strand the values made before.
func (s *Scope) unchangedTypes(name string, cell *syntax) map[string]bool {
	specs := cell.typeSpecs()
	if !slices.ContainsFunc(specs, func(spec *ast.TypeSpec) bool { return s.symbols[spec.Name.Name] != nil }) {
		return nil
	}
	probe := s.newChecker(name, &syntax{imports: cell.imports, declarations: cell.declarations, start: cell.start}, nil)
	probe.run(true)
	unchanged := map[string]bool{}
	for _, spec := range specs {
		old, fresh := s.symbols[spec.Name.Name], probe.info.Defs[spec.Name]
		if old != nil && fresh != nil && describe(old.object) == describe(fresh) {
			unchanged[spec.Name.Name] = true
		}
	}
	if hasDuplicates(specs) {
		return nil
	}
	// The same text means another type if a type that it names has changed, since then or in this cell.
	for settled := false; !settled; {
		settled = true
		for _, spec := range specs {
			for used := range mentions(spec) {
				_, redeclared := probe.pkg.Scope().Lookup(used).(*types.TypeName)
				if unchanged[spec.Name.Name] && (redeclared && !unchanged[used] || s.isNewerType(used, spec.Name.Name)) {
					delete(unchanged, spec.Name.Name)
					settled = false
				}
			}
		}
	}
	return unchanged
}

func hasDuplicates(specs []*ast.TypeSpec) bool {
	seen := map[string]bool{}
	for _, spec := range specs {
		seen[spec.Name.Name] = true
	}
	return len(seen) < len(specs)
}

func describe(object types.Object) string { return types.ObjectString(object, nil) }

func (s *Scope) isNewerType(name, than string) bool {
	sym := s.symbols[name]
	if sym == nil {
		return false
	}
	_, isType := sym.object.(*types.TypeName)
	return isType && sym.cell > s.symbols[than].cell
}

// withoutTypes returns the declarations less those of the named types.
func withoutTypes(declarations []ast.Decl, names map[string]bool) (kept []ast.Decl) {
	for _, decl := range declarations {
		if group, ok := decl.(*ast.GenDecl); ok && group.Tok == token.TYPE {
			rest := *group
			rest.Specs = slices.DeleteFunc(slices.Clone(group.Specs), func(spec ast.Spec) bool {
				return names[spec.(*ast.TypeSpec).Name.Name]
			})
			if decl = &rest; len(rest.Specs) == 0 {
				continue
			}
		}
		kept = append(kept, decl)
	}
	return kept
}

// lateMethods returns the methods that the cell declares for the types of earlier cells.
func (c *checker) lateMethods() (late []*ast.FuncDecl) {
	fresh := map[string]bool{}
	for _, spec := range c.syntax.typeSpecs() {
		fresh[spec.Name.Name] = !c.unchanged[spec.Name.Name]
	}
	for _, decl := range c.syntax.declarations {
		if fn, ok := decl.(*ast.FuncDecl); ok && fn.Recv != nil && !fresh[receiverName(fn)] {
			late = append(late, fn)
		}
	}
	return late
}

// keepsMethod reports whether an earlier method survives the cell.
func (c *checker) keepsMethod(t *namedType, m *method) bool {
	if c.scope.superseded(t) {
		return true
	}
	name := t.named.Obj().Name()
	if c.unchanged[name] && (m.withType || c.syntax.program) {
		return false
	}
	return !slices.ContainsFunc(c.late, func(fn *ast.FuncDecl) bool {
		return fn.Name.Name == m.object.Name() && c.scope.namedBy(receiverName(fn)) == t
	})
}

// namedBy returns the cell type that a name stands for, or nil.
func (s *Scope) namedBy(name string) *namedType {
	if sym := s.symbols[name]; sym != nil {
		if named, ok := types.Unalias(sym.object.Type()).(*types.Named); ok && inCell(named.Obj()) {
			return s.named[named.Obj().Pos()]
		}
	}
	return nil
}

// attachLateMethods runs once their signatures have been checked and before anything that could call them.
func (c *checker) attachLateMethods() {
	for _, decl := range c.late {
		fn, _ := c.info.Defs[decl.Name].(*types.Func)
		if fn == nil || fn.Name() == "_" {
			continue
		}
		named := ReceiverOf(fn)
		if named == nil || named.Obj().Pkg() != c.pkg || c.copier.named[named.Obj().Pos()] == nil {
			continue
		}
		switch other, index, _ := types.LookupFieldOrMethod(named, true, c.pkg, fn.Name()); other.(type) {
		case *types.Var:
			if len(index) == 1 {
				c.complain(fn.Pos(), "field and method with the same name %s", fn.Name())
			}
		case *types.Func:
			if len(index) == 1 {
				c.complain(fn.Pos(), "method %s.%s already declared", named.Obj().Name(), fn.Name())
			}
		}
		named.AddMethod(fn)
	}
}

// ReceiverOf returns the declared type that fn is a method of, or nil.
func ReceiverOf(fn *types.Func) *types.Named {
	if fn.Signature().Recv() == nil {
		return nil
	}
	t := types.Unalias(fn.Signature().Recv().Type())
	if pointer, ok := t.(*types.Pointer); ok {
		t = types.Unalias(pointer.Elem())
	}
	if named, ok := t.(*types.Named); ok {
		return named.Origin()
	}
	return nil
}

// revisedTypes returns the earlier types whose methods the cell changes, and those that embed one.
func (c *checker) revisedTypes() (revised []*types.Named) {
	changed := map[*namedType]bool{}
	for name := range c.unchanged {
		changed[c.scope.namedBy(name)] = true
	}
	for _, fn := range c.late {
		changed[c.scope.namedBy(receiverName(fn))] = true
	}
	if len(changed) == 0 {
		return nil
	}
	for _, t := range c.scope.named {
		if changed[t] || c.scope.embedsAny(t.named, changed, map[*namedType]bool{}) {
			revised = append(revised, c.copier.origin(t.named))
		}
	}
	return revised
}

func (s *Scope) embedsAny(t types.Type, wanted, seen map[*namedType]bool) bool {
	structure, ok := t.Underlying().(*types.Struct)
	if !ok {
		return false
	}
	for field := range structure.Fields() {
		embedded := types.Unalias(field.Type())
		if pointer, ok := embedded.(*types.Pointer); ok {
			embedded = types.Unalias(pointer.Elem())
		}
		if named, ok := embedded.(*types.Named); ok && field.Embedded() && inCell(named.Obj()) {
			inner := s.named[named.Obj().Pos()]
			if !seen[inner] {
				seen[inner] = true
				if wanted[inner] || s.embedsAny(named, wanted, seen) {
					return true
				}
			}
		}
	}
	return false
}
