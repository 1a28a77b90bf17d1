package check

import (
	"go/ast"
	"go/token"
	"go/types"
	"reflect"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/internal/dataflow/reuse"
	"github.com/sluice/sluice/mllib/matrix"
)

// announceLoops puts a call to Loop before each loop for which the read-checkpoint rule marks a variable.
func (c *checker) announceLoops() {
	eachList(c.statements.Body, func(list []ast.Stmt) (announced []ast.Stmt) {
		for _, stmt := range list {
			if marked := c.markedBefore(stmt); marked != nil {
				announced = append(announced, c.typedIntrinsic(Loop, stmt.Pos(), marked...))
			}
			announced = append(announced, stmt)
		}
		return announced
	})
}

// markedBefore returns a mention of each variable to mark, if stmt is a loop.
func (c *checker) markedBefore(stmt ast.Stmt) (marked []ast.Expr) {
	var once ast.Node
	switch stmt := stmt.(type) {
	case *ast.LabeledStmt:
		return c.markedBefore(stmt.Stmt)
	case *ast.ForStmt:
		once = stmt.Init
	case *ast.RangeStmt:
		once = stmt.X
	default:
		return nil
	}
	loop, mentions := reuse.Loop{Reads: map[string]reuse.Data{}}, map[string]ast.Expr{}
	ast.PreorderStack(stmt, nil, func(n ast.Node, stack []ast.Node) bool {
		for _, target := range assignedBy(n) {
			if name, ok := ast.Unparen(target).(*ast.Ident); ok && c.outlives(name, stmt) {
				loop.Updates = append(loop.Updates, name.Name)
			}
		}
		name, ok := n.(*ast.Ident)
		if !ok || !c.outlives(name, stmt) || once != nil && once.Pos() <= n.Pos() && n.Pos() < once.End() {
			return true
		}
		if selector, ok := stack[len(stack)-1].(*ast.SelectorExpr); !ok || selector.Sel != name {
			loop.Reads[name.Name], mentions[name.Name] = dataOf(c.info.Uses[name].Type()), name
		}
		return true
	})
	for _, name := range reuse.BeforeLoop(loop) {
		marked = append(marked, mentions[name])
	}
	return marked
}

// outlives reports whether name is a variable from outside the loop.
func (c *checker) outlives(name *ast.Ident, loop ast.Stmt) bool {
	v, ok := c.info.Uses[name].(*types.Var)
	return ok && !v.IsField() && (v.Pos() < loop.Pos() || v.Pos() >= loop.End())
}

// assignedBy returns what a node assigns, or lets other code assign.
func assignedBy(n ast.Node) []ast.Expr {
	switch n := n.(type) {
	case *ast.AssignStmt:
		return n.Lhs
	case *ast.RangeStmt:
		return []ast.Expr{n.Key, n.Value}
	case *ast.UnaryExpr:
		if n.Op == token.AND {
			return []ast.Expr{n.X}
		}
	}
	return nil
}

func dataOf(t types.Type) reuse.Data {
	named, ok := types.Unalias(t).(*types.Named)
	if !ok || named.Obj().Pkg() == nil {
		return reuse.Scalar
	}
	switch path, name := named.Obj().Pkg().Path(), named.Obj().Name(); {
	case path == reflect.TypeFor[matrix.Matrix]().PkgPath() && name == reflect.TypeFor[matrix.Matrix]().Name():
		return reuse.Matrix
	case path == reflect.TypeFor[engine.Context]().PkgPath() && name == "RDD":
		return reuse.Frame
	}
	return reuse.Scalar
}
