package randprog

import (
	"fmt"
	"slices"
)

func (g *generator) branch(depth int) string {
	code := "if " + g.expression(boolType, 3) + " " + g.block(depth)
	if g.oneIn(2) {
		code += " else " + g.block(depth)
	}
	return code
}

func (g *generator) counter(t *typ) string {
	name := g.bind(t)
	g.variables[len(g.variables)-1].fixed = true
	return name
}

func (g *generator) loop(depth int) string {
	return g.nested(func() string {
		header, label := g.loopHeader(), g.name("L")
		g.loops = append(g.loops, label)
		// The closures show whether each iteration has variables of its own.
		last := g.variables[len(g.variables)-1]
		return fmt.Sprintf("{\nvar later []func()\n%s:\nfor %s\nif fuel > fullTank {\nbreak %[1]s\n}\n"+
			"later = append(later, func() { %[3]s })\n%s\n}\nfor _, f := range later {\nf()\n}\n}",
			label, header, g.print(last.name, last.typ), g.statements(depth-1))
	})
}

// loopHeader binds a loop's variables and returns its clause and opening brace.
func (g *generator) loopHeader() string {
	integer, elem := g.typeWhere(func(t *typ) bool { return t.isInteger() && !t.parameter }), g.someType()
	over := func(x string, value *typ) string {
		return fmt.Sprintf("%s, %s := range %s {\n_ = %[1]s", g.counter(intType), g.bind(value), x)
	}
	switch g.IntN(7) {
	case 0:
		return fmt.Sprintf("%s := %s(0); %[1]s < %[3]d; %[1]s++ {", g.counter(integer), integer, g.IntN(4))
	case 1:
		limit := g.expression(integer, 1)
		return fmt.Sprintf("%s := range %s & 3 {", g.counter(integer), limit)
	case 2:
		return over("("+g.expression(stringType, 1)+` + "é.!")[:4]`, runeType)
	case 3:
		return over("tail("+g.expression(sliceOf(elem), 1)+")", elem)
	case 4:
		return over(fmt.Sprintf("%s([2]%s{%s})", pick(g, "", "&"), elem, g.arguments([]*typ{elem, elem}, 1)), elem)
	}
	return over("each("+g.arguments([]*typ{elem, elem, elem}, 1)+")", elem)
}

// escape leaves a loop or the function, on a condition.
func (g *generator) escape(depth int) string {
	var ways []string
	if g.within != nil {
		ways = append(ways, g.leave(depth), "panic("+g.expression(stringType, 1)+")")
	}
	for _, label := range g.loops {
		ways = append(ways, "break", "continue", "break "+label, "continue "+label)
	}
	return fmt.Sprintf("if %s {\n%s\n}", g.expression(boolType, 2), pick(g, ways...))
}

func (g *generator) leave(int) string {
	return "return " + pick(g, "", g.arguments(g.within.results, 2))
}

func (g *generator) postpone(depth int) string {
	t := g.typeWhere((*typ).isPlain)
	if depth <= 0 || g.oneIn(2) {
		return "defer fmt.Println(" + g.expression(t, 2) + ")"
	}
	return g.nested(func() string {
		g.within, g.loops = &function{}, nil
		return fmt.Sprintf("defer func() {\n%s%s\n}()", pick(g, "", "fmt.Println(recover())\n"), g.statements(depth-1))
	})
}

func (g *generator) switchOnValue(depth int) string {
	t := g.typeWhere((*typ).isComparable)
	tag := g.expression(t, 2)
	if g.oneIn(3) {
		t, tag = boolType, ""
	}
	clauses := 1 + g.IntN(3)
	fallback := g.IntN(clauses + 1)
	return "switch " + tag + " {\n" + list(clauses, "\n", func(i int) string {
		clause := "default"
		if i != fallback {
			clause = "case " + g.arguments([]*typ{t, t}[g.IntN(2):], 1)
		}
		if clause += ":\n" + g.block(depth); i < clauses-1 && g.oneIn(3) {
			clause += "\nfallthrough"
		}
		return clause
	}) + "\n}"
}

func (g *generator) switchOnType(depth int) string {
	from := pick(g, anyType, getterType)
	cases := []*typ{getterType}
	for range 3 {
		if t := g.implementation(from); !slices.ContainsFunc(cases, func(c *typ) bool { return c.name == t.name }) {
			cases = slices.Insert(cases, g.IntN(len(cases)+1), t)
		}
	}
	name := g.name("v")
	subject := pick(g, g.expression(from, 1), fmt.Sprintf("%s(%s)", from, g.expression(pick(g, cases...), 1)))
	return fmt.Sprintf("switch %s := %s.(type) {\ncase nil:\nfmt.Println(%[1]s)\n%[3]s\n}", name, subject, list(len(cases), "\n", func(i int) string {
		return g.nested(func() string {
			g.variables = append(g.variables, variable{name: name, typ: cases[i]})
			return fmt.Sprintf("case %s:\n%s\n%s", cases[i], g.print(name, cases[i]), g.statement(depth-1))
		})
	}))
}

func (g *generator) jump(depth int) string {
	return fmt.Sprintf("{\nturns := 0\n%s:\nif %s {\ngoto %s\n}\n%s\n%[3]s:\nif turns++; turns < 2 {\ngoto %[1]s\n}\n}",
		g.name("L"), g.expression(boolType, 2), g.name("L"), g.block(depth))
}

// communicate passes values between goroutines in an order that the channels fix.
func (g *generator) communicate(depth int) string {
	t := g.someType()
	x, y, size := g.expression(t, 2), g.expression(t, 2), g.IntN(3)
	return g.nested(func() string {
		code := pick(g,
			"go func(a, b %[1]s) {\ndefer close(c)\nc <- a\nc <- b\n}(%[2]s, %[3]s)\nvar all []%[1]s\n"+
				"for v := range c {\nall = append(all, v)\n}\nfor _, %[4]s := range all {\n%[5]s\n}",
			"var %[4]s %[1]s\ntogether(func() { c <- %[2]s }, func() { %[4]s = <-c })\n%[5]s",
			"var never chan %[1]s\nselect {\ncase c <- %[2]s:\ncase never <- %[3]s:\ndefault:\nclose(c)\n}\n"+
				"select {\ncase <-never:\ncase %[4]s, ok := <-c:\nfmt.Println(ok, len(c), cap(c))\n%[5]s\n}")
		name := g.bind(t)
		return fmt.Sprintf("{\nc := make(chan %[1]s, %[6]d)\n"+code+"\n}", "("+t.name+")", x, y, name, g.print(name, t)+"\n"+g.block(depth), size)
	})
}
