package check

import (
	"fmt"
	"go/ast"
	"go/scanner"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/sluice/sluice/session/internal/cellgraph"
)

// Trace is a cell as the graph of cells sees it.
type Trace struct {
	Source       uint64
	Declarations []cellgraph.Declaration
	// Statements are in the order in which they run.
	Statements []Statement
}

// Statement is a statement at the top of a cell, or the initialisation of a variable.
type Statement struct {
	cellgraph.Statement
	// LastLine is where it ends. It is zero for what runs before the statements.
	LastLine int
	// Vars maps those of its targets that it declares to their places in Cell.Vars.
	Vars map[cellgraph.Key]int
	// Contexts names the variables of type *engine.Context that it mentions.
	Contexts []string
}

// tracer reads a cell before it is rewritten. The symbols that it needs exist only afterwards, so it leaves thunks.
type tracer struct {
	*checker
	code         string
	declarations []func() cellgraph.Declaration
	steps        []func() Statement
	// surveying has the statements that ask which data sets are dead.
	surveying map[ast.Stmt]bool
	// defined maps a statement to the places of its variables in Cell.Vars.
	defined map[ast.Node][]int
}

func (c *checker) trace(code string) *tracer {
	t := &tracer{checker: c, code: code, surveying: map[ast.Stmt]bool{}, defined: map[ast.Node][]int{}}
	c.conducts = map[token.Pos]conduct{}
	for i, d := range c.definitions {
		t.defined[d.by] = append(t.defined[d.by], i)
	}
	var variables []*ast.ValueSpec
	var initialisers, mains []*ast.FuncDecl
	for _, decl := range c.syntax.declarations {
		switch decl := decl.(type) {
		case *ast.FuncDecl:
			if t.function(decl); decl.Recv == nil && decl.Name.Name == "init" {
				initialisers = append(initialisers, decl)
			} else if decl.Recv == nil && decl.Name.Name == "main" && !mentions(c.syntax.written...)["main"] {
				mains = append(mains, decl)
			}
		case *ast.GenDecl:
			variables = append(variables, t.group(decl)...)
		}
	}
	t.initialise(variables)
	for _, fn := range initialisers {
		t.step(fn, 0, nil)
	}
	for _, stmt := range c.syntax.written {
		if c.syntax.statements != nil {
			t.surveying[stmt] = t.step(stmt, c.scope.Files.Position(stmt.End()-1).Line, nil).surveys
		}
	}
	for _, fn := range mains {
		t.step(fn, strings.Count(code, "\n")+1, nil)
	}
	return t
}

func (t *tracer) result() Trace {
	trace := Trace{Source: cellgraph.Hash(t.code)}
	for _, thunk := range t.declarations {
		trace.Declarations = append(trace.Declarations, thunk())
	}
	for _, thunk := range t.steps {
		trace.Statements = append(trace.Statements, thunk())
	}
	return trace
}

// hash covers the tokens of a node, so that comments and layout are no edit.
func (t *tracer) hash(n ast.Node) uint64 {
	from, to := span(t.scope.Files, n)
	text := t.code[min(from, len(t.code)):min(to, len(t.code))]
	var s scanner.Scanner
	s.Init(token.NewFileSet().AddFile("", -1, len(text)), []byte(text), nil, 0)
	var tokens strings.Builder
	pending := ""
	for _, tok, literal := s.Scan(); tok != token.EOF; _, tok, literal = s.Scan() {
		switch tok {
		case token.SEMICOLON, token.COMMA:
			pending += tok.String()
			continue
		case token.RBRACE, token.RPAREN:
			pending = ""
		}
		tokens.WriteString(pending + " " + tok.String() + literal)
		pending = ""
	}
	return cellgraph.Hash(tokens.String())
}

func (t *tracer) symbol(object types.Object) *symbol {
	if local, ok := object.(*types.Var); ok && t.globals[local] != nil {
		object = t.globals[local]
	}
	return t.symbols[object]
}

// appendKey passes over what no cell has declared.
func appendKey(keys []cellgraph.Key, sym *symbol) []cellgraph.Key {
	if sym == nil || !sym.born.IsValid() {
		return keys
	}
	return append(keys, cellgraph.Key{Pos: int(sym.born)})
}

func (t *tracer) keys(objects []types.Object) (keys []cellgraph.Key) {
	seen := map[*symbol]bool{}
	for _, object := range objects {
		if sym := t.symbol(object); !seen[sym] {
			keys, seen[sym] = appendKey(keys, sym), true
		}
	}
	return keys
}

func (t *tracer) function(decl *ast.FuncDecl) {
	fn, e := t.info.Defs[decl.Name].(*types.Func), t.effectsOf(decl)
	if fn.Name() == "_" || decl.Recv == nil && fn.Name() == "init" {
		return
	}
	t.conducts[fn.Pos()] = e.conductOf(fn)
	text := t.hash(decl)
	t.declarations = append(t.declarations, func() cellgraph.Declaration {
		d := cellgraph.Declaration{
			Name: fn.Name(), Kind: cellgraph.Function, Text: text, Uses: append(t.keys(e.reads), e.methods...), Writes: t.keys(e.writes),
		}
		if decl.Recv == nil {
			d.Key = t.keys([]types.Object{fn})[0]
		} else {
			d.Name, d.Key = ReceiverOf(fn).Obj().Name()+"."+fn.Name(), methodKey(fn)
		}
		return d
	})
}

// group traces constants and types, and returns the variables.
func (t *tracer) group(decl *ast.GenDecl) (variables []*ast.ValueSpec) {
	var repeated ast.Node
	for _, spec := range decl.Specs {
		switch spec := spec.(type) {
		case *ast.TypeSpec:
			t.fixed(spec.Name, spec)
		case *ast.ValueSpec:
			if decl.Tok == token.VAR {
				variables = append(variables, spec)
				continue
			}
			if spec.Values != nil {
				repeated = spec
			}
			for _, name := range spec.Names {
				t.fixed(name, repeated)
			}
		}
	}
	return variables
}

func (t *tracer) fixed(name *ast.Ident, syntax ast.Node) {
	if name.Name == "_" {
		return
	}
	object, reads := t.info.Defs[name], t.effectsOf(syntax).reads
	if t.unchanged[name.Name] {
		// It has not been checked again.
		object = t.outer.Lookup(name.Name)
		for mentioned := range mentions(syntax) {
			switch _, other := t.pkg.Scope().LookupParent(mentioned, token.NoPos); other.(type) {
			case *types.TypeName, *types.Const:
				reads = append(reads, other)
			}
		}
	}
	t.declarations = append(t.declarations, func() cellgraph.Declaration {
		d := cellgraph.Declaration{Name: name.Name, Key: t.keys([]types.Object{object})[0], Kind: cellgraph.Fixed, Uses: t.keys(reads)}
		if d.Text = cellgraph.Hash(fmt.Sprint(d.Key)); isConstant(object) {
			d.Text = cellgraph.Hash(object.Type().String() + "=" + object.(*types.Const).Val().ExactString())
		}
		return d
	})
}

func isConstant(object types.Object) bool { _, is := object.(*types.Const); return is }

// initialise traces the variables of a cell that only declares, in the order in which Go sets them.
func (t *tracer) initialise(specs []*ast.ValueSpec) {
	rank := map[types.Object]int{}
	for i, initialiser := range t.info.InitOrder {
		for _, v := range initialiser.Lhs {
			rank[v] = i + 1
		}
	}
	slices.SortStableFunc(specs, func(a, b *ast.ValueSpec) int { return rank[t.info.Defs[a.Names[0]]] - rank[t.info.Defs[b.Names[0]]] })
	for _, spec := range specs {
		t.step(spec, 0, spec.Names)
	}
}

// step traces code that runs. The members are the variables that it initialises.
func (t *tracer) step(n ast.Node, lastLine int, members []*ast.Ident) *effects {
	e, text := t.effectsOf(n), t.hash(n)
	if stmt, ok := n.(ast.Stmt); ok && t.syntax.commands[stmt].Kind == Capture {
		mark := t.syntax.commands[stmt]
		text = cellgraph.Hash(mark.Command)
		for _, name := range mark.Names {
			e.reads = append(e.reads, t.visible(name, n.Pos()))
		}
	}
	_, isProgram := n.(*ast.FuncDecl)
	literal := namesLiteral(n)
	t.steps = append(t.steps, func() Statement {
		s := Statement{LastLine: lastLine, Vars: map[cellgraph.Key]int{}}
		s.Text, s.Reads, s.Acts, s.Literal = text, append(t.keys(e.reads), e.methods...), e.acts || isProgram, literal
		made := e.writes
		if literal {
			s.Writes, made = t.keys(e.writes), nil
			if assignment, ok := n.(*ast.AssignStmt); ok {
				made = append(made, t.info.Uses[assignment.Lhs[0].(*ast.Ident)])
			}
		}
		for _, name := range members {
			made = append(made, t.info.Defs[name])
		}
		for _, i := range t.defined[n] {
			made = append(made, t.cell.Vars[i].Object)
			s.Vars[t.keys(made[len(made)-1:])[0]] = i
		}
		for i, object := range made {
			for _, key := range t.keys(made[i : i+1]) {
				s.Makes = append(s.Makes, cellgraph.Target{Name: object.Name(), Key: key})
			}
		}
		for _, object := range slices.Concat(e.reads, made) {
			if t.symbol(object) != nil && IsContext(object) {
				s.Contexts = append(s.Contexts, object.Name())
			}
		}
		return s
	})
	return e
}

// visible returns the variable or constant that a name means at a statement, or nil.
func (t *tracer) visible(name string, at token.Pos) types.Object {
	for i, d := range slices.Backward(t.definitions) {
		if d.name.Name == name && d.by.End() <= at {
			return t.cell.Vars[i].Object
		}
	}
	if member := t.pkg.Scope().Lookup(name); isConstant(member) {
		return member
	}
	return t.outer.Lookup(name)
}

// IsContext reports whether an object is a variable of type *engine.Context.
func IsContext(object types.Object) bool {
	v, ok := object.(*types.Var)
	if !ok {
		return false
	}
	pointer, ok := types.Unalias(v.Type()).(*types.Pointer)
	return ok && pointer.String() == "*"+enginePath+".Context"
}

// namesLiteral reports whether n only gives a function literal a name.
func namesLiteral(n ast.Node) bool {
	var values []ast.Expr
	switch n := n.(type) {
	case *ast.AssignStmt:
		if _, plain := n.Lhs[0].(*ast.Ident); plain {
			values = n.Rhs
		}
	case *ast.ValueSpec:
		values = n.Values
	case *ast.DeclStmt:
		specs := n.Decl.(*ast.GenDecl).Specs
		return len(specs) == 1 && namesLiteral(specs[0])
	}
	if len(values) != 1 {
		return false
	}
	_, is := ast.Unparen(values[0]).(*ast.FuncLit)
	return is
}
