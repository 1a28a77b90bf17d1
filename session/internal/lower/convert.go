package lower

import (
	"fmt"
	"reflect"
	"unsafe"

	"golang.org/x/tools/go/ssa"

	"github.com/sluice/sluice/internal/goruntime"
	"github.com/sluice/sluice/session/internal/reify"
	"github.com/sluice/sluice/session/internal/rt"
	"github.com/sluice/sluice/session/internal/rtype"
)

// convert serves all of SSA's conversions, since in generic code only the type arguments say which one is meant.
func (e *emitter) convert(x operand, from, to reflect.Type) operand {
	shape := rtype.Shape(to)
	switch {
	case from == to:
		return x
	case to.Kind() == reflect.Interface && from.Kind() == reflect.Interface:
		if from.NumMethod() == 0 && to.NumMethod() == 0 {
			return x
		}
		return e.assertInterface(x, from, to)[0]
	case to.Kind() == reflect.Interface:
		return e.box(x, from, to)
	case x.shape == shape:
		return x
	case (isInteger(from) || isFloat(from)) && (isInteger(to) || isFloat(to)):
		return e.number(x, shape)
	case x.constant.IsValid() && (isInteger(from) || isFloat(from)) && reflect.Zero(to).CanComplex():
		// Only a constant converts to complex, and SSA leaves that undone for a type parameter.
		return e.constantOf(reflect.ValueOf(complex(x.constant.Convert(reflect.TypeFor[float64]()).Float(), 0)).Convert(shape))
	case from.Kind() == reflect.Slice && to.Kind() == reflect.Pointer:
		e.track()
		return e.get(shape, rt.ArrayPointer, x, e.integer(to.Elem().Len()))
	case x.shape == rtype.PointerShape || shape == rtype.PointerShape:
		return e.get(shape, func(p unsafe.Pointer) unsafe.Pointer { return p }, x)
	}
	if quick := textConversions[[2]reflect.Type{x.shape, shape}]; quick != nil {
		return e.get(shape, quick, x)
	}
	result := e.register(shape)
	e.track()
	e.call(rt.Convert(x.shape, shape), nil, e.address(x), e.address(result))
	return result
}

var textConversions = map[[2]reflect.Type]any{
	{reflect.TypeFor[string](), reflect.TypeFor[[]byte]()}: func(s string) []byte { return []byte(s) },
	{reflect.TypeFor[string](), reflect.TypeFor[[]rune]()}: func(s string) []rune { return []rune(s) },
	{reflect.TypeFor[[]byte](), reflect.TypeFor[string]()}: func(b []byte) string { return string(b) },
	{reflect.TypeFor[[]rune](), reflect.TypeFor[string]()}: func(r []rune) string { return string(r) },
	{reflect.TypeFor[rune](), reflect.TypeFor[string]()}:   func(r rune) string { return string(r) },
}

func (e *emitter) number(x operand, shape reflect.Type) operand {
	switch {
	case x.shape == shape:
		return x
	case x.constant.IsValid() && isInteger(x.shape) && isInteger(shape):
		return e.constantOf(x.constant.Convert(shape))
	}
	return e.compute(shape, "%s(%s)", shape.Name(), e.variable(x))
}

// box puts a concrete value in an interface.
func (e *emitter) box(x operand, from, to reflect.Type) operand {
	tab := goruntime.Tab(to, goruntime.Descriptor(from))
	if tab == nil {
		reify.Refuse("%v no longer implements %v, since its methods were declared again", from, to)
	}
	if e.native != nil {
		e.native.Boxed(from)
	}
	data := x
	switch {
	case !goruntime.Direct(from):
		data = e.boxed(x)
	case x.shape != rtype.PointerShape:
		data = e.compute(rtype.PointerShape, "%s", e.through(e.address(x), rtype.PointerShape))
	}
	if data.constant.IsValid() {
		return e.constantOf(reflect.ValueOf(goruntime.Iface{Tab: tab, Data: data.constant.UnsafePointer()}))
	}
	result := e.register(rtype.IfaceShape)
	e.emit("%s = %s", result.field("Tab"), e.pointer(tab))
	e.emit("%s = %s", result.field("Data"), data)
	return result
}

func (e *emitter) assert(v *ssa.TypeAssert) []operand {
	x, from, to := e.variable(e.value(v.X)), e.typeOf(v.X), e.linker.Type(v.AssertedType)
	var results []operand
	if to.Kind() == reflect.Interface {
		results = e.assertInterface(x, from, to)
	} else {
		results = e.assertConcrete(x, from, to)
	}
	if v.CommaOk {
		return results
	}
	e.unlikely(fmt.Sprint("!", results[1]), func() {
		if from == to && len(*v.Referrers()) == 0 {
			// No expression stands for this assertion: it is SSA's check of a method value's receiver.
			e.call(rt.NilPanic, nil)
		} else {
			e.call(rt.Assertion{From: from, To: to}.Fail, nil, x)
		}
	})
	return results[:1]
}

func (e *emitter) assertInterface(x operand, from, to reflect.Type) []operand {
	results := []operand{e.register(rtype.IfaceShape), e.register(boolShape)}
	e.call(rt.Assertion{From: from, To: to}.Convert, results, x)
	return results
}

func (e *emitter) assertConcrete(x operand, from, to reflect.Type) []operand {
	shape := rtype.Shape(to)
	value := e.compute(shape, "%s", e.zero(shape))
	tab := goruntime.Tab(from, goruntime.Descriptor(to))
	if tab == nil {
		return []operand{value, e.variable(e.zero(boolShape))}
	}
	ok := e.compute(boolShape, "%s == %s", x.field("Tab"), e.pointer(tab))
	source := x.field("Data")
	e.emit("if %s {", ok)
	switch {
	case shape == rtype.PointerShape:
		e.emit("%s = %s", value, source)
	case goruntime.Direct(to):
		e.emit("%s = %s", value, e.through(e.address(source), shape))
	default:
		e.emit("%s = %s", value, e.through(source, shape))
	}
	e.emit("}")
	return []operand{value, ok}
}
