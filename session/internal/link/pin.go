package link

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"unsafe"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/internal/value"
	"github.com/sluice/sluice/internal/value/udf"
	"github.com/sluice/sluice/session/internal/reify"
	"github.com/sluice/sluice/session/internal/rt"
	"github.com/sluice/sluice/session/internal/rtype"
)

// pinner copies a closure together with the plain data that it captures and the functions that it calls, so that
// nothing a later cell does can change its results.
type pinner struct {
	linker *Linker
	writes *writeFinder
	result pinned
	// copies maps each variable, slot, code and closure to its copy.
	copies map[any]any
	data   value.Captures
	// name is the captured variable being copied.
	name string
	// checked says that the closure has passed the driver's checks.
	checked bool
}

// pinned is the copy of a closure.
type pinned struct {
	closure *rt.Closure
	// methods maps a method to the version that calls through interfaces are to reach.
	methods map[*rt.Slot]*rt.Slot
	// functions are the function values in the captured data.
	functions []*rt.Closure
	// A variable comes before those through which it was reached.
	variables []capturedVariable
	access    udf.Access

	// These are kept only on a cluster.
	boxed   []reflect.Type
	invoked map[string]bool
}

type capturedVariable struct {
	name    string
	typ     reflect.Type
	address unsafe.Pointer
}

func (l *Linker) newPinner() *pinner {
	p := &pinner{linker: l, writes: l.newWriteFinder(), copies: map[any]any{}}
	p.data = value.Captures{Kept: p.kept, Boxed: p.boxed, Range: rangeOver}
	return p
}

func rangeOver(t reflect.Type, m, key, elem unsafe.Pointer) func() bool {
	ops := rt.Map{Type: t}
	entries := ops.Range(m)
	return func() bool { return ops.Next(entries, key, elem) }
}

// root pins the function that the engine calls.
func (p *pinner) root(c *rt.Closure) {
	p.result.access = accessOf(originOf(c.Code))
	p.result.access.Settled = true
	p.result.closure = p.closure(c)
}

func (l *Linker) pin(c *rt.Closure) (*pinned, error) {
	p := l.newPinner()
	err := l.locked(func() {
		p.root(c)
		p.result.methods = p.dynamicMethods()
		if l.prepare != nil {
			p.result.boxed, p.result.invoked = slices.Collect(maps.Keys(p.writes.boxed)), p.writes.invoked
		}
	})
	return new(p.result), err
}

func (p *pinner) closure(c *rt.Closure) *rt.Closure {
	if copied, ok := p.copies[c.Func()]; ok {
		return copied.(*rt.Closure)
	}
	// A closure that leads back to itself is made a function value, which needs a signature, before its copy is complete.
	copied, origin := &rt.Closure{Code: c.Code}, originOf(c.Code)
	p.copies[c.Func()] = copied
	copied.Func()
	if !p.checked {
		p.writes.inClosure(origin)
	}
	copied.Code = p.code(c.Code)
	for i, free := range c.Free {
		variable, address := origin.fn.FreeVars[i], rtype.Spill(free)
		name, method := variable.Name(), origin.fn.Object()
		switch {
		case origin.place.Library != "" && p.name != "":
			name = p.name // A library's names mean nothing to the user.
		case method != nil:
			name = cmp.Or(p.name, "the receiver of "+method.Name())
		}
		p.named(name, origin.Type(variable.Type()), address, method != nil)
		copied.Free = append(copied.Free, rtype.At(free.Type(), address))
	}
	return copied
}

func (p *pinner) code(code *rt.Code) *rt.Code {
	if copied, ok := p.copies[code]; ok {
		return copied.(*rt.Code)
	}
	origin := originOf(code)
	copied := &linked{body: origin.body, pinned: map[any]any{}}
	p.copies[code] = copied.code()
	changed := false
	for _, symbol := range origin.lowered().Symbols {
		if symbol.Ref != nil {
			ref := origin.resolve(symbol.Ref)
			copied.pinned[symbol.Ref] = p.reference(ref)
			changed = changed || copied.pinned[symbol.Ref] != ref
		}
	}
	if !changed {
		p.copies[code] = code
	}
	return p.copies[code].(*rt.Code)
}

func (p *pinner) reference(ref any) any {
	if copied, ok := p.copies[ref]; ok {
		return copied
	}
	switch ref := ref.(type) {
	case *rt.Global:
		copied := new(*ref)
		p.copies[ref] = copied
		p.named(ref.Name, reflect.PointerTo(ref.Type), unsafe.Pointer(&copied.Address), false)
	case *rt.Slot:
		copied, code := &rt.Slot{}, ref.Code()
		p.copies[ref] = copied
		copied.Set(p.code(code))
		if code.Files == nil && copied.Code() == code {
			// No cell can replace a library's function.
			p.copies[ref] = ref
		}
	case *rt.Code:
		return p.code(ref)
	}
	return p.copies[ref]
}

// dynamicMethods pins each method that the code may call through an interface, until that finds no more.
func (p *pinner) dynamicMethods() map[*rt.Slot]*rt.Slot {
	methods := map[*rt.Slot]*rt.Slot{}
	for found := true; found; {
		found = false
		for t, captured := range maps.Clone(p.writes.boxed) {
			for name := range maps.Clone(p.writes.invoked) {
				if slot := p.linker.declaredMethod(t, name); slot != nil && methods[slot] == nil && p.linker.canRun(slot) {
					p.writes.inMethod(originOf(slot.Code()), captured)
					methods[slot], found = p.reference(slot).(*rt.Slot), true
				}
			}
		}
	}
	return methods
}

// named pins a captured variable, whose address is at the given one, or a receiver, which is there itself.
func (p *pinner) named(name string, t reflect.Type, at unsafe.Pointer, receiver bool) {
	p.refuseLocal(name, t)
	outer := p.name
	if p.name = name; receiver {
		p.data.Detach(t, at)
	} else if variable := (*unsafe.Pointer)(at); *variable != nil {
		*variable = p.data.Variable(t.Elem(), *variable)
	}
	p.name = outer
	p.result.variables = append(p.result.variables, capturedVariable{name, t, at})
}

// refuseLocal refuses, on a cluster, a type that only makes sense within one process.
func (p *pinner) refuseLocal(name string, t reflect.Type) {
	if p.linker.prepare == nil {
		return
	}
	if part, reason := value.LocalPart(t); part != nil {
		reify.Refuse("a function passed to a transformation cannot use %s on a cluster: its %v %s", name, part, reason)
	}
}

// boxed notes a type whose methods the function may call through an interface.
func (p *pinner) boxed(t reflect.Type) {
	if _, known := p.writes.boxed[t]; !known {
		p.refuseLocal(p.name, t)
	}
	p.writes.boxed[t] = p.name
}

// kept is told of what is not copied as data.
func (p *pinner) kept(t reflect.Type, at unsafe.Pointer) {
	switch word := (*unsafe.Pointer)(at); {
	case isEngine(t):
		reify.Refuse("a function passed to a transformation cannot use %s: tasks cannot make data sets or run jobs. "+
			"Join the data sets, or collect the smaller one and share it with engine.Broadcast", p.name)
	case t.Kind() == reflect.Func && rt.ClosureOf(*word) != nil:
		copied := p.closure(rt.ClosureOf(*word))
		*word, p.result.functions = copied.Func(), append(p.result.functions, copied)
	case t.Kind() == reflect.Interface:
		if held := rtype.At(t, at).Elem(); held.IsValid() {
			p.boxed(held.Type())
		}
	case t.Kind() == reflect.Pointer && value.RuleOf(t.Elem()).Class == value.Constant:
	default:
		p.result.access.Settled = false // The function may return memory that others write.
	}
}

// enginePath is the import path of package engine.
var enginePath = reflect.TypeFor[engine.Context]().PkgPath()

// isEngine reports whether t is a context or a data set, or points to one.
func isEngine(t reflect.Type) bool {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	return t == reflect.TypeFor[engine.Context]() || t.PkgPath() == enginePath && strings.HasPrefix(t.Name(), "RDD[")
}

// watch returns a check that fails once the function has changed its copies, as compiled code can do for it unseen.
// It returns nil if there are none.
func (p *pinned) watch() func() error {
	if len(p.variables) == 0 {
		return nil
	}
	digests := make([]uint64, len(p.variables))
	for i, v := range p.variables {
		digests[i] = value.Digest(v.typ, v.address)
	}
	return func() error {
		for i, v := range p.variables {
			if value.Digest(v.typ, v.address) != digests[i] {
				return fmt.Errorf("the function changed its copy of the captured variable %s, which all its tasks share. "+
					"Make the value inside the function, or use an engine.Accumulator", v.name)
			}
		}
		return nil
	}
}
