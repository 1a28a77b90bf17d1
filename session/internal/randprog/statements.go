package randprog

import (
	"fmt"
	"strings"
)

func (g *generator) statements(depth int) string {
	return list(1+g.IntN(4), "\n", func(int) string { return g.statement(depth) })
}

func (g *generator) block(depth int) string {
	return g.nested(func() string { return "{\n" + g.statements(depth-1) + "\n}" })
}

func (g *generator) statement(depth int) string {
	choices := []func(int) string{g.define, g.define, g.assign, g.update, g.update, g.assignTuple, g.show, g.show, g.call, g.risk}
	if depth > 0 {
		choices = append(choices, g.branch, g.loop, g.loop, g.switchOnValue, g.switchOnType, g.jump, g.closure, g.communicate, g.localType)
	}
	if len(g.loops) > 0 || g.within != nil {
		choices = append(choices, g.escape)
	}
	if g.within != nil {
		choices = append(choices, g.postpone)
	}
	return pick(g, choices...)(depth)
}

func (g *generator) define(int) string {
	t := g.someType()
	value := g.expression(t, 3)
	return fmt.Sprintf(pick(g, "%[1]s := %[3]s", "var %s %s = %s")+"\n_ = %[1]s", g.bind(t), t, value)
}

func (g *generator) localType(depth int) string {
	return g.nested(func() string {
		t, declaration := g.newNamed()
		// The compiler numbers a local type where it is a type argument, so only this statement uses it.
		if t.opaque || t.kind <= boolean {
			return g.block(depth)
		}
		return fmt.Sprintf("{\n%s\nfmt.Printf(\"%%T %%+[1]v\\n\", %s)\n}", declaration, g.literal(t, 1))
	})
}

func (g *generator) assign(int) string {
	v := g.place()
	return v.name + " = " + g.operand(v.typ, 3)
}

func (g *generator) assignTuple(int) string {
	a, b := g.place(), g.place()
	if a.typ.name == b.typ.name {
		return fmt.Sprintf("%s, %s = %[2]s, %[1]s", a.name, b.name)
	}
	return fmt.Sprintf("%s, %s = %s, %s", a.name, b.name, g.operand(a.typ, 1), g.operand(b.typ, 1))
}

// update changes a place in a way that suits its type.
func (g *generator) update(depth int) string {
	v := g.place()
	switch t := v.typ; {
	case t.methods && g.oneIn(2):
		form := pick(g, "%s.set(%s)", "Setter(&%s).set(%s)", "id(%s.set)(%s)", "(*"+strings.ReplaceAll(t.name, "%", "%%")+").set(&%s, %s)")
		return fmt.Sprintf(form, v.name, g.operand(intType, 1))
	case t.isInteger():
		return v.name + pick(g, "++", "--", " <<= 3", " >>= 1", " %= 5", pick(g, " += ", " -= ", " *= ", " ^= ", " |= ", " &^= ")+g.operand(t, 2))
	case t.kind == float || t.kind == complexNumber:
		return v.name + pick(g, "++", " += "+g.operand(t, 2), " /= 3")
	case t.kind == slice:
		return pick(g, "clear("+v.name+")", fmt.Sprintf("fmt.Println(copy(%s, %s))", v.name, g.expression(t, 2)))
	case t.kind == mapping:
		key := g.operand(t.key, 1)
		store := fmt.Sprintf("if %s != nil {\n%[1]s[%s] = %s\n}", v.name, key, g.operand(t.elem, 2))
		return pick(g, store, store, "clear("+v.name+")", fmt.Sprintf("delete(%s, %s)", v.name, key),
			fmt.Sprintf("if _, ok := %s[%s]; ok {\nfmt.Println(\"present\")\n}", v.name, key))
	case t.kind == pointer:
		for range 20 {
			if target := g.place(); target.typ.name == t.elem.name {
				return v.name + " = &" + target.name
			}
		}
	}
	return g.assign(depth)
}

func (g *generator) show(int) string {
	t := g.someType()
	return g.print(g.expression(t, 3), t)
}

func (g *generator) print(x string, t *typ) string {
	switch {
	case t.opaque:
		return fmt.Sprintf("fmt.Println(describe(reflect.ValueOf(%s), 4))", x)
	case t.isError && g.oneIn(2):
		return "unwrap(" + x + ")"
	case g.oneIn(5):
		return "roundTrip(" + x + ")"
	}
	return fmt.Sprintf("fmt.Printf(%q, %s)", pick(g, "%v\n", "%+v\n", "%#v\n", "%T %[1]v\n"), x)
}

func (g *generator) call(depth int) string {
	if len(g.procedures) == 0 {
		return g.show(depth)
	}
	f := pick(g, g.procedures...)
	return g.receive(f.results, fmt.Sprintf("%s(%s)", f.name, g.arguments(f.parameters, 0)))
}

// receive declares variables for the results of a call.
func (g *generator) receive(results []*typ, call string) string {
	if len(results) == 0 {
		return call
	}
	names := list(len(results), ", ", func(i int) string { return g.bind(results[i]) })
	return fmt.Sprintf("%s := %s\n%s = %[1]s", names, call, list(len(results), ", ", func(int) string { return "_" }))
}

func (g *generator) closure(depth int) string {
	f := &function{results: []*typ{g.someType()}[:g.IntN(2)]}
	return g.receive(f.results, "func() "+g.body(f, depth-1)+"()")
}

// risk returns one operation that may panic, and prints its result or its panic.
func (g *generator) risk(int) string {
	v, integer := g.place(), g.typeWhere((*typ).isInteger)
	index := func() string { return "(" + g.expression(integer, 1) + pick(g, " % 5)", " % 5)", ")") }
	var code string
	switch t := v.typ; t.kind {
	case signed, unsigned:
		code = g.print(v.name+pick(g, " / ("+g.expression(t, 1)+" & 1)", " % ("+g.expression(t, 1)+" & 2)", " << "+index()), t)
	case text:
		code = pick(g, g.print(v.name+"["+index()+"]", byteType), g.print(v.name+"["+index()+":"+index()+"]", t))
	case array:
		code = pick(g, g.print(v.name+"["+index()+"]", t.elem), g.print(v.name+"["+index()+":"+index()+":"+index()+"]", sliceOf(t.elem)))
	case slice:
		code = pick(g, g.print(v.name+"["+index()+"]", t.elem), g.print("tail("+v.name+")["+index()+":"+index()+"]", t),
			g.print(fmt.Sprintf("[2]%s(%s)[1]", t.elem, v.name), t.elem))
	case mapping:
		code = fmt.Sprintf("%s[%s] = %s", v.name, g.operand(t.key, 1), g.operand(t.elem, 1))
	case pointer:
		code = g.print("*"+v.name, t.elem)
	case callable:
		code = g.print(v.name+"("+g.operand(t.key, 1)+")", t.elem)
	case iface:
		asserted := g.implementation(t)
		code = pick(g, g.print(fmt.Sprintf("%s.(%s)", v.name, asserted), asserted), g.print("any("+v.name+").(Getter).Get()", intType),
			g.print(g.expression(anyType, 1)+" == "+g.expression(anyType, 1), boolType))
	default:
		code = "panic(" + g.expression(g.typeWhere((*typ).isPlain), 1) + ")"
	}
	if g.within != nil && g.oneIn(3) {
		return code
	}
	return "func() {\ndefer catch()\n" + code + "\n}()"
}
