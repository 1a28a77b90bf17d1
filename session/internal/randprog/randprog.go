// Package randprog generates random Go programs that are well typed, end, and print the same on every run.
//
// What the language leaves open is kept out by construction. Expressions have no effects and cannot panic, so their
// order does not matter; an effect or a panic is a statement of its own. No address, capacity or map order is printed.
package randprog

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// Program is a random program. Its names end in its seed, so that many programs fit in one package.
type Program struct {
	Seed uint64
	// Each declaration refers only to the prelude, to itself and to those before it.
	declarations []string
	statements   []string
}

// New returns the program for a seed.
func New(seed uint64) Program {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0)), seed: seed, scope: scope{types: basicTypes()}}
	for range 8 {
		g.addType()
	}
	for range 4 {
		g.declareVariable()
	}
	for range 3 {
		g.declareFormula()
		g.declareGeneric()
		g.declareProcedure()
	}
	p := Program{Seed: seed, declarations: g.declarations}
	for range 25 {
		p.statements = append(p.statements, g.statement(3))
	}
	for _, v := range g.variables {
		p.statements = append(p.statements, g.print(v.name, v.typ))
	}
	return p
}

// Source returns the program as one file.
func (p Program) Source() string {
	return "package main\n" + prelude + p.asFunction("main")
}

func (p Program) asFunction(name string) string {
	return fmt.Sprintf("%s\nfunc %s() {\n%s\n}\n", strings.Join(p.declarations, "\n"), name, strings.Join(p.statements, "\n"))
}

// Cells returns the program as a notebook, with its statements at the top level.
func (p Program) Cells() []string {
	random := rand.New(rand.NewPCG(p.Seed, 1))
	cells := []string{prelude}
	for _, parts := range [][]string{p.declarations, p.statements} {
		for len(parts) > 0 {
			n := min(1+random.IntN(4), len(parts))
			cells, parts = append(cells, strings.Join(parts[:n], "\n")), parts[n:]
		}
	}
	return cells
}

// Separator follows the output of each program of a batch.
const Separator = "\n-- end of program --\n"

// Batch returns one file that runs the programs in turn. Their seeds must differ.
func Batch(programs []Program) string {
	var functions, calls strings.Builder
	for _, p := range programs {
		functions.WriteString(p.asFunction(fmt.Sprint("main", p.Seed)))
		fmt.Fprintf(&calls, "fuel = fullTank\nmain%d()\nfmt.Print(%q)\n", p.Seed, Separator)
	}
	return "package main\n" + prelude + functions.String() + "func main() {\n" + calls.String() + "}\n"
}

type generator struct {
	*rand.Rand
	seed  uint64
	names int

	declarations []string
	formulas     []function
	procedures   []function
	scope
}

// scope is what the code being generated may refer to.
type scope struct {
	types     []*typ
	variables []variable
	// loops holds the labels of the loops around, in this function.
	loops []string
	// within is nil among the main statements, which may neither return nor defer.
	within *function
}

type variable struct {
	name string
	typ  *typ
	// fixed protects a loop's counter.
	fixed bool
}

type function struct {
	name                string
	parameters, results []*typ
}

// nested generates code whose declarations end with it.
func (g *generator) nested(generate func() string) string {
	outer := g.scope
	defer func() { g.scope = outer }()
	return generate()
}

func (g *generator) name(prefix string) string {
	g.names++
	return fmt.Sprintf("%s%d_%d", prefix, g.names, g.seed)
}

func (g *generator) bind(t *typ) string {
	g.variables = append(g.variables, variable{name: g.name("v"), typ: t})
	return g.variables[len(g.variables)-1].name
}

func (g *generator) declare(format string, args ...any) {
	g.declarations = append(g.declarations, fmt.Sprintf(format, args...))
}

func (g *generator) oneIn(n int) bool { return g.IntN(n) == 0 }

func pick[T any](g *generator, choices ...T) T { return choices[g.IntN(len(choices))] }

// list joins the n texts that item makes.
func list(n int, separator string, item func(i int) string) string {
	items := make([]string, n)
	for i := range items {
		items[i] = item(i)
	}
	return strings.Join(items, separator)
}
