package check

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/sluice/sluice/session/internal/bind"
)

// hint says how to write what someone who knows Spark or Python probably meant, or returns "".
func (c *checker) hint(p Problem) string {
	for _, root := range c.syntax.nodes() {
		var hint string
		ast.PreorderStack(root, nil, func(n ast.Node, stack []ast.Node) bool {
			var call *ast.CallExpr
			if len(stack) > 0 {
				call, _ = stack[len(stack)-1].(*ast.CallExpr)
			}
			if call != nil && call.Fun != n {
				call = nil
			}
			if hint == "" {
				hint = c.hintAt(p, n, call)
			}
			return hint == ""
		})
		if hint != "" {
			return hint
		}
	}
	return ""
}

// hintAt looks at one node, which the call calls unless it is nil.
func (c *checker) hintAt(p Problem, n ast.Node, call *ast.CallExpr) string {
	if call != nil && strings.Contains(p.Message, "cannot infer") {
		if fn := c.callee(call); pathOf(fn) == enginePath && call.Pos() <= p.pos && p.pos <= call.End() &&
			strings.Contains(p.Message, "engine."+fn.Name()+",") && needsRowType(fn) {
			return "name the type of its rows: " + spellCall(fn, arguments(call))
		}
		return ""
	}
	if !strings.Contains(p.Message, "undefined") && !strings.Contains(p.Message, "not exported") {
		return ""
	}
	switch n := n.(type) {
	case *ast.Ident:
		if fn := engineFunction(n.Name); n.Pos() == p.pos && call != nil && fn != nil && fn.Name() == n.Name {
			return "write " + spellCall(fn, arguments(call))
		}
	case *ast.SelectorExpr:
		if name, ok := n.X.(*ast.Ident); ok && name.Pos() == p.pos && name.Name != "_" {
			return fmt.Sprintf("if %s is a package, load its module first: %%require MODULE", name.Name)
		}
		if n.Sel.Pos() == p.pos {
			return c.misplacedMember(n, arguments(call))
		}
	}
	return ""
}

// misplacedMember knows the engine's functions that were taken for methods, and its methods taken for functions.
func (c *checker) misplacedMember(selector *ast.SelectorExpr, given []string) string {
	name := selector.Sel.Name
	operand, _ := selector.X.(*ast.Ident)
	if pkg, ok := c.info.Uses[operand].(*types.PkgName); ok {
		if pkg.Imported().Path() != enginePath {
			return ""
		}
		for _, owner := range []string{"RDD", "Context"} {
			usual := map[string]string{"RDD": "r", "Context": "sc"}[owner]
			for m := range pkg.Imported().Scope().Lookup(owner).Type().(*types.Named).Methods() {
				if !m.Exported() || !strings.EqualFold(m.Name(), name) {
					continue
				}
				// Of a name that both have, the first argument tells which is meant.
				onContext := len(given) > 0 && given[0] == "sc"
				if len(given) > 0 && (owner == "RDD") != onContext {
					usual, given = given[0], given[1:]
				} else if owner == "RDD" && onContext {
					continue
				}
				return fmt.Sprintf("%s is a method: write %s.%[1]s(%[3]s)", m.Name(), usual, strings.Join(given, ", "))
			}
		}
		return ""
	}
	receiver := c.info.TypeOf(selector.X)
	if fn := engineFunction(name); fn != nil && receiver != nil && strings.HasPrefix(strings.TrimPrefix(receiver.String(), "*"), enginePath+".") {
		return fmt.Sprintf("%s is a function: write %s", fn.Name(), spellCall(fn, slices.Insert(given, 0, abridge(selector.X, "r"))))
	}
	return ""
}

// engineFunction finds a function whatever the case of its letters, or returns nil.
func engineFunction(name string) *types.Func {
	pkg, err := bind.Import(enginePath)
	if err != nil {
		return nil
	}
	for _, object := range Exports(pkg) {
		if fn, ok := object.(*types.Func); ok && strings.EqualFold(fn.Name(), name) {
			return fn
		}
	}
	return nil
}

// needsRowType reports whether fn has one type parameter, which no argument can tell.
func needsRowType(fn *types.Func) bool {
	signature := fn.Origin().Signature()
	if signature.TypeParams().Len() != 1 {
		return false
	}
	for parameter := range signature.Params().Variables() {
		words := strings.FieldsFunc(parameter.Type().String(), func(r rune) bool { return strings.ContainsRune("[](),* ", r) })
		if slices.Contains(words, signature.TypeParams().At(0).Obj().Name()) {
			return false
		}
	}
	return true
}

func spellCall(fn *types.Func, given []string) string {
	name := "engine." + fn.Name()
	if needsRowType(fn) {
		name += "[Row]"
	}
	return name + "(" + strings.Join(given, ", ") + ")"
}

func arguments(call *ast.CallExpr) (given []string) {
	if call == nil {
		return nil
	}
	for _, argument := range call.Args {
		if _, isLiteral := argument.(*ast.FuncLit); isLiteral {
			given = append(given, "f")
		} else {
			given = append(given, abridge(argument, "…"))
		}
	}
	return given
}

func abridge(expr ast.Expr, instead string) string {
	const longest = 30
	if text := types.ExprString(expr); len(text) <= longest {
		return text
	}
	return instead
}
