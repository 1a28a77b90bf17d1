package inspect

import (
	"fmt"
	"go/ast"
	"go/doc/comment"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/sluice/sluice/session/internal/bind"
	"github.com/sluice/sluice/session/internal/check"
	"github.com/sluice/sluice/session/internal/complete"
)

const width = 88

// describe gives the declaration and its doc comment. The detailed form adds the signatures of the members, and the
// source of what a cell declared.
func (s *subject) describe(detailed bool) string {
	doc, source := s.documentation(s.object)
	parts := []string{declaration(s.object), Wrap(doc)}
	switch object := s.object.(type) {
	case *types.PkgName:
		parts = append(parts, list("Members", check.Exports(object.Imported()), detailed))
	case *types.TypeName:
		parts = append(parts, list("Methods", methods(object.Type()), detailed))
	case *types.Var:
		// A variable without a comment is best explained by its type.
		if named := namedOf(object.Type()); named != nil && (doc == "" || detailed) && !object.IsField() {
			about, _ := s.documentation(named.Obj())
			parts = append(parts, Wrap(about), list("Methods", methods(named), detailed))
		}
	}
	if detailed && source != "" {
		parts = append(parts, source)
	}
	parts = slices.DeleteFunc(parts, func(part string) bool { return part == "" })
	return strings.ReplaceAll(strings.Join(parts, "\n\n"), check.Placeholder, s.name)
}

func namedOf(t types.Type) *types.Named {
	if pointer, ok := types.Unalias(t).(*types.Pointer); ok {
		t = pointer.Elem()
	}
	named, _ := types.Unalias(t).(*types.Named)
	return named
}

func ownObject(object types.Object) bool { return object.Pkg() != nil && object.Pkg().Path() == "main" }

func usable(object types.Object) bool {
	return object.Exported() || ownObject(object) || object.Pkg() == nil
}

// signature spells an object on one line.
func signature(object types.Object) string {
	switch object := object.(type) {
	case *types.PkgName:
		return fmt.Sprintf("package %s // import %q", object.Imported().Name(), object.Imported().Path())
	case *types.Builtin:
		name := strings.TrimPrefix(types.ObjectString(object, complete.Qualifier), "builtin ")
		return "func " + name + strings.TrimPrefix(complete.Describe(object).Signature, "func")
	case *types.Const:
		text, _, _ := strings.Cut(types.ObjectString(object, complete.Qualifier), " untyped ")
		return text + " = " + object.Val().String()
	case *types.TypeName:
		if hasBody(object) {
			return "type " + types.TypeString(object.Type(), complete.Qualifier) + " " + complete.Describe(object).Signature
		}
	case *types.Func:
		if receiver := object.Signature().Recv(); receiver != nil {
			return fmt.Sprintf("func (%s) %s", types.TypeString(receiver.Type(), complete.Qualifier), member(object))
		}
	}
	return strings.TrimSuffix(types.ObjectString(object, complete.Qualifier), " invalid type")
}

// hasBody reports whether a type is shown as a struct or an interface. An alias is only if it is the one name that
// cells have for an internal type.
func hasBody(name *types.TypeName) bool {
	named, ok := types.Unalias(name.Type()).(*types.Named)
	if !ok || name.IsAlias() && (named.Obj().Pkg() == nil || !bind.Internal(named.Obj().Pkg().Path())) {
		return false
	}
	_, isStruct := named.Underlying().(*types.Struct)
	return isStruct || types.IsInterface(named)
}

// member spells a field or a method as it stands in a struct or an interface.
func member(object types.Object) string {
	text := types.TypeString(object.Type(), complete.Qualifier)
	if field, ok := object.(*types.Var); !ok {
		return object.Name() + strings.TrimPrefix(text, "func")
	} else if field.Embedded() {
		return text
	}
	return object.Name() + " " + text
}

// declaration is the signature, with the body of a struct or an interface.
func declaration(object types.Object) string {
	text := signature(object)
	name, isType := object.(*types.TypeName)
	if !isType {
		return text
	}
	if !hasBody(name) {
		if target, ok := types.Unalias(name.Type()).(*types.Named); ok && name.IsAlias() && hasBody(target.Obj()) {
			text += "\n\n" + declaration(target.Obj())
		}
		return text
	}
	var body []string
	switch t := object.Type().Underlying().(type) {
	case *types.Struct:
		for field := range t.Fields() {
			if usable(field) {
				body = append(body, member(field))
			}
		}
	case *types.Interface:
		for embedded := range t.EmbeddedTypes() {
			if !t.IsMethodSet() {
				body = append(body, types.TypeString(embedded, complete.Qualifier))
			}
		}
		for method := range t.Methods() {
			if usable(method) {
				body = append(body, member(method))
			}
		}
	}
	if body == nil {
		return text
	}
	return text + " {\n    " + strings.Join(body, "\n    ") + "\n}"
}

// methods leaves out those of an interface, which are in its declaration.
func methods(t types.Type) (found []types.Object) {
	if !types.IsInterface(t) {
		for _, selection := range typeutil.IntuitiveMethodSet(t, nil) {
			if usable(selection.Obj()) {
				found = append(found, selection.Obj())
			}
		}
	}
	return found
}

func list(title string, objects []types.Object, detailed bool) string {
	if len(objects) == 0 {
		return ""
	}
	var entries []string
	for _, object := range objects {
		if detailed {
			entries = append(entries, signature(object))
		} else {
			entries = append(entries, object.Name())
		}
	}
	if detailed {
		return strings.Join(entries, "\n")
	}
	return Wrap(title + ": " + strings.Join(entries, ", "))
}

// Wrap lays out a doc comment as go doc does.
func Wrap(doc string) string {
	parser := comment.Parser{LookupSym: func(_, name string) bool { return ast.IsExported(name) }}
	printer := comment.Printer{TextWidth: width, TextCodePrefix: "    "}
	return strings.TrimRight(string(printer.Text(parser.Parse(doc))), "\n")
}

func (s *subject) documentation(object types.Object) (doc, source string) {
	if name, ok := object.(*types.PkgName); ok {
		return bind.Docs(name.Imported().Path())[""], ""
	}
	switch {
	case ownObject(object):
		code, at := s.draft.Origin(object)
		return written(code, at, strings.ReplaceAll(object.Name(), check.Placeholder, s.name))
	case object.Pkg() == nil && object.Parent() == types.Universe:
		return bind.Docs("builtin")[object.Name()], ""
	case object.Pkg() == nil:
		return "", ""
	}
	return bind.Docs(object.Pkg().Path())[docKey(object)], ""
}

// docKey returns the name under which a package's comments have an object.
func docKey(object types.Object) string {
	switch o := object.(type) {
	case *types.Func:
		if o.Signature().Recv() == nil {
			break
		}
		if named := namedOf(o.Origin().Signature().Recv().Type()); named != nil && !types.IsInterface(named) {
			return named.Obj().Name() + "." + o.Name()
		}
		return ownerOf(o.Origin()) + "." + o.Name()
	case *types.Var:
		if o.IsField() {
			return ownerOf(o.Origin()) + "." + o.Name()
		}
	}
	return object.Name()
}

// ownerOf returns the name of the struct or the interface that declares a member.
func ownerOf(member types.Object) string {
	scope := member.Pkg().Scope()
	for _, name := range scope.Names() {
		owner, ok := scope.Lookup(name).(*types.TypeName)
		if !ok || owner.IsAlias() {
			continue
		}
		switch t := owner.Type().Underlying().(type) {
		case *types.Struct:
			for field := range t.Fields() {
				if field == member {
					return name
				}
			}
		case *types.Interface:
			for method := range t.ExplicitMethods() {
				if method == member {
					return name
				}
			}
		}
	}
	return ""
}
