// Package complete lists what could be typed at a cursor in a cell, from type information alone.
package complete

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/sluice/sluice/session/internal/check"
)

// Match is one thing that could be typed.
type Match struct {
	Text      string
	Kind      string
	Signature string
}

// At returns the matches, likeliest first, each of which can replace code[start:cursor].
func At(scope *check.Scope, code string, cursor int) (start int, matches []Match) {
	switch place := locate(code[:cursor]); place.kind {
	case inImport:
		return place.start, importPaths(code[place.start:cursor])
	case inString:
		typed, matches := filePaths(code[place.start:cursor], code[place.start-1] == '`')
		return cursor - len(typed), matches
	case inCode:
		end := len(code) - len(strings.TrimLeftFunc(code[cursor:], inName))
		if draft := scope.Draft(code, place.start, end); draft != nil {
			l := &list{prefix: code[place.start:cursor], seen: map[string]bool{}}
			l.addNames(draft)
			return place.start, l.matches
		}
	case inOther:
	}
	return cursor, nil
}

// list gathers the matches of a prefix. The first of each name wins.
type list struct {
	prefix  string
	seen    map[string]bool
	matches []Match
}

// admits reports whether name is a new match, and claims it.
func (l *list) admits(name string) bool {
	if l.seen[name] || !strings.HasPrefix(name, l.prefix) {
		return false
	}
	l.seen[name] = true
	return true
}

func (l *list) add(objects []types.Object) {
	for _, object := range objects {
		if !check.Hidden(object) && l.admits(object.Name()) {
			l.matches = append(l.matches, Describe(object))
		}
	}
}

func (l *list) sortFrom(i int) {
	slices.SortFunc(l.matches[i:], func(a, b Match) int { return cmp.Compare(a.Text, b.Text) })
}

// Objects returns what the draft's name could stand for. An object hides later ones of its name.
func Objects(d *check.Draft) []types.Object {
	if objects, ok := selectable(d); ok {
		return objects
	}
	fields, _ := literalKeys(d)
	if _, isKey := d.Path[1].(*ast.KeyValueExpr); isKey {
		return append(fields, d.Visible()...)
	}
	return append(d.Visible(), fields...)
}

// selectable returns what can follow the dot, if the name comes after one.
func selectable(d *check.Draft) (objects []types.Object, ok bool) {
	selector, ok := d.Path[1].(*ast.SelectorExpr)
	if !ok || selector.Sel != d.Path[0] {
		return nil, false
	}
	for _, pkg := range d.Packages(selector.X) {
		objects = append(objects, check.Exports(pkg)...)
	}
	return append(objects, members(d.Info.Types[selector.X], d.Package)...), true
}

func (l *list) addNames(d *check.Draft) {
	if objects, ok := selectable(d); ok {
		l.add(objects)
		l.sortFrom(0)
		return
	}
	fields, only := literalKeys(d)
	if l.add(fields); only {
		return
	}
	keys := len(l.matches)
	var builtins []types.Object
	for _, object := range d.Visible() {
		if object.Parent() == types.Universe {
			builtins = append(builtins, object)
		} else {
			l.add([]types.Object{object})
		}
	}
	l.sortFrom(keys)
	own := len(l.matches)
	l.add(builtins)
	l.addKeywords()
	l.addPackages()
	l.sortFrom(own)
}

func (l *list) addKeywords() {
	for tok := token.BREAK; tok.IsKeyword(); tok++ {
		if l.admits(tok.String()) {
			l.matches = append(l.matches, Match{Text: tok.String(), Kind: "keyword"})
		}
	}
}

// Describe returns the match that names an object.
func Describe(object types.Object) Match {
	m := Match{Text: object.Name(), Signature: typeString(object.Type())}
	switch object := object.(type) {
	case *types.PkgName:
		m.Kind, m.Signature = "package", object.Imported().Path()
	case *types.TypeName:
		m.Kind, m.Signature = "type", outline(object)
	case *types.Const, *types.Nil:
		m.Kind = "constant"
	case *types.Builtin:
		m.Kind, m.Signature = "function", builtinSignatures[object.Name()]
	case *types.Func:
		if m.Kind = "function"; object.Signature().Recv() != nil {
			m.Kind = "method"
		}
	case *types.Var:
		if m.Kind = "variable"; object.IsField() {
			m.Kind = "field"
		}
	}
	return m
}

// Qualifier names a package as a cell would.
func Qualifier(pkg *types.Package) string {
	if pkg.Path() == "main" {
		return ""
	}
	return pkg.Name()
}

// typeString spells a type as a cell would, or returns "" if an error left it unknown.
func typeString(t types.Type) string {
	if t == nil {
		return ""
	}
	text := types.TypeString(t, Qualifier)
	if strings.Contains(text, "invalid type") || strings.Contains(text, check.Placeholder) {
		return ""
	}
	return text
}

// outline says what a type is made of, without listing fields or methods.
func outline(name *types.TypeName) string {
	if name.Type() == nil {
		return ""
	}
	switch t := name.Type().Underlying().(type) {
	case *types.Struct:
		return "struct"
	case *types.Interface:
		return "interface"
	default:
		return typeString(t)
	}
}

// builtinSignatures has what the type checker does not: a built-in function has no type until it is called.
var builtinSignatures = map[string]string{
	"append": "func(s []T, values ...T) []T", "cap": "func(v T) int", "clear": "func(v T)", "close": "func(c chan<- T)",
	"complex": "func(re, im F) C", "copy": "func(dst, src []T) int", "delete": "func(m map[K]V, key K)",
	"imag": "func(c C) F", "len": "func(v T) int", "make": "func(T, size ...int) T", "max": "func(x T, more ...T) T",
	"min": "func(x T, more ...T) T", "new": "func(T) *T", "panic": "func(v any)", "print": "func(values ...any)",
	"println": "func(values ...any)", "real": "func(c C) F", "recover": "func() any",
	"Add": "func(ptr Pointer, len int) Pointer", "Alignof": "func(x T) uintptr", "Offsetof": "func(field T) uintptr",
	"Sizeof": "func(x T) uintptr", "Slice": "func(ptr *T, len int) []T", "SliceData": "func(slice []T) *T",
	"String": "func(ptr *byte, len int) string", "StringData": "func(str string) *byte",
}
