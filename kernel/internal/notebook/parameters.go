package notebook

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// The tags are papermill's.
const (
	parametersTag = "parameters"
	injectedTag   = "injected-parameters"
)

// formerDefault begins the comment that keeps a default which is overwritten in the notebook's own file.
const formerDefault = " /* default: "

// SetParameters applies settings of the form name=value. They go in a new cell after the one tagged "parameters".
// With no such cell, each replaces the value in the first declaration of its name, and those that have none go in a
// new first cell.
func (nb *Notebook) SetParameters(settings []string) error {
	if len(settings) == 0 {
		return nil
	}
	nb.Cells = slices.DeleteFunc(nb.Cells, func(c *Cell) bool { return c.HasTag(injectedTag) })
	tagged := slices.IndexFunc(nb.Cells, func(c *Cell) bool { return c.Kind == Code && c.HasTag(parametersTag) })
	var names []string
	injected := map[string]string{}
	for _, setting := range settings {
		name, value, ok := strings.Cut(setting, "=")
		if name = strings.TrimSpace(name); !ok || !token.IsIdentifier(name) {
			return fmt.Errorf("parameter %q is not of the form name=value", setting)
		}
		line, err := nb.set(name, value, tagged)
		if err != nil {
			return fmt.Errorf("parameter %s: %w", name, err)
		}
		if line != "" && injected[name] == "" {
			names = append(names, name)
		}
		injected[name] = line
	}
	if len(names) == 0 {
		return nil
	}
	source := "// Parameters"
	for _, name := range names {
		source += "\n" + injected[name]
	}
	cell := &Cell{ID: injectedTag, Kind: Code, Source: source, Metadata: object{"tags": []any{injectedTag}}}
	nb.Cells = slices.Insert(nb.Cells, tagged+1, cell)
	return nil
}

// set changes a parameter in place, or returns the line to inject.
func (nb *Notebook) set(name, value string, tagged int) (line string, err error) {
	if !nb.mentions(name) {
		return "", fmt.Errorf("no cell uses the name %s", name)
	}
	for i, c := range nb.Cells {
		if !c.Runs() {
			continue
		}
		d := findDeclaration(c.Source, name)
		if d == nil {
			continue
		}
		expr, err := d.expression(value)
		switch {
		case err != nil:
			return "", err
		case i <= tagged:
			return d.redeclare(name, expr), nil
		case d.shared:
			return "", fmt.Errorf("%s is declared together with other names, and has no value of its own to replace", name)
		case d.value == nil:
			expr = " = " + expr
		case nb.InPlace && !strings.HasPrefix(c.Source[d.end:], formerDefault):
			expr += formerDefault + strings.NewReplacer("*/", "*\\/", "\n", " ").Replace(c.Source[d.start:d.end]) + " */"
		}
		c.Source = c.Source[:d.start] + expr + c.Source[d.end:]
		return "", nil
	}
	return name + " := " + guess(value), nil
}

func (nb *Notebook) mentions(name string) bool {
	return slices.ContainsFunc(nb.Cells, func(c *Cell) bool {
		// A name may stand in a magic, such as %timeit, or after a command that only goOnly can see past.
		for l := range lex(goOnly(c.Source) + "\n" + c.Source) {
			if c.Kind == Code && l.token == token.IDENT && l.text == name {
				return true
			}
		}
		return false
	})
}

func (d *declaration) redeclare(name, expr string) string {
	switch {
	case d.constant:
		return "const " + strings.TrimSpace(name+" "+d.typ) + " = " + expr
	case d.typ != "":
		return "var " + name + " " + d.typ + " = " + expr
	}
	return name + " := " + expr
}

// expression writes a value from the command line as Go of the default's type, as far as the syntax shows that type.
func (d *declaration) expression(value string) (string, error) {
	if d.typ != "" {
		return ofKind(value, kindOfType(d.typ))
	}
	if call, ok := d.value.(*ast.CallExpr); ok {
		if typ := types.ExprString(call.Fun); kindOfType(typ) != 0 {
			expr, err := ofKind(value, kindOfType(typ))
			return typ + "(" + expr + ")", err
		}
	}
	switch d.value.(type) {
	case nil, *ast.CallExpr:
		return guess(value), nil
	case *ast.Ident:
		if kindOfValue(d.value) == 0 {
			return guess(value), nil
		}
	}
	return ofKind(value, kindOfValue(d.value))
}

func kindOfType(name string) types.BasicInfo {
	if typ, ok := types.Universe.Lookup(name).(*types.TypeName); ok {
		if basic, ok := typ.Type().(*types.Basic); ok {
			return basic.Info()
		}
	}
	return 0
}

// kindOfValue knows constant expressions, and that adding a string to anything gives a string.
func kindOfValue(e ast.Expr) types.BasicInfo {
	if v, err := types.Eval(token.NewFileSet(), nil, token.NoPos, types.ExprString(e)); err == nil {
		if basic, ok := v.Type.(*types.Basic); ok && basic.Kind() != types.UntypedRune {
			return basic.Info()
		}
	}
	if sum, ok := e.(*ast.BinaryExpr); ok && sum.Op == token.ADD {
		return (kindOfValue(sum.X) | kindOfValue(sum.Y)) & types.IsString
	}
	return 0
}

var (
	decimal      = regexp.MustCompile(`^([+-]?)0*(\d+)$`)
	plainLiteral = regexp.MustCompile(`^(true|false|-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?)$`)
)

func ofKind(value string, kind types.BasicInfo) (string, error) {
	if kind&types.IsString != 0 {
		return quote(value), nil
	}
	value = decimal.ReplaceAllString(strings.TrimSpace(value), "$1$2") // 010 is ten, not Go's eight
	if kind&types.IsBoolean != 0 {
		b, err := strconv.ParseBool(value)
		if err != nil {
			return "", fmt.Errorf("%q is neither true nor false", value)
		}
		return strconv.FormatBool(b), nil
	}
	e, err := parser.ParseExpr(value)
	if err != nil {
		return "", fmt.Errorf("%q is not a Go expression", value)
	}
	given := kindOfValue(e)
	switch {
	case kind&types.IsInteger != 0 && given&types.IsInteger == 0:
		return "", fmt.Errorf("%q is not an integer", value)
	case kind&types.IsFloat != 0 && given&types.IsNumeric == 0:
		return "", fmt.Errorf("%q is not a number", value)
	case kind&types.IsFloat != 0 && decimal.MatchString(value):
		return value + ".0", nil
	case kind&types.IsFloat != 0 && given&types.IsInteger != 0:
		return "1.0 * (" + value + ")", nil
	}
	return value, nil
}

// guess takes a value whose type is unknown as a number, a boolean or a composite literal if it is one, or as text.
func guess(value string) string {
	e, err := parser.ParseExpr(value)
	if _, composite := e.(*ast.CompositeLit); err == nil && composite || plainLiteral.MatchString(value) {
		return value
	}
	return quote(value)
}

// quote makes a string literal, unless the value is one already.
func quote(value string) string {
	if _, err := strconv.Unquote(value); err == nil && value[0] == '"' {
		return value
	}
	return strconv.Quote(value)
}
