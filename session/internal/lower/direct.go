package lower

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/sluice/sluice/internal/goruntime"
	"github.com/sluice/sluice/session/internal/check"
	"github.com/sluice/sluice/session/internal/rt"
	"github.com/sluice/sluice/session/internal/rtype"
)

// This file has native code's calls, closures and deferred calls.

// built returns the callee as a function of the same module, or nil if native code cannot call it directly.
func (e *emitter) built(callee Callee) *Built {
	switch {
	case e.native == nil:
	case callee.Declared != nil:
		return e.native.Callee(callee.Declared)
	case callee.Literal != nil:
		return e.native.Callee(callee.Literal)
	}
	return nil
}

// target returns the function of the module that a call is known to reach, and the variables that it captures.
func (e *emitter) target(call *ssa.CallCommon) (built *Built, captured []ssa.Value) {
	fn := call.StaticCallee()
	if closure, ok := call.Value.(*ssa.MakeClosure); ok {
		// The interpreter hands over a closure, and not what it captured.
		if captured = closure.Bindings; e.resuming || check.IsWrapper(fn) {
			return nil, nil
		}
	}
	if fn == nil || call.IsInvoke() {
		return nil, nil
	}
	return e.built(e.linker.Function(fn)), captured
}

func (e *emitter) symbolsOf(built *Built) operand {
	if built.Name == e.native.Name {
		return operand{text: "x"}
	}
	return operand{text: fmt.Sprintf("(*%sX)(%s)", built.Name, e.symbol(built.Name, built.Symbols))}
}

func (e *emitter) callDirectly(call *ssa.CallCommon, results []operand) bool {
	built, captured := e.target(call)
	// A method that recovers may have been deferred by way of a wrapper, and must then get a frame.
	if built == nil || built.Recovers && check.IsWrapper(e.fn) {
		return false
	}
	if built.Replaced != nil || built.Inline == nil || !isLeaf(*built.Inline) {
		e.guardStack()
	}
	args := e.valuesOf(slices.Concat(captured, call.Args))
	if built.Replaced != nil {
		e.emit("if *%s {", e.fixed(built.Replaced, reflect.ValueOf(built.Replaced)))
		e.callValue(e.value(call.Value), results, args)
		e.emit("} else {")
		defer e.emit("}")
	}
	args = append([]operand{e.symbolsOf(built), frame}, args...)
	switch {
	case built.Name == e.native.Name:
		e.callSymbol(selfMark, results, args)
	case built.Inline != nil && *built.Inline != "" && (e.loops.inside[e.current] || len(e.fn.Blocks) <= maxInliningBlocks):
		// The compiler inlines a literal that is called once even if it is too large to inline as a function.
		if e.body.WriteString(e.lineMark(e.pos)); len(results) > 0 {
			e.body.WriteString(list(results) + " = ")
		}
		e.body.WriteString(*built.Inline)
		e.emit("}(%s)", list(args))
	default:
		e.callSymbol(built.Name, results, args)
	}
	return true
}

const (
	// maxInlined is the number of lines of a function that is copied to where it is called: in a loop, or in a function
	// of up to maxInliningBlocks, which may be copied in turn.
	maxInlined        = 80
	maxInliningBlocks = 4
	// selfMark stands for the function itself as a callee, until it is known whether that is small.
	selfMark = Own + "self"
)

// withSelf replaces each selfMark with the given literal or else the function's name.
func (e *emitter) withSelf(body, inline string) string {
	if inline == "" {
		return strings.ReplaceAll(body, selfMark, e.native.Name)
	}
	var text strings.Builder
	mark := ""
	for line := range strings.Lines(body) {
		if strings.HasPrefix(line, "//line ") {
			mark = line
		}
		text.WriteString(strings.Replace(line, selfMark, inline+mark+"}", 1))
	}
	return text.String()
}

// isLeaf reports whether an inlined function has no use for its frame, and so calls nothing that could come back.
func isLeaf(inline string) bool {
	_, body, _ := strings.Cut(inline, "\n")
	return inline != "" && !usesFrame.MatchString(body)
}

// guardStack precedes a call that may come back to the function. One test serves all the calls that it dominates.
func (e *emitter) guardStack() {
	if e.native == nil || slices.ContainsFunc(e.guarded, func(block *ssa.BasicBlock) bool { return block.Dominates(e.current) }) {
		return
	}
	e.guarded = append(e.guarded[max(0, len(e.guarded)-8):], e.current)
	e.emit("if *fr.Stop != 0 || overflows(fr) { x.Check(fr) }")
}

// nativeClosure makes nothing for a closure that is only called or deferred directly.
func (e *emitter) nativeClosure(v *ssa.MakeClosure, built *Built, captured []operand) operand {
	needed := slices.ContainsFunc(users(v), func(use ssa.Instruction) bool {
		call, ok := use.(ssa.CallInstruction)
		_, called := use.(*ssa.Call)
		_, deferred := use.(*ssa.Defer)
		if !ok || !called && (!deferred || !e.goDefers) || slices.Contains(call.Common().Args, ssa.Value(v)) {
			return true
		}
		direct, _ := e.target(call.Common())
		return direct == nil
	})
	if !needed && !e.resuming {
		return operand{}
	}
	return e.compute(rtype.PointerShape, "%[1]sValue(%[1]sFree{%s, %s})", built.Name, e.symbolsOf(built), list(captured))
}

// nativeRecover asks package rt only if the frame was made for this call. No other can be a deferred one.
func (e *emitter) nativeRecover() operand {
	result := e.compute(rtype.IfaceShape, "Iface{}")
	e.emit("if own {")
	e.call(rt.Recover, []operand{result}, frame)
	e.emit("}")
	return result
}

// nativeDefer makes the call at once while the function is returning, and otherwise has package rt make it.
func (e *emitter) nativeDefer(call *ssa.CallCommon) {
	unwinding := operand{text: "unwinding", shape: rtype.PointerShape}
	leading := []operand{unwinding, frame, {text: "asIface(recover())", shape: rtype.IfaceShape}}
	var plain, unwind string
	e.emit("{")
	if built, captured := e.target(call); built != nil && call.StaticCallee().Parent() != nil {
		plain = fmt.Sprintf("%s(%s, fr, %s)", built.Name, e.symbolsOf(built), list(e.saved(e.valuesOf(slices.Concat(captured, call.Args)))))
		thunk := operand{text: fmt.Sprintf("hide(word(func(fr *Frame) { fr.Own = %t; %s }))", built.Recovers, plain), shape: rtype.PointerShape}
		args := append(leading, thunk)
		unwind = fmt.Sprintf("%s(%s)", e.helper(goruntime.Word(rt.UnwindDirect), signatureOf(leading[:1], args)), list(args))
	} else {
		fn, args, signature := e.pending(call)
		saved := e.saved(append([]operand{fn}, args...))
		plain = fmt.Sprintf("asFunc[%s](%s)(%s)", e.typeName(signature), saved[0], list(saved[1:]))
		args = append(leading, saved...)
		unwind = fmt.Sprintf("%s(%s)", e.fixed(nil, reflect.MakeFunc(signatureOf(leading[:1], args), unwinder(signature))), list(args))
	}
	e.body.WriteString(e.unplaced("defer func() { if returning { returning = false; %s; returning = true } else { unwinding = %s } }()\n}\n", plain, unwind))
}

// saved declares copies for a deferred function to capture.
func (e *emitter) saved(operands []operand) []operand {
	copies := make([]operand, len(operands))
	for i, o := range operands {
		copies[i] = operand{text: fmt.Sprint("a", i), shape: o.shape}
		e.emit("%s := %s", copies[i], o)
	}
	return copies
}

// unwinder returns rt.Unwind for a function with the given signature, which follows the other arguments with its own.
func unwinder(signature reflect.Type) func([]reflect.Value) []reflect.Value {
	return func(all []reflect.Value) []reflect.Value {
		call := rt.Pending{Function: all[3].UnsafePointer(), Signature: signature, Args: all[4:]}
		u := rt.Unwind((*rt.Unwinding)(all[0].UnsafePointer()), (*rt.Frame)(all[1].UnsafePointer()), *(*any)(rtype.Spill(all[2])), call)
		return []reflect.Value{reflect.ValueOf(goruntime.Word(u))}
	}
}
