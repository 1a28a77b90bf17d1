package lower

import (
	"reflect"
	"unsafe"

	"golang.org/x/tools/go/ssa"

	"github.com/sluice/sluice/session/internal/reify"
	"github.com/sluice/sluice/session/internal/rt"
	"github.com/sluice/sluice/session/internal/rtype"
)

func (e *emitter) builtin(name string, v *ssa.Call) []operand {
	if name == "recover" && e.native != nil {
		return []operand{e.nativeRecover()}
	}
	switch name {
	case "clear", "close", "copy", "delete", "panic", "print", "println", "recover":
		e.track()
		helper, args, shapes := e.effect(name, v.Call.Args, e.lent)
		var results []operand
		for _, shape := range shapes {
			results = append(results, e.register(shape))
		}
		e.call(helper, results, args...)
		return results
	case "ssa:deferstack":
		return []operand{e.compute(rtype.PointerShape, "%s(fr)", e.typeName(rtype.PointerShape))}
	}
	return []operand{e.builtinValue(name, e.typeOf(v.Call.Args[0]), e.valuesOf(v.Call.Args), e.shapeOf(v))}
}

// effect returns the call that performs one of the built-ins that may stand as a statement.
func (e *emitter) effect(name string, values []ssa.Value, address func(operand) operand) (
	helper any, args []operand, results []reflect.Type,
) {
	args = e.valuesOf(values)
	switch name {
	case "recover":
		return rt.Recover, []operand{frame}, []reflect.Type{rtype.IfaceShape}
	case "panic":
		return rt.Panic, []operand{e.convert(args[0], e.typeOf(values[0]), reflect.TypeFor[any]())}, nil
	case "print", "println":
		return reflect.MakeFunc(signatureOf(nil, args), func(args []reflect.Value) []reflect.Value {
			rt.Print(args, name == "println")
			return nil
		}).Interface(), args, nil
	}
	switch t := e.typeOf(values[0]); {
	case name == "close":
		return rt.ChanOf(t).Close, args, nil
	case name == "delete":
		key := e.convert(args[1], e.typeOf(values[1]), t.Key())
		return rt.Map{Type: t}.Delete, []operand{args[0], address(key)}, nil
	case name == "copy":
		return rt.Copy(t), []operand{args[0], e.asSlice(args[1])}, []reflect.Type{intShape}
	case t.Kind() == reflect.Map:
		return rt.Map{Type: t}.Clear, args, nil
	default:
		return rt.ClearSlice(t), args, nil
	}
}

func (e *emitter) asSlice(x operand) operand {
	if x.shape.Kind() == reflect.String {
		return e.get(reflect.TypeFor[[]byte](), rt.StringBytes, x)
	}
	return x
}

// builtinValue computes a built-in whose first argument has type t.
func (e *emitter) builtinValue(name string, t reflect.Type, args []operand, shape reflect.Type) operand {
	switch name {
	case "len", "cap":
		return e.measure(name, t, args[0])
	case "append":
		e.track()
		return e.get(shape, rt.Append(t), args[0], e.asSlice(args[1]))
	case "min", "max":
		return e.extreme(name, args)
	case "real", "imag", "complex":
		return e.get(shape, complexParts[name+args[0].shape.Name()], args...)
	case "ssa:wrapnilchk":
		e.track()
		return e.get(shape, rt.Offset, args[0], e.integer(0), e.integer(0))
	case "Sizeof":
		return e.constantOf(reflect.ValueOf(t.Size()))
	case "Alignof":
		return e.constantOf(reflect.ValueOf(uintptr(t.Align())))
	case "Add":
		return e.get(shape, func(p unsafe.Pointer, n int) unsafe.Pointer { return unsafe.Add(p, n) }, args[0], e.number(args[1], intShape))
	case "Slice":
		e.track()
		return e.get(shape, rt.UnsafeSlice, args[0], e.number(args[1], intShape), e.integer(int(t.Elem().Size())))
	case "SliceData":
		return e.get(shape, rt.SliceData, args[0])
	case "String":
		e.track()
		return e.get(shape, func(p *byte, n int) string { return unsafe.String(p, n) }, args[0], e.number(args[1], intShape))
	case "StringData":
		return e.get(shape, func(s string) *byte { return unsafe.StringData(s) }, args[0])
	}
	reify.Refuse("cells cannot use unsafe.%s on a type that depends on a type parameter", name)
	return operand{}
}

func (e *emitter) measure(name string, t reflect.Type, x operand) operand {
	switch t.Kind() {
	case reflect.Pointer:
		return e.integer(t.Elem().Len())
	case reflect.Array:
		return e.integer(t.Len())
	case reflect.Map:
		if e.native != nil {
			return e.compute(intShape, "len(asMap[int, int](%s))", x)
		}
		return e.get(intShape, rt.Map{Type: t}.Len, x)
	case reflect.Chan:
		if name == "cap" {
			return e.get(intShape, rt.ChanOf(t).Cap, x)
		}
		return e.get(intShape, rt.ChanOf(t).Len, x)
	}
	return e.compute(intShape, "%s(%s)", name, e.variable(x))
}
