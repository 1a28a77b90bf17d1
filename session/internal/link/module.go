package link

import (
	"fmt"
	"go/token"
	"maps"
	"reflect"
	"slices"

	"github.com/sluice/sluice/session/internal/lower"
	"github.com/sluice/sluice/session/internal/native"
	"github.com/sluice/sluice/session/internal/rt"
)

// module gathers some functions, and all that they call, for the compiler. Adding to it needs the linker's lock.
type module struct {
	native.Module
	linker *Linker
	// live marks a module of the session's present functions, and eager one that is built before any of it has run.
	live, eager bool
	// running is the cell's statements, which only need to be resumed.
	running *rt.Code

	functions map[*rt.Code]*native.Function
	built     map[*rt.Code]*lower.Built
	boxed     map[reflect.Type]bool
	linked    *native.Linked
}

func newModule(l *Linker) *module {
	// Line 1 stands for nothing.
	return &module{
		Module: native.Module{Lines: make([]rt.Location, 2)}, linker: l,
		functions: map[*rt.Code]*native.Function{}, built: map[*rt.Code]*lower.Built{}, boxed: map[reflect.Type]bool{},
	}
}

func (m *module) add(code *rt.Code) *native.Function {
	if m.functions[code] != nil {
		return m.functions[code]
	}
	origin := originOf(code)
	origin.settle()
	f := &native.Function{Name: fmt.Sprint(lower.Own, "f", len(m.Functions)), Code: code, Recovers: lower.Recovers(origin.fn)}
	m.Functions, m.functions[code] = append(m.Functions, f), f
	if code != m.running && !lower.NeedsFrame(origin.fn) {
		symbols := lower.Symbol{Bind: func(any) reflect.Value { return reflect.ValueOf(f.Symbols) }}
		m.built[code] = &lower.Built{Name: f.Name, Symbols: symbols, Recovers: f.Recovers}
	}
	f.Unit, f.Entries = lower.Native(origin.fn, origin, &lower.Target{
		Name: f.Name, Enterable: code != m.running, Resumable: !m.eager,
		Line: m.lineNumbers(code), Boxed: m.addMethods,
		Callee: func(ref any) *lower.Built { return m.callee(origin.resolve(ref)) },
	})
	if m.built[code] != nil {
		m.built[code].Inline = &f.Entries.Inline
	}
	if f.Unit.Heads != nil && !maps.EqualFunc(f.Unit.Heads, origin.lowered().Heads, slices.Equal) {
		panic("the two tiers keep different registers in " + origin.fn.Name())
	}
	return f
}

func (m *module) callee(ref any) *lower.Built {
	slot, declared := ref.(*rt.Slot)
	if !declared {
		m.add(ref.(*rt.Code))
		return m.built[ref.(*rt.Code)]
	}
	code := slot.Code()
	if m.add(code); m.built[code] == nil || code.Files == nil {
		return m.built[code]
	}
	built := *m.built[code]
	built.Replaced = slot.Replaced()
	return &built
}

// addMethods adds the methods that an interface holding a t may be asked for. A task's have been pinned instead.
func (m *module) addMethods(t reflect.Type) {
	if !m.live || m.boxed[t] {
		return
	}
	m.boxed[t] = true
	if t.Kind() == reflect.Pointer && t.Name() == "" {
		t = t.Elem()
	}
	named := m.linker.types.Lookup(t)
	if named == nil || !named.InCell() {
		return
	}
	var names []string
	for name := range m.linker.methods {
		if name.of == named.Origin.Obj().Pos() {
			names = append(names, name.name)
		}
	}
	slices.Sort(names)
	for _, name := range names {
		if slot := m.linker.declaredMethod(t, name); slot != nil {
			m.add(slot.Code())
		}
	}
	if t.Kind() == reflect.Struct {
		for field := range t.Fields() {
			if field.Anonymous {
				m.addMethods(field.Type)
			}
		}
	}
}

func (m *module) lineNumbers(code *rt.Code) func(token.Pos) int {
	numbers := map[int]int{}
	return func(pos token.Pos) int {
		if code.Files == nil || !pos.IsValid() {
			return 1
		}
		at := code.Files.Position(pos)
		if numbers[at.Line] == 0 {
			numbers[at.Line] = len(m.Lines)
			m.Lines = append(m.Lines, rt.Location{Function: code.Name, Position: at})
		}
		return numbers[at.Line]
	}
}

// install makes the module's functions native, if its build is in the cache.
func (m *module) install() (err error) {
	m.linked, err = m.Link(func(f *native.Function, ref any) any { return originOf(f.Code).resolve(ref) })
	return err
}
