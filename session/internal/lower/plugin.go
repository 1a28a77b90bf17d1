package lower

import (
	"fmt"
	"go/token"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/sluice/sluice/internal/goruntime"
	"github.com/sluice/sluice/session/internal/rt"
	"github.com/sluice/sluice/session/internal/rtype"
)

// Own stands in native source for a name that is particular to the module. Nothing else there is outside ASCII.
const Own = "ǂ"

// Target asks for the subset as the Go compiler is to read it. It is the same code with the same helpers, except that
// functions call each other directly and that the compiler is trusted with slices, channels and most maps.
//
// The source needs the declarations of package native around it, with a type NameX for the symbols.
type Target struct {
	Name string
	// Enterable asks for the function itself, and Resumable for the form that is entered at a loop head.
	Enterable, Resumable bool
	// Callee adds the function that a reference stands for to the module. It returns nil if that needs a frame.
	Callee func(ref any) *Built
	// Boxed is told of each type that is put in an interface.
	Boxed func(reflect.Type)
	// Line returns the line of the module's file by which tracebacks will find a position.
	Line func(token.Pos) int
}

// Built is a function of the same module.
type Built struct {
	Name    string
	Symbols Symbol
	// Replaced is nil for a function that no cell can declare again.
	Replaced *bool
	Recovers bool
	// Inline is nil until the function has been lowered, and then points to Entries.Inline.
	Inline *string
}

// Entries holds an expression for the word of each form that a function has, or "nil".
type Entries struct {
	// Body and Resume take the symbols and then what the fields of rt.Native do.
	Body, Resume string
	// Only the code of Value and Method matters.
	Value, Method string
	// Inline is a small function as a literal that lacks its last brace, and otherwise empty.
	Inline string
}

// Native lowers fn for the compiler.
func Native(fn *ssa.Function, linker Linker, target *Target) (*Unit, Entries) {
	table, unit := &symbolTable{shared: map[any]string{}}, &Unit{}
	entries := Entries{Body: "nil", Resume: "nil", Value: "nil", Method: "nil"}
	e := newEmitter(fn, linker, table)
	if e.native, e.goDefers = target, fn.Recover != nil && !NeedsFrame(fn); target.Enterable {
		unit.Source = e.enterable(&entries)
	}
	// The pass also finds the callees of a function that has no form at all.
	if resumable := target.Resumable && len(e.loops.heads) > 0; resumable || !target.Enterable {
		e = newEmitter(fn, linker, table)
		e.native, e.resuming = target, true
		if inputs := e.lower(); resumable {
			unit.Source, unit.Heads = unit.Source+e.resumable(inputs), e.heads
			entries.Resume = fmt.Sprintf("word(%sResume)", target.Name)
		}
	}
	unit.Symbols = table.symbols
	return unit, entries
}

// NeedsFrame reports whether fn must be called through package rt, because its deferred calls have to be in a frame.
func NeedsFrame(fn *ssa.Function) bool {
	return anyCall(fn, func(call ssa.CallInstruction) bool {
		_, deferred := call.(*ssa.Defer)
		callee := call.Common().StaticCallee()
		return isBuiltin(call, "ssa:deferstack") || deferred && isBuiltin(call, "recover") ||
			callee != nil && callee.Name() == "Wait" && callee.String() == "(*sync.Cond).Wait"
	})
}

// Recovers reports whether fn calls recover.
func Recovers(fn *ssa.Function) bool {
	return anyCall(fn, func(call ssa.CallInstruction) bool { return isBuiltin(call, "recover") })
}

func isBuiltin(call ssa.CallInstruction, name string) bool {
	builtin, ok := call.Common().Value.(*ssa.Builtin)
	return ok && builtin.Name() == name
}

func anyCall(fn *ssa.Function, holds func(ssa.CallInstruction) bool) bool {
	return slices.ContainsFunc(fn.Blocks, func(block *ssa.BasicBlock) bool {
		return slices.ContainsFunc(block.Instrs, func(instr ssa.Instruction) bool {
			call, ok := instr.(ssa.CallInstruction)
			return ok && holds(call)
		})
	})
}

// HasValue reports whether a function that captures these can be a native function value. Its layout is known only
// while the compiler copies what it captures, which it does up to 128 bytes.
func HasValue(free []reflect.Type) bool {
	size := rtype.PointerShape.Size()
	for _, shape := range free {
		size += (shape.Size() + 7) &^ 7
	}
	return size <= 120
}

var nativeNames = strings.NewReplacer(frame.shape.String(), "*Frame", rtype.IfaceShape.String(), "Iface")

// TypeName spells a shape in native source.
func TypeName(shape reflect.Type) string { return "(" + nativeNames.Replace(shape.String()) + ")" }

// literal spells a constant for the compiler to optimise with, or returns "".
func literal(v reflect.Value) string {
	switch name := TypeName(v.Type()); {
	case v.Kind() == reflect.String:
		return "string(" + strconv.QuoteToASCII(v.String()) + ")"
	case v.CanInt(), v.CanUint(), v.Kind() == reflect.Bool:
		return fmt.Sprintf("%s(%v)", name, v)
	case v.CanFloat():
		return fmt.Sprintf("%s(%x)", name, v.Float())
	case v.IsZero():
		return fmt.Sprintf("(*new(%s))", name)
	}
	return ""
}

func (e *emitter) lineMark(pos token.Pos) string {
	return fmt.Sprintf("//line %s%s:%d\n", rt.NativeFolder, Own, e.native.Line(pos))
}

// unplaced returns source that tracebacks pass over.
func (e *emitter) unplaced(format string, args ...any) string {
	var text strings.Builder
	for line := range strings.Lines(fmt.Sprintf(format, args...)) {
		text.WriteString(e.lineMark(token.NoPos) + line)
	}
	return text.String()
}

func (e *emitter) declared(variables []operand) string {
	return strings.Join(e.declarations(variables), ", ")
}

// prologue is one line that declares the registers.
func (e *emitter) prologue() string {
	var text strings.Builder
	for _, register := range e.registers {
		fmt.Fprintf(&text, "var %s; _ = %s; ", register, register[:strings.IndexByte(register, ' ')])
	}
	return text.String()
}

func (e *emitter) enterable(entries *Entries) string {
	inputs, name, start := e.lower(), e.native.Name, ""
	if Recovers(e.fn) {
		start = "own := fr.Own; _ = own; if own { fr.Own = false }; "
	}
	end := "}\n"
	if e.goDefers {
		// The deferred calls run as the literal returns, so a panic that they pass on starts from a shorter stack.
		start += "if *fr.Stop != 0 || overflows(fr) { x.Check(fr) }; var unwinding unsafe.Pointer; func() { returning := false; _ = returning; "
		finish := e.helper(goruntime.Word(rt.Finish), reflect.FuncOf([]reflect.Type{rtype.PointerShape, frame.shape}, nil, false))
		end = fmt.Sprintf("}()\nif unwinding != nil { %s(unwinding, fr) }\nreturn\n}\n", finish)
	}
	head := fmt.Sprintf("(x *%sX, fr *Frame, %s) (%s) { %s%s\n", name, e.declared(inputs), e.declared(e.results()), start, e.prologue())
	body := e.body.String()
	if start == "" && !NeedsFrame(e.fn) && strings.Count(body, "\n") <= 2*maxInlined {
		entries.Inline = "func" + head + strings.ReplaceAll(body, selfMark, name)
	}
	source := e.unplaced("func %s%s", name, head) + e.withSelf(body, entries.Inline) + e.unplaced("%s", end)
	entries.Body = fmt.Sprintf("word(%s)", name)
	if free := inputs[:len(e.fn.FreeVars)]; !NeedsFrame(e.fn) && HasValue(shapesOf(free)) {
		source, entries.Value = source+e.asValue(free, inputs[len(free):], entries.Inline), fmt.Sprintf("%[1]sValue(%[1]sFree{})", name)
	}
	if receiver := e.fn.Signature.Recv(); receiver != nil && !NeedsFrame(e.fn) && len(e.fn.FreeVars) == 0 {
		source, entries.Method = source+e.asMethod(e.linker.Type(receiver.Type()), inputs, entries.Inline), name+"Method(Shortcut{})"
	}
	return source
}

func (e *emitter) resumable(inputs []operand) string {
	e.registers = append(e.registers, e.declarations(inputs)...)
	return e.unplaced("func %[1]sResume(x *%[1]sX, fr *Frame, head int, state []unsafe.Pointer) (%s) { const own = true; %s\n",
		e.native.Name, e.declared(e.results()), e.prologue()) + e.withSelf(e.dispatched(), "") + "}\n"
}

// returnOf returns a statement that passes on what a call returns.
func (e *emitter) returnOf(format string, args ...any) string {
	if e.fn.Signature.Results().Len() == 0 {
		return fmt.Sprintf(format, args...) + "; return"
	}
	return "return " + fmt.Sprintf(format, args...)
}

var usesFrame = regexp.MustCompile(`\bfr\b`)

// passOn returns the end of a function value: a search for its frame, and the call of the function itself. A leaf
// needs no frame, but only to know that there is one. It tests that first, and so saves no register for the search.
func (e *emitter) passOn(inline, replaced, search, args string) string {
	call := e.returnOf("%s(x, fr, %s)", e.native.Name, args)
	if inlined := e.returnOf("%s%s}(x, fr, %s)", inline, e.lineMark(token.NoPos), args); isLeaf(inline) {
		search = fmt.Sprintf("if onMain(x.Main, %s) { %s }; %s", replaced, inlined, search)
	} else if inline != "" {
		call = inlined
	}
	return fmt.Sprintf("var fr *Frame; %s; %s }) }\n", search, call)
}

const findShared = "fr = sharedBy(x.Threads, x.Goroutine())"

// asValue declares the maker of function values, which are laid out as package rt expects.
func (e *emitter) asValue(free, parameters []operand, inline string) string {
	name, captured := e.native.Name, ""
	for _, v := range free {
		captured += "c." + v.text + ", "
	}
	if e.fn.Parent() == nil {
		// Few declared functions are used as values, and each copy takes time to compile.
		inline = ""
	}
	framed := e.returnOf("asFunc[%s](x.Framed(%sValue(c)))(%s)", e.typeName(signatureOf(e.results(), parameters)), name, list(parameters))
	return fmt.Sprintf("type %[1]sFree struct { x *%[1]sX; %s }\n//go:noinline\n", name, strings.Join(e.declarations(free), "; ")) +
		e.unplaced("func %[1]sValue(c %[1]sFree) unsafe.Pointer { return word(func(%s) (%s) { x := c.x; ", name, e.declared(parameters), e.declared(e.results())) +
		e.passOn(inline, "false", "if "+findShared+"; fr == nil { if fr = x.SharedFrame(); fr == nil { "+framed+" } }", captured+list(parameters))
}

// asMethod declares a function value that takes an interface's data word as the receiver. See rt.Slot.Shortcut.
func (e *emitter) asMethod(receiver reflect.Type, parameters []operand, inline string) string {
	taken, passed := slices.Clone(parameters), slices.Clone(parameters)
	if !goruntime.Direct(receiver) {
		taken[0].shape, passed[0].text = rtype.PointerShape, e.through(parameters[0], parameters[0].shape).text
	}
	found := e.returnOf("asFunc[%s](c.Find())(%s)", e.typeName(signatureOf(e.results(), parameters)), list(passed))
	return "//go:noinline\n" + e.unplaced("func %[1]sMethod(c Shortcut) unsafe.Pointer { return word(func(%s) (%s) { x := (*%[1]sX)(c.Symbols); ",
		e.native.Name, e.declared(taken), e.declared(e.results())) +
		e.passOn(inline, "*c.Replaced", "if "+findShared+"; *c.Replaced || fr == nil || fr.Pinned { "+found+" }", list(passed))
}
