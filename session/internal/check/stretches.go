package check

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
)

// divide starts a new function at each statement that asks which data sets are dead. The garbage collector answers
// that, and would count what the statements above have left in their function's registers.
func (c *checker) divide(surveying map[ast.Stmt]bool) {
	c.stretches = []ast.Decl{c.statements}
	starts := map[token.Pos]bool{}
	for i, stmt := range c.syntax.written {
		if i > 0 && surveying[stmt] {
			starts[stmt.Pos()] = true
		}
	}
	if len(starts) == 0 || actsOnFunction(c.statements.Body) || hasGoto(c.statements.Body) {
		return
	}
	body, todo := c.statements.Body, c.statements.Body.List
	for body.List = nil; len(todo) > 0; {
		stmt := todo[0]
		// Names have been resolved, so the blocks that let one be declared again are no longer needed.
		if block, ok := stmt.(*ast.BlockStmt); ok && len(todo) == 1 && block.Lbrace == block.Rbrace {
			todo = block.List
			continue
		}
		if at := stmt.Pos(); starts[at] {
			delete(starts, at)
			body = &ast.BlockStmt{Lbrace: at, Rbrace: at}
			decl := function(fmt.Sprint(statementsName, len(c.stretches)), at, body)
			c.info.Defs[decl.Name] = types.NewFunc(at, c.pkg, decl.Name.Name, types.NewSignatureType(nil, nil, nil, nil, nil, false))
			c.stretches = append(c.stretches, decl)
		}
		body.List, todo = append(body.List, stmt), todo[1:]
	}
}

// hasGoto reports whether control could jump from one statement at the top to another.
func hasGoto(body *ast.BlockStmt) bool {
	for n := range ast.Preorder(body) {
		if branch, ok := n.(*ast.BranchStmt); ok && branch.Tok == token.GOTO {
			return true
		}
	}
	return false
}
