package check

import (
	"go/ast"
	"go/token"
	"go/types"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Mark is a line at which the session acts while the statements run. The intrinsics number the marks in order.
type Mark struct {
	Kind MarkKind
	Line int
	// Command is the text of a Capture, and Names are those that it may expand.
	Command string
	Names   []string
}

// MarkKind says how a mark treats the statements around it.
type MarkKind int

const (
	// Pause calls Reach.
	Pause MarkKind = iota
	// TimeLine calls Reach before the statements on its line. It calls Leave after them, unless they are the last.
	TimeLine
	// RepeatLine hands the statements on its line to Repeat.
	RepeatLine
	// RepeatRest runs the statements on its line once, and hands all later ones to Repeat.
	RepeatRest
	// Capture assigns the result of Output, in place of the value that the assignment on its line has.
	Capture
)

// repetition is a call to Repeat.
type repetition struct {
	// block holds the call, and body the statements that it repeats.
	block, body *ast.BlockStmt
}

// weave puts the calls for the marks among the statements.
func (s *syntax) weave(files *token.FileSet, marks []Mark) {
	if len(marks) == 0 {
		return
	}
	s.callMain(files)
	pending := s.statements
	// through takes the statements that begin by a line, or on the line where one of those ends.
	through := func(line int) (taken []ast.Stmt) {
		for len(pending) > 0 && files.Position(pending[0].Pos()).Line <= line {
			line = max(line, files.Position(pending[0].End()-1).Line)
			taken, pending = append(taken, pending[0]), pending[1:]
		}
		return taken
	}
	s.statements, s.commands = nil, map[ast.Stmt]Mark{}
	for i, mark := range marks {
		s.statements = append(s.statements, through(mark.Line-1)...)
		own := through(mark.Line)
		switch mark.Kind {
		case Pause, TimeLine:
			s.statements = append(append(s.statements, intrinsic(Reach, s.start, integer(i, s.start))), own...)
			if mark.Kind == TimeLine && (len(pending) > 0 || i+1 < len(marks)) {
				s.discard(own)
				s.statements = append(s.statements, intrinsic(Leave, s.start, integer(i, s.start)))
			}
		case Capture:
			assignment := own[0].(*ast.AssignStmt)
			at := assignment.Rhs[0].Pos()
			assignment.Rhs[0], s.commands[assignment] = intrinsic(Output, at, integer(i, at)).X, mark
			s.statements = append(s.statements, own...)
		case RepeatLine:
			s.statements = append(s.statements, s.repeat(i, nil, own))
		case RepeatRest:
			s.statements = append(s.statements, s.repeat(i, own, through(math.MaxInt)))
		}
	}
	s.statements = append(s.statements, pending...)
}

// callMain makes a statement of the call that would otherwise follow every mark.
func (s *syntax) callMain(files *token.FileSet) {
	for _, decl := range s.declarations {
		if fn, ok := decl.(*ast.FuncDecl); ok && fn.Recv == nil && fn.Name.Name == "main" && !mentions(s.statements...)["main"] {
			at := fn.Pos()
			if n := len(s.statements); n > 0 && files.Position(s.statements[n-1].Pos()).Line > files.Position(at).Line {
				at = s.statements[n-1].Pos()
			}
			s.statements = append(s.statements, intrinsic("main", at))
		}
	}
}

func integer(i int, pos token.Pos) ast.Expr {
	return &ast.BasicLit{Kind: token.INT, Value: strconv.Itoa(i), ValuePos: pos}
}

// discard lets the expressions among the statements go unused.
func (s *syntax) discard(statements []ast.Stmt) {
	for _, stmt := range statements {
		if expr, ok := stmt.(*ast.ExprStmt); ok {
			s.discarded = append(s.discarded, expr)
		}
	}
}

// repeat returns { setup; Repeat(i, func(n int) { for ; n > 0; n-- { statements } }) }.
func (s *syntax) repeat(i int, setup, statements []ast.Stmt) ast.Stmt {
	at := s.start
	if len(statements) > 0 {
		at = statements[0].Pos()
	}
	block := func(list ...ast.Stmt) *ast.BlockStmt { return &ast.BlockStmt{Lbrace: at, List: list, Rbrace: at} }
	name := func(text string) *ast.Ident { return &ast.Ident{Name: text, NamePos: at} }
	literal := func(body *ast.BlockStmt, parameters ...*ast.Field) ast.Expr {
		return &ast.FuncLit{Type: &ast.FuncType{Func: at, Params: &ast.FieldList{List: parameters}}, Body: body}
	}
	s.discard(statements)
	body := block(statements...)
	each := body
	if actsOnFunction(body) {
		each = block(&ast.ExprStmt{X: &ast.CallExpr{Fun: literal(body), Lparen: at, Rparen: at}})
	}
	const count = "·n"
	loop := &ast.ForStmt{
		For: at, Cond: &ast.BinaryExpr{X: name(count), Op: token.GTR, OpPos: at, Y: integer(0, at)},
		Post: &ast.IncDecStmt{X: name(count), Tok: token.DEC, TokPos: at}, Body: each,
	}
	run := literal(block(loop), &ast.Field{Names: []*ast.Ident{name(count)}, Type: name(countType)})
	whole := block(append(setup, intrinsic(Repeat, at, integer(i, at), run))...)
	s.repetitions = append(s.repetitions, repetition{whole, body})
	return whole
}

// actsOnFunction reports whether the statements defer or return, and so need a call of their own each time round.
func actsOnFunction(body *ast.BlockStmt) (found bool) {
	ast.Inspect(body, func(n ast.Node) bool {
		switch n.(type) {
		case *ast.DeferStmt, *ast.ReturnStmt:
			found = true
		case *ast.FuncLit:
			return false
		}
		return true
	})
	return found
}

// isDiscarded reports whether the error only says that a timed expression's value is not used.
func (c *checker) isDiscarded(e types.Error) bool {
	return strings.HasSuffix(e.Msg, " is not used") && slices.ContainsFunc(c.syntax.discarded, func(stmt *ast.ExprStmt) bool {
		return stmt.Pos() <= e.Pos && e.Pos <= stmt.End() && !inLiteral(stmt, e.Pos)
	})
}

// keepRepeatedValues stores each repeated expression outside its loop, so that no compiler leaves out the work.
func (c *checker) keepRepeatedValues() {
	for _, r := range c.syntax.repetitions {
		for i, stmt := range r.body.List {
			expr, ok := stmt.(*ast.ExprStmt)
			if !ok {
				continue
			}
			value := c.info.Types[expr.X]
			if _, several := value.Type.(*types.Tuple); several || value.IsNil() || value.Value != nil {
				continue
			}
			declared, used := c.temporary(stmt.Pos(), value.Type)
			r.block.List = slices.Insert(r.block.List, 0, declaring(declared))
			r.body.List[i] = &ast.AssignStmt{Lhs: []ast.Expr{used}, Tok: token.ASSIGN, TokPos: stmt.Pos(), Rhs: []ast.Expr{expr.X}}
		}
	}
}
