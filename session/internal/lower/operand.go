package lower

import (
	"fmt"
	"go/constant"
	"reflect"
	"strings"
	"unsafe"

	"golang.org/x/tools/go/ssa"

	"github.com/sluice/sluice/internal/goruntime"
	"github.com/sluice/sluice/session/internal/rt"
	"github.com/sluice/sluice/session/internal/rtype"
)

// operand is a register or a constant.
type operand struct {
	text  string
	shape reflect.Type
	// constant is valid for a constant, and addressable.
	constant reflect.Value
}

func (o operand) String() string { return o.text }

func (o operand) isZero() bool { return o.constant.IsValid() && o.constant.IsZero() }

// field returns a word of an interface.
func (o operand) field(name string) operand {
	return operand{text: o.text + "." + name, shape: rtype.PointerShape}
}

var (
	frame     = operand{text: "fr", shape: reflect.TypeFor[*rt.Frame]()}
	intShape  = reflect.TypeFor[int]()
	boolShape = reflect.TypeFor[bool]()
)

// symbol adds a symbol to the unit, once for each key that is not nil.
func (e *emitter) symbol(key any, symbol Symbol) string {
	if name, ok := e.shared[key]; ok && key != nil {
		return name
	}
	symbol.Name = fmt.Sprint("S", len(e.symbols))
	e.symbols = append(e.symbols, symbol)
	e.shared[key] = "x." + symbol.Name
	return e.shared[key]
}

func (e *emitter) fixed(key any, value reflect.Value) string {
	return e.symbol(key, Symbol{Bind: func(any) reflect.Value { return value }})
}

func (e *emitter) typeName(shape reflect.Type) string {
	if rtype.Basic[shape.Kind()] == shape && shape != rtype.PointerShape {
		return shape.Name()
	}
	if e.native != nil {
		return TypeName(shape)
	}
	return e.fixed(shape, reflect.Zero(reflect.PointerTo(shape)))
}

func (e *emitter) register(shape reflect.Type) operand {
	o := operand{text: fmt.Sprint("t", len(e.registers)), shape: shape}
	e.registers, e.shapes[o.text] = append(e.registers, o.text+" "+e.typeName(shape)), shape
	return o
}

// compute returns a new register that holds the value of an expression.
func (e *emitter) compute(shape reflect.Type, format string, args ...any) operand {
	o := e.register(shape)
	e.emit("%s = %s", o, fmt.Sprintf(format, args...))
	return o
}

// variable keeps yaegi from folding an operation on a constant, which it does by rules of its own.
func (e *emitter) variable(o operand) operand {
	if o.constant.IsValid() {
		return e.compute(o.shape, "%s", o)
	}
	return o
}

func (e *emitter) constantOf(v reflect.Value) operand {
	stored := rtype.At(v.Type(), rtype.Spill(v))
	if e.native != nil && literal(stored) != "" {
		return operand{text: literal(stored), shape: v.Type(), constant: stored}
	}
	return operand{text: e.fixed(nil, stored), shape: v.Type(), constant: stored}
}

func (e *emitter) zero(shape reflect.Type) operand { return e.constantOf(reflect.Zero(shape)) }

func (e *emitter) integer(n int) operand { return e.constantOf(reflect.ValueOf(n)) }

func (e *emitter) pointer(p unsafe.Pointer) operand { return e.constantOf(reflect.ValueOf(p)) }

// value returns the operand that holds v.
func (e *emitter) value(v ssa.Value) operand {
	switch v := v.(type) {
	case *ssa.Const:
		return e.constantOf(constantValue(v.Value, e.shapeOf(v)))
	case *ssa.Global:
		return e.globalAddress(v)
	case *ssa.Function:
		return e.functionValue(v)
	case *ssa.Phi:
		if _, ok := e.values[v]; !ok {
			e.values[v] = e.register(e.shapeOf(v))
		}
	}
	return e.values[v]
}

func (e *emitter) valuesOf(values []ssa.Value) []operand {
	all := make([]operand, len(values))
	for i, v := range values {
		all[i] = e.value(v)
	}
	return all
}

func constantValue(c constant.Value, shape reflect.Type) reflect.Value {
	v := reflect.New(shape).Elem()
	switch {
	case c == nil:
	case v.CanInt():
		n, _ := constant.Int64Val(constant.ToInt(c))
		v.SetInt(n)
	case v.CanUint():
		n, _ := constant.Uint64Val(constant.ToInt(c))
		v.SetUint(n)
	case shape == rtype.PointerShape:
		n, _ := constant.Uint64Val(constant.ToInt(c))
		*(*uintptr)(v.Addr().UnsafePointer()) = uintptr(n)
	case v.CanFloat():
		v.SetFloat(rounded(c, shape.Bits()))
	case v.CanComplex():
		v.SetComplex(complex(rounded(constant.Real(c), shape.Bits()/2), rounded(constant.Imag(c), shape.Bits()/2)))
	default:
		v.Set(reflect.ValueOf(constant.Val(c)).Convert(shape))
	}
	return v
}

func rounded(c constant.Value, bits int) float64 {
	if bits == 32 {
		f, _ := constant.Float32Val(constant.ToFloat(c))
		return float64(f)
	}
	f, _ := constant.Float64Val(constant.ToFloat(c))
	return f
}

// index returns an index, a bound or a size as an int.
func (e *emitter) index(v ssa.Value) operand { return e.number(e.value(v), intShape) }

// address returns a pointer through which a helper can read or set an operand while the helper runs.
func (e *emitter) address(o operand) operand {
	if o.constant.IsValid() {
		return e.pointer(o.constant.Addr().UnsafePointer())
	}
	return operand{text: fmt.Sprintf("%s(&%s)", e.typeName(rtype.PointerShape), o), shape: rtype.PointerShape}
}

// lent is address for a helper that only reads. It lets native code keep the operand off the heap.
func (e *emitter) lent(o operand) operand {
	if e.native == nil || o.constant.IsValid() {
		return e.address(o)
	}
	return operand{text: fmt.Sprintf("lend(&%s)", e.compute(o.shape, "%s", o)), shape: rtype.PointerShape}
}

// boxed returns a pointer to a copy of an operand that nothing will change.
func (e *emitter) boxed(o operand) operand {
	if o.constant.IsValid() {
		return e.address(o)
	}
	p := e.allocate(o.shape)
	e.emit("%s = %s", e.through(p, o.shape), o)
	return p
}

// call calls a compiled function whose parameters and results are laid out like the operands.
func (e *emitter) call(fn any, results []operand, args ...operand) {
	e.callSymbol(e.helper(goruntime.Word(fn), signatureOf(results, args)), results, args)
}

func (e *emitter) helper(fn unsafe.Pointer, signature reflect.Type) string {
	return e.fixed([2]any{fn, signature}, goruntime.FromWord(signature, fn))
}

// get is call for a function with one result.
func (e *emitter) get(shape reflect.Type, fn any, args ...operand) operand {
	result := e.register(shape)
	e.call(fn, []operand{result}, args...)
	return result
}

// callUntyped calls a helper that takes any operands.
func (e *emitter) callUntyped(fn func([]reflect.Value) []reflect.Value, results []operand, args ...operand) {
	e.callSymbol(e.fixed(nil, reflect.MakeFunc(signatureOf(results, args), fn)), results, args)
}

func (e *emitter) callSymbol(fn string, results, args []operand) {
	if len(results) == 0 {
		e.emit("%s(%s)", fn, list(args))
	} else {
		e.emit("%s = %s(%s)", list(results), fn, list(args))
	}
}

func signatureOf(results, args []operand) reflect.Type {
	return reflect.FuncOf(shapesOf(args), shapesOf(results), false)
}

func shapesOf(operands []operand) []reflect.Type {
	shapes := make([]reflect.Type, len(operands))
	for i, o := range operands {
		shapes[i] = o.shape
	}
	return shapes
}

func list(operands []operand) string {
	texts := make([]string, len(operands))
	for i, o := range operands {
		texts[i] = o.text
	}
	return strings.Join(texts, ", ")
}
