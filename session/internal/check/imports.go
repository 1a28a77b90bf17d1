package check

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"

	"github.com/sluice/sluice/session/internal/bind"
)

// resolveImports reads the cell's import declarations. Their names join the scope like any other declaration's.
func (c *checker) resolveImports() {
	for _, spec := range c.syntax.imports {
		path, _ := strconv.Unquote(spec.Path.Value)
		if !bind.Public(path) {
			c.complain(spec.Path.Pos(), "package %s is not available in cells%s", path, requireHint(path))
			continue
		}
		imported, err := bind.Import(path)
		if err != nil {
			c.complain(spec.Path.Pos(), "%v", err)
			continue
		}
		c.cell.Imports = append(c.cell.Imports, path)
		switch name := cmp.Or(spec.Name, ast.NewIdent(imported.Name())).Name; name {
		case "_":
		case ".":
			c.dotImports = append(c.dotImports, imported)
		default:
			c.imports = append(c.imports, types.NewPkgName(spec.Pos(), c.pkg, name, imported))
		}
	}
}

// requireHint is empty for a path that no module could offer.
func requireHint(path string) string {
	if host, _, _ := strings.Cut(path, "/"); !strings.Contains(host, ".") || bind.Internal(path) {
		return ""
	}
	if strings.HasPrefix(path, ".") {
		return "; load the folder with %require " + path + ", then import it by its module path"
	}
	return "; load it with %require " + path
}

// supplyNames fills the scope around the package with what the cell mentions: its own imports first, then earlier
// declarations, then packages by their short names.
func (c *checker) supplyNames() {
	for _, name := range c.imports {
		c.outer.Insert(name)
	}
	selected := selections(c.syntax.nodes())
	names := mentions(c.syntax.nodes()...)
	for _, mark := range c.syntax.commands {
		for _, name := range mark.Names {
			names[name] = true
		}
	}
	for name := range names {
		if c.outer.Lookup(name) != nil {
			continue
		}
		if sym := c.scope.symbols[name]; sym != nil {
			copied := c.copier.object(sym.object)
			if imported, ok := copied.(*types.PkgName); ok {
				copied = types.NewPkgName(imported.Pos(), c.pkg, name, bind.Latest(imported.Imported()))
			}
			c.outer.Insert(copied)
			c.symbols[copied] = sym
		} else if member := c.dotImported(name); member != nil {
			c.outer.Insert(member)
		} else if pkg := choosePackage(name, selected[name]); pkg != nil {
			c.outer.Insert(types.NewPkgName(token.NoPos, c.pkg, name, pkg))
		}
	}
}

func (c *checker) dotImported(name string) types.Object {
	for _, pkg := range slices.Concat(c.dotImports, c.scope.dotImports) {
		if member := bind.Latest(pkg).Scope().Lookup(name); member != nil && member.Exported() {
			return member
		}
	}
	return nil
}

// selections maps each name to the names selected from it.
func selections(nodes []ast.Node) map[string][]string {
	selected := map[string][]string{}
	for _, root := range nodes {
		for n := range ast.Preorder(root) {
			if selector, ok := n.(*ast.SelectorExpr); ok {
				if name, ok := selector.X.(*ast.Ident); ok {
					selected[name.Name] = append(selected[name.Name], selector.Sel.Name)
				}
			}
		}
	}
	return selected
}

// choosePackage returns the package of that name that has most of the members.
func choosePackage(name string, members []string) (best *types.Package) {
	if len(members) == 0 {
		return nil
	}
	most := -1
	for _, path := range bind.Named(name) {
		pkg, err := bind.Import(path)
		if err != nil {
			continue
		}
		found := 0
		for _, member := range members {
			if pkg.Scope().Lookup(member) != nil {
				found++
			}
		}
		if found == len(members) {
			return pkg
		}
		if found > most {
			best, most = pkg, found
		}
	}
	return best
}
