package randprog

import (
	"fmt"
	"strconv"
)

// expression returns an operand of exactly type t. It is never constant, so the compiler cannot find it out of range.
func (g *generator) expression(t *typ, depth int) string {
	if depth <= 0 || g.oneIn(4) {
		if path, ok := g.path(t, depth); ok {
			return path
		}
		return g.literal(t, depth-1)
	}
	depth--
	for _, f := range g.formulas {
		if f.results[0].name == t.name && g.oneIn(4) {
			return fmt.Sprintf("%s(%s)", f.name, g.arguments(f.parameters, depth))
		}
	}
	if g.oneIn(12) {
		return fmt.Sprintf("choose(%s, %s, %s)", g.expression(boolType, depth), g.expression(t, depth), g.expression(t, depth))
	}
	// The conversion also stops a multiplication from being fused with an addition.
	return fmt.Sprintf("(%s)(%s)", t, g.operation(t, depth))
}

// operation returns an expression that converts to t.
func (g *generator) operation(t *typ, depth int) string {
	if t.isOrdered() && g.oneIn(8) {
		return fmt.Sprintf("%s(%s, %s)", pick(g, "min", "max"), g.expression(t, depth), g.operand(t, depth))
	}
	switch t.kind {
	case signed, unsigned:
		return g.integerOperation(t, depth)
	case float, complexNumber:
		return g.floatOperation(t, depth)
	case text:
		return g.textOperation(t, depth)
	case boolean:
		return g.condition(depth)
	case slice:
		x := g.expression(t, depth)
		if t.elem == byteType || t.elem == runeType {
			return pick(g, x, g.expression(stringType, depth))
		}
		return pick(g, fmt.Sprintf("append(tail(%s), %s)", x, g.operand(t.elem, depth)),
			fmt.Sprintf("append(tail(%s), tail(%s)...)", x, g.expression(t, depth)), fmt.Sprintf("orOne(%s)[1:]", x))
	}
	return g.literal(t, depth)
}

// operand returns an expression or a constant.
func (g *generator) operand(t *typ, depth int) string {
	if t.kind <= boolean && g.oneIn(3) {
		return g.constant(t)
	}
	return g.expression(t, depth)
}

func (g *generator) binary(t *typ, depth int, operators ...string) string {
	x, y := g.expression(t, depth), g.operand(t, depth)
	if g.oneIn(3) {
		x, y = y, x
	}
	return fmt.Sprint(x, " ", pick(g, operators...), " ", y)
}

func (g *generator) integerOperation(t *typ, depth int) string {
	switch g.IntN(10) {
	case 0:
		return pick(g, "-", "^", "+") + g.expression(t, depth)
	case 1:
		return g.expression(t, depth) + pick(g, " / ", " % ") + pick(g, "("+g.expression(t, depth)+" | 1)", "2", "7")
	case 2:
		count := g.expression(g.typeWhere((*typ).isInteger), depth)
		return g.expression(t, depth) + pick(g, " << ", " >> ") + pick(g, "("+count+" & 71)", strconv.Itoa(g.IntN(70)))
	case 3:
		return g.expression(g.typeWhere((*typ).isInteger), depth)
	case 4:
		return "small(" + g.expression(g.ofKind(float), depth) + ")"
	case 5:
		return "len(" + g.expression(g.typeWhere(func(t *typ) bool { return t.kind == text || t.kind == slice || t.kind == mapping }), depth) + ")"
	case 6:
		receiver := g.typeWhere(func(t *typ) bool { return t.methods })
		x := g.expression(receiver, depth)
		return pick(g, x+".Get()", "id("+x+".Get)()", fmt.Sprintf("(%s).Get(%s)", receiver, x), "Getter("+x+").Get()")
	}
	return g.binary(t, depth, "+", "-", "*", "&", "|", "^", "&^")
}

func (g *generator) floatOperation(t *typ, depth int) string {
	switch choice := g.IntN(7); {
	case choice == 0:
		return "-" + g.expression(t, depth)
	case choice == 1:
		return g.expression(t, depth) + " / " + g.expression(t, depth)
	case choice == 2 && t.kind == float:
		return g.expression(g.typeWhere((*typ).isReal), depth)
	case choice == 2:
		return g.expression(g.ofKind(complexNumber), depth)
	case choice == 3 && t.kind == float:
		return pick(g, "real(", "imag(") + g.expression(g.ofKind(complexNumber), depth) + ")"
	case choice == 3:
		part := pick(g, float32Type, float64Type)
		return fmt.Sprintf("complex(%s, %s)", g.expression(part, depth), g.operand(part, depth))
	}
	return g.binary(t, depth, "+", "-", "*")
}

func (g *generator) textOperation(t *typ, depth int) string {
	switch g.IntN(6) {
	case 0:
		return g.expression(pick(g, runeType, byteType), depth)
	case 1:
		return "short(string(" + g.expression(sliceOf(pick(g, runeType, byteType)), depth) + "))"
	case 2:
		return fmt.Sprintf(`(%s + "ab")[%d:]`, g.expression(t, depth), g.IntN(3))
	case 3:
		return fmt.Sprintf(`fmt.Sprintf("%%T", %s)`, g.expression(g.someType(), depth))
	}
	return "short(" + g.binary(t, depth, "+") + ")"
}

func (g *generator) condition(depth int) string {
	switch g.IntN(6) {
	case 0:
		return "!" + g.expression(boolType, depth)
	case 1:
		return g.binary(boolType, depth, "&&", "||")
	case 2:
		return g.binary(g.typeWhere((*typ).isComparable), depth, "==", "!=")
	case 3:
		t := g.typeWhere(func(t *typ) bool { return t.kind > array && t.kind != structure })
		return g.expression(t, depth) + pick(g, " == nil", " != nil")
	}
	return g.binary(g.typeWhere((*typ).isOrdered), depth, "<", "<=", ">", ">=")
}

// constant returns an untyped constant that fits t, often at the edge of its range.
func (g *generator) constant(t *typ) string {
	switch t.kind {
	case signed:
		return fmt.Sprintf("(%d)", pick(g, 0, 1, -1, g.Int64N(100), int64(-1)<<(t.bits-1), ^(int64(-1)<<(t.bits-1)), int64(g.Uint64())>>(64-t.bits)))
	case unsigned:
		return fmt.Sprint(pick(g, 0, 1, g.Uint64N(100), ^uint64(0)>>(64-t.bits), g.Uint64()>>(64-t.bits)))
	case float:
		return pick(g, "0.0", "1.0", "0.1", "(-2.5)", "1e30", "1e-40", "16777217.0", fmt.Sprintf("%.3f", g.Float64()*100))
	case complexNumber:
		return fmt.Sprintf("(%s + %si)", g.constant(float32Type), pick(g, "0", "1", "0.3", "1e20"))
	case text:
		return strconv.Quote(pick(g, "", "a", "go", "héllo", "世界", "\xff<", "x\ty"))
	}
	return pick(g, "true", "false")
}

func (g *generator) literal(t *typ, depth int) string {
	switch {
	case t.kind <= boolean:
		return fmt.Sprintf("id[%s](%s)", t, g.constant(t))
	case depth < -2 || g.oneIn(10):
		return fmt.Sprintf("(*new(%s))", t)
	}
	elements := ""
	switch t.kind {
	case pointer:
		return fmt.Sprintf("(%s)(new(%s))", t, g.expression(t.elem, depth))
	case callable:
		return g.nested(func() string {
			return fmt.Sprintf("(%s)(func(%s %s) %s { return %s })", t, g.bind(t.key), t.key, t.elem, g.expression(t.elem, depth+1))
		})
	case iface:
		return fmt.Sprintf("%s(%s)", t, g.expression(g.implementation(t), depth))
	case array:
		elements = pick(g, "", fmt.Sprint(g.IntN(t.length), ": ")) + g.operand(t.elem, depth)
	case slice:
		elements = list(g.IntN(4), ", ", func(int) string { return g.operand(t.elem, depth) })
	case mapping:
		// The order in which equal keys are assigned is open, so a literal has one.
		elements = g.operand(t.key, depth) + ": " + g.operand(t.elem, depth)
	default:
		elements = list(len(t.fields)-g.IntN(2), ", ", func(i int) string { return t.fields[i].name + ": " + g.operand(t.fields[i].typ, depth) })
	}
	return fmt.Sprintf("(%s{%s})", t, elements)
}

// implementation picks a type that an interface may hold.
func (g *generator) implementation(of *typ) *typ {
	if of == anyType {
		return g.typeWhere((*typ).isPlain)
	}
	t := g.typeWhere(func(t *typ) bool { return t.methods })
	return pick(g, t, t, pointerTo(t))
}
