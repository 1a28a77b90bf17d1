package lower

import (
	"go/ast"
	"go/token"
	"go/types"
	"reflect"
	"slices"

	"golang.org/x/tools/go/ssa"
)

// step is an instruction and the place in the source that it comes from.
type step struct {
	instr ssa.Instruction
	pos   token.Pos
}

// maxWaiting keeps scheduling linear in the length of a large literal.
const maxWaiting = 512

// schedule orders a block's instructions as the Go compiler would. The language leaves it open whether a variable
// is read before or after a call in the same statement. SSA reads it before and the compiler after, and programs
// such as "return v, json.Unmarshal(data, &v)" rely on the compiler.
func (e *emitter) schedule(block *ssa.BasicBlock) []step {
	steps := e.foldLiterals(locate(block))
	// The reads left over from before a && or || follow the φ-node that holds its value.
	phis := slices.IndexFunc(steps, func(s step) bool { _, is := s.instr.(*ssa.Phi); return !is })
	steps = slices.Insert(steps, phis, e.carried[block]...)
	var ordered, waiting []step
	var need func(ssa.Instruction)
	need = func(instr ssa.Instruction) {
		for {
			i := slices.IndexFunc(waiting, func(s step) bool { return dependsOn(instr, s.instr) })
			if i < 0 {
				return
			}
			s := waiting[i]
			waiting = slices.Delete(waiting, i, i+1)
			need(s.instr)
			ordered = append(ordered, s)
		}
	}
	for _, s := range steps {
		if len(waiting) == maxWaiting {
			ordered, waiting = append(ordered, waiting...), nil
		}
		if isRead(s.instr) {
			waiting = append(waiting, s)
			continue
		}
		join := logicalJoin(s.instr)
		if (isOrdered(s.instr) || join != nil) && len(waiting) > 0 {
			within := e.statementAt(s.pos)
			if join != nil {
				within = e.statementAt(join.Instrs[0].Pos())
			}
			// Everything up to the last read from another statement stays where it was.
			n := len(waiting)
			for n > 0 && within != nil && e.statementAt(waiting[n-1].pos) == within {
				n--
			}
			ordered, waiting = append(ordered, waiting[:n]...), waiting[n:]
			need(s.instr)
			if join != nil {
				for _, instr := range onTheWay(join, waiting) {
					need(instr)
				}
				e.carried[join] = waiting
			}
		} else if !isScratch(s.instr) {
			ordered, waiting = append(ordered, waiting...), nil
		} else {
			need(s.instr)
		}
		ordered = append(ordered, s)
	}
	return ordered
}

// logicalJoin returns the block that has the value of the && or || which the instruction begins, or nil.
func logicalJoin(instr ssa.Instruction) *ssa.BasicBlock {
	if _, branches := instr.(*ssa.If); branches {
		for _, block := range instr.Block().Dominees() {
			if _, merges := block.Instrs[0].(*ssa.Phi); merges && block.Comment == "binop.done" {
				return block
			}
		}
	}
	return nil
}

// onTheWay returns the instructions that need one of the reads before the join.
func onTheWay(join *ssa.BasicBlock, reads []step) (early []ssa.Instruction) {
	for _, read := range reads {
		if v, ok := read.instr.(ssa.Value); ok {
			for _, use := range users(v) {
				if _, merges := use.(*ssa.Phi); merges || !join.Dominates(use.Block()) && !slices.ContainsFunc(reads, func(s step) bool { return s.instr == use }) {
					early = append(early, use)
				}
			}
		}
	}
	return early
}

// dependsOn reports whether instr uses the result of a read, the literal that it fills or the pointer that it checks.
func dependsOn(instr, read ssa.Instruction) bool {
	if store, ok := read.(*ssa.Store); ok {
		switch instr := instr.(type) {
		case *ssa.Slice:
			return literalAt(instr.X) == literalAt(store.Addr)
		case *ssa.UnOp:
			return literalAt(instr.X) == literalAt(store.Addr)
		}
		return false
	}
	value, _ := read.(ssa.Value)
	if check, ok := read.(*ssa.DebugRef); ok {
		value = check.X
	}
	return slices.ContainsFunc(instr.Operands(nil), func(operand *ssa.Value) bool { return *operand == value })
}

// literalAt returns the literal under construction that an address lies in, if nothing else can point to it.
func literalAt(address ssa.Value) ssa.Value {
	switch address := address.(type) {
	case *ssa.FieldAddr:
		return literalAt(address.X)
	case *ssa.IndexAddr:
		return literalAt(address.X)
	case *ssa.Alloc:
		if address.Comment == "slicelit" || address.Comment == "complit" && !address.Heap {
			return address
		}
	}
	return nil
}

// locate drops most debugging references, which serve to give a position to the instructions before them.
func locate(block *ssa.BasicBlock) []step {
	steps := make([]step, 0, len(block.Instrs))
	var next token.Pos
	for _, instr := range slices.Backward(block.Instrs) {
		if instr.Pos().IsValid() {
			next = instr.Pos()
		}
		if note, debug := instr.(*ssa.DebugRef); !debug || checksNil(note) {
			steps = append(steps, step{instr, next})
		}
	}
	slices.Reverse(steps)
	return steps
}

// checksNil reports whether the reference is all that SSA keeps of taking the address of *p, which must not be nil.
func checksNil(note *ssa.DebugRef) bool {
	_, indirect := note.Expr.(*ast.StarExpr)
	return indirect && note.IsAddr
}

// isRead reports whether the compiler leaves the instruction until the statement's calls have been made.
func isRead(instr ssa.Instruction) bool {
	switch instr := instr.(type) {
	case *ssa.UnOp:
		return instr.Op != token.ARROW
	case *ssa.BinOp, *ssa.FieldAddr, *ssa.IndexAddr, *ssa.Field, *ssa.Index, *ssa.ChangeType, *ssa.MakeInterface, *ssa.DebugRef:
		return true
	case *ssa.Store:
		return literalAt(instr.Addr) != nil
	case *ssa.Slice:
		return literalAt(instr.X) != nil
	case *ssa.Lookup:
		return !instr.CommaOk
	case *ssa.Convert:
		return isNumeric(instr.Type()) && isNumeric(instr.X.Type())
	}
	return false
}

// isOrdered reports whether the language orders the instruction from left to right.
func isOrdered(instr ssa.Instruction) bool {
	switch instr.(type) {
	case *ssa.Call, *ssa.UnOp:
		return true
	}
	return false
}

// isScratch reports whether the instruction changes nothing that a waiting read could see.
func isScratch(instr ssa.Instruction) bool {
	switch instr := instr.(type) {
	case *ssa.Alloc:
		return instr.Heap || literalAt(instr) != nil
	case *ssa.Store:
		element, ok := instr.Addr.(*ssa.IndexAddr)
		if !ok {
			return false
		}
		array, ok := element.X.(*ssa.Alloc)
		return ok && array.Comment == "varargs"
	case *ssa.Slice, *ssa.Extract, *ssa.MakeClosure, *ssa.MakeMap, *ssa.Convert, *ssa.ChangeInterface:
		return true
	}
	return false
}

// stretch is the length of source for which statementAt searches one list.
const stretch = 128

// statementAt returns the innermost statement that contains pos.
func (e *emitter) statementAt(pos token.Pos) ast.Node {
	if e.statements == nil && e.fn.Syntax() != nil {
		e.statements = map[token.Pos][]ast.Node{}
		for n := range ast.Preorder(e.fn.Syntax()) {
			switch n.(type) {
			case *ast.BlockStmt:
				// A cell's own have no extent.
			case ast.Stmt, *ast.ValueSpec:
				for at := n.Pos() / stretch; n.Pos().IsValid() && at <= n.End()/stretch; at++ {
					e.statements[at] = append(e.statements[at], n)
				}
			}
		}
	}
	for _, n := range slices.Backward(e.statements[pos/stretch]) {
		if n.Pos() <= pos && pos < n.End() {
			return n
		}
	}
	return nil
}

// isUnevaluated reports whether v loads an array of which a range wants only the length. Go does not evaluate that
// unless it contains a call or a receive, so a nil pointer on the way is harmless.
func (e *emitter) isUnevaluated(v *ssa.UnOp) bool {
	if e.typeOf(v).Kind() != reflect.Array || len(users(v)) > 0 {
		return false
	}
	loop, ok := e.statementAt(e.pos).(*ast.RangeStmt)
	if !ok {
		return false
	}
	for n := range ast.Preorder(loop.X) {
		_, isCall := n.(*ast.CallExpr)
		if unary, ok := n.(*ast.UnaryExpr); isCall || ok && unary.Op == token.ARROW {
			return false
		}
	}
	return true
}

func isNumeric(t types.Type) bool {
	basic, ok := t.Underlying().(*types.Basic)
	return ok && basic.Info()&types.IsNumeric != 0
}
