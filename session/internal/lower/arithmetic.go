package lower

import (
	"fmt"
	"go/token"
	"reflect"

	"golang.org/x/tools/go/ssa"

	"github.com/sluice/sluice/internal/goruntime"
	"github.com/sluice/sluice/session/internal/rt"
	"github.com/sluice/sluice/session/internal/rtype"
)

func isSigned(t reflect.Type) bool   { return reflect.Int <= t.Kind() && t.Kind() <= reflect.Int64 }
func isUnsigned(t reflect.Type) bool { return reflect.Uint <= t.Kind() && t.Kind() <= reflect.Uintptr }
func isInteger(t reflect.Type) bool  { return isSigned(t) || isUnsigned(t) }
func isFloat(t reflect.Type) bool    { return t.Kind() == reflect.Float32 || t.Kind() == reflect.Float64 }

func (e *emitter) unary(v *ssa.UnOp) operand {
	shape := e.shapeOf(v)
	if v.Op == token.MUL {
		if e.isUnevaluated(v) {
			return operand{}
		}
		return e.compute(shape, "%s", e.access(v.X))
	}
	x := e.variable(e.value(v.X))
	switch {
	case v.Op == token.SUB && isInteger(shape):
		return e.compute(shape, "%s - %s", e.zero(shape), x)
	case v.Op == token.XOR:
		return e.compute(shape, "%s ^ %s", x, e.constantOf(reflect.ValueOf(-1).Convert(shape)))
	}
	return e.compute(shape, "%s%s", v.Op, x)
}

func (e *emitter) binary(v *ssa.BinOp) operand {
	x, y := e.value(v.X), e.value(v.Y)
	if x.constant.IsValid() && y.constant.IsValid() {
		x = e.variable(x)
	}
	switch v.Op {
	case token.EQL, token.NEQ:
		return e.condition(v, e.equality(v, x, y))
	case token.LSS, token.LEQ, token.GTR, token.GEQ:
		return e.condition(v, fmt.Sprint(x, " ", v.Op, " ", y))
	case token.QUO, token.REM:
		if !y.constant.IsValid() || y.constant.IsZero() {
			y = e.variable(y)
			if isInteger(y.shape) {
				e.track()
			}
		}
	case token.SHL, token.SHR:
		if isSigned(y.shape) && (!y.constant.IsValid() || y.constant.Int() < 0) {
			y = e.variable(y)
			e.unlikely(fmt.Sprint(y, " < 0"), func() { e.call(rt.ShiftPanic, nil, e.integer(-1)) })
		}
	}
	return e.compute(x.shape, "%s %s %s", x, v.Op, y)
}

// condition leaves a comparison for the branch to evaluate, if nothing else wants it.
func (e *emitter) condition(v *ssa.BinOp, text string) operand {
	if uses := users(v); len(uses) == 1 && uses[0].Block() == v.Block() {
		if _, ok := uses[0].(*ssa.If); ok {
			return operand{text: text, shape: boolShape}
		}
	}
	return e.compute(boolShape, "%s", text)
}

func (e *emitter) equality(v *ssa.BinOp, x, y operand) string {
	t := e.typeOf(v.X)
	if other := e.typeOf(v.Y); t.Kind() == reflect.Interface && other != t && !y.isZero() {
		// Interface types with the same methods still have method tables of their own.
		y = e.convert(y, other, t)
	}
	if x.constant.IsValid() {
		x, y = y, x
	}
	switch {
	case t.Kind() == reflect.Slice:
		if c, ok := v.X.(*ssa.Const); ok && c.IsNil() && y.constant.IsValid() {
			x = e.variable(e.value(v.Y))
		}
		return fmt.Sprint(x, " ", v.Op, " nil")
	case t.Kind() == reflect.Interface && y.isZero():
		return fmt.Sprint(x.field("Tab"), " ", v.Op, " ", e.zero(rtype.PointerShape))
	case e.native != nil && !holdsInterface(t):
	case t.Kind() == reflect.Interface || t.Kind() == reflect.Struct || t.Kind() == reflect.Array:
		e.track()
		equal := e.get(boolShape, goruntime.Equal(t), e.lent(x), e.lent(y))
		if v.Op == token.NEQ {
			return "!" + equal.text
		}
		return equal.text
	}
	return fmt.Sprint(x, " ", v.Op, " ", y)
}

// holdsInterface reports whether values of a comparable type compare differently from their shapes.
func holdsInterface(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Array:
		return holdsInterface(t.Elem())
	case reflect.Struct:
		for field := range t.Fields() {
			if field.Name == "_" || holdsInterface(field.Type) {
				return true
			}
		}
	}
	return t.Kind() == reflect.Interface
}

// extreme is the built-in min or max.
func (e *emitter) extreme(name string, args []operand) operand {
	result := e.compute(args[0].shape, "%s", args[0])
	for _, arg := range args[1:] {
		if isFloat(arg.shape) {
			e.call(floatExtremes[name+arg.shape.Name()], []operand{result}, result, arg)
		} else {
			e.emit("if %s %s %s {\n%[3]s = %[1]s\n}", arg, map[string]string{"min": "<", "max": ">"}[name], result)
		}
	}
	return result
}

// floatExtremes order NaN and the two zeros, which a comparison does not.
var floatExtremes = map[string]any{
	"minfloat32": func(a, b float32) float32 { return min(a, b) },
	"maxfloat32": func(a, b float32) float32 { return max(a, b) },
	"minfloat64": func(a, b float64) float64 { return min(a, b) },
	"maxfloat64": func(a, b float64) float64 { return max(a, b) },
}

// complexParts is keyed by the built-in and the type of its first argument.
var complexParts = map[string]any{
	"realcomplex64":  func(c complex64) float32 { return real(c) },
	"imagcomplex64":  func(c complex64) float32 { return imag(c) },
	"realcomplex128": func(c complex128) float64 { return real(c) },
	"imagcomplex128": func(c complex128) float64 { return imag(c) },
	"complexfloat32": func(re, im float32) complex64 { return complex(re, im) },
	"complexfloat64": func(re, im float64) complex128 { return complex(re, im) },
}
