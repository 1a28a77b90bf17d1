package lower

import (
	"math"
	"reflect"
	"unsafe"

	"golang.org/x/tools/go/ssa"

	"github.com/sluice/sluice/session/internal/rt"
	"github.com/sluice/sluice/session/internal/rtype"
)

func (e *emitter) make(v ssa.Value) operand {
	t := e.typeOf(v)
	e.track()
	switch v := v.(type) {
	case *ssa.MakeSlice:
		return e.get(rtype.Shape(t), rt.MakeSlice(t), e.index(v.Len), e.index(v.Cap))
	case *ssa.MakeChan:
		return e.get(rtype.PointerShape, rt.ChanOf(t).Make, e.index(v.Size))
	}
	return e.get(rtype.PointerShape, rt.Map{Type: t}.Make, e.indexOr(v.(*ssa.MakeMap).Reserve, 0))
}

func (e *emitter) indexOr(v ssa.Value, otherwise int) operand {
	if v == nil {
		return e.integer(otherwise)
	}
	return e.index(v)
}

// element indexes a string or an array value, or a slice in generic code that allows a string too.
func (e *emitter) element(v *ssa.Index) operand {
	x, i, t := e.variable(e.value(v.X)), e.index(v.Index), e.typeOf(v.X)
	length := math.MaxInt
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
		e.track()
		x = e.compute(rtype.Shape(t), "%s", e.through(x, rtype.Shape(t)))
	}
	if t.Kind() == reflect.Array {
		length = t.Len()
		e.checkIndex(v.Index, i, e.integer(length))
	} else {
		e.checkIndex(v.Index, i, lengthOf(x))
	}
	return e.compute(e.shapeOf(v), "%s[%s]", x, e.subscript(i, length))
}

func lengthOf(x operand) operand { return operand{text: "len(" + x.text + ")", shape: intShape} }

func (e *emitter) slice(v *ssa.Slice) operand {
	x, t, shape := e.variable(e.value(v.X)), e.typeOf(v.X), e.shapeOf(v)
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
		e.track()
		x = e.get(shape, rt.SliceAt, x, e.integer(t.Len()))
	}
	if v.Low == nil && v.High == nil {
		return x
	}
	low := e.indexOr(v.Low, 0)
	var high operand
	if v.High != nil {
		high = e.index(v.High)
	} else {
		high = e.compute(intShape, "%s", lengthOf(x))
	}
	e.track()
	e.checkBounds(v, t, x, low, high)
	switch {
	case t.Kind() == reflect.String:
		return e.get(shape, rt.Substring, x, low, high)
	case v.Max != nil:
		return e.get(shape, rt.Reslice3, x, low, high, e.index(v.Max), e.integer(int(t.Elem().Size())))
	}
	return e.get(shape, rt.Reslice, x, low, high, e.integer(int(t.Elem().Size())))
}

// mayExceedInt reports whether an index or a bound, which may be nil, can turn negative as an int.
func (e *emitter) mayExceedInt(v ssa.Value) bool {
	return v != nil && isUnsigned(e.typeOf(v)) && e.typeOf(v).Size() >= intShape.Size()
}

// checkBounds gives Go's message where slicing x, which stands for a value of type t, would give another.
func (e *emitter) checkBounds(v *ssa.Slice, t reflect.Type, x, low, high operand) {
	if array, ok := v.X.(*ssa.Alloc); ok && array.Comment == "makeslice" {
		// SSA turns make with a constant capacity into a slice of a new array.
		if !high.constant.IsValid() || high.constant.Int() < 0 || high.constant.Int() > int64(t.Len()) {
			e.call(rt.CheckMake, nil, high, e.integer(t.Len()))
		}
		return
	}
	bounds := rt.Bounds{
		Unsigned: [3]bool{e.mayExceedInt(v.Low), e.mayExceedInt(v.High), e.mayExceedInt(v.Max)},
		Full:     v.Max != nil, Fixed: t.Kind() != reflect.Slice,
	}
	if t.Kind() == reflect.Array || bounds.Unsigned != [3]bool{} {
		measure := "cap"
		if bounds.Fixed {
			measure = "len"
		}
		e.call(bounds.Check, nil, low, high, e.indexOr(v.Max, 0), e.measure(measure, t, x))
	}
}

func (e *emitter) lookup(v *ssa.Lookup) []operand {
	t := e.typeOf(v.X)
	elem := e.register(rtype.Shape(t.Elem()))
	e.track()
	ok := e.get(boolShape, rt.Map{Type: t}.Lookup, e.value(v.X), e.address(e.value(v.Index)), e.address(elem))
	if v.CommaOk {
		return []operand{elem, ok}
	}
	return []operand{elem}
}

// beginRange returns an iterator over a map, or a string and an index into it.
func (e *emitter) beginRange(v *ssa.Range) []operand {
	if t := e.typeOf(v.X); t.Kind() == reflect.Map {
		return []operand{e.get(rtype.PointerShape, rt.Map{Type: t}.Range, e.value(v.X))}
	}
	return []operand{e.compute(e.shapeOf(v.X), "%s", e.value(v.X)), e.compute(intShape, "%s", e.integer(0))}
}

func (e *emitter) next(v *ssa.Next) []operand {
	state, t := e.tuples[v.Iter], e.typeOf(v.Iter.(*ssa.Range).X)
	if t.Kind() == reflect.String {
		text, at := state[0], state[1]
		ok, index, r := e.register(boolShape), e.compute(intShape, "%s", at), e.register(reflect.TypeFor[rune]())
		if e.native != nil {
			e.emit("if uint(%[2]s) < uint(len(%[1]s)) && %[1]s[%[2]s] < 0x80 {\n%[3]s, %[4]s, %[2]s = true, rune(%[1]s[%[2]s]), %[2]s+1\n} else {", text, at, ok, r)
			defer e.emit("}")
		}
		e.call(rt.NextRune, []operand{ok, r, at}, text, index)
		return []operand{ok, index, r}
	}
	key, elem := e.register(rtype.Shape(t.Key())), e.register(rtype.Shape(t.Elem()))
	if e.native != nil {
		return []operand{e.nativeNext(t, state[0], key, elem), key, elem}
	}
	e.track()
	return []operand{e.get(boolShape, rt.Map{Type: t}.Next, state[0], e.address(key), e.address(elem)), key, elem}
}

func (e *emitter) receive(v *ssa.UnOp) []operand {
	t := e.typeOf(v.X)
	elem := e.register(rtype.Shape(t.Elem()))
	e.track()
	ok := e.get(boolShape, rt.ChanOf(t).Receive, frame, e.value(v.X), e.address(elem))
	if v.CommaOk {
		return []operand{elem, ok}
	}
	return []operand{elem}
}

// selectStatement returns the chosen case, whether its element was sent, and the element of each receiving case.
func (e *emitter) selectStatement(v *ssa.Select) []operand {
	results, args := []operand{e.register(intShape), e.register(boolShape)}, []operand{frame}
	var cases []rt.Case
	for _, state := range v.States {
		t := e.typeOf(state.Chan)
		cases = append(cases, rt.Case{Chan: rt.ChanOf(t), Send: state.Send != nil})
		if state.Send != nil {
			args = append(args, e.value(state.Chan), e.address(e.value(state.Send)))
		} else {
			results = append(results, e.register(rtype.Shape(t.Elem())))
			args = append(args, e.value(state.Chan), e.address(results[len(results)-1]))
		}
	}
	blocking := v.Blocking
	e.track()
	e.callUntyped(func(args []reflect.Value) []reflect.Value {
		operands := make([]unsafe.Pointer, len(args)-1)
		for i := range operands {
			operands[i] = args[i+1].UnsafePointer()
		}
		chosen, ok := rt.Select((*rt.Frame)(args[0].UnsafePointer()), cases, blocking, operands)
		return []reflect.Value{reflect.ValueOf(chosen), reflect.ValueOf(ok)}
	}, results[:2], args...)
	return results
}
