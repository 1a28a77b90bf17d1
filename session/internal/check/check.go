package check

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

// The type checker has no hooks, but it reports an undefined name the moment it meets one. These two stand where
// the checker must pause; it would keep quiet about a name that is not an identifier.
const (
	afterLateMethods = "ǁafterLateMethods"
	afterStatements  = "ǁafterStatements"
)

// statementsName names the function that holds a cell's statements.
const statementsName = "·cell"

const maxProblems = 10

// checker is the state of checking one cell.
type checker struct {
	scope  *Scope
	syntax *syntax
	cell   *Cell
	pkg    *types.Package
	info   *types.Info
	// outer encloses the package and holds what it borrows.
	outer    *types.Scope
	copier   *copier
	problems []Problem

	imports    []*types.PkgName
	dotImports []*types.Package
	// symbols maps the borrowed and the declared objects to their symbols.
	symbols   map[types.Object]*symbol
	unchanged map[string]bool
	late      []*ast.FuncDecl

	statements *ast.FuncDecl
	// stretches are the functions that the statements end up in.
	stretches   []ast.Decl
	definitions []definition
	globals     map[*types.Var]*types.Var
	watches     []watch
	final, show *ast.ExprStmt
	removed     map[ast.Stmt]bool
	conducts    map[token.Pos]conduct
}

// Check compiles a cell, which messages call name. The scope does not change until the cell is declared.
func (s *Scope) Check(name, code string, marks ...Mark) (*Cell, error) {
	start := token.Pos(s.Files.Base())
	parsed, err := parse(s.Files, name, code, marks...)
	if err != nil {
		return nil, err
	}
	c := s.newChecker(name, parsed, s.unchangedTypes(name, parsed))
	declarations := c.run(false)
	if c.problems != nil {
		return nil, c.failure()
	}
	c.cell.Start, c.cell.code, c.cell.marks = start, code, marks
	c.redirectUses()
	tracer := c.trace(code)
	c.dropReadErrors()
	c.catchDropped(append(declarations, c.statements))
	c.keepRepeatedValues()
	c.passFinalValue()
	c.announceLoops()
	eachList(c.statements.Body, func(list []ast.Stmt) []ast.Stmt {
		return slices.DeleteFunc(list, func(stmt ast.Stmt) bool { return c.removed[stmt] })
	})
	c.divide(tracer.surveying)
	c.finish(buildSSA(s.Files, c.pkg, c.info, append(declarations, c.stretches...)))
	c.cell.Trace = tracer.result()
	return c.cell, nil
}

func (c *checker) failure() *Error {
	slices.SortStableFunc(c.problems, byPosition)
	e := &Error{Problems: c.problems[:min(len(c.problems), maxProblems)]}
	for i := range e.Problems {
		e.Problems[i].Hint = c.hint(e.Problems[i])
	}
	for _, object := range c.info.Uses {
		if object.Parent() == c.outer {
			e.Mentions = appendKey(e.Mentions, c.symbols[object])
		}
	}
	return e
}

func (s *Scope) newChecker(name string, parsed *syntax, unchanged map[string]bool) *checker {
	c := &checker{
		scope: s, syntax: parsed, unchanged: unchanged, pkg: types.NewPackage("main", "main"), info: newInfo(),
		outer:   types.NewScope(types.Universe, token.NoPos, token.NoPos, "session"),
		symbols: map[types.Object]*symbol{}, globals: map[*types.Var]*types.Var{}, removed: map[ast.Stmt]bool{},
	}
	*c.pkg.Scope() = *types.NewScope(c.outer, token.NoPos, token.NoPos, name)
	c.cell = &Cell{name: name, scope: s, checker: c}
	c.late = c.lateMethods()
	c.copier = &copier{
		scope: s, pkg: c.pkg, keep: c.keepsMethod,
		named: map[token.Pos]*types.Named{}, parameters: map[*types.TypeParam]*types.TypeParam{},
	}
	return c
}

func newInfo() *types.Info {
	return &types.Info{
		Types: map[ast.Expr]types.TypeAndValue{}, Instances: map[*ast.Ident]types.Instance{},
		Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{}, Implicits: map[ast.Node]types.Object{},
		Selections: map[*ast.SelectorExpr]*types.Selection{},
	}
}

// run type-checks the cell and returns the declarations that it checked.
func (c *checker) run(signaturesOnly bool) []ast.Decl {
	c.resolveImports()
	c.supplyNames()
	c.declareIntrinsics()
	start := c.syntax.start
	c.statements = function(statementsName, start, c.body())
	declarations := withoutTypes(c.syntax.declarations, c.unchanged)

	// After the types, signatures are checked in this order, and then bodies in this order.
	ordered := []ast.Decl{c.statements, function("_", start, &ast.BlockStmt{List: []ast.Stmt{intrinsic(afterStatements, start)}})}
	for _, method := range c.late {
		ordered = append(ordered, method)
	}
	ordered = append(ordered, &ast.GenDecl{Tok: token.CONST, Specs: []ast.Spec{&ast.ValueSpec{
		Names: []*ast.Ident{{Name: "_", NamePos: start}}, Values: []ast.Expr{&ast.Ident{Name: afterLateMethods, NamePos: start}},
	}}})
	for _, decl := range declarations {
		fn, isFunc := decl.(*ast.FuncDecl)
		if !isFunc || !slices.Contains(c.late, fn) {
			ordered = append(ordered, decl)
		}
		// The checker would take it for one written in assembly.
		if isFunc && fn.Body == nil && fn.Type.TypeParams == nil {
			c.complain(fn.Name.Pos(), "missing function body")
		}
	}
	config := &types.Config{Error: c.onError, IgnoreFuncBodies: signaturesOnly}
	file := &ast.File{Package: start, Name: &ast.Ident{Name: "main", NamePos: start}, Decls: ordered}
	_ = types.NewChecker(config, c.scope.Files, c.pkg, c.info).Files([]*ast.File{file})
	return declarations
}

func function(name string, pos token.Pos, body *ast.BlockStmt) *ast.FuncDecl {
	return &ast.FuncDecl{
		Name: &ast.Ident{Name: name, NamePos: pos}, Type: &ast.FuncType{Func: pos, Params: &ast.FieldList{}}, Body: body,
	}
}

func (c *checker) onError(err error) {
	e := err.(types.Error) //nolint:errorlint // The checker reports no other kind.
	switch {
	case strings.HasSuffix(e.Msg, afterLateMethods):
		c.attachLateMethods()
	case strings.HasSuffix(e.Msg, afterStatements):
		c.promoteVariables()
	case e.Soft && strings.Contains(e.Msg, "declared and not used"):
	case c.final != nil && e.Pos >= c.final.Pos() && e.Pos <= c.final.End() && c.isFinalValue(e):
	case c.isDiscarded(e):
	case strings.HasPrefix(e.Msg, "\t") && c.problems != nil:
		c.problems[len(c.problems)-1].Message += fmt.Sprintf("\n\t%v: %s", c.scope.Files.Position(e.Pos), e.Msg[1:])
	default:
		c.complain(e.Pos, "%s", e.Msg)
	}
}

// isFinalValue reports whether the error only says that the final expression's value is not used.
func (c *checker) isFinalValue(e types.Error) bool {
	return strings.HasSuffix(e.Msg, " is not used") && !inLiteral(c.final, e.Pos)
}

// inLiteral reports whether pos is in the body of a function literal under root.
func inLiteral(root ast.Node, pos token.Pos) bool {
	for n := range ast.Preorder(root) {
		if literal, ok := n.(*ast.FuncLit); ok && literal.Body.Pos() <= pos && pos < literal.End() {
			return true
		}
	}
	return false
}

func (c *checker) complain(pos token.Pos, format string, args ...any) {
	problem := Problem{Position: c.scope.Files.Position(pos), Message: fmt.Sprintf(format, args...), pos: pos}
	if !slices.Contains(c.problems, problem) {
		c.problems = append(c.problems, problem)
	}
}
