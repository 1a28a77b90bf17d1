package link

import (
	"go/types"
	"math"
	"reflect"
	"slices"
	"strings"
	"unsafe"

	"golang.org/x/tools/go/ssa"

	"github.com/sluice/sluice/internal/goruntime"
	"github.com/sluice/sluice/session/internal/bind"
	"github.com/sluice/sluice/session/internal/check"
	"github.com/sluice/sluice/session/internal/lower"
	"github.com/sluice/sluice/session/internal/native"
	"github.com/sluice/sluice/session/internal/reify"
	"github.com/sluice/sluice/session/internal/rt"
	"github.com/sluice/sluice/session/internal/rtype"
)

// function is a declared function, specialised once for each list of type arguments.
type function struct {
	source    *source
	instances map[string]*instance
	// lost says why a worker lacks the latest version.
	lost error
}

type instance struct {
	slot      rt.Slot
	arguments []reflect.Type
}

func (f *function) redefine(l *Linker, s *source) {
	f.source = s
	for _, in := range f.instances {
		in.slot.Set(l.newCode(s, s.env(in.arguments)))
	}
}

func (f *function) instantiate(l *Linker, arguments []reflect.Type) *rt.Slot {
	key := reify.Key(arguments)
	if f.instances[key] == nil {
		in := &instance{arguments: arguments}
		// A function without source only holds the place of one that a closure brings with it.
		if f.source != nil {
			in.slot.Set(l.newCode(f.source, f.source.env(arguments)))
		}
		if f.instances == nil {
			f.instances = map[string]*instance{}
		}
		f.instances[key] = in
	}
	return &f.instances[key].slot
}

func (s *source) env(arguments []reflect.Type) *reify.Env {
	if len(arguments) == 0 {
		return nil
	}
	return &reify.Env{Parameters: reify.ParametersOf(s.fn.Signature), Arguments: arguments}
}

// body is a function under its type arguments.
type body struct {
	*source
	linker *Linker
	env    *reify.Env
	// signature is in shapes, with the receiver first.
	signature reflect.Type
	free      []reflect.Type

	literals map[*ssa.Function]*rt.Code
	unit     *lower.Unit
}

func (l *Linker) newCode(s *source, env *reify.Env) *rt.Code {
	b := &body{source: s, linker: l, env: env, literals: map[*ssa.Function]*rt.Code{}}
	var receiver []reflect.Type
	if v := s.fn.Signature.Recv(); v != nil {
		receiver = append(receiver, b.Type(v.Type()))
	}
	b.signature = rtype.Signature(b.Type(s.fn.Signature), receiver...)
	for _, v := range s.fn.FreeVars {
		b.free = append(b.free, rtype.Shape(b.Type(v.Type())))
	}
	return (&linked{body: b}).code()
}

// linked is a body and the variables and functions that it reaches. It is the Origin of an rt.Code.
type linked struct {
	*body
	// pinned maps the unit's references to the copies that stand for them. It is nil for live code.
	pinned map[any]any
	// arrived is what pinned is yet to be filled from, and image is the form in which the function last travelled.
	arrived, image *codeImage
}

func originOf(code *rt.Code) *linked { return code.Origin.(*linked) }

func (f *linked) code() *rt.Code {
	code := &rt.Code{
		Name: displayName(f.fn), Files: f.files, Wrapper: check.IsWrapper(f.fn), Signature: f.signature, Free: f.free,
		Origin: f, Compile: f.compile,
	}
	if f.linker.builder.Mode == native.Off {
		return code
	}
	c := f.linker.compilationOf(code, false, math.MaxInt)
	if code.Heat.Compiler, code.Eager = c, f.eager && f.pinned == nil; code.Eager {
		code.Compile = func() (rt.Body, error) { return nil, c.failure }
	}
	return code
}

func (f *linked) resolve(ref any) any {
	f.settle()
	if copied, ok := f.pinned[ref]; ok {
		return copied
	}
	return ref
}

func (f *linked) compile() (rt.Body, error) {
	var unit *lower.Unit
	if err := f.linker.locked(func() { f.settle(); unit = f.lowered() }); err != nil {
		return nil, err
	}
	return interpret(unit, f.resolve)
}

// displayName names a function in a traceback, as Go does. A cell's statements have no name.
func displayName(fn *ssa.Function) string {
	if parent := fn.Parent(); parent != nil {
		_, number, _ := strings.Cut(strings.TrimPrefix(fn.Name(), parent.Name()), "$")
		return strings.TrimPrefix(displayName(parent)+".func"+number, ".")
	}
	object, ok := fn.Object().(*types.Func)
	if !ok || strings.HasPrefix(object.Name(), "·") {
		return ""
	}
	if named := check.ReceiverOf(object); named != nil {
		return named.Obj().Name() + "." + object.Name()
	}
	return object.Name()
}

// lowered needs the lock.
func (b *body) lowered() *lower.Unit {
	if b.unit == nil {
		b.unit = lower.Function(b.fn, b, b.files)
	}
	return b.unit
}

// Type implements lower.Linker.
func (b *body) Type(t types.Type) reflect.Type { return b.linker.types.Of(t, b.env) }

// Variable implements lower.Linker.
func (b *body) Variable(v *ssa.Global) (*rt.Global, unsafe.Pointer) {
	if e, ok := b.refs[v.Object()]; ok {
		return e.variable, nil
	}
	pointer := bind.Symbol(v.Object().Pkg().Path(), v.Name())
	if pointer == nil {
		reify.Refuse("cells cannot reach the variable %s", v)
	}
	return nil, goruntime.Word(pointer)
}

// Function implements lower.Linker.
func (b *body) Function(fn *ssa.Function) lower.Callee {
	if fn.Parent() != nil || check.IsWrapper(fn) {
		return lower.Callee{Literal: b.literal(fn)}
	}
	object := fn.Object().(*types.Func)
	var arguments []reflect.Type
	for _, t := range fn.TypeArgs() {
		arguments = append(arguments, b.Type(t))
	}
	if receiver := fn.Signature.Recv(); receiver != nil {
		declared := object.Origin().Signature()
		return b.linker.method(methodCall{
			name: object.Name(), receiver: b.Type(receiver.Type()), signature: b.Type(fn.Signature),
			own: arguments[len(arguments)-declared.TypeParams().Len():], constraints: constraintsOf(declared),
		})
	}
	switch e := b.refs[object]; {
	case e.function != nil:
		return lower.Callee{Declared: e.function.instantiate(b.linker, arguments)}
	case e.intrinsic != nil:
		return lower.Callee{Compiled: e.intrinsic}
	}
	if compiled := bind.Symbol(object.Pkg().Path(), object.Name()); compiled != nil {
		callee := lower.Callee{Compiled: goruntime.Word(compiled)}
		if name := native.Inlined[object.Pkg().Path()]; name != "" {
			callee.Inline = name + "." + object.Name()
		} else if object.Pkg().Path() == assistPath && object.Name() == "Compiled" {
			callee.Inline = "compiled"
		}
		return callee
	}
	if wrapsUserFunction(object) {
		return lower.Callee{Compiled: b.linker.wrapUserFunction(b.Type(fn.Signature))}
	}
	return lower.Callee{Declared: b.linker.libraryFunction(object.Pkg().Path(), object.Name()).instantiate(b.linker, arguments)}
}

func (b *body) literal(fn *ssa.Function) *rt.Code {
	if b.literals[fn] == nil {
		s := &source{fn: fn, refs: referencedBy(fn, b.refs, nil), files: b.files}
		if check.IsWrapper(fn) {
			s.files = nil
		}
		if b.linker.catalog != nil {
			s.place = b.place.within(slices.Index(mentioned(b.fn), ssa.Value(fn)))
		}
		b.literals[fn] = b.linker.newCode(s, b.env)
	}
	return b.literals[fn]
}
