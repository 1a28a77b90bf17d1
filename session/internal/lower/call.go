package lower

import (
	"fmt"
	"go/types"
	"reflect"

	"golang.org/x/tools/go/ssa"

	"github.com/sluice/sluice/internal/goruntime"
	"github.com/sluice/sluice/session/internal/rt"
	"github.com/sluice/sluice/session/internal/rtype"
)

func (e *emitter) resultsOf(call *ssa.CallCommon) (shapes []reflect.Type) {
	for v := range call.Signature().Results().Variables() {
		shapes = append(shapes, rtype.Shape(e.linker.Type(v.Type())))
	}
	return shapes
}

func (e *emitter) callInstruction(v *ssa.Call) {
	call := v.Common()
	if builtin, ok := call.Value.(*ssa.Builtin); ok {
		e.define(v, e.builtin(builtin.Name(), v))
		return
	}
	var results []operand
	for _, shape := range e.resultsOf(call) {
		results = append(results, e.register(shape))
	}
	e.define(v, results)
	e.track()
	if e.native != nil && e.callDirectly(call, results) {
		return
	}
	if fn, ok := call.Value.(*ssa.Function); ok && !call.IsInvoke() {
		if e.callNamed(e.linker.Function(fn), results, call.Args) {
			return
		}
	}
	fn, args := e.callee(call)
	e.guardStack()
	e.callValue(fn, results, args)
	if !call.IsInvoke() || !isLocking(call.Method) {
		e.poll()
	}
}

func (e *emitter) callValue(fn operand, results, args []operand) {
	if signature := signatureOf(results, args); e.native != nil {
		e.callSymbol(fmt.Sprintf("asFunc[%s](%s)", e.typeName(signature), fn), results, args)
	} else {
		e.callSymbol(fmt.Sprintf("(%s)", e.through(fn, signature)), results, args)
	}
}

// isLocking reports whether the method may have taken a lock, whose release must get its chance to be deferred.
func isLocking(method *types.Func) bool { return method.Name() == "Lock" || method.Name() == "RLock" }

// callNamed calls a compiled or a declared function, and reports whether it was one.
func (e *emitter) callNamed(callee Callee, results []operand, values []ssa.Value) bool {
	if callee.Literal != nil || callee.Declared != nil && e.native != nil {
		return false
	}
	args := e.valuesOf(values)
	switch signature := signatureOf(results, args); {
	case callee.Declared != nil:
		e.callSymbol(e.symbol(callee.Declared, Symbol{Ref: callee.Declared, Bind: func(ref any) reflect.Value {
			return goruntime.FromWord(signature, goruntime.MakeFunc(signature, ref.(*rt.Slot)))
		}}), results, args)
	case callee.Inline != "" && e.native != nil:
		e.callSymbol(callee.Inline, results, args)
	default:
		fn, substituted := rt.Safe(callee.Compiled)
		if !substituted {
			// It may call back.
			e.guardStack()
		}
		e.callSymbol(e.helper(fn, signature), results, args)
		if !substituted {
			e.poll()
		}
	}
	return true
}

// callee returns a call's function as a value, and its arguments.
func (e *emitter) callee(call *ssa.CallCommon) (fn operand, args []operand) {
	if !call.IsInvoke() {
		return e.value(call.Value), e.valuesOf(call.Args)
	}
	receiver, iface := e.value(call.Value), e.typeOf(call.Value)
	method := rtype.Method{Name: call.Method.Name(), Type: e.linker.Type(call.Method.Signature())}
	if !call.Method.Exported() {
		method.PkgPath = call.Method.Pkg().Path()
	}
	if concrete := iface; concrete.Kind() != reflect.Interface {
		iface = rtype.InterfaceOf([]rtype.Method{method})
		receiver = e.box(receiver, concrete, iface)
	}
	index := 0
	for iface.Method(index).Name != method.Name || iface.Method(index).PkgPath != method.PkgPath {
		index++
	}
	receiver = e.variable(receiver)
	if e.native != nil && !rt.MaySubstitute(method.Name) {
		fn = e.offset(receiver.field("Tab"), e.integer(1), goruntime.TabOffset(index))
	} else {
		fn = e.get(rtype.PointerShape, rt.MethodOf, receiver, e.integer(index))
	}
	return fn, append([]operand{receiver.field("Data")}, e.valuesOf(call.Args)...)
}

func (e *emitter) functionValue(v *ssa.Function) operand {
	callee := e.linker.Function(v)
	e.built(callee)
	switch {
	case callee.Declared != nil:
		result := e.register(rtype.PointerShape)
		e.callSymbol(e.symbol(nil, Symbol{Ref: callee.Declared, Bind: func(ref any) reflect.Value {
			return reflect.ValueOf(ref.(*rt.Slot).Func)
		}}), []operand{result}, nil)
		return result
	case callee.Literal != nil:
		return e.compute(rtype.PointerShape, "%s", e.symbol(nil, Symbol{Ref: callee.Literal, Bind: func(ref any) reflect.Value {
			return reflect.ValueOf((&rt.Closure{Code: ref.(*rt.Code)}).Func())
		}}))
	default:
		fn, _ := rt.Safe(callee.Compiled)
		return e.pointer(fn)
	}
}

func (e *emitter) closure(v *ssa.MakeClosure) operand {
	callee, captured := e.linker.Function(v.Fn.(*ssa.Function)), e.valuesOf(v.Bindings)
	if built := e.built(callee); built != nil && HasValue(shapesOf(captured)) {
		return e.nativeClosure(v, built, captured)
	}
	results := []operand{e.register(rtype.PointerShape)}
	signature, code := signatureOf(results, captured), callee.Literal
	e.callSymbol(e.symbol(nil, Symbol{Ref: code, Bind: func(ref any) reflect.Value {
		return reflect.MakeFunc(signature, func(free []reflect.Value) []reflect.Value {
			return []reflect.Value{reflect.ValueOf((&rt.Closure{Code: ref.(*rt.Code), Free: free}).Func())}
		})
	}}), results, captured)
	return results[0]
}

func (e *emitter) deferInstruction(instr *ssa.Defer) {
	if e.goDefers {
		e.nativeDefer(instr.Common())
		return
	}
	owner := frame
	if instr.DeferStack != nil {
		// The body of a range over a function defers to the function around the loop.
		owner = e.value(instr.DeferStack)
	}
	e.postpone(rt.Defer, owner, instr.Common())
}

// postpone evaluates the call of a go or defer statement and hands it to schedule.
func (e *emitter) postpone(schedule func(*rt.Frame, rt.Pending), owner operand, call *ssa.CallCommon) {
	e.track()
	fn, args, signature := e.pending(call)
	e.callUntyped(func(all []reflect.Value) []reflect.Value {
		schedule((*rt.Frame)(all[0].UnsafePointer()), rt.Pending{Function: all[1].UnsafePointer(), Signature: signature, Args: all[2:]})
		return nil
	}, nil, append([]operand{owner, fn}, args...)...)
}

// pending evaluates a call that is to be made later.
func (e *emitter) pending(call *ssa.CallCommon) (fn operand, args []operand, signature reflect.Type) {
	var results []reflect.Type
	if builtin, ok := call.Value.(*ssa.Builtin); ok {
		var helper any
		helper, args, results = e.effect(builtin.Name(), call.Args, e.boxed)
		fn = e.pointer(goruntime.Word(helper))
	} else {
		fn, args = e.callee(call)
		results = e.resultsOf(call)
	}
	return fn, args, reflect.FuncOf(shapesOf(args), results, false)
}
