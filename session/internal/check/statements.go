package check

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/sluice/sluice/session/internal/bind"
)

// The functions through which a cell's statements report to the session. No cell can spell their names.
const (
	// Define(i int, address any) says that Cell.Vars[i] now lives at address.
	Define = "·define"
	// Show(values ...any) passes the values of the final expression.
	Show = "·show"
	// ShowOrFail is Show for a call whose last result is an error.
	ShowOrFail = "·showOrFail"
	// Unread(err any) passes a value of err that the cell never looks at.
	Unread = "·unread"
	// Dropped(results ...any) passes the results of a call that can fail and stands as a statement.
	Dropped = "·dropped"
	// Relayed(err any) passes an error from a call to one of the cells' own functions that stands as a statement.
	Relayed = "·relayed"
	// Loop(matrices ...any) passes the matrices to persist before a loop.
	Loop = "·loop"
	// Reach(i int) and Leave(i int) say that the statements have come to a mark, and to the end of what it times.
	Reach = "·reach"
	Leave = "·leave"
	// Repeat(i int, run func(n int)) passes a function that runs a mark's statements n times.
	Repeat = "·repeat"
	// Output(i int) []string runs a mark's command, and returns the lines that it prints.
	Output = "·output"
)

// countType is int, under a name that no cell can declare again.
const countType = "·int"

func (c *checker) declareIntrinsics() {
	anything := types.Universe.Lookup("any").Type()
	declare := func(name string, variadic bool, parameters ...types.Type) {
		var list []*types.Var
		for _, t := range parameters {
			list = append(list, types.NewParam(token.NoPos, c.pkg, "", t))
		}
		signature := types.NewSignatureType(nil, nil, nil, types.NewTuple(list...), nil, variadic)
		c.outer.Insert(types.NewFunc(token.NoPos, c.pkg, name, signature))
	}
	declare(Define, false, types.Typ[types.Int], anything)
	declare(Show, true, types.NewSlice(anything))
	declare(ShowOrFail, true, types.NewSlice(anything))
	declare(Unread, false, anything)
	declare(Dropped, true, types.NewSlice(anything))
	declare(Relayed, false, anything)
	declare(Loop, true, types.NewSlice(anything))
	declare(Reach, false, types.Typ[types.Int])
	declare(Leave, false, types.Typ[types.Int])
	count := types.NewTuple(types.NewParam(token.NoPos, c.pkg, "", types.Typ[types.Int]))
	declare(Repeat, false, types.Typ[types.Int], types.NewSignatureType(nil, nil, nil, count, nil, false))
	lines := types.NewTuple(types.NewParam(token.NoPos, c.pkg, "", types.NewSlice(types.Typ[types.String])))
	c.outer.Insert(types.NewFunc(token.NoPos, c.pkg, Output, types.NewSignatureType(nil, nil, nil, count, lines, false)))
	c.outer.Insert(types.NewTypeName(token.NoPos, c.pkg, countType, types.Typ[types.Int]))
}

func intrinsic(name string, pos token.Pos, args ...ast.Expr) *ast.ExprStmt {
	return &ast.ExprStmt{X: &ast.CallExpr{Fun: &ast.Ident{Name: name, NamePos: pos}, Lparen: pos, Args: args, Rparen: pos}}
}

// definition is a top-level statement's declaration of one variable, and the call to Define that follows it.
type definition struct {
	by   ast.Stmt
	call *ast.ExprStmt
	name *ast.Ident
	// again says that it takes the name from a variable that has a value.
	again bool
}

// body returns the cell's statements as a function body. Each variable stays local to it for the type checker's
// sake, and is handed to the session as soon as it has its value.
func (c *checker) body() *ast.BlockStmt {
	body := &ast.BlockStmt{Lbrace: c.syntax.start, Rbrace: c.syntax.start}
	block, declared, ever := body, map[string]bool{}, map[string]bool{}
	for _, stmt := range c.syntax.statements {
		names, short := declaredBy(stmt)
		isNew := func(name *ast.Ident) bool { return !declared[name.Name] }
		isOld := func(name *ast.Ident) bool { return declared[name.Name] }
		if len(names) > 0 && (!slices.ContainsFunc(names, isNew) || !short && slices.ContainsFunc(names, isOld)) {
			// Go would refuse to declare these again, but a notebook does it all the time.
			inner := &ast.BlockStmt{Lbrace: stmt.Pos(), Rbrace: stmt.Pos()}
			block.List, block = append(block.List, inner), inner
			clear(declared)
		}
		block.List = append(block.List, stmt)
		for _, name := range names {
			if isNew(name) {
				_, earlier := c.outer.Lookup(name.Name).(*types.Var)
				block.List = append(block.List, c.define(stmt, name, earlier || ever[name.Name]))
				declared[name.Name], ever[name.Name] = true, true
			}
		}
	}
	if n := len(c.syntax.statements); n > 0 {
		if last, ok := c.syntax.statements[n-1].(*ast.ExprStmt); ok {
			c.final, c.show = last, intrinsic(Show, last.Pos())
			block.List = append(block.List, c.show)
		}
	}
	c.watchErrors(body)
	return body
}

func (c *checker) define(stmt ast.Stmt, name *ast.Ident, again bool) *ast.ExprStmt {
	use := &ast.Ident{Name: name.Name, NamePos: name.Pos()}
	index := integer(len(c.definitions), name.Pos())
	call := intrinsic(Define, name.Pos(), index, &ast.UnaryExpr{Op: token.AND, X: use, OpPos: name.Pos()})
	c.definitions = append(c.definitions, definition{stmt, call, use, again})
	return call
}

// declaredBy returns the variables that a statement declares, and whether it does so with :=.
func declaredBy(stmt ast.Stmt) (names []*ast.Ident, short bool) {
	switch stmt := stmt.(type) {
	case *ast.LabeledStmt:
		return declaredBy(stmt.Stmt)
	case *ast.AssignStmt:
		for _, target := range stmt.Lhs {
			if name, ok := target.(*ast.Ident); ok && stmt.Tok == token.DEFINE {
				names = append(names, name)
			}
		}
		short = true
	case *ast.DeclStmt:
		if decl := stmt.Decl.(*ast.GenDecl); decl.Tok == token.VAR {
			for _, spec := range decl.Specs {
				names = append(names, spec.(*ast.ValueSpec).Names...)
			}
		}
	}
	return slices.DeleteFunc(names, func(name *ast.Ident) bool { return name.Name == "_" }), short
}

// promoteVariables runs once the statements have been checked and before the cell's functions are, so that those
// can use the variables.
func (c *checker) promoteVariables() {
	final := map[string]*types.Var{}
	for _, d := range c.definitions {
		local, ok := c.info.Uses[d.name].(*types.Var)
		if !ok {
			continue
		}
		global := types.NewVar(local.Pos(), c.pkg, local.Name(), local.Type())
		var previous types.Object = final[local.Name()]
		if final[local.Name()] == nil {
			previous = c.outer.Lookup(local.Name())
		}
		c.cell.Vars = append(c.cell.Vars, c.declaration(global, previous))
		c.globals[local], final[local.Name()] = global, global
	}
	for _, global := range final {
		if other := c.pkg.Scope().Insert(global); other != nil {
			c.complain(max(global.Pos(), other.Pos()), "%s redeclared in this cell", global.Name())
		}
	}
}

// redirectUses makes every use of a top-level variable, except handing it over, go through the session.
func (c *checker) redirectUses() {
	handovers := map[*ast.Ident]bool{}
	for _, d := range c.definitions {
		handovers[d.name] = true
		// A later part of a var group may use an earlier one before the group has been handed over.
		if group, ok := d.by.(*ast.DeclStmt); ok {
			for n := range ast.Preorder(group) {
				if name, ok := n.(*ast.Ident); ok && c.info.Uses[name] == c.info.Uses[d.name] {
					handovers[name] = true
				}
			}
		}
	}
	for name, object := range c.info.Uses {
		if local, ok := object.(*types.Var); ok && c.globals[local] != nil && !handovers[name] {
			c.info.Uses[name] = c.globals[local]
		}
	}
}

// passFinalValue moves the final expression into the call to Show, unless it has nothing to show.
func (c *checker) passFinalValue() {
	if c.final == nil {
		return
	}
	expr, show := ast.Unparen(c.final.X), c.show.X.(*ast.CallExpr)
	value := c.info.Types[expr]
	callee := c.callee(expr)
	switch {
	case c.syntax.silent || inFmt(callee, "Scan", "Fscan", "Sscan"):
		c.cell.Result = Hide
	case setsLevel(callee):
		c.cell.Result = Brief
	}
	if !value.IsVoid() && !inFmt(callee, "Print", "Fprint") {
		c.removed[c.final] = true
		show.Args = []ast.Expr{expr}
	}
	if value.IsNil() {
		show.Args = nil
	}
	if value.Value != nil && value.Value.Kind() == constant.Int && value.Type == types.Typ[types.UntypedInt] {
		if _, fits := constant.Int64Val(value.Value); !fits {
			value.Type, value.Value = types.Typ[types.String], constant.MakeString(value.Value.ExactString())
			c.info.Types[expr] = value
		}
	}
	last := value.Type
	if results, ok := last.(*types.Tuple); ok && results.Len() > 0 {
		last = results.At(results.Len() - 1).Type()
	}
	if call, ok := expr.(*ast.CallExpr); ok && show.Args != nil && isError(last) && !c.info.Types[call.Fun].IsType() {
		c.info.Uses[show.Fun.(*ast.Ident)] = c.outer.Lookup(ShowOrFail)
	}
}

func isError(t types.Type) bool { return types.Identical(t, types.Universe.Lookup("error").Type()) }

// callee returns the function or method that expr calls by name, or nil.
func (c *checker) callee(expr ast.Expr) *types.Func {
	call, ok := ast.Unparen(expr).(*ast.CallExpr)
	if !ok {
		return nil
	}
	fn, _ := typeutil.Callee(c.info, call).(*types.Func)
	return fn
}

func pathOf(fn *types.Func) string {
	if fn == nil || fn.Pkg() == nil {
		return ""
	}
	return fn.Pkg().Path()
}

// inFmt reports whether fn is of one of fmt's families, whose counts nobody wants to see.
func inFmt(fn *types.Func, families ...string) bool {
	return pathOf(fn) == "fmt" && slices.ContainsFunc(families, func(prefix string) bool { return strings.HasPrefix(fn.Name(), prefix) })
}

// enginePath is the import path of package engine.
const enginePath = bind.Module + "/engine"

func setsLevel(fn *types.Func) bool {
	return pathOf(fn) == enginePath && slices.Contains([]string{"Cache", "Persist", "Unpersist"}, fn.Name())
}

// eachList calls rewrite for each list of statements under root, outside function literals, and keeps its result.
func eachList(root ast.Node, rewrite func([]ast.Stmt) []ast.Stmt) {
	ast.Inspect(root, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.FuncLit:
			return false
		case *ast.BlockStmt:
			n.List = rewrite(n.List)
		case *ast.CaseClause:
			n.Body = rewrite(n.Body)
		case *ast.CommClause:
			n.Body = rewrite(n.Body)
		}
		return true
	})
}
