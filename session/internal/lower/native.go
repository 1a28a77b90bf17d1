package lower

import (
	"fmt"
	"go/token"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/sluice/sluice/session/internal/rt"
	"github.com/sluice/sluice/session/internal/rtype"
)

// Target asks for the subset as the Go compiler is to read it. It is the same code with the same helpers, except that
// functions call each other directly and that the compiler is trusted with slices and simple maps.
//
// The source needs the declarations of package native around it. It declares the function Name, whose first
// parameters are the symbols and a frame, and NameValue, which makes a function value of it.
type Target struct {
	Name string
	// Direct returns the name of the function that a reference stands for, unless it needs a frame of its own.
	Direct func(ref any) (name string, ok bool)
	// Line returns the line of rt.NativeFile by which tracebacks will find a position.
	Line func(token.Pos) int
	// Task says that the function runs for the engine, which never writes a captured map or takes a function from it.
	Task bool
	// Portable says that a closure which the function makes may be sent to another process.
	Portable bool
}

// NeedsFrame reports whether fn defers or recovers, and so must be called through package rt.
func NeedsFrame(fn *ssa.Function) bool {
	return fn.Recover != nil || anyInstruction(fn, func(instr ssa.Instruction) bool {
		call, ok := instr.(ssa.CallInstruction)
		if !ok {
			return false
		}
		_, deferred := instr.(*ssa.Defer)
		builtin, _ := call.Common().Value.(*ssa.Builtin)
		return deferred || builtin != nil && (builtin.Name() == "recover" || builtin.Name() == "ssa:deferstack")
	})
}

func anyInstruction(fn *ssa.Function, holds func(ssa.Instruction) bool) bool {
	return slices.ContainsFunc(fn.Blocks, func(block *ssa.BasicBlock) bool { return slices.ContainsFunc(block.Instrs, holds) })
}

var nativeNames = strings.NewReplacer(frame.shape.String(), "*Frame", rtype.IfaceShape.String(), "Iface")

// TypeName spells a shape in native source.
func TypeName(shape reflect.Type) string { return "(" + nativeNames.Replace(shape.String()) + ")" }

// literal spells a constant for the compiler to optimise with, or returns "".
func literal(v reflect.Value) string {
	switch name := TypeName(v.Type()); {
	case v.Kind() == reflect.String:
		return "string(" + strconv.Quote(v.String()) + ")"
	case v.CanInt(), v.CanUint(), v.Kind() == reflect.Bool:
		return fmt.Sprintf("%s(%v)", name, v)
	case v.CanFloat():
		return fmt.Sprintf("%s(%x)", name, v.Float())
	case v.IsZero():
		return fmt.Sprintf("(*new(%s))", name)
	}
	return ""
}

func (e *emitter) nativeSource(parameters, results []string) string {
	var text strings.Builder
	name, free := e.native.Name, parameters[1:1+len(e.fn.FreeVars)]
	signature := fmt.Sprintf("(%s) (%s)", strings.Join(parameters[1+len(free):], ", "), strings.Join(results, ", "))
	call := name + "(x, x.Frame()"
	for i := range parameters[1:] {
		call += fmt.Sprint(", p", i+1)
	}
	if call += ")"; len(results) > 0 {
		call = "return " + call
	}
	e.markLine(&text, token.NoPos)
	fmt.Fprintf(&text, "func %sValue(x *X, %s) unsafe.Pointer { f := func%s { %s }; return *(*unsafe.Pointer)(unsafe.Pointer(&f)) }\n",
		name, strings.Join(free, ", "), signature, call)
	e.markLine(&text, token.NoPos)
	fmt.Fprintf(&text, "func %s(x *X, %s) (%s) { ", name, strings.Join(parameters, ", "), strings.Join(results, ", "))
	for _, register := range e.registers {
		fmt.Fprintf(&text, "var %s; _ = %s; ", register, register[:strings.IndexByte(register, ' ')])
	}
	if e.recurses {
		text.WriteString("if *fr.Stop != 0 || overflows(fr) { x.Check(fr) }")
	}
	return text.String() + "\n" + e.body.String() + "}\n"
}

func (e *emitter) markLine(text *strings.Builder, pos token.Pos) {
	fmt.Fprintf(text, "//line %s:%d\n", rt.NativeFile, e.native.Line(pos))
}

// nativeInstruction emits the instructions that the compiler does better than a helper, and reports whether it did.
func (e *emitter) nativeInstruction(instr ssa.Instruction) bool {
	var results []operand
	switch v := instr.(type) {
	case *ssa.BinOp:
		if shape := e.shapeOf(v); v.Op == token.MUL && isFloat(shape) {
			// The conversion forbids fusing with an addition, which the interpreter does not do.
			results = append(results, e.compute(shape, "%s(%s * %s)", shape.Name(), e.variable(e.value(v.X)), e.value(v.Y)))
		}
	case *ssa.Call:
		results = e.nativeBuiltin(v)
	case *ssa.Slice:
		results = e.nativeSlice(v)
	case *ssa.MakeSlice:
		if t := e.typeOf(v); !rtype.Opaque(t) {
			length, capacity := e.variable(e.index(v.Len)), e.variable(e.index(v.Cap))
			e.unlikely(fmt.Sprintf("%s > %d", capacity, 1<<20/max(1, t.Elem().Size())), func() {
				e.call(rt.CheckMake, nil, length, capacity)
				e.call(rt.CheckAllocation, nil, capacity, e.constantOf(reflect.ValueOf(t.Elem().Size())))
			})
			results = append(results, e.compute(e.shapeOf(v), "make(%s, %s, %s)", e.typeName(e.shapeOf(v)), length, capacity))
		}
	case *ssa.Lookup:
		results = e.nativeLookup(v)
	case *ssa.MapUpdate:
		return e.nativeUpdate(v)
	}
	if results != nil {
		e.define(instr.(ssa.Value), results)
	}
	return results != nil
}

func (e *emitter) nativeBuiltin(v *ssa.Call) []operand {
	builtin, ok := v.Call.Value.(*ssa.Builtin)
	if !ok {
		return nil
	}
	switch name := builtin.Name(); {
	case name == "min" || name == "max" || name == "real" || name == "imag" || name == "complex":
	case name == "copy" && !rtype.Opaque(e.typeOf(v.Call.Args[0])):
	case name == "append" && !rtype.Opaque(e.typeOf(v)):
		return []operand{e.compute(e.shapeOf(v), "append(%s...)", list(e.valuesOf(v.Call.Args)))}
	default:
		return nil
	}
	return []operand{e.compute(e.shapeOf(v), "%s(%s)", builtin.Name(), list(e.valuesOf(v.Call.Args)))}
}

func (e *emitter) nativeSlice(v *ssa.Slice) []operand {
	t, bounds := e.typeOf(v), []ssa.Value{v.Low, v.High}
	if t.Kind() == reflect.Slice && rtype.Opaque(t) {
		return nil
	}
	x := e.variable(e.value(v.X)).text
	if array := e.typeOf(v.X); array.Kind() == reflect.Pointer {
		if allocation, ok := v.X.(*ssa.Alloc); ok && allocation.Comment == "makeslice" {
			e.call(rt.CheckMake, nil, e.index(v.High), e.integer(array.Elem().Len()))
		}
		x = e.through(e.value(v.X), rtype.Shape(array.Elem())).selector
	}
	if v.Max != nil {
		bounds = append(bounds, v.Max)
	}
	texts := make([]string, len(bounds))
	for i, bound := range bounds {
		if bound != nil {
			texts[i] = e.variable(e.value(bound)).text
		}
	}
	return []operand{e.compute(rtype.Shape(t), "%s[%s]", x, strings.Join(texts, ":"))}
}

// nativeEntry returns m[key] if the key's shape hashes as its type does, which is not so for a struct.
func (e *emitter) nativeEntry(m, key ssa.Value) (entry string, ok bool) {
	t := e.typeOf(m)
	if !isInteger(t.Key()) && t.Key().Kind() != reflect.String {
		return "", false
	}
	return fmt.Sprintf("asMap[%s, %s](%s)[%s]",
		e.typeName(rtype.Shape(t.Key())), e.typeName(rtype.Shape(t.Elem())), e.value(m), e.value(key)), true
}

func (e *emitter) nativeLookup(v *ssa.Lookup) []operand {
	entry, ok := e.nativeEntry(v.X, v.Index)
	if !ok {
		return nil
	}
	results := []operand{e.register(rtype.Shape(e.typeOf(v.X).Elem()))}
	if v.CommaOk {
		results = append(results, e.register(boolShape))
	}
	if !e.native.Task {
		e.call(rt.BeginRead, nil, e.value(v.X))
		defer e.call(rt.EndRead, nil, e.value(v.X))
	}
	e.emit("%s = %s", list(results), entry)
	return results
}

func (e *emitter) nativeUpdate(v *ssa.MapUpdate) bool {
	entry, ok := e.nativeEntry(v.Map, v.Key)
	if ok {
		value := e.value(v.Value)
		e.call(rt.BeginWrite, nil, e.value(v.Map))
		e.emit("%s = %s", entry, value)
		e.call(rt.EndWrite, nil, e.value(v.Map))
	}
	return ok
}

// direct returns the name of a function of the same module that can be called without package rt.
func (e *emitter) direct(callee Callee) (name string, ok bool) {
	switch {
	case e.native == nil:
	case callee.Declared != nil:
		return e.native.Direct(callee.Declared)
	case callee.Literal != nil:
		return e.native.Direct(callee.Literal)
	}
	return "", false
}

// nativeValue makes a compiled closure where nothing needs the function value to be an rt.Closure: recover, which
// counts frames; a timer, whose panics must be contained; or the engine, which pins it or sends it.
func (e *emitter) nativeValue(callee Callee, captured []operand) (value operand, ok bool) {
	name, ok := e.direct(callee)
	if !ok || NeedsFrame(e.fn) || !e.staysLocal() && (!e.native.Task || e.native.Portable || e.startsTimer()) {
		return operand{}, false
	}
	return e.compute(rtype.PointerShape, "%sValue(x, %s)", name, list(captured)), true
}

// startsTimer reports whether the function has a package run a closure on a goroutine where nothing would recover.
func (e *emitter) startsTimer() bool {
	return anyInstruction(e.fn, func(instr ssa.Instruction) bool {
		call, ok := instr.(ssa.CallInstruction)
		return ok && call.Common().StaticCallee() != nil && call.Common().StaticCallee().Name() == "AfterFunc"
	})
}

// callsOnly lists packages that call the functions they are given, and keep none.
var callsOnly = []string{"bytes", "cmp", "maps", "slices", "sort", "strings"}

// staysLocal reports whether the function value that the current instruction makes or uses is only ever called.
func (e *emitter) staysLocal() bool {
	closure, ok := e.current.(*ssa.MakeClosure)
	if !ok {
		return onlyCalls(e.current, nil)
	}
	return closure.Fn.(*ssa.Function).Synthetic == "range-over-func yield" ||
		!slices.ContainsFunc(users(closure), func(use ssa.Instruction) bool { return !onlyCalls(use, closure) })
}

func onlyCalls(use ssa.Instruction, fn ssa.Value) bool {
	call, ok := use.(*ssa.Call)
	if !ok {
		return false
	}
	if callee, ok := call.Call.Value.(*ssa.Function); ok && callee.Object() != nil {
		return slices.Contains(callsOnly, callee.Object().Pkg().Path())
	}
	return call.Call.Value == fn && !slices.Contains(call.Call.Args, fn)
}
