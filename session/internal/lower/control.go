package lower

import (
	"go/token"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/sluice/sluice/session/internal/reify"
	"github.com/sluice/sluice/session/internal/rt"
)

func (e *emitter) block(block *ssa.BasicBlock) {
	if len(block.Preds) > 0 {
		e.emit("b%d:", block.Index)
	}
	e.current, e.line = block, 0
	steps := e.schedule(block)
	if head := e.loops.heads[block]; head != nil {
		if i := slices.IndexFunc(steps, func(s step) bool { _, merges := s.instr.(*ssa.Phi); return !merges && s.pos.IsValid() }); i >= 0 {
			e.pos = steps[i].pos
		}
		e.loopHead(head)
	}
	for len(steps) > 0 {
		if steps[0].pos.IsValid() {
			e.pos = steps[0].pos
		}
		taken := 0
		if e.native != nil {
			taken = e.nativeSteps(steps)
		}
		if taken == 0 {
			e.instruction(steps[0].instr)
		}
		steps = steps[max(1, taken):]
	}
}

func (e *emitter) instruction(instr ssa.Instruction) {
	switch instr := instr.(type) {
	case *ssa.Phi:
	case *literalRun:
		e.literal(instr)
	case *ssa.DebugRef:
		e.checkNil(instr.X)
	case *ssa.Jump:
		e.jump(instr.Block(), 0)
	case *ssa.If:
		e.branch(instr)
	case *ssa.Return:
		e.leave(instr)
	case *ssa.Panic:
		e.raise(instr)
	case *ssa.RunDefers:
		if !e.goDefers {
			e.track()
			e.call(rt.RunDeferred, nil, frame)
		}
	case *ssa.Call:
		e.callInstruction(instr)
	case *ssa.Defer:
		e.deferInstruction(instr)
	case *ssa.Go:
		e.postpone(rt.Go, frame, instr.Common())
	case *ssa.Alloc:
		e.alloc(instr)
	case *ssa.FieldAddr:
		e.fieldAddress(instr)
	case *ssa.IndexAddr:
		e.indexAddress(instr)
	case *ssa.Store:
		e.store(instr)
	case *ssa.MapUpdate:
		e.track()
		e.call(rt.Map{Type: e.typeOf(instr.Map)}.Update, nil,
			e.value(instr.Map), e.address(e.value(instr.Key)), e.address(e.value(instr.Value)))
	case *ssa.Send:
		e.track()
		e.call(rt.ChanOf(e.typeOf(instr.Chan)).Send, nil, frame, e.value(instr.Chan), e.address(e.value(instr.X)))
	case ssa.Value:
		e.define(instr, e.expression(instr))
	}
}

// iteratorFaults holds Go's words for the panics that SSA adds to a range over a function, by the name of the block.
var iteratorFaults = map[string]string{
	"yield-invalid":         "range function continued iteration after function for loop body returned false",
	"rangefunc.resume.busy": "range function recovered a loop body panic and did not resume panicking",
}

func (e *emitter) raise(instr *ssa.Panic) {
	e.track()
	if message, ok := iteratorFaults[instr.Block().Comment]; ok {
		e.call(func() { rt.RuntimePanic(message) }, nil)
	} else {
		e.call(rt.Panic, nil, e.value(instr.X))
	}
	e.emit("return")
}

func (e *emitter) leave(instr *ssa.Return) {
	if e.goDefers {
		e.emit("returning = true\nreturn")
		return
	}
	runsDefers := slices.ContainsFunc(instr.Block().Instrs, func(instr ssa.Instruction) bool {
		_, ok := instr.(*ssa.RunDefers)
		return ok
	})
	if e.fn.Recover != nil && instr.Block() != e.fn.Recover && !runsDefers {
		// SSA overlooks the deferred calls of a function that defers only in the body of a range over a function.
		// They may change the results, which its block for recovering reads afresh.
		e.track()
		e.call(rt.RunDeferred, nil, frame)
		e.block(e.fn.Recover)
		return
	}
	// yaegi overflows its stack on a return that has two predecessors.
	e.emit("{\n}\nreturn %s", list(e.valuesOf(instr.Results)))
}

// define records the results of an instruction.
func (e *emitter) define(v ssa.Value, results []operand) {
	if len(results) == 1 {
		e.values[v] = results[0]
	}
	e.tuples[v] = results
}

func (e *emitter) expression(v ssa.Value) []operand {
	one := func(o operand) []operand { return []operand{o} }
	switch v := v.(type) {
	case *ssa.BinOp:
		return one(e.binary(v))
	case *ssa.UnOp:
		if v.Op == token.ARROW {
			return e.receive(v)
		}
		return one(e.unary(v))
	case *ssa.Extract:
		return one(e.tuples[v.Tuple][v.Index])
	case *ssa.Field:
		return one(e.compute(e.shapeOf(v), "%s.F%d", e.variable(e.value(v.X)), e.fieldIndex(v.X.Type(), v.Field)))
	case *ssa.Index:
		return one(e.element(v))
	case *ssa.Slice:
		return one(e.slice(v))
	case *ssa.ChangeType, *ssa.Convert, *ssa.MultiConvert, *ssa.ChangeInterface, *ssa.MakeInterface, *ssa.SliceToArrayPointer:
		x := *v.(ssa.Instruction).Operands(nil)[0]
		return one(e.convert(e.value(x), e.typeOf(x), e.typeOf(v)))
	case *ssa.TypeAssert:
		return e.assert(v)
	case *ssa.MakeClosure:
		return one(e.closure(v))
	case *ssa.MakeSlice, *ssa.MakeMap, *ssa.MakeChan:
		return one(e.make(v))
	case *ssa.Lookup:
		return e.lookup(v)
	case *ssa.Range:
		return e.beginRange(v)
	case *ssa.Next:
		return e.next(v)
	case *ssa.Select:
		return e.selectStatement(v)
	}
	reify.Refuse("cells cannot run %s", v)
	return nil
}

func (e *emitter) branch(instr *ssa.If) {
	e.emit("if %s {", e.variable(e.value(instr.Cond)))
	e.jump(instr.Block(), 0)
	e.emit("}")
	e.jump(instr.Block(), 1)
}

// jump takes an edge: native code polls if that closes a loop. It sets the target's φ-nodes all at once.
func (e *emitter) jump(from *ssa.BasicBlock, successor int) {
	to := from.Succs[successor]
	if e.native != nil && e.loops.closes(from, to) {
		e.poll()
	}
	edge := slices.Index(to.Preds, from)
	var targets, sources []operand
	for _, instr := range to.Instrs {
		if phi, ok := instr.(*ssa.Phi); ok {
			if target, source := e.value(phi), e.value(phi.Edges[edge]); target.text != source.text {
				targets, sources = append(targets, target), append(sources, source)
			}
		}
	}
	for i, source := range sources {
		if slices.ContainsFunc(targets[:i], func(target operand) bool { return target.text == source.text }) {
			sources[i] = e.compute(source.shape, "%s", source)
		}
	}
	for i, target := range targets {
		e.emit("%s = %s", target, sources[i])
	}
	e.emit("goto b%d", to.Index)
}

// users returns the instructions that use v.
func users(v ssa.Value) []ssa.Instruction {
	return slices.DeleteFunc(slices.Clone(*v.Referrers()), func(instr ssa.Instruction) bool {
		_, debug := instr.(*ssa.DebugRef)
		return debug
	})
}
