// Package lower rewrites a function's SSA form as the small subset of Go that yaegi runs correctly.
//
// The subset has one function, registers, one operation to a statement, and goto. Its types are shapes (see
// rtype.Shape), so yaegi never meets a name, a method, an interface, a closure, a generic, a map or a channel.
// Whatever needs the real type is a call to package rt, reached through the unit's symbols.
package lower

import (
	"fmt"
	"go/ast"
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

// Callee is a function named in the source. One of its first three fields is set.
type Callee struct {
	Compiled unsafe.Pointer
	Declared *rt.Slot
	Literal  *rt.Code
	// Inline is the name by which a plugin can call the compiled function itself, if it can.
	Inline string
}

// Unit is a lowered function.
type Unit struct {
	// Source declares the function F, whose parameters are a frame, the captured variables and the original
	// parameters. Any further parameters are registers. It imports the symbols as package x.
	Source  string
	Symbols []Symbol
	Results int
	// Heads holds the shapes of what is live at each loop head, by the index of its block.
	Heads map[int][]reflect.Type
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

	*symbolTable
	body strings.Builder
	// registers holds the declaration of each, and shapes the shape of each register and parameter.
	registers []string
	shapes    map[string]reflect.Type

	values map[ssa.Value]operand
	tuples map[ssa.Value][]operand
	places map[ssa.Value]place
	// carried holds the reads that an earlier block has left for each block.
	carried map[*ssa.BasicBlock][]step
	// statements lists those that touch each stretch of the source, the outermost first.
	statements map[token.Pos][]ast.Node

	current *ssa.BasicBlock
	// pos is the position of the current instruction, and line the last line stored in the frame by this block.
	pos  token.Pos
	line int

	loops *loops
	heads map[int][]reflect.Type
	// rounds counts an interpreted function's passes through its loop heads, and switching is set once it is to stop.
	rounds, switching operand

	// native is nil when lowering for yaegi.
	native *Target
	// resuming marks the form of a native function that is entered at a loop head, and goDefers one that uses Go's own
	// defer statement.
	resuming, goDefers bool
	// guarded lists the latest blocks that test the size of the stack.
	guarded []*ssa.BasicBlock
	// keptResults counts the result variables that have been met.
	keptResults int
}

// symbolTable is what the forms of one function import.
type symbolTable struct {
	symbols []Symbol
	shared  map[any]string
}

func newEmitter(fn *ssa.Function, linker Linker, table *symbolTable) *emitter {
	return &emitter{
		fn: fn, linker: linker, symbolTable: table, loops: findLoops(fn), heads: map[int][]reflect.Type{},
		shapes: map[string]reflect.Type{}, carried: map[*ssa.BasicBlock][]step{},
		values: map[ssa.Value]operand{}, tuples: map[ssa.Value][]operand{}, places: map[ssa.Value]place{},
	}
}

// Function lowers fn for yaegi. It panics with a reify.Unsupported if it cannot.
func Function(fn *ssa.Function, linker Linker, files *token.FileSet) *Unit {
	e := newEmitter(fn, linker, &symbolTable{shared: map[any]string{}})
	e.files = files
	parameters := append([]string{"fr " + e.typeName(frame.shape)}, e.declarations(e.lower())...)
	return &Unit{Source: e.source(parameters, e.declarations(e.results())), Symbols: e.symbols, Results: len(e.results()), Heads: e.heads}
}

// lower emits the body, and returns the captured variables and the parameters.
func (e *emitter) lower() (inputs []operand) {
	declare := func(v ssa.Value) {
		e.values[v] = operand{text: fmt.Sprint("p", len(inputs)+1), shape: e.shapeOf(v)}
		inputs, e.shapes[e.values[v].text] = append(inputs, e.values[v]), e.shapeOf(v)
	}
	for _, v := range e.fn.FreeVars {
		declare(v)
	}
	for _, v := range e.fn.Params {
		declare(v)
	}
	// A value's definition dominates its uses, so this order meets it first.
	for _, block := range e.fn.DomPreorder() {
		if block != e.fn.Recover {
			e.block(block)
		}
	}
	return inputs
}

func (e *emitter) results() (results []operand) {
	for v := range e.fn.Signature.Results().Variables() {
		results = append(results, operand{text: fmt.Sprint("r", len(results)), shape: rtype.Shape(e.linker.Type(v.Type()))})
	}
	return results
}

func (e *emitter) declarations(variables []operand) (list []string) {
	for _, v := range variables {
		list = append(list, v.text+" "+e.typeName(v.shape))
	}
	return list
}

func (e *emitter) source(parameters, results []string) string {
	// yaegi allocates a declared variable in each call, and a parameter only with the frame.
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
			e.body.WriteString(e.lineMark(e.pos))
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
