package lower

import (
	"fmt"
	"go/token"
	"reflect"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/sluice/sluice/internal/goruntime"
	"github.com/sluice/sluice/session/internal/rt"
	"github.com/sluice/sluice/session/internal/rtype"
)

// maxUnchecked is the largest allocation that native code makes without asking whether it fits.
const maxUnchecked = 1 << 20

// nativeSteps emits the first steps if the compiler does them better than a helper, and returns how many it took.
func (e *emitter) nativeSteps(steps []step) int {
	var results []operand
	switch v := steps[0].instr.(type) {
	case *ssa.BinOp:
		if shape := e.shapeOf(v); v.Op == token.MUL && isFloat(shape) {
			// The conversion forbids fusing with an addition, which the interpreter does not do.
			results = append(results, e.compute(shape, "%s(%s * %s)", shape.Name(), e.variable(e.value(v.X)), e.value(v.Y)))
		}
	case *ssa.UnOp:
		if v.Op == token.ARROW {
			chosen := e.nativeSelect([]*ssa.SelectState{{Chan: v.X}}, true)
			if results = []operand{chosen[2]}; v.CommaOk {
				results = append(results, chosen[1])
			}
		}
	case *ssa.Select:
		results = e.nativeSelect(v.States, v.Blocking)
	case *ssa.Send:
		e.nativeSelect([]*ssa.SelectState{{Chan: v.Chan, Send: v.X}}, true)
		return 1
	case *ssa.Call:
		results = e.nativeBuiltin(v)
	case *ssa.Slice:
		if e.isAppended(v.X) {
			return 1
		}
		results = e.nativeSlice(v)
	case *ssa.MakeSlice:
		if t := e.typeOf(v); !rtype.Opaque(t) {
			length, capacity := e.variable(e.index(v.Len)), e.variable(e.index(v.Cap))
			e.unlikely(fmt.Sprintf("%s > %d", capacity, maxUnchecked/max(1, t.Elem().Size())), func() {
				e.call(rt.CheckMake, nil, length, capacity)
				e.call(rt.CheckAllocation, nil, capacity, e.constantOf(reflect.ValueOf(t.Elem().Size())))
			})
			results = append(results, e.compute(e.shapeOf(v), "make(%s, %s, %s)", e.typeName(e.shapeOf(v)), length, capacity))
		}
	case *ssa.MakeMap:
		if t := e.typeOf(v); v.Reserve == nil && hashesAsShape(t.Key()) {
			results = append(results, e.compute(rtype.PointerShape, "word(map[%s]%s{})", e.typeName(rtype.Shape(t.Key())), e.typeName(rtype.Shape(t.Elem()))))
		}
	case *ssa.Lookup:
		if change, update := modification(steps); update != nil {
			e.nativeUpdate(update, change.Op.String()+"=", e.value(change.Y))
			return 3
		}
		results = e.nativeLookup(v)
	case *ssa.MapUpdate:
		e.nativeUpdate(v, "=", e.value(v.Value))
		return 1
	}
	if results == nil {
		return 0
	}
	e.define(steps[0].instr.(ssa.Value), results)
	return 1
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
		return []operand{e.compute(e.shapeOf(v), "append(%s, %s)", e.value(v.Call.Args[0]), e.appended(v.Call.Args[1]))}
	default:
		return nil
	}
	return []operand{e.compute(e.shapeOf(v), "%s(%s)", builtin.Name(), list(e.valuesOf(v.Call.Args)))}
}

// isAppended reports whether v is the array that SSA makes for the listed arguments of append. Native code keeps it
// in a register.
func (e *emitter) isAppended(v ssa.Value) bool {
	array, ok := v.(*ssa.Alloc)
	if !ok || e.native == nil || array.Comment != "varargs" || isLarge(e.typeOf(v).Elem()) {
		return false
	}
	return slices.ContainsFunc(users(v), func(use ssa.Instruction) bool {
		slice, ok := use.(*ssa.Slice)
		if !ok || len(users(slice)) != 1 {
			return false
		}
		call, ok := users(slice)[0].(*ssa.Call)
		return ok && isBuiltin(call, "append") && !rtype.Opaque(e.typeOf(call))
	})
}

func (e *emitter) appended(more ssa.Value) string {
	slice, ok := more.(*ssa.Slice)
	if !ok || !e.isAppended(slice.X) {
		return e.value(more).text + "..."
	}
	var elements []string
	for i := range e.typeOf(slice.X).Elem().Len() {
		elements = append(elements, fmt.Sprintf("%s[%d]", e.places[slice.X], i))
	}
	return strings.Join(elements, ", ")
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

// hashesAsShape reports whether the compiler hashes a key's shape as the map's own type hashes the key.
func hashesAsShape(key reflect.Type) bool {
	return key.Kind() == reflect.String || goruntime.PlainMemory(key) && key.Size() > 0
}

func (e *emitter) entry(t reflect.Type, m, key operand) string {
	return fmt.Sprintf("asMap[%s, %s](%s)[%s]", e.typeName(rtype.Shape(t.Key())), e.typeName(rtype.Shape(t.Elem())), m, key)
}

func (e *emitter) nativeLookup(v *ssa.Lookup) []operand {
	t, m, key := e.typeOf(v.X), e.value(v.X), e.value(v.Index)
	results := []operand{e.register(rtype.Shape(t.Elem())), e.register(boolShape)}
	if elem, ok := results[0], results[1]; hashesAsShape(t.Key()) {
		// A task never writes a map that it shares.
		e.unlikely("!fr.Task", func() { e.call(rt.BeginRead, nil, m) })
		e.emit("%s = %s", list(results), e.entry(t, m, key))
		e.unlikely("!fr.Task", func() { e.call(rt.EndRead, nil, m) })
	} else {
		address := e.register(rtype.PointerShape)
		e.call(rt.Map{Type: t}.Find, []operand{address, ok}, m, e.lent(key))
		e.emit("if %s {\n%s = %s\n} else {\n%[2]s = %[4]s\n}", ok, elem, e.through(address, elem.shape), e.zero(elem.shape))
	}
	if !v.CommaOk {
		return results[:1]
	}
	return results
}

// modification recognises m[key] op= value, for an operator that cannot panic. It needs one search and one lock.
func modification(steps []step) (*ssa.BinOp, *ssa.MapUpdate) {
	if len(steps) < 3 {
		return nil, nil
	}
	lookup := steps[0].instr.(*ssa.Lookup)
	change, _ := steps[1].instr.(*ssa.BinOp)
	update, _ := steps[2].instr.(*ssa.MapUpdate)
	if change == nil || update == nil || change.X != lookup || update.Value != change || update.Map != lookup.X || update.Key != lookup.Index ||
		len(users(lookup)) != 1 || len(users(change)) != 1 ||
		!slices.Contains([]token.Token{token.ADD, token.SUB, token.OR, token.AND, token.XOR}, change.Op) {
		return nil, nil
	}
	return change, update
}

func (e *emitter) nativeUpdate(v *ssa.MapUpdate, assignment string, value operand) {
	t, m, key := e.typeOf(v.Map), e.value(v.Map), e.value(v.Key)
	if !hashesAsShape(t.Key()) {
		address := e.get(rtype.PointerShape, rt.Map{Type: t}.Entry, m, e.lent(key))
		e.emit("%s %s %s", e.through(address, rtype.Shape(t.Elem())), assignment, value)
		return
	}
	e.call(rt.BeginWrite, nil, m)
	e.emit("%s %s %s", e.entry(t, m, key), assignment, value)
	e.call(rt.EndWrite, nil, m)
}

func (e *emitter) nativeNext(t reflect.Type, iterator, key, elem operand) (ok operand) {
	addresses := []operand{e.register(rtype.PointerShape), e.register(rtype.PointerShape)}
	e.call(rt.Map{Type: t}.Advance, addresses, iterator)
	ok = e.compute(boolShape, "%s != nil", addresses[0])
	e.emit("if %s {\n%s, %s = %s, %s\n}", ok, key, elem, e.through(addresses[0], key.shape), e.through(addresses[1], elem.shape))
	return ok
}

// nativeSelect returns what selectStatement does. It waits for the cell's end too, once no case has been ready.
func (e *emitter) nativeSelect(states []*ssa.SelectState, blocking bool) []operand {
	results := []operand{e.compute(intShape, "-1"), e.compute(boolShape, "false")}
	var cases strings.Builder
	for i, state := range states {
		elem := rtype.Shape(e.typeOf(state.Chan).Elem())
		if channel := fmt.Sprintf("asChan[%s](%s)", e.typeName(elem), e.value(state.Chan)); state.Send != nil {
			fmt.Fprintf(&cases, "case %s <- %s:\n", channel, e.value(state.Send))
		} else {
			results = append(results, e.compute(elem, "%s", e.zero(elem)))
			fmt.Fprintf(&cases, "case %s, %s = <-%s:\n", results[len(results)-1], results[1], channel)
		}
		fmt.Fprintf(&cases, "%s = %d\n", results[0], i)
	}
	e.emit("select {\n%sdefault:", &cases)
	if blocking {
		e.emit("select {\n%scase <-fr.Done:", &cases)
		e.call(rt.Halt, nil, frame)
		e.emit("}")
	}
	e.emit("}")
	return results
}
