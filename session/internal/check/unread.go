package check

import (
	"go/ast"
	"go/types"
	"slices"

	"golang.org/x/tools/go/types/typeutil"
)

// watch is an assignment to a variable called err, and the call to Unread that follows it.
type watch struct {
	assignment ast.Stmt
	call       *ast.ExprStmt
	name       *ast.Ident
}

// watchErrors follows every assignment to err with a call to Unread. Most are removed again once types are known.
func (c *checker) watchErrors(body *ast.BlockStmt) {
	eachList(body, func(list []ast.Stmt) (watched []ast.Stmt) {
		var pending ast.Stmt
		for _, stmt := range list {
			// The variables of a failed call are declared all the same, so that the user can look at them.
			if pending != nil && !slices.ContainsFunc(c.definitions, func(d definition) bool { return d.call == stmt }) {
				watched, pending = append(watched, pending), nil
			}
			watched = append(watched, stmt)
			if target := assignedErr(stmt); target != nil {
				name := &ast.Ident{Name: target.Name, NamePos: target.Pos()}
				call := intrinsic(Unread, target.Pos(), name)
				c.watches, pending = append(c.watches, watch{stmt, call, name}), call
			}
		}
		if pending != nil {
			watched = append(watched, pending)
		}
		return watched
	})
}

// assignedErr returns the err to which a statement assigns the last of several results, or a call's only one.
// A lone err := errors.New(...) is data, not a failure, and is told apart later.
func assignedErr(stmt ast.Stmt) *ast.Ident {
	assignment, ok := stmt.(*ast.AssignStmt)
	if !ok || len(assignment.Rhs) != 1 {
		return nil
	}
	_, isCall := ast.Unparen(assignment.Rhs[0]).(*ast.CallExpr)
	if name, ok := assignment.Lhs[len(assignment.Lhs)-1].(*ast.Ident); ok && isCall && name.Name == "err" {
		return name
	}
	return nil
}

// dropReadErrors keeps the calls to Unread that follow a value which nothing in the cell can read.
func (c *checker) dropReadErrors() {
	for _, w := range c.watches {
		variable := c.info.Uses[w.name]
		call := ast.Unparen(w.assignment.(*ast.AssignStmt).Rhs[0]).(*ast.CallExpr)
		if c.symbols[variable] == nil || !isError(variable.Type()) || c.constructsError(call) || c.isRead(w, variable) {
			c.removed[w.call] = true
		}
	}
}

func (c *checker) constructsError(call *ast.CallExpr) bool {
	callee := typeutil.Callee(c.info, call)
	if callee == nil || callee.Pkg() == nil {
		return c.info.Types[call.Fun].IsType()
	}
	return callee.Pkg().Path() == "errors" || callee.Pkg().Path() == "fmt" && callee.Name() == "Errorf"
}

// isRead looks in the cell's functions, in the statement around the assignment (which may be a loop), and in the
// statements up to the one that overwrites the variable.
func (c *checker) isRead(w watch, variable types.Object) bool {
	at := w.assignment.Pos()
	overwritten := false
	for _, n := range c.syntax.nodes() {
		stmt, isStatement := n.(ast.Stmt)
		follows := isStatement && stmt != w.assignment && stmt.End() > at && !overwritten
		if c.reads(n, variable, follows || !isStatement) {
			return true
		}
		if follows && stmt.Pos() > at && assignedErr(stmt) != nil {
			overwritten = true
		}
	}
	return false
}

// reads reports whether a function literal under root reads the variable, or, if direct is set, anything does.
func (c *checker) reads(root ast.Node, variable types.Object, direct bool) (found bool) {
	ast.PreorderStack(root, nil, func(n ast.Node, stack []ast.Node) bool {
		if stmt, ok := n.(ast.Stmt); ok && slices.ContainsFunc(c.watches, func(w watch) bool { return w.call == stmt }) {
			return false
		}
		name, ok := n.(*ast.Ident)
		if !ok || c.symbols[c.info.Uses[name]] != c.symbols[variable] {
			return true
		}
		assignment, ok := stack[len(stack)-1].(*ast.AssignStmt)
		written := ok && slices.Contains(assignment.Lhs, ast.Expr(name))
		inLiteral := slices.ContainsFunc(stack, func(n ast.Node) bool { _, ok := n.(*ast.FuncLit); return ok })
		found = found || !written && (direct || inLiteral)
		return true
	})
	return found
}
