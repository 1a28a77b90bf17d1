package check

import (
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/sluice/sluice/session/internal/bind"
)

// Piece is a checked cell as another process needs it, to check it again with the same positions.
type Piece struct {
	Start      token.Pos
	Name, Code string
	Marks      []Mark

	// Declares are the names that it gives a meaning, and Uses those whose earlier meaning it depends on.
	Declares, Uses []string
	// Requires are the packages from %require that it names.
	Requires []string
	// Pervasive says that it changes what code means without giving a name: it revises the methods of an earlier
	// type, or imports with a dot.
	Pervasive bool
}

// TypeDeclaration is a named type, with the signature of the function that it is declared in, if any.
type TypeDeclaration struct {
	Named     *types.Named
	Enclosing *types.Signature
}

func typesDeclared(info *types.Info, declarations []ast.Decl) (all []TypeDeclaration) {
	for _, decl := range declarations {
		var enclosing *types.Signature
		if decl, ok := decl.(*ast.FuncDecl); ok {
			if fn, ok := info.Defs[decl.Name].(*types.Func); ok {
				enclosing = fn.Signature()
			}
		}
		for n := range ast.Preorder(decl) {
			if spec, ok := n.(*ast.TypeSpec); ok && info.Defs[spec.Name] != nil {
				if named, ok := info.Defs[spec.Name].Type().(*types.Named); ok && named.Obj() == info.Defs[spec.Name] {
					all = append(all, TypeDeclaration{named, enclosing})
				}
			}
		}
	}
	return all
}

// NewTypes returns the named types that the cell brings into being, those inside functions included.
func (cell *Cell) NewTypes() []TypeDeclaration {
	c := cell.checker
	return typesDeclared(c.info, append(withoutTypes(c.syntax.declarations, c.unchanged), c.stretches...))
}

// Piece returns nil if the cell declares nothing, and makes no function or type that a value could carry away.
func (cell *Cell) Piece() *Piece {
	c := cell.checker
	if len(c.syntax.declarations)+len(c.syntax.imports)+len(cell.Vars)+len(cell.NewTypes()) == 0 &&
		!slices.ContainsFunc(cell.Steps, makesFunctions) {
		return nil
	}
	p := &Piece{
		Start: cell.Start, Name: cell.name, Code: cell.code, Marks: cell.marks, Uses: slices.Sorted(maps.Keys(c.unchanged)),
		Pervasive: len(c.dotImports)+len(c.revisedTypes()) > 0,
	}
	for _, d := range slices.Concat(cell.Members, cell.Vars) {
		p.Declares = append(p.Declares, d.Object.Name())
	}
	packages := map[*types.Package]bool{}
	for _, name := range c.imports {
		p.Declares, packages[name.Imported()] = append(p.Declares, name.Name()), true
	}
	for _, object := range c.info.Uses {
		if packages[object.Pkg()] = true; c.symbols[object] != nil && c.outer.Lookup(object.Name()) == object {
			p.Uses = append(p.Uses, object.Name())
		}
	}
	for pkg := range packages {
		if pkg != nil && bind.Required(pkg.Path()) {
			p.Requires = append(p.Requires, pkg.Path())
		}
	}
	slices.Sort(p.Uses)
	slices.Sort(p.Requires)
	p.Uses = slices.Compact(p.Uses)
	return p
}

// makesFunctions reports whether fn has a function literal, a method value or a method expression.
func makesFunctions(fn *ssa.Function) bool {
	for _, block := range fn.Blocks {
		for _, instr := range block.Instrs {
			for _, operand := range instr.Operands(nil) {
				if made, ok := (*operand).(*ssa.Function); ok && (made.Parent() != nil || IsWrapper(made)) {
					return true
				}
			}
		}
	}
	return false
}

// CheckPiece checks a cell of another process, after all the earlier ones that have pieces.
func (s *Scope) CheckPiece(p *Piece) (*Cell, error) {
	if gap := int(p.Start) - s.Files.Base(); gap > 0 {
		s.Files.AddFile("cells left out", -1, gap-1)
	}
	return s.Check(p.Name, p.Code, p.Marks...)
}

// Forget takes names out of scope.
func (s *Scope) Forget(names []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, name := range names {
		delete(s.symbols, name)
	}
}
