package lower

import (
	"cmp"
	"maps"
	"slices"

	"golang.org/x/tools/go/ssa"
)

// loops describes where a function's control flow turns back.
type loops struct {
	heads map[*ssa.BasicBlock]*head
	// ordered lists the heads so that each follows those around it.
	ordered []*head
	inside  map[*ssa.BasicBlock]bool
}

// head is a block at which a loop begins, and at which native code can take over from the interpreter.
type head struct {
	block *ssa.BasicBlock
	// ends are the blocks that jump back to it.
	ends []*ssa.BasicBlock
	// outer is the head of the enclosing loop, if any.
	outer *head
	// live lists the values that are set by the time it is reached, and may be used afterwards.
	live []ssa.Value
}

func (l *loops) closes(from, to *ssa.BasicBlock) bool {
	return l.heads[to] != nil && slices.Contains(l.heads[to].ends, from)
}

func findLoops(fn *ssa.Function) *loops {
	l := &loops{heads: map[*ssa.BasicBlock]*head{}, inside: map[*ssa.BasicBlock]bool{}}
	const open, closed = 1, 2
	state := make([]byte, len(fn.Blocks))
	var visit func(*ssa.BasicBlock)
	visit = func(block *ssa.BasicBlock) {
		state[block.Index] = open
		for _, next := range block.Succs {
			switch state[next.Index] {
			case open:
				l.heads[next] = cmp.Or(l.heads[next], &head{block: next})
				l.heads[next].ends = append(l.heads[next].ends, block)
			case 0:
				visit(next)
			}
		}
		state[block.Index] = closed
	}
	if visit(fn.Blocks[0]); len(l.heads) == 0 {
		return l
	}
	for _, block := range fn.DomPreorder() {
		if h := l.heads[block]; h != nil {
			l.ordered = append(l.ordered, h)
			l.nestWithin(h)
		}
	}
	l.findLive(fn)
	return l
}

// nestWithin makes h the outer head of those in its loop. A loop that goto enters in the middle may have none.
func (l *loops) nestWithin(h *head) {
	seen := map[*ssa.BasicBlock]bool{h.block: true}
	for pending := slices.Clone(h.ends); len(pending) > 0; {
		block := pending[len(pending)-1]
		if pending = pending[:len(pending)-1]; seen[block] || !h.block.Dominates(block) {
			continue
		}
		if seen[block] = true; l.heads[block] != nil {
			l.heads[block].outer = h
		}
		pending = append(pending, block.Preds...)
	}
	maps.Copy(l.inside, seen)
}

// findLive walks back from each use of each value to its definition.
func (l *loops) findLive(fn *ssa.Function) {
	reached := make([]ssa.Value, len(fn.Blocks))
	var pending []*ssa.BasicBlock
	trace := func(v ssa.Value, home *ssa.BasicBlock) {
		for _, use := range *v.Referrers() {
			switch use := use.(type) {
			case *ssa.DebugRef:
				if checksNil(use) {
					pending = append(pending, use.Block())
				}
			case *ssa.Phi:
				for i, edge := range use.Edges {
					if edge == v {
						pending = append(pending, use.Block().Preds[i])
					}
				}
			default:
				pending = append(pending, use.Block())
			}
		}
		for len(pending) > 0 {
			block := pending[len(pending)-1]
			if pending = pending[:len(pending)-1]; block != home && reached[block.Index] != v {
				if reached[block.Index] = v; l.heads[block] != nil {
					l.heads[block].live = append(l.heads[block].live, v)
				}
				pending = append(pending, block.Preds...)
			}
		}
	}
	for _, v := range fn.FreeVars {
		trace(v, nil)
	}
	for _, v := range fn.Params {
		trace(v, nil)
	}
	for _, block := range fn.Blocks {
		for _, instr := range block.Instrs {
			if phi, ok := instr.(*ssa.Phi); ok && l.heads[block] != nil {
				l.heads[block].live = append(l.heads[block].live, phi)
			}
			if v, ok := instr.(ssa.Value); ok {
				trace(v, block)
			}
		}
	}
}

// follows reports whether a value that is live at some head within h's loop is set by the time h is reached.
func (h *head) follows(v ssa.Value) bool {
	instr, ok := v.(ssa.Instruction)
	if !ok {
		return true
	}
	if _, merges := v.(*ssa.Phi); instr.Block() == h.block {
		return merges
	}
	return instr.Block().Dominates(h.block)
}
