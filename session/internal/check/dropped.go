package check

import (
	"go/ast"
	"go/token"
	"go/types"
	"reflect"
	"strings"

	"golang.org/x/tools/go/ast/astutil"
	"golang.org/x/tools/go/types/typeutil"

	"github.com/sluice/sluice/display"
	"github.com/sluice/sluice/session/internal/bind"
)

// catchDropped passes to Dropped the results of each call to Sluice that can fail and stands as a statement.
func (c *checker) catchDropped(declarations []ast.Decl) {
	for _, decl := range declarations {
		astutil.Apply(decl, nil, func(at *astutil.Cursor) bool {
			switch stmt := at.Node().(type) {
			case *ast.ExprStmt:
				switch call, ok := ast.Unparen(stmt.X).(*ast.CallExpr); {
				case !ok || stmt == c.final:
				case c.canFail(call):
					stmt.X = c.typedIntrinsic(Dropped, call.Lparen, call).X
				case c.canRelay(call):
					at.Replace(c.catchRelayed(call))
				}
			case *ast.DeferStmt:
				// A function of the user's may call recover, which would stop working inside a wrapper.
				if c.canFail(stmt.Call) {
					at.Replace(c.catchLater(stmt, &stmt.Call))
				}
			case *ast.GoStmt:
				if c.canFail(stmt.Call) || c.canRelay(stmt.Call) {
					at.Replace(c.catchLater(stmt, &stmt.Call))
				}
			}
			return true
		})
	}
}

// canFail reports whether a call is to one of Sluice's libraries, and its last result is an error or a chart.
func (c *checker) canFail(call *ast.CallExpr) bool {
	callee := typeutil.Callee(c.info, call)
	if callee == nil || callee.Pkg() == nil || !strings.HasPrefix(callee.Pkg().Path(), bind.Module+"/") {
		return false
	}
	results := typesOf(c.info.TypeOf(call))
	if len(results) == 0 {
		return false
	}
	last, chart := types.Unalias(results[len(results)-1]), reflect.TypeFor[display.Chart]()
	return isError(last) || last.String() == chart.PkgPath()+"."+chart.Name()
}

// canRelay reports whether a call ends in an error that may have come from Sluice: it is to a function value, or to a
// function or method that a cell declares.
func (c *checker) canRelay(call *ast.CallExpr) bool {
	results := typesOf(c.info.TypeOf(call))
	if len(results) == 0 || !isError(types.Unalias(results[len(results)-1])) {
		return false
	}
	callee, declared := typeutil.Callee(c.info, call).(*types.Func)
	return !declared || callee.Pkg() != nil && callee.Pkg().Path() == c.pkg.Path()
}

// catchRelayed turns "f()" into "if _, e := f(); e != nil { Relayed(e) }", which costs a hot loop next to nothing.
func (c *checker) catchRelayed(call *ast.CallExpr) ast.Stmt {
	pos := call.Lparen
	assignment, results := c.assignToTemporaries(pos, call)
	last := results[len(results)-1]
	none := &ast.Ident{Name: "nil", NamePos: pos}
	failed := &ast.BinaryExpr{X: last, OpPos: pos, Op: token.NEQ, Y: none}
	c.info.Uses[none], c.info.Types[none] = types.Universe.Lookup("nil"), types.TypeAndValue{Type: c.info.TypeOf(last)}
	c.info.Types[failed] = types.TypeAndValue{Type: types.Typ[types.Bool]}
	body := &ast.BlockStmt{Lbrace: pos, List: []ast.Stmt{c.typedIntrinsic(Relayed, pos, last)}, Rbrace: pos}
	return &ast.IfStmt{If: call.Pos(), Init: assignment, Cond: failed, Body: body}
}

// typesOf returns the type of each value of an expression.
func typesOf(t types.Type) (each []types.Type) {
	tuple, ok := t.(*types.Tuple)
	if !ok {
		return []types.Type{t}
	}
	for v := range tuple.Variables() {
		each = append(each, v.Type())
	}
	return each
}

// catchLater turns "defer r.Save(dir)" into "{ f := r.Save; a := dir; defer func() { Dropped(f(a)) }() }", which
// evaluates the operands when Go does. The same goes for a go statement.
func (c *checker) catchLater(stmt ast.Stmt, slot **ast.CallExpr) ast.Stmt {
	call, pos := *slot, stmt.Pos()
	block := &ast.BlockStmt{Lbrace: pos, Rbrace: pos}
	hold := func(operand ast.Expr) []ast.Expr {
		if value := c.info.Types[operand]; value.Value != nil || value.IsNil() {
			return []ast.Expr{operand}
		}
		assignment, held := c.assignToTemporaries(pos, operand)
		block.List = append(block.List, assignment)
		return held
	}
	var caught ast.Stmt = c.typedIntrinsic(Dropped, call.Lparen, call)
	if !c.canFail(call) {
		caught = c.catchRelayed(call)
	}
	_, declared := typeutil.Callee(c.info, call).(*types.Func)
	if member, ok := ast.Unparen(call.Fun).(*ast.SelectorExpr); !declared || ok && c.info.Selections[member] != nil {
		call.Fun = hold(call.Fun)[0]
	}
	var arguments []ast.Expr
	for _, argument := range call.Args {
		arguments = append(arguments, hold(argument)...)
	}
	call.Args = arguments

	literal := &ast.FuncLit{
		Type: &ast.FuncType{Func: pos, Params: &ast.FieldList{}},
		Body: &ast.BlockStmt{Lbrace: pos, List: []ast.Stmt{caught}, Rbrace: pos},
	}
	*slot = &ast.CallExpr{Fun: literal, Lparen: pos, Rparen: pos}
	signature := types.TypeAndValue{Type: types.NewSignatureType(nil, nil, nil, nil, nil, false)}
	c.info.Types[literal], c.info.Types[literal.Type] = signature, signature
	c.info.Types[*slot] = types.TypeAndValue{Type: types.NewTuple()}
	block.List = append(block.List, stmt)
	return block
}

// assignToTemporaries returns a statement that keeps each value of an expression, and a use of each.
func (c *checker) assignToTemporaries(pos token.Pos, x ast.Expr) (_ ast.Stmt, held []ast.Expr) {
	assignment := &ast.AssignStmt{Tok: token.DEFINE, TokPos: pos, Rhs: []ast.Expr{x}}
	for _, t := range typesOf(c.info.TypeOf(x)) {
		declared, used := c.temporary(pos, t)
		assignment.Lhs, held = append(assignment.Lhs, declared), append(held, used)
	}
	return assignment, held
}

// temporary returns the declaration and a use of a new local variable, for code that is added after type checking.
func (c *checker) temporary(pos token.Pos, t types.Type) (declared, used *ast.Ident) {
	v := types.NewVar(pos, c.pkg, "·held", types.Default(t))
	v.SetKind(types.LocalVar)
	declared, used = &ast.Ident{Name: v.Name(), NamePos: pos}, &ast.Ident{Name: v.Name(), NamePos: pos}
	c.info.Defs[declared], c.info.Uses[used], c.info.Types[used] = v, v, types.TypeAndValue{Type: v.Type()}
	return declared, used
}

// typedIntrinsic is intrinsic for a call that is added after type checking.
func (c *checker) typedIntrinsic(name string, pos token.Pos, args ...ast.Expr) *ast.ExprStmt {
	stmt := intrinsic(name, pos, args...)
	call, callee := stmt.X.(*ast.CallExpr), c.outer.Lookup(name)
	c.info.Uses[call.Fun.(*ast.Ident)] = callee
	c.info.Types[call.Fun] = types.TypeAndValue{Type: callee.Type()}
	c.info.Types[call] = types.TypeAndValue{Type: types.NewTuple()}
	return stmt
}
