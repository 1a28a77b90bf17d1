package link

import (
	"fmt"
	"go/token"
	"go/types"
	"reflect"
	"strings"

	"github.com/sluice/sluice/internal/value/ship"
	"github.com/sluice/sluice/session/internal/bind"
	"github.com/sluice/sluice/session/internal/check"
	"github.com/sluice/sluice/session/internal/reify"
	"github.com/sluice/sluice/session/internal/rtype"
)

// typeMaker describes the types that reflect cannot make again.
func typeMaker(t reflect.Type) ship.TypeMaker {
	switch {
	case t.Name() == "" && t.Kind() == reflect.Interface && t.NumMethod() > 0:
		image := &interfaceImage{}
		for m := range t.Methods() {
			image.Methods = append(image.Methods, rtype.Method{Name: m.Name, PkgPath: m.PkgPath, Type: m.Type})
		}
		return image
	case t.Name() == "":
		if e := reify.EmbedderOf(t); e != nil {
			return &embedderImage{e}
		}
	case rtype.ForgedOf(t) != nil:
		return forgedImage(t)
	case bind.Required(t.PkgPath()):
		return &requiredImage{t.PkgPath(), t.Name(), t.String()}
	}
	return nil
}

type interfaceImage struct{ Methods []rtype.Method }

func (i *interfaceImage) MakeType() (reflect.Type, error) { return rtype.InterfaceOf(i.Methods), nil }

type embedderImage struct{ Embedder *reify.Embedder }

func (e *embedderImage) MakeType() (reflect.Type, error) { return e.Embedder.Make() }

// requiredImage is a compiled type of a module that %require has loaded.
type requiredImage struct{ Package, Name, Spelling string }

func (r *requiredImage) MakeType() (reflect.Type, error) {
	if pointer := bind.Symbol(r.Package, r.Name); pointer != nil {
		return reflect.TypeOf(pointer).Elem(), nil
	}
	if t := rtype.Compiled(r.Package, r.Spelling); t != nil {
		return t, nil
	}
	return nil, fmt.Errorf("the type %s is not here, since %%require could not load %s in this process", r.Spelling, r.Package)
}

// namedImage is a type that a cell declares, or an instance of a library's that the executable lacks.
type namedImage struct {
	Session       string
	Package, Name string
	// Pos is set for a cell's type and for one that is declared in a function.
	Pos       token.Pos
	Arguments []reflect.Type
}

func forgedImage(t reflect.Type) (image ship.TypeMaker) {
	linkers.Range(func(_, value any) bool {
		l := value.(*Linker)
		l.mu.Lock()
		defer l.mu.Unlock()
		if n := l.types.Lookup(t); n != nil {
			object := n.Origin.Obj()
			name, _, _ := strings.Cut(object.Name(), " ") // A type that has been declared again has a note after its name.
			named := &namedImage{Session: l.session, Package: object.Pkg().Path(), Name: name, Arguments: n.Arguments}
			if n.InCell() || n.IsLocal() {
				named.Pos = object.Pos()
			}
			image = named
		}
		return image == nil
	})
	return image
}

func (n *namedImage) MakeType() (t reflect.Type, err error) {
	err = inSession(n.Session, func(l *Linker) {
		d := n.declaration(l)
		t = l.types.Instance(d.Named, d.Enclosing, n.Arguments)
	})
	return t, err
}

func (n *namedImage) declaration(l *Linker) check.TypeDeclaration {
	if n.Package == "main" {
		l.catalog.cellAt(n.Pos) // It refuses a cell that was lost.
		if d, ok := l.catalog.types[n.Pos]; ok {
			return d
		}
		reify.Refuse("the declaration of the type %s has not reached this process", n.Name)
	}
	if pkg, err := bind.Dependency(n.Package); err == nil && !n.Pos.IsValid() {
		if object, ok := pkg.Scope().Lookup(n.Name).(*types.TypeName); ok {
			return check.TypeDeclaration{Named: object.Type().(*types.Named)}
		}
	}
	for _, d := range l.library(bind.ImportPath(n.Package)).types {
		if object := d.Named.Obj(); object.Name() == n.Name && (object.Pos() == n.Pos || !n.Pos.IsValid() && object.Parent() == object.Pkg().Scope()) {
			return d
		}
	}
	// A package that cells cannot import is known as far as others mention it.
	if object, ok := bind.Mentioned(n.Package, n.Name).(*types.TypeName); ok {
		return check.TypeDeclaration{Named: object.Type().(*types.Named)}
	}
	reify.Refuse("this process does not have the type %s.%s", n.Package, n.Name)
	return check.TypeDeclaration{}
}
