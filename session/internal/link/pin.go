package link

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"strings"
	"unsafe"

	"github.com/sluice/sluice/internal/goruntime"
	"github.com/sluice/sluice/session/internal/bind"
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
	copies   map[any]any
	pointers map[typedPointer]unsafe.Pointer
	// name is the captured variable being copied.
	name string
	// checked says that the closure has passed the driver's checks.
	checked bool
}

type typedPointer struct {
	typ     reflect.Type
	address unsafe.Pointer
}

// pinned is the copy of a closure.
type pinned struct {
	closure *rt.Closure
	// methods maps a method to the version that calls through interfaces are to reach.
	methods map[*rt.Slot]*rt.Slot
	// functions are the function values in the captured data.
	functions []capturedFunc

	// These are kept only on a cluster. A variable comes before those through which it was reached.
	variables []capturedVariable
	boxed     []reflect.Type
	invoked   map[string]bool
}

type capturedVariable struct {
	name    string
	typ     reflect.Type
	address unsafe.Pointer
}

type capturedFunc struct {
	variable *unsafe.Pointer
	closure  *rt.Closure
}

func (l *Linker) newPinner() *pinner {
	return &pinner{linker: l, writes: l.newWriteFinder(), copies: map[any]any{}, pointers: map[typedPointer]unsafe.Pointer{}}
}

func (l *Linker) pin(c *rt.Closure) (*pinned, error) {
	p := l.newPinner()
	err := l.locked(func() {
		p.result.closure = p.closure(c)
		p.result.methods = p.dynamicMethods()
		if l.prepare != nil {
			p.result.boxed, p.result.invoked = slices.Collect(maps.Keys(p.writes.boxed)), p.writes.invoked
		}
	})
	return new(p.result), err
}

func (p *pinner) closure(c *rt.Closure) *rt.Closure {
	if copied, ok := p.copies[c]; ok {
		return copied.(*rt.Closure)
	}
	// A closure that leads back to itself is made a function value, which needs a signature, before its copy is complete.
	copied, origin := &rt.Closure{Code: c.Code}, originOf(c.Code)
	p.copies[c] = copied
	if !p.checked {
		p.writes.inClosure(origin)
	}
	copied.Code = p.code(c.Code)
	for i, free := range c.Free {
		variable, address := origin.fn.FreeVars[i], rtype.Spill(free)
		switch t := origin.Type(variable.Type()); {
		case origin.place.Library != "" && p.name != "":
			// A library's names mean nothing to the user.
			p.detach(t, address)
		case origin.fn.Object() != nil:
			p.named(cmp.Or(p.name, "the receiver of "+origin.fn.Object().Name()), t, address)
		default:
			p.named(variable.Name(), t, address)
		}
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
		p.named(ref.Name, reflect.PointerTo(ref.Type), unsafe.Pointer(&copied.Address))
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

func (p *pinner) named(name string, t reflect.Type, at unsafe.Pointer) {
	outer := p.name
	p.name = name
	p.detach(t, at)
	p.name = outer
	if p.linker.prepare != nil {
		refuseSharedState(name, t)
		p.result.variables = append(p.result.variables, capturedVariable{name, t, at})
	}
}

// detach makes the value at an address refer to copies of the plain data that it refers to.
func (p *pinner) detach(t reflect.Type, at unsafe.Pointer) {
	p.refuseEngine(t)
	if !goruntime.HasPointers(t) || isOpaque(t) {
		return
	}
	switch word := (*unsafe.Pointer)(at); t.Kind() {
	case reflect.Struct:
		for field := range t.Fields() {
			p.detach(field.Type, unsafe.Add(at, field.Offset))
		}
	case reflect.Array:
		p.detachAll(t.Elem(), at, t.Len())
	case reflect.Slice:
		if v := rtype.At(t, at); !v.IsNil() && !isStateful(t.Elem()) {
			v.Set(reflect.AppendSlice(reflect.MakeSlice(t, 0, v.Len()), v))
			p.detachAll(t.Elem(), v.UnsafePointer(), v.Len())
		}
	case reflect.Pointer:
		*word = p.pointer(t.Elem(), *word)
	case reflect.Map:
		*word = p.mapCopy(t, *word)
	case reflect.Func:
		if c := rt.ClosureOf(*word); c != nil {
			copied := p.closure(c)
			*word, p.result.functions = copied.Func(), append(p.result.functions, capturedFunc{word, copied})
		}
	case reflect.Interface:
		p.detachDynamic(t, (*goruntime.Iface)(at))
	}
}

func (p *pinner) detachAll(t reflect.Type, first unsafe.Pointer, n int) {
	if goruntime.HasPointers(t) && t.Kind() != reflect.String {
		for i := range uintptr(n) {
			p.detach(t, unsafe.Add(first, i*t.Size()))
		}
	}
}

func (p *pinner) detachDynamic(iface reflect.Type, v *goruntime.Iface) {
	if v.Tab == nil {
		return
	}
	dynamic := goruntime.TypeAt(goruntime.Dynamic(iface, v.Tab))
	if _, known := p.writes.boxed[dynamic]; !known && p.linker.prepare != nil {
		refuseSharedState(p.name, dynamic)
	}
	p.writes.boxed[dynamic] = p.name
	if goruntime.Direct(dynamic) {
		p.detach(dynamic, unsafe.Pointer(&v.Data))
	} else {
		v.Data = p.pointer(dynamic, v.Data)
	}
}

func (p *pinner) pointer(t reflect.Type, address unsafe.Pointer) unsafe.Pointer {
	p.refuseEngine(t)
	if address == nil || isStateful(t) {
		return address
	}
	key := typedPointer{t, address}
	if p.pointers[key] == nil {
		p.pointers[key] = rtype.Spill(rtype.At(t, address))
		p.detach(t, p.pointers[key])
	}
	return p.pointers[key]
}

func (p *pinner) mapCopy(t reflect.Type, m unsafe.Pointer) unsafe.Pointer {
	key := typedPointer{t, m}
	if m == nil || p.pointers[key] != nil {
		return p.pointers[key]
	}
	original := goruntime.FromWord(t, m)
	copied := reflect.MakeMapWithSize(t, original.Len())
	p.pointers[key] = copied.UnsafePointer()
	k, v := reflect.New(t.Key()), reflect.New(t.Elem())
	ops := rt.Map{Type: t}
	for entries := ops.Range(m); ops.Next(entries, k.UnsafePointer(), v.UnsafePointer()); {
		p.detach(t.Key(), k.UnsafePointer())
		p.detach(t.Elem(), v.UnsafePointer())
		copied.SetMapIndex(k.Elem(), v.Elem())
	}
	return p.pointers[key]
}

func (p *pinner) refuseEngine(t reflect.Type) {
	if t.Kind() == reflect.Struct && t.PkgPath() == bind.Module+"/engine" &&
		(t.Name() == "Context" || strings.HasPrefix(t.Name(), "RDD[")) {
		reify.Refuse("a function passed to a transformation cannot use %s: tasks cannot make data sets or run jobs. "+
			"Join the data sets, or collect the smaller one and share it with engine.Broadcast", p.name)
	}
}

// isOpaque reports whether t is a package's struct whose insides are that package's business.
func isOpaque(t reflect.Type) bool {
	if t.Kind() != reflect.Struct || t.PkgPath() == "" || t.PkgPath() == "main" {
		return false
	}
	for field := range t.Fields() {
		if !field.IsExported() {
			return true
		}
	}
	return false
}

// isStateful reports whether t holds an opaque value that is used by address, such as a mutex, a file or a matrix.
// Copying one would be wrong, so tasks share it.
func isStateful(t reflect.Type) bool {
	switch {
	case isOpaque(t):
		// A value type such as time.Time has most of its methods on the value.
		return 2*t.NumMethod() <= reflect.PointerTo(t).NumMethod()
	case t.Kind() == reflect.Array:
		return isStateful(t.Elem())
	case t.Kind() == reflect.Struct:
		for field := range t.Fields() {
			if isStateful(field.Type) {
				return true
			}
		}
	}
	return false
}
