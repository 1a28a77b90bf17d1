package check

import (
	"go/ast"
	"go/token"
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
	definitions := map[ast.Stmt]definition{}
	for _, d := range c.definitions {
		definitions[d.call] = d
	}
	eachList(body, func(list []ast.Stmt) (watched []ast.Stmt) {
		var pending []ast.Stmt
		for _, stmt := range list {
			switch d, defines := definitions[stmt]; {
			case !defines:
				watched, pending = append(append(watched, pending...), stmt), nil
			case pending != nil && d.again && d.name.Name != "err":
				// A failed call takes no value away. Its new names are declared, so that the user can look at them.
				pending = append(pending, stmt)
			default:
				watched = append(watched, stmt)
			}
			if target := assignedErr(stmt); target != nil {
				name := &ast.Ident{Name: target.Name, NamePos: target.Pos()}
				call := intrinsic(Unread, target.Pos(), name)
				c.watches, pending = append(c.watches, watch{stmt, call, name}), []ast.Stmt{call}
			}
		}
		return append(watched, pending...)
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
	before, after := map[ast.Stmt][]ast.Stmt{}, map[ast.Stmt][]ast.Stmt{}
	for _, w := range c.watches {
		variable := c.info.Uses[w.name]
		call := ast.Unparen(w.assignment.(*ast.AssignStmt).Rhs[0]).(*ast.CallExpr)
		if c.symbols[variable] == nil || !isError(variable.Type()) || c.constructsError(call) || c.isRead(w, variable) {
			c.removed[w.call] = true
		} else {
			before[w.assignment], after[w.call] = c.postpone(w.assignment.(*ast.AssignStmt))
		}
	}
	eachList(c.statements.Body, func(list []ast.Stmt) (woven []ast.Stmt) {
		for _, stmt := range list {
			woven = append(append(append(woven, before[stmt]...), stmt), after[stmt]...)
		}
		return woven
	})
}

// postpone turns "a, err = f()" into "t, err = f()", and returns "var t T" and "a = t".
func (c *checker) postpone(assignment *ast.AssignStmt) (before, after []ast.Stmt) {
	results, at := typesOf(c.info.TypeOf(assignment.Rhs[0])), assignment.Pos()
	later := &ast.AssignStmt{Tok: token.ASSIGN, TokPos: at}
	for i, target := range assignment.Lhs[:len(assignment.Lhs)-1] {
		if name, ok := target.(*ast.Ident); ok && (name.Name == "_" || c.info.Defs[name] != nil) || hasEffects(target) {
			continue
		}
		declared, used := c.temporary(at, results[i])
		before, assignment.Lhs[i] = append(before, declaring(declared)), used
		later.Lhs, later.Rhs = append(later.Lhs, target), append(later.Rhs, used)
	}
	if before == nil {
		return nil, nil
	}
	return before, []ast.Stmt{later}
}

func declaring(name *ast.Ident) ast.Stmt {
	return &ast.DeclStmt{Decl: &ast.GenDecl{Tok: token.VAR, Specs: []ast.Spec{&ast.ValueSpec{Names: []*ast.Ident{name}}}}}
}

// hasEffects reports whether Go fixes when an expression is evaluated, relative to a call.
func hasEffects(expr ast.Expr) bool {
	for n := range ast.Preorder(expr) {
		receive, _ := n.(*ast.UnaryExpr)
		if _, isCall := n.(*ast.CallExpr); isCall || receive != nil && receive.Op == token.ARROW {
			return true
		}
	}
	return false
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
