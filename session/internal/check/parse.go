package check

import (
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"slices"
	"strings"
)

// syntax is a parsed cell.
type syntax struct {
	imports      []*ast.ImportSpec
	declarations []ast.Decl
	statements   []ast.Stmt
	// written are the statements as the user has them, before any is moved or added.
	written []ast.Stmt
	// commands maps each assignment of a command's output to its mark.
	commands map[ast.Stmt]Mark
	// program says that the cell began with a package clause.
	program bool
	// silent says that it ends with a semicolon.
	silent bool
	// start is the position of whatever is added to the cell.
	start token.Pos
	// discarded are the expressions that marks time, whose values need not be used.
	discarded   []*ast.ExprStmt
	repetitions []repetition
}

func parse(files *token.FileSet, name, code string, marks ...Mark) (*syntax, error) {
	parts := split(code)
	s := &syntax{program: parts[packagePart] != nil, start: files.AddFile(name, -1, 0).Pos(0)}
	s.silent = endsInSemicolon(code)
	var problems []Problem
	parsePart := func(kind part, before, after string) *ast.File {
		if parts[kind] == nil {
			return &ast.File{}
		}
		text := fmt.Sprintf("%s\n//line %s:1:1\n%s\n%s", before, name, parts[kind], after)
		file, err := parser.ParseFile(files, "", text, parser.SkipObjectResolution)
		if list, ok := errors.AsType[scanner.ErrorList](err); ok {
			problems = append(problems, Problem{Position: list[0].Pos, Message: list[0].Msg})
		}
		return file
	}
	parsePart(packagePart, "", "")
	if at := findEmbed(name, code); at.IsValid() {
		problems = append(problems, Problem{Position: at, Message: "cells cannot use //go:embed; read the file with os.ReadFile or os.DirFS"})
	}
	s.imports = parsePart(importPart, "package main", "").Imports
	s.declarations = parsePart(declarationPart, "package main", "").Decls
	if body := parsePart(statementPart, "package main; func _() {", "}").Decls; len(body) > 0 && problems == nil {
		if len(body) > 1 {
			problems = append(problems, Problem{Position: files.Position(body[0].End() - 1), Message: "unexpected }"})
		}
		s.statements = slices.DeleteFunc(body[0].(*ast.FuncDecl).Body.List, func(stmt ast.Stmt) bool {
			_, empty := stmt.(*ast.EmptyStmt)
			return empty
		})
	}
	if problems != nil {
		return nil, &Error{Problems: slices.SortedFunc(slices.Values(problems), byPosition)[:1]}
	}
	s.written = slices.Clone(s.statements)
	s.weave(files, marks)
	s.hoistVariables()
	return s, nil
}

// span returns the offsets of a node in its cell's code, which parse has put on the third line.
func span(files *token.FileSet, n ast.Node) (from, to int) {
	start := files.File(n.Pos()).LineStart(3)
	return int(n.Pos() - start), int(n.End() - start)
}

// findEmbed finds a directive that would pass for a comment and leave its variable silently empty.
func findEmbed(name, code string) token.Position {
	file := token.NewFileSet().AddFile(name, -1, len(code))
	var s scanner.Scanner
	s.Init(file, []byte(code), nil, scanner.ScanComments)
	for pos, tok, text := s.Scan(); tok != token.EOF; pos, tok, text = s.Scan() {
		if tok == token.COMMENT && strings.HasPrefix(text, "//go:embed ") {
			return file.Position(pos)
		}
	}
	return token.Position{}
}

// hoistVariables treats a cell that only declares as Go treats a package, whose variables are initialised in the
// order they need. A variable declared twice, or from its earlier self, only makes sense read from the top down.
func (s *syntax) hoistVariables() {
	declared := map[string]bool{}
	var hoisted []ast.Decl
	for _, stmt := range s.statements {
		decl, ok := stmt.(*ast.DeclStmt)
		if !ok {
			return
		}
		for _, spec := range decl.Decl.(*ast.GenDecl).Specs {
			spec, ok := spec.(*ast.ValueSpec)
			if !ok {
				return
			}
			for _, name := range spec.Names {
				fromItself := slices.ContainsFunc(spec.Values, func(e ast.Expr) bool { return mentions(e)[name.Name] })
				if name.Name != "_" && !s.program && (declared[name.Name] || fromItself) {
					return
				}
				declared[name.Name] = true
			}
		}
		hoisted = append(hoisted, decl.Decl)
	}
	s.declarations, s.statements = append(s.declarations, hoisted...), nil
}

// mentions returns the names in the nodes that could refer to something in scope.
func mentions[N ast.Node](nodes ...N) map[string]bool {
	names := map[string]bool{}
	var visit func(ast.Node) bool
	visit = func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.Ident:
			names[n.Name] = true
		case *ast.SelectorExpr:
			ast.Inspect(n.X, visit)
			return false
		case *ast.Field:
			ast.Inspect(n.Type, visit)
			return false
		}
		return true
	}
	for _, n := range nodes {
		ast.Inspect(n, visit)
	}
	return names
}

func (s *syntax) nodes() (all []ast.Node) {
	for _, decl := range s.declarations {
		all = append(all, decl)
	}
	for _, stmt := range s.statements {
		all = append(all, stmt)
	}
	return all
}

func (s *syntax) typeSpecs() (specs []*ast.TypeSpec) {
	for _, decl := range s.declarations {
		if decl, ok := decl.(*ast.GenDecl); ok && decl.Tok == token.TYPE {
			for _, spec := range decl.Specs {
				specs = append(specs, spec.(*ast.TypeSpec))
			}
		}
	}
	return specs
}

// receiverName returns the name of the type that fn is a method of, or "".
func receiverName(fn *ast.FuncDecl) string {
	if fn.Recv == nil || len(fn.Recv.List) == 0 {
		return ""
	}
	for n := range ast.Preorder(fn.Recv.List[0].Type) {
		if name, ok := n.(*ast.Ident); ok {
			return name.Name
		}
	}
	return ""
}
