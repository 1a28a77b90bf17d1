// Package native assembles lowered functions into the source of a Go plugin, and links a loaded plugin to the session.
//
// A plugin imports nothing but unsafe. It knows the session's types by their shapes and receives every function,
// variable and method table as a symbol, so any cell code can be compiled, whatever packages it uses.
package native

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/sluice/sluice/session/internal/lower"
	"github.com/sluice/sluice/session/internal/rtype"
)

const prelude = `package main

import "unsafe"

type Frame struct {
	Pos        int
	Stop       *uint32
	StackTop   *uintptr
	StackLimit uintptr
}

type Iface struct{ Tab, Data unsafe.Pointer }

type Column struct {
	Base   unsafe.Pointer
	Stride uintptr
	Index  []int32
}

func (c *Column) at(i int) unsafe.Pointer {
	if c.Index != nil {
		i = int(c.Index[i])
	}
	return unsafe.Add(c.Base, uintptr(i)*c.Stride)
}

func overflows(fr *Frame) bool {
	var here byte
	return *fr.StackTop-uintptr(unsafe.Pointer(&here)) > fr.StackLimit
}

func offset(p unsafe.Pointer, i, size int) unsafe.Pointer {
	_ = *(*byte)(p)
	return unsafe.Add(p, i*size)
}

func asFunc[F any](p unsafe.Pointer) F { return *(*F)(unsafe.Pointer(&p)) }

func asMap[K comparable, V any](p unsafe.Pointer) map[K]V { return *(*map[K]V)(unsafe.Pointer(&p)) }

func word[F any](f F) unsafe.Pointer { return *(*unsafe.Pointer)(unsafe.Pointer(&f)) }
`

// Function is one function of a module.
type Function struct {
	Name string
	Unit *lower.Unit
	// Free and Signature give the shapes of its captured variables and of the rest.
	Free      []reflect.Type
	Signature reflect.Type
}

// Module is a set of functions that are built together.
type Module struct {
	Functions []*Function
	// Loop, if set, asks for a udf.Loop over a function with this signature.
	Loop reflect.Type
	// Looped is that function. If it is nil, the loop takes a function value.
	Looped *Function
}

// Source returns the plugin's text, which is the same for functions that differ only in what they refer to.
func (m *Module) Source() string {
	var text, fields, entries strings.Builder
	for _, f := range m.Functions {
		for _, s := range f.Unit.Symbols {
			fmt.Fprintf(&fields, "%s %s\n", s.Name, lower.TypeName(s.Bind(s.Ref).Type()))
		}
		free, all := declare(f.Free), declare(f.parameters())
		fmt.Fprintf(&entries, "word(func(fr *Frame, %s) (%s) { %s%s(x, fr, %s) }),\n",
			all, results(f.Signature), returns(f.Signature), f.Name, names(len(f.parameters())))
		fmt.Fprintf(&entries, "word(func(%s) unsafe.Pointer { return %sValue(x, %s) }),\n", free, f.Name, names(len(f.Free)))
	}
	if m.Loop != nil {
		m.writeLoop(&entries)
	}
	fmt.Fprintf(&text, "%s\ntype X struct {\nFrame func() *Frame\nCheck func(*Frame)\n%s}\n", prelude, &fields)
	fmt.Fprintf(&text, "func Link(symbols unsafe.Pointer) []unsafe.Pointer {\nx := (*X)(symbols)\n_ = x\n"+
		"return []unsafe.Pointer{\n%s}\n}\n", &entries)
	for _, f := range m.Functions {
		text.WriteString(f.Unit.Source)
	}
	return text.String()
}

func (f *Function) parameters() []reflect.Type {
	return slices.AppendSeq(slices.Clone(f.Free), f.Signature.Ins())
}

// writeLoop writes a function from the captured variables to the loop. Columns without an index get a loop of
// their own, which keeps its addresses in registers.
func (m *Module) writeLoop(text *strings.Builder) {
	free, callee, leading := []reflect.Type{rtype.PointerShape}, "asFunc["+lower.TypeName(m.Loop)+"](a0)", ""
	if m.Looped != nil {
		free, callee, leading = m.Looped.Free, m.Looped.Name, "x, fr, "+names(len(m.Looped.Free))
	}
	columns := slices.AppendSeq(slices.Collect(m.Loop.Ins()), m.Loop.Outs())
	call := func(address string) string {
		places := make([]string, len(columns))
		for i, shape := range columns {
			places[i] = fmt.Sprintf("*(*%s)(%s)", lower.TypeName(shape), strings.ReplaceAll(address, "#", fmt.Sprint(i)))
		}
		statement := fmt.Sprintf("%s(%s%s)", callee, leading, strings.Join(places[:m.Loop.NumIn()], ", "))
		if m.Loop.NumOut() > 0 {
			statement = strings.Join(places[m.Loop.NumIn():], ", ") + " = " + statement
		}
		return fmt.Sprintf("for i := 0; i < n; i++ {\n*at = i\n%s\n}\n", statement)
	}
	fmt.Fprintf(text, "word(func(%s) unsafe.Pointer { return word(func(fr *Frame, n int, c []Column, at *int) {\n", declare(free))
	for i := range columns {
		fmt.Fprintf(text, "if c[%d].Index != nil {\ngoto indexed\n}\n", i)
	}
	text.WriteString("{\n")
	for i := range columns {
		fmt.Fprintf(text, "b%d, s%[1]d := c[%[1]d].Base, c[%[1]d].Stride\n", i)
	}
	fmt.Fprintf(text, "%sreturn\n}\nindexed:\n%s}) }),\n", call("unsafe.Add(b#, uintptr(i)*s#)"), call("c[#].at(i)"))
}

func declare(shapes []reflect.Type) (list string) {
	for i, shape := range shapes {
		list += fmt.Sprintf("a%d %s, ", i, lower.TypeName(shape))
	}
	return list
}

func names(n int) (list string) {
	for i := range n {
		list += fmt.Sprintf("a%d, ", i)
	}
	return list
}

func results(signature reflect.Type) (list string) {
	for shape := range signature.Outs() {
		list += lower.TypeName(shape) + ", "
	}
	return list
}

func returns(signature reflect.Type) string {
	if signature.NumOut() > 0 {
		return "return "
	}
	return ""
}
