package lower

import (
	"fmt"
	"go/token"
	"go/types"
	"math"
	"reflect"
	"slices"
	"unsafe"

	"golang.org/x/tools/go/ssa"

	"github.com/sluice/sluice/session/internal/rt"
	"github.com/sluice/sluice/session/internal/rtype"
)

// place is an expression for the variable that a pointer points to. Most pointers in SSA are only followed, and so
// are never computed.
type place struct {
	text string
	// selector is the expression to select a field from, which saves yaegi an indirection.
	selector string
	// faults says that reaching the variable follows a pointer that may be nil.
	faults bool
}

func (p place) String() string { return p.text }

// maxPlaceSize bounds the types that appear in a place. yaegi allocates every subexpression's type in every call,
// so a large array is reached by arithmetic on its address.
const maxPlaceSize = 256

func isLarge(t reflect.Type) bool { return t.Size() > maxPlaceSize }

// through returns the variable of the given shape at p.
func (e *emitter) through(p operand, shape reflect.Type) place {
	typed := fmt.Sprintf("%s(%s)", e.typeName(reflect.PointerTo(shape)), p)
	return place{text: "*" + typed, selector: typed, faults: true}
}

func (e *emitter) placeOf(pointer ssa.Value) place {
	if p, ok := e.places[pointer]; ok {
		return p
	}
	shape := rtype.Shape(e.typeOf(pointer).Elem())
	if global, ok := pointer.(*ssa.Global); ok {
		return e.globalPlace(global, shape)
	}
	p := e.through(e.value(pointer), shape)
	switch pointer.(type) {
	case *ssa.Alloc, *ssa.FreeVar:
		p.faults = false
	}
	return p
}

// access returns the place for a load or a store.
func (e *emitter) access(pointer ssa.Value) place {
	p := e.placeOf(pointer)
	if p.faults {
		e.track()
	}
	return p
}

// checkNil panics if the pointer is nil. One that was never computed is only followed, and cannot be.
func (e *emitter) checkNil(pointer ssa.Value) {
	if p := e.variable(e.value(pointer)); p.text != "" {
		e.unlikely(fmt.Sprint(p, " == ", e.zero(rtype.PointerShape)), func() { e.call(rt.NilPanic, nil) })
	}
}

func (e *emitter) store(instr *ssa.Store) {
	// A blank field stays zero, so that comparing and printing need not know of it.
	if field, ok := instr.Addr.(*ssa.FieldAddr); ok && e.fieldOf(field).Name == "_" {
		return
	}
	value := e.value(instr.Val)
	e.emit("%s = %s", e.access(instr.Addr), value)
}

// setPlace records where v points, and computes v itself only if something needs it.
func (e *emitter) setPlace(v ssa.Value, p place) {
	if e.places[v] = p; e.isAppended(v) {
		return
	}
	uses := users(v)
	if len(uses) == 0 || slices.ContainsFunc(uses, func(use ssa.Instruction) bool { return !follows(use, v) }) {
		e.values[v] = e.compute(rtype.PointerShape, "%s(&%s)", e.typeName(rtype.PointerShape), e.access(v))
	}
}

// follows reports whether the instruction uses a pointer only to reach what it points to.
func follows(use ssa.Instruction, pointer ssa.Value) bool {
	switch use := use.(type) {
	case *ssa.UnOp:
		return use.Op == token.MUL
	case *ssa.Store:
		return use.Val != pointer
	case *ssa.FieldAddr, *ssa.IndexAddr:
		return true
	}
	return false
}

func (e *emitter) globalPlace(v *ssa.Global, shape reflect.Type) place {
	global, address := e.linker.Variable(v)
	if global == nil {
		pointer := e.fixed(address, reflect.NewAt(shape, address))
		return place{text: "*" + pointer, selector: pointer}
	}
	pointer := e.symbol([2]any{global, shape}, Symbol{Ref: global, Bind: func(ref any) reflect.Value {
		return reflect.NewAt(reflect.PointerTo(shape), unsafe.Pointer(&ref.(*rt.Global).Address))
	}})
	return place{text: "**" + pointer, selector: "(*" + pointer + ")"}
}

func (e *emitter) globalAddress(v *ssa.Global) operand {
	global, address := e.linker.Variable(v)
	if global == nil {
		return e.pointer(address)
	}
	return e.compute(rtype.PointerShape, "*%s", e.symbol(global, Symbol{Ref: global, Bind: func(ref any) reflect.Value {
		return reflect.ValueOf(&ref.(*rt.Global).Address)
	}}))
}

func (e *emitter) allocate(shape reflect.Type) operand {
	if isLarge(shape) && (e.native == nil || shape.Size() > maxUnchecked) {
		e.track()
		return e.get(rtype.PointerShape, rt.New(shape))
	}
	return e.compute(rtype.PointerShape, "%s(new(%s))", e.typeName(rtype.PointerShape), e.typeName(shape))
}

func (e *emitter) alloc(v *ssa.Alloc) {
	shape := rtype.Shape(e.typeOf(v).Elem())
	switch {
	case e.goDefers && e.isRecoveredResult(v):
		result := e.results()[e.keptResults]
		e.keptResults++
		e.values[v], e.places[v] = e.compute(rtype.PointerShape, "%s", e.address(result)), place{text: result.text, selector: result.text}
	case e.isRecoveredResult(v):
		e.values[v] = e.allocate(shape)
		e.call(rt.KeepResult, nil, frame, e.values[v])
	case v.Heap && !e.isAppended(v) || isLarge(shape):
		e.values[v] = e.allocate(shape)
	default:
		local := e.compute(shape, "%s", e.zero(shape))
		e.setPlace(v, place{text: local.text, selector: local.text})
	}
}

// isRecoveredResult reports whether v is a result that the function returns after recovering.
func (e *emitter) isRecoveredResult(v *ssa.Alloc) bool {
	return slices.ContainsFunc(users(v), func(use ssa.Instruction) bool { return use.Block() == e.fn.Recover })
}

// fieldIndex goes by name, since a patch release of Go may add a field to a compiled type.
func (e *emitter) fieldIndex(t types.Type, i int) int {
	structure, ok := t.Underlying().(*types.Struct)
	if !ok || structure.Field(i).Name() == "_" {
		return i
	}
	field, _ := e.linker.Type(t).FieldByName(structure.Field(i).Name())
	return field.Index[0]
}

func (e *emitter) fieldOf(v *ssa.FieldAddr) reflect.StructField {
	i := v.Field
	if pointer, ok := v.X.Type().Underlying().(*types.Pointer); ok {
		i = e.fieldIndex(pointer.Elem(), i)
	}
	return e.typeOf(v.X).Elem().Field(i)
}

func (e *emitter) fieldAddress(v *ssa.FieldAddr) {
	field := e.fieldOf(v)
	if isLarge(field.Type) {
		e.values[v] = e.offset(e.value(v.X), e.integer(1), field.Offset)
		return
	}
	base := e.placeOf(v.X)
	text := fmt.Sprintf("%s.F%d", base.selector, field.Index[0])
	e.setPlace(v, place{text, text, base.faults})
}

func (e *emitter) offset(p, index operand, size uintptr) operand {
	if e.native != nil {
		return e.compute(rtype.PointerShape, "offset(%s, %s, %d)", p, index, size)
	}
	e.track()
	return e.get(rtype.PointerShape, rt.Offset, p, index, e.integer(int(size)))
}

func (e *emitter) indexAddress(v *ssa.IndexAddr) {
	t, i := e.typeOf(v.X), e.index(v.Index)
	if t.Kind() == reflect.Pointer && t.Elem().Kind() == reflect.Array {
		array := t.Elem()
		e.checkIndex(v.Index, i, e.integer(array.Len()))
		if isLarge(array) {
			e.values[v] = e.offset(e.value(v.X), i, array.Elem().Size())
			return
		}
		base := e.placeOf(v.X)
		text := fmt.Sprintf("(%s)[%s]", base, e.subscript(i, array.Len()))
		e.setPlace(v, place{text, text, base.faults})
		return
	}
	var slice operand
	if t.Kind() == reflect.Slice {
		slice = e.variable(e.value(v.X))
	} else {
		// Generic code that allows an array takes the address of a slice, or of a pointer to an array, as well.
		t = t.Elem()
		slice = e.compute(rtype.Shape(t), "%s", e.access(v.X))
	}
	if t.Kind() == reflect.Pointer {
		e.checkIndex(v.Index, i, e.integer(t.Elem().Len()))
		e.values[v] = e.offset(slice, i, t.Elem().Elem().Size())
		return
	}
	e.checkIndex(v.Index, i, lengthOf(slice))
	if rtype.Opaque(t) || isLarge(t.Elem()) {
		e.values[v] = e.offset(e.get(rtype.PointerShape, rt.SliceData, slice), i, t.Elem().Size())
		return
	}
	text := fmt.Sprintf("%s[%s]", slice, e.subscript(i, math.MaxInt))
	e.setPlace(v, place{text: text, selector: text})
}

// subscript keeps a constant that is out of range, and so never reached, from being a compile error.
func (e *emitter) subscript(i operand, length int) operand {
	if i.constant.IsValid() && (i.constant.Int() < 0 || i.constant.Int() >= int64(length)) {
		return e.variable(i)
	}
	return i
}

// checkIndex gives Go's message for an index out of range. yaegi's has neither the index nor the length.
func (e *emitter) checkIndex(index ssa.Value, i, length operand) {
	condition := ""
	switch {
	case !i.constant.IsValid():
		condition = fmt.Sprintf("%[1]s < 0 || %[1]s >= %[2]s", i, length)
		if e.native != nil {
			condition = fmt.Sprintf("uint(%s) >= uint(%s)", i, length)
		}
	case !length.constant.IsValid() && i.constant.Int() >= 0:
		condition = fmt.Sprintf("%s >= %s", i, length)
	case i.constant.Int() < 0 || i.constant.Int() >= length.constant.Int():
		condition = e.variable(e.constantOf(reflect.ValueOf(true))).text
	default:
		return
	}
	var fail any = rt.IndexPanic
	if e.mayExceedInt(index) {
		fail = rt.UnsignedIndexPanic
	}
	e.unlikely(condition, func() {
		e.call(fail, nil, i, e.compute(intShape, "%s", length))
		if e.native != nil {
			// Knowing that the branch ends, the compiler drops its own check.
			e.emit("panic(nil)")
		}
	})
}
