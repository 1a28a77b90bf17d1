package randprog

import "fmt"

// path returns a variable of type t, or a part of one, if it finds any.
func (g *generator) path(t *typ, depth int) (string, bool) {
	for try := 0; try < 12 && len(g.variables) > 0; try++ {
		v := pick(g, g.variables...)
		for steps := 0; steps < 4; steps++ {
			if v.typ.name == t.name {
				return v.name, true
			}
			if v.typ.kind == mapping && v.typ.elem.name == t.name && depth > 0 {
				return fmt.Sprintf("%s[%s]", v.name, g.operand(v.typ.key, depth-1)), true
			}
			v = g.part(v, depth)
		}
	}
	return "", false
}

// part returns an addressable part of v, or v if it has none.
func (g *generator) part(v variable, depth int) variable {
	switch t := v.typ; t.kind {
	case structure:
		f := pick(g, t.fields...)
		return variable{name: v.name + "." + f.name, typ: f.typ}
	case pointer:
		return variable{name: fmt.Sprintf("(*orNew[%s](%s))", t.elem, v.name), typ: t.elem}
	case slice:
		return variable{name: "orOne(" + v.name + ")[0]", typ: t.elem}
	case array:
		index := fmt.Sprint(g.IntN(t.length))
		if depth > 0 && g.oneIn(2) {
			index = fmt.Sprintf("uint8(%s)%%%d", g.expression(g.typeWhere((*typ).isInteger), 0), t.length)
		}
		return variable{name: v.name + "[" + index + "]", typ: t.elem}
	}
	return v
}

// place returns something to assign to. There is always a global.
func (g *generator) place() variable {
	v := g.variables[max(g.IntN(len(g.variables)), g.IntN(len(g.variables)))]
	if v.fixed {
		return g.place()
	}
	for range g.IntN(4) {
		v = g.part(v, 1)
	}
	return v
}
