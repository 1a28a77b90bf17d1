package notebook

import (
	"go/ast"
	"go/parser"
	"go/token"
	"strings"
)

// declaration is the place in a cell that gives a parameter its default.
type declaration struct {
	constant bool
	typ      string   // as written, if it is
	value    ast.Expr // nil if there is none
	// start and end are the offsets of the value. If there is none, both are where it would go.
	start, end int
	// shared is set if the name has no value of its own, as in "a, b := f()".
	shared bool
}

// findDeclaration returns the first declaration of a name at the top of a cell or of its func main. A cell mixes
// declarations with statements, so no one parser call takes it whole.
func findDeclaration(source, name string) *declaration {
	source = goOnly(source)
	start, depth := 0, 0
	for l := range lex(source) {
		if depth += nesting(l.token); depth != 0 || l.token != token.SEMICOLON {
			continue
		}
		if d := findInStatement(source[start:l.offset], name); d != nil {
			d.start, d.end = d.start+start, d.end+start
			return d
		}
		start = min(l.offset+1, len(source))
	}
	return nil
}

func findInStatement(text, name string) *declaration {
	for _, wrap := range [][2]string{{"package p\nfunc main() {", "\n}"}, {"package p\n", ""}} {
		source := wrap[0] + text + wrap[1]
		file, err := parser.ParseFile(token.NewFileSet(), "", source, parser.SkipObjectResolution)
		if err != nil || len(file.Decls) == 0 {
			continue
		}
		main, ok := file.Decls[0].(*ast.FuncDecl)
		if !ok || main.Name.Name != "main" || main.Recv != nil || main.Body == nil {
			continue
		}
		for _, statement := range main.Body.List {
			if d := declared(statement, name, source); d != nil {
				d.start, d.end = d.start-len(wrap[0]), d.end-len(wrap[0])
				return d
			}
		}
	}
	return nil
}

func declared(statement ast.Stmt, name, source string) *declaration {
	switch s := statement.(type) {
	case *ast.AssignStmt:
		for i, left := range s.Lhs {
			if id, ok := left.(*ast.Ident); ok && id.Name == name && s.Tok == token.DEFINE {
				return withValue(s.Rhs, i, len(s.Lhs), s.End())
			}
		}
	case *ast.DeclStmt:
		group := s.Decl.(*ast.GenDecl)
		for _, spec := range group.Specs {
			if v, ok := spec.(*ast.ValueSpec); ok {
				if d := declaredBySpec(v, name, source); d != nil {
					d.constant = group.Tok == token.CONST
					return d
				}
			}
		}
	}
	return nil
}

func declaredBySpec(spec *ast.ValueSpec, name, source string) *declaration {
	for i, id := range spec.Names {
		if id.Name != name {
			continue
		}
		d := withValue(spec.Values, i, len(spec.Names), spec.End())
		if spec.Type != nil {
			d.typ = strings.TrimSpace(source[offset(spec.Type.Pos()):offset(spec.Type.End())])
		}
		return d
	}
	return nil
}

func withValue(values []ast.Expr, i, names int, end token.Pos) *declaration {
	if len(values) != names {
		return &declaration{start: offset(end), end: offset(end), shared: names > 1}
	}
	return &declaration{value: values[i], start: offset(values[i].Pos()), end: offset(values[i].End())}
}

// offset converts a position in the only file of its set.
func offset(p token.Pos) int { return int(p) - 1 }
