package randprog

import (
	"fmt"
	"slices"
)

func (g *generator) declareVariable() {
	t := g.someType()
	value := g.expression(t, 2)
	g.declare("var %s %s = %s", g.bind(t), t, value)
}

func (g *generator) declareMethods(t *typ) {
	reader := func(signature string, result *typ) {
		g.declare("%s", g.nested(func() string {
			return fmt.Sprintf("func (%s %s) %s { return %s }", g.bind(t), t, signature, g.expression(result, 3))
		}))
	}
	// A promoted Get is about to be hidden, and calling it would recurse.
	t.methods = false
	reader("Get() int", intType)
	g.declare("%s", g.nested(func() string {
		g.variables = append(g.variables, variable{name: "(*p)", typ: t}, variable{name: "n", typ: intType})
		return fmt.Sprintf("func (p *%s) set(n int) { *p = %s }", t, g.expression(t, 2))
	}))
	switch g.IntN(4) {
	case 0:
		reader("String() string", stringType)
	case 1:
		reader("Error() string", stringType)
		t.isError = true
	}
	t.methods = true
}

// signature picks the types of f, binds its parameters and returns their list.
func (g *generator) signature(f *function, results int) string {
	for range results {
		f.results = append(f.results, g.someType())
	}
	return list(g.IntN(4), ", ", func(i int) string {
		f.parameters = append(f.parameters, g.someType())
		return g.bind(f.parameters[i]) + " " + f.parameters[i].name
	})
}

// declareFormula declares a function without effects, which expressions may call.
func (g *generator) declareFormula() {
	f := function{name: g.name("formula")}
	g.declare("%s", g.nested(func() string {
		parameters := g.signature(&f, 1)
		return fmt.Sprintf("func %s(%s) %s { return %s }", f.name, parameters, f.results[0], g.expression(f.results[0], 3))
	}))
	g.formulas = append(g.formulas, f)
}

// declareProcedure declares a function with effects, which only a statement may call.
func (g *generator) declareProcedure() {
	f := function{name: g.name("procedure")}
	g.declare("%s", g.nested(func() string {
		parameters := g.signature(&f, g.IntN(3))
		return fmt.Sprintf("func %s(%s) %s", f.name, parameters, g.body(&f, 2))
	}))
	g.procedures = append(g.procedures, f)
}

// declareGeneric declares a procedure over a union of types, and offers an instance for each.
func (g *generator) declareGeneric() {
	first := g.typeWhere((*typ).isOrdered)
	second := g.ofKind(first.kind)
	constraint := map[kind]string{
		signed:   "~int | ~int8 | ~int16 | ~int32 | ~int64",
		unsigned: "~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~uintptr",
		float:    "~float32 | ~float64",
		text:     "~string",
	}[first.kind]
	parameter := &typ{name: "P", kind: first.kind, bits: 8, parameter: true}
	name := g.name("generic")
	g.declare("%s", g.nested(func() string {
		g.types = append(slices.Clone(g.types), sliceOf(parameter), parameter, parameter)
		return fmt.Sprintf("func %s[P %s](%s P) %s", name, constraint, g.bind(parameter), g.body(&function{results: []*typ{parameter}}, 2))
	}))
	g.procedures = append(g.procedures,
		function{name, []*typ{first}, []*typ{first}}, function{fmt.Sprintf("%s[%s]", name, second), []*typ{second}, []*typ{second}})
}

// body returns the named results and the block of a function that recovers from its panics.
func (g *generator) body(f *function, depth int) string {
	return g.nested(func() string {
		g.within, g.loops = f, nil
		results := list(len(f.results), ", ", func(i int) string { return g.bind(f.results[i]) + " " + f.results[i].name })
		return fmt.Sprintf("(%s) {\nif fuel--; fuel < 0 {\nreturn\n}\ndefer catch()\n%s\n%s\n}", results, g.statements(depth), g.leave(depth))
	})
}

func (g *generator) arguments(types []*typ, depth int) string {
	return list(len(types), ", ", func(i int) string { return g.expression(types[i], depth) })
}
