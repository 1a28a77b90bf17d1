package reify

import (
	"fmt"
	"go/token"
	"go/types"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/sluice/sluice/internal/goruntime"
	"github.com/sluice/sluice/session/internal/bind"
	"github.com/sluice/sluice/session/internal/rtype"
)

// Named is a named type, or an instance of a generic one.
type Named struct {
	Type reflect.Type
	// Origin is its declaration.
	Origin    *types.Named
	Arguments []reflect.Type

	env *Env
}

// InCell reports whether a cell declared the type.
func (n *Named) InCell() bool { return inCell(n.Origin.Obj()) }

func inCell(object types.Object) bool { return object.Pkg() != nil && object.Pkg().Path() == "main" }

// namedKey identifies a cell's type by where it was declared, and a package's by its name.
type namedKey struct {
	pos       token.Pos
	name      string
	arguments string
}

type declaration struct {
	origin    *types.Named
	instances []*Named
}

const (
	// spareMethods is the room that a cell's type keeps for the methods of later cells.
	spareMethods = 128
	// These stop a generic type or function from instantiating itself for ever.
	maxNameLength, maxNesting = 8000, 200
)

// Lookup returns the named type that t was made for, or nil.
func (r *Types) Lookup(t reflect.Type) *Named { return r.byType[t] }

// Declare records the latest copy of a cell's type.
func (r *Types) Declare(origin *types.Named) {
	pos := origin.Obj().Pos()
	if r.declared[pos] == nil {
		r.declared[pos] = &declaration{}
	}
	r.declared[pos].origin = origin
}

// Revise brings the methods of a declared type's instances up to date. It reports false if compiled code may go on
// seeing the methods that they had.
func (r *Types) Revise(origin *types.Named) (ok bool) {
	ok = true
	for _, n := range r.declared[origin.Obj().Pos()].instances {
		n.Origin = origin
		forged := rtype.ForgedOf(n.Type)
		if r.installMethods(forged, n, origin, &Env{Parameters: listed(origin.TypeParams()), Arguments: n.Arguments}) {
			ok = forged.ForgetAssertions() && ok
		}
	}
	return ok
}

func (r *Types) origin(t *types.Named) *types.Named {
	if d := r.declared[t.Obj().Pos()]; d != nil && inCell(t.Obj()) {
		return d.origin
	}
	return t.Origin()
}

// isLocal reports whether the type is declared inside a function.
func isLocal(t *types.Named) bool {
	parent := t.Obj().Parent()
	if parent == nil || t.Obj().Pkg() == nil {
		return false
	}
	for scope := parent.Parent(); scope != nil; scope = scope.Parent() {
		if scope == t.Obj().Pkg().Scope() {
			return true
		}
	}
	return false
}

// envOf returns the bindings under which t's declaration is read.
func (r *Types) envOf(t *types.Named, env *Env, convert func(types.Type, *Env) reflect.Type) *Env {
	var outer *Env
	if isLocal(t) {
		for outer = env; outer != nil && outer.outer != nil; {
			outer = outer.outer
		}
	}
	if t.TypeArgs().Len() == 0 {
		return outer
	}
	inner := &Env{Parameters: listed(r.origin(t).TypeParams()), outer: outer}
	for argument := range t.TypeArgs().Types() {
		inner.Arguments = append(inner.Arguments, convert(argument, env))
	}
	return inner
}

// boundType returns a compiled type that the bindings list by name, or nil.
func boundType(t *types.Named) reflect.Type {
	switch object := t.Obj(); {
	case object.Pkg() == nil:
		return reflect.TypeFor[error]()
	case inCell(object) || isLocal(t):
		return nil
	default:
		if pointer := bind.Symbol(object.Pkg().Path(), object.Name()); pointer != nil {
			return reflect.TypeOf(pointer).Elem()
		}
		return nil
	}
}

func (r *Types) named(t *types.Named, outer *Env) *Named {
	return r.instance(t, r.envOf(t, outer, r.nested))
}

// instance returns the type that t's declaration stands for under the bindings.
func (r *Types) instance(t *types.Named, env *Env) *Named {
	origin := r.origin(t)
	n := &Named{Origin: origin, env: env}
	for e := env; e != nil; e = e.outer {
		n.Arguments = slices.Concat(e.Arguments, n.Arguments)
	}
	object := origin.Obj()
	key := namedKey{pos: object.Pos(), arguments: Key(n.Arguments)}
	if !inCell(object) && object.Pkg() != nil {
		key.name = object.Pkg().Path() + "." + object.Name()
		if !isLocal(t) {
			key.pos = token.NoPos
		}
	}
	if known := r.byKey[key]; known != nil {
		return known
	}
	if n.Type = boundType(t); n.Type == nil && !inCell(object) && !isLocal(t) && !slices.ContainsFunc(n.Arguments, mentionsForged) {
		n.Type = rtype.Compiled(object.Pkg().Path(), n.name())
	}
	if n.Type != nil {
		r.byKey[key], r.byType[n.Type] = n, n
		return n
	}
	r.forge(n, key)
	return n
}

func (r *Types) forge(n *Named, key namedKey) {
	capacity, d := countMethods(n.Origin), r.declared[key.pos]
	if n.InCell() && d != nil {
		capacity += spareMethods
		d.instances = append(d.instances, n)
	}
	forged := rtype.NewNamed(n.Origin.Obj().Pkg().Path(), n.name(), r.skeleton(n.Origin.Underlying(), n.env), capacity)
	n.Type = forged.Type
	r.byKey[key], r.byType[n.Type] = n, n
	forged.Complete(r.nested(n.Origin.Underlying(), n.env))
	r.pending = append(r.pending, func() { r.installMethods(forged, n, n.Origin, n.env) })
}

// Key returns a string that is the same for the same types.
func Key(arguments []reflect.Type) string {
	var key []byte
	for _, t := range arguments {
		if name := t.String(); len(name) > maxNameLength || strings.Count(name, "[")+strings.Count(name, "*") > maxNesting {
			Refuse("instantiation cycle: a generic type or function instantiates itself with ever larger types")
		}
		key = fmt.Appendf(key, "%p,", goruntime.Descriptor(t))
	}
	return string(key)
}

// mentionsForged reports whether the executable cannot contain t, however alike their names may be.
func mentionsForged(t reflect.Type) bool {
	if t.Name() != "" {
		return rtype.ForgedOf(t) != nil
	}
	switch t.Kind() {
	case reflect.Map:
		return mentionsForged(t.Key()) || mentionsForged(t.Elem())
	case reflect.Pointer, reflect.Slice, reflect.Array, reflect.Chan:
		return mentionsForged(t.Elem())
	case reflect.Func:
		return slices.ContainsFunc(slices.AppendSeq(slices.Collect(t.Ins()), t.Outs()), mentionsForged)
	case reflect.Struct:
		for field := range t.Fields() {
			if mentionsForged(field.Type) {
				return true
			}
		}
	}
	return false
}

// name returns the type's name as the compiler would record it.
func (n *Named) name() string {
	// The copy of a type that has been declared again carries a note after its name.
	name, _, _ := strings.Cut(n.Origin.Obj().Name(), " ")
	name = n.Origin.Obj().Pkg().Name() + "." + name
	if len(n.Arguments) > 0 {
		name += "[" + joinNames(n.Arguments, ",") + "]"
	}
	return name
}

func joinNames(all []reflect.Type, separator string) string {
	names := make([]string, len(all))
	for i, t := range all {
		names[i] = argumentName(t)
	}
	return strings.Join(names, separator)
}

// argumentName spells a type argument, in which the compiler gives packages by their full paths.
func argumentName(t reflect.Type) string {
	if t.Name() != "" && t.PkgPath() != "" {
		return t.PkgPath() + "." + t.Name()
	}
	if t.Name() != "" {
		return t.Name()
	}
	switch t.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Array, reflect.Chan:
		return strings.TrimSuffix(t.String(), t.Elem().String()) + argumentName(t.Elem())
	case reflect.Map:
		return "map[" + argumentName(t.Key()) + "]" + argumentName(t.Elem())
	case reflect.Func:
		return funcName(t)
	case reflect.Struct:
		return structName(t)
	}
	return t.String()
}

func funcName(t reflect.Type) string {
	in := slices.Collect(t.Ins())
	name := joinNames(in, ", ")
	if t.IsVariadic() {
		last := argumentName(in[len(in)-1])
		name = strings.TrimSuffix(name, last) + "..." + last[len("[]"):]
	}
	switch out := joinNames(slices.Collect(t.Outs()), ", "); t.NumOut() {
	case 0:
		return "func(" + name + ")"
	case 1:
		return "func(" + name + ") " + out
	default:
		return "func(" + name + ") (" + out + ")"
	}
}

// namedAfterType is false for a field that embeds an alias, an instance or a predeclared type.
func namedAfterType(field reflect.StructField) bool {
	t := field.Type
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	return t.Name() == field.Name && (field.IsExported() || t.PkgPath() == field.PkgPath)
}

func structName(t reflect.Type) string {
	var fields []string
	for field := range t.Fields() {
		name, text := strings.TrimPrefix(field.PkgPath+"."+field.Name, "."), argumentName(field.Type)
		if !field.Anonymous {
			text = name + " " + text
		} else if !namedAfterType(field) {
			text = name + " = " + text
		}
		if field.Tag != "" {
			text += " " + strconv.Quote(string(field.Tag))
		}
		fields = append(fields, text)
	}
	if fields == nil {
		return "struct {}"
	}
	return "struct { " + strings.Join(fields, "; ") + " }"
}
