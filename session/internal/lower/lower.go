// Package lower rewrites a function's SSA form as the small subset of Go that yaegi runs correctly.
//
// The subset has one function, registers, one operation to a statement, and goto. Its types are shapes (see
// rtype.Shape), so yaegi never meets a name, a method, an interface, a closure, a generic, a map or a channel.
// Whatever needs the real type is a call to package rt, reached through the unit's symbols.
package lower

import (
	"fmt"
	"go/token"
	"go/types"
	"reflect"
	"strings"
	"unsafe"

	"golang.org/x/tools/go/ssa"

	"github.com/sluice/sluice/session/internal/rt"
	"github.com/sluice/sluice/session/internal/rtype"
)

// Linker resolves what a function refers to, under the function's type arguments.
type Linker interface {
	Type(types.Type) reflect.Type
	Function(*ssa.Function) Callee
	// Variable returns a cell's variable, or else the address of a compiled one.
	Variable(*ssa.Global) (*rt.Global, unsafe.Pointer)
}

// Callee is a function named in the source. One of its fields is set.
type Callee struct {
	Compiled unsafe.Pointer
	Declared *rt.Slot
	Literal  *rt.Code
}

// Unit is a lowered function.
type Unit struct {
	// Source declares the function F, whose parameters are a frame, the captured variables and the original
	// parameters. Any further parameters are registers, to be left zero. It imports the symbols as package x.
	Source  string
	Symbols []Symbol
}

// Symbol is something that a unit imports.
type Symbol struct {
	Name string
	// Ref is the *rt.Global, *rt.Slot or *rt.Code that the symbol stands for, if any.
	Ref any
	// Bind returns the symbol's value given Ref, or given a copy of it.
	Bind func(ref any) reflect.Value
}

// maxParameters is a little under reflect's limit for a function type.
const maxParameters = 120

// emitter is the state of lowering one function.
type emitter struct {
	fn     *ssa.Function
	linker Linker
	// files is nil if the function's lines are of no interest.
	files *token.FileSet

	body      strings.Builder
	registers []string
	symbols   []Symbol
	shared    map[any]string

	values map[ssa.Value]operand
	tuples map[ssa.Value][]operand
	places map[ssa.Value]place
	// carried holds the reads that an earlier block has left for each block.
	carried map[*ssa.BasicBlock][]step

	current ssa.Instruction
	// pos is the position of the current instruction, and line the last line stored in the frame by this block.
	pos  token.Pos
	line int

	// native is nil when lowering for yaegi.
	native *Target
	// recurses says that the function makes a call that may come back to it.
	recurses bool
}

// Function lowers fn for yaegi. It panics with a reify.Unsupported if it cannot.
func Function(fn *ssa.Function, linker Linker, files *token.FileSet) *Unit {
	return lower(fn, linker, files, nil)
}

// Native lowers fn for the compiler.
func Native(fn *ssa.Function, linker Linker, target *Target) *Unit {
	return lower(fn, linker, nil, target)
}

func lower(fn *ssa.Function, linker Linker, files *token.FileSet, native *Target) *Unit {
	e := &emitter{
		fn: fn, linker: linker, files: files, native: native, shared: map[any]string{}, carried: map[*ssa.BasicBlock][]step{},
		values: map[ssa.Value]operand{}, tuples: map[ssa.Value][]operand{}, places: map[ssa.Value]place{},
	}
	parameters := []string{"fr " + e.typeName(frame.shape)}
	declare := func(v ssa.Value) {
		e.values[v] = operand{text: fmt.Sprint("p", len(parameters)), shape: e.shapeOf(v)}
		parameters = append(parameters, e.values[v].text+" "+e.typeName(e.shapeOf(v)))
	}
	for _, v := range fn.FreeVars {
		declare(v)
	}
	for _, v := range fn.Params {
		declare(v)
	}
	var results []string
	for v := range fn.Signature.Results().Variables() {
		results = append(results, fmt.Sprint("r", len(results), " ", e.typeName(rtype.Shape(linker.Type(v.Type())))))
	}
	// A value's definition dominates its uses, so this order meets it first.
	for _, block := range fn.DomPreorder() {
		if block != fn.Recover {
			e.block(block)
		}
	}
	if native != nil {
		return &Unit{Source: e.nativeSource(parameters, results), Symbols: e.symbols}
	}
	return &Unit{Source: e.source(parameters, results), Symbols: e.symbols}
}

func (e *emitter) source(parameters, results []string) string {
	// yaegi allocates a declared variable twice in each call, and a parameter once.
	spare := min(len(e.registers), max(0, maxParameters-len(parameters)-len(results)))
	var text strings.Builder
	fmt.Fprintf(&text, "package main\nimport \"x\"\nfunc F(%s) (%s) {\n",
		strings.Join(append(parameters, e.registers[:spare]...), ", "), strings.Join(results, ", "))
	for _, register := range e.registers[spare:] {
		fmt.Fprintf(&text, "var %s\n", register)
	}
	return text.String() + e.body.String() + "}\n"
}

func (e *emitter) emit(format string, args ...any) {
	for line := range strings.Lines(fmt.Sprintf(format+"\n", args...)) {
		if e.native != nil {
			e.markLine(&e.body, e.pos)
		}
		e.body.WriteString(line)
	}
}

// track stores the current position in the frame, before an operation that can panic or call.
func (e *emitter) track() {
	if e.files != nil && e.pos.IsValid() {
		if line := e.files.Position(e.pos).Line; line != e.line {
			e.line = line
			e.emit("fr.Pos = %d", e.pos)
		}
	}
}

// unlikely emits a branch that is seldom taken, and that alone pays for tracking the position.
func (e *emitter) unlikely(condition string, then func()) {
	line := e.line
	e.emit("if %s {", condition)
	e.track()
	then()
	e.emit("}")
	if e.line != line {
		e.line = 0
	}
}

// poll lets an interrupt take effect.
func (e *emitter) poll() {
	e.unlikely("*fr.Stop != 0", func() { e.call(rt.Poll, nil, frame) })
}

func (e *emitter) typeOf(v ssa.Value) reflect.Type { return e.linker.Type(v.Type()) }

func (e *emitter) shapeOf(v ssa.Value) reflect.Type { return rtype.Shape(e.typeOf(v)) }
