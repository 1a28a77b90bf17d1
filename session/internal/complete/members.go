package complete

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/sluice/sluice/session/internal/check"
)

// members returns the fields and methods that code in pkg can select from an operand.
func members(operand types.TypeAndValue, pkg *types.Package) (found []types.Object) {
	if operand.Type == nil {
		return nil
	}
	for _, name := range memberNames(operand.Type, map[*types.Named]bool{}) {
		// The lookup settles depth, ambiguity, privacy and the need for a pointer.
		member, _, _ := types.LookupFieldOrMethod(operand.Type, operand.Addressable(), pkg, name)
		if _, isField := member.(*types.Var); member != nil && (!isField || !operand.IsType()) {
			found = append(found, member)
		}
	}
	return found
}

// memberNames returns the names of the fields and methods of t and of all that it embeds.
func memberNames(t types.Type, seen map[*types.Named]bool) (names []string) {
	if pointer, ok := t.Underlying().(*types.Pointer); ok {
		t = pointer.Elem()
	}
	if named, ok := types.Unalias(t).(*types.Named); ok {
		if seen[named.Origin()] {
			return nil
		}
		seen[named.Origin()] = true
		for method := range named.Origin().Methods() {
			names = append(names, method.Name())
		}
	}
	switch t := t.Underlying().(type) {
	case *types.Interface:
		for method := range t.Methods() {
			names = append(names, method.Name())
		}
	case *types.Struct:
		for field := range t.Fields() {
			if names = append(names, field.Name()); field.Embedded() {
				names = append(names, memberNames(field.Type(), seen)...)
			}
		}
	}
	return names
}

// literalKeys returns the fields not yet given, if the name could be a key in a struct literal, and whether it must be.
func literalKeys(d *check.Draft) (fields []types.Object, only bool) {
	element, parent := d.Path[0], d.Path[1]
	if pair, ok := parent.(*ast.KeyValueExpr); ok && pair.Key == element {
		element, parent = pair, d.Path[2]
	}
	literal, ok := parent.(*ast.CompositeLit)
	if !ok || literal.Type == element || d.Info.TypeOf(literal) == nil {
		return nil, false
	}
	t := d.Info.TypeOf(literal).Underlying()
	if pointer, ok := t.(*types.Pointer); ok {
		t = pointer.Elem().Underlying()
	}
	structure, ok := t.(*types.Struct)
	if !ok {
		return nil, false
	}
	var given []string
	for _, other := range literal.Elts {
		if pair, ok := other.(*ast.KeyValueExpr); ok {
			given = append(given, types.ExprString(pair.Key))
		} else if other != element {
			return nil, false
		}
	}
	for field := range structure.Fields() {
		if (field.Exported() || field.Pkg() == d.Package) && !slices.Contains(given, field.Name()) {
			fields = append(fields, field)
		}
	}
	return fields, given != nil
}
