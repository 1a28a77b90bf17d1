// Package inspect describes the name, or the call, at a cursor in a cell.
package inspect

import (
	"go/ast"
	"go/scanner"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"

	"github.com/sluice/sluice/session/internal/bind"
	"github.com/sluice/sluice/session/internal/check"
	"github.com/sluice/sluice/session/internal/complete"
)

// maxCalls bounds the search for an enclosing call that is known.
const maxCalls = 4

// At describes the name at the cursor, or returns "". Among a call's arguments it describes the function too, unless
// the name is one itself.
func At(scope *check.Scope, code string, cursor int, detailed bool) string {
	words := scan(code)
	var parts []string
	if i := slices.IndexFunc(words, func(w word) bool { return w.touches(cursor) }); i >= 0 {
		if subject := resolve(scope, code, words[i]); subject != nil {
			parts = append(parts, subject.describe(detailed))
			if !subject.isValue() {
				return parts[0]
			}
		}
	}
	callees := enclosingCalls(words, cursor)
	for _, w := range callees[:min(len(callees), maxCalls)] {
		if subject := resolve(scope, code, w); subject != nil {
			if len(parts) == 0 {
				return subject.describe(detailed)
			}
			return parts[0] + "\n\nIn a call of\n" + subject.describe(false)
		}
	}
	return strings.Join(parts, "")
}

// word is a token. A name's reach takes in a dot after which nothing has been typed.
type word struct {
	tok          token.Token
	text         string
	start, reach int
	imported     bool
}

func (w word) touches(cursor int) bool {
	return (w.tok == token.IDENT || w.imported) && w.start <= cursor && cursor <= w.reach
}

func scan(code string) (words []word) {
	file := token.NewFileSet().AddFile("", -1, len(code))
	var s scanner.Scanner
	s.Init(file, []byte(code), nil, 0)
	importing, grouped := false, false
	for pos, tok, text := s.Scan(); tok != token.EOF; pos, tok, text = s.Scan() {
		w := word{tok: tok, text: text, start: file.Offset(pos), reach: file.Offset(pos) + len(text)}
		switch tok {
		case token.IMPORT:
			importing = true
		case token.LPAREN, token.RPAREN:
			grouped = importing && tok == token.LPAREN
		case token.SEMICOLON:
			importing = grouped
		case token.STRING:
			w.imported = importing
		case token.IDENT:
			if after := code[w.reach:]; after == "." || len(after) > 1 && after[0] == '.' && strings.ContainsRune(" \r\n)", rune(after[1])) {
				w.reach++
			}
		}
		words = append(words, w)
	}
	return words
}

// enclosingCalls returns the names of the functions whose parentheses hold the cursor or end at it, innermost first.
func enclosingCalls(words []word, cursor int) (callees []word) {
	var open []int
	opener := map[int]int{}
	for i, w := range words {
		if w.start >= cursor {
			break
		}
		switch w.tok {
		case token.LPAREN, token.LBRACK, token.LBRACE:
			open = append(open, i)
		case token.RPAREN, token.RBRACK, token.RBRACE:
			if n := len(open); n > 0 && w.start+1 < cursor {
				opener[i], open = open[n-1], open[:n-1]
			}
		}
	}
	for _, i := range slices.Backward(open) {
		name := i - 1
		if name >= 0 && words[name].tok == token.RBRACK {
			name = opener[name] - 1
		}
		if words[i].tok == token.LPAREN && name >= 0 && words[name].tok == token.IDENT {
			callees = append(callees, words[name])
		}
	}
	return callees
}

// subject is what a name stands for.
type subject struct {
	object types.Object
	// name is the object's, except where the cursor is on its declaration and the draft has renamed it.
	name  string
	draft *check.Draft
}

func (s *subject) isValue() bool {
	switch s.object.(type) {
	case *types.Var, *types.Const, *types.Nil:
		_, callable := s.object.Type().Underlying().(*types.Signature)
		return !callable
	}
	return false
}

func resolve(scope *check.Scope, code string, w word) *subject {
	s := &subject{name: w.text}
	if w.imported {
		if path, _ := strconv.Unquote(w.text); bind.Public(path) {
			s.object = packageName(path)
		}
	} else if s.draft = scope.Draft(code, w.start, w.start+len(w.text)); s.draft != nil {
		s.object = lookUp(s.draft, w.text)
	}
	if s.object == nil {
		return nil
	}
	return s
}

func lookUp(d *check.Draft, name string) types.Object {
	ident := d.Path[0].(*ast.Ident)
	if declared := d.Info.Defs[ident]; declared != nil {
		return declared
	}
	selector, _ := d.Path[1].(*ast.SelectorExpr)
	candidates := complete.Objects(d)
	if i := slices.IndexFunc(candidates, func(o types.Object) bool { return o.Name() == name }); i >= 0 {
		return candidates[i]
	}
	if selector != nil && selector.Sel == ident {
		return nil
	}
	var first types.Object
	for _, path := range bind.Named(name) {
		pkg := packageName(path)
		if pkg != nil && (selector == nil || pkg.(*types.PkgName).Imported().Scope().Lookup(selector.Sel.Name) != nil) {
			return pkg
		}
		if first == nil {
			first = pkg
		}
	}
	return first
}

func packageName(path string) types.Object {
	pkg, err := bind.Import(path)
	if err != nil {
		return nil
	}
	return types.NewPkgName(token.NoPos, nil, pkg.Name(), pkg)
}
