// Package reify turns the type checker's types into run-time types.
package reify

import (
	"fmt"
	"go/token"
	"go/types"
	"reflect"
	"slices"

	"github.com/sluice/sluice/session/internal/rtype"
)

// Unsupported is the panic by which this package, and lowering, give up on a construct.
type Unsupported struct{ error }

// Refuse gives up with a message for the user.
func Refuse(format string, args ...any) { panic(Unsupported{fmt.Errorf(format, args...)}) }

// Env binds the type parameters in scope. A nil Env binds none.
type Env struct {
	Parameters []*types.TypeParam
	Arguments  []reflect.Type
	// outer is the generic function around a local type.
	outer *Env
}

// ParametersOf returns the type parameters of a function: those of its receiver, and then its own.
func ParametersOf(fn *types.Signature) []*types.TypeParam {
	return append(listed(fn.RecvTypeParams()), listed(fn.TypeParams())...)
}

func listed(list *types.TypeParamList) []*types.TypeParam { return slices.Collect(list.TypeParams()) }

func (env *Env) lookup(p *types.TypeParam) reflect.Type {
	for e := env; e != nil; e = e.outer {
		if i := slices.Index(e.Parameters, p); i >= 0 {
			return e.Arguments[i]
		}
	}
	// Each method of a generic type has its own copy of the type's parameters.
	return env.Arguments[p.Index()]
}

// MethodBody returns the code of a method declared for a type. Its first argument is the receiver's address.
type MethodBody func(of *Named, method *types.Func, signature reflect.Type) func([]reflect.Value) []reflect.Value

// Types remembers the named types of one session. It is not safe for concurrent use.
type Types struct {
	body   MethodBody
	byKey  map[namedKey]*Named
	byType map[reflect.Type]*Named
	// declared holds the latest copy of each cell type, and its instances.
	declared map[token.Pos]*declaration

	depth int
	// pending holds the method sets to install once no type is half made.
	pending []func()
}

// New returns an empty set of types whose methods run the given bodies.
func New(body MethodBody) *Types {
	return &Types{
		body: body, byKey: map[namedKey]*Named{}, byType: map[reflect.Type]*Named{}, declared: map[token.Pos]*declaration{},
	}
}

// Of returns the run-time type of t.
func (r *Types) Of(t types.Type, env *Env) reflect.Type {
	made := r.nested(t, env)
	r.installPending()
	return made
}

func (r *Types) installPending() {
	for r.depth == 0 && len(r.pending) > 0 {
		install := r.pending[0]
		r.pending = r.pending[1:]
		install()
	}
}

func (r *Types) nested(t types.Type, env *Env) reflect.Type {
	r.depth++
	defer func() { r.depth-- }()
	switch t := types.Unalias(t).(type) {
	case *types.Basic:
		return basic(t)
	case *types.TypeParam:
		return env.lookup(t)
	case *types.Named:
		return r.named(t, env).Type
	case *types.Pointer:
		return reflect.PointerTo(r.nested(t.Elem(), env))
	case *types.Slice:
		return reflect.SliceOf(r.nested(t.Elem(), env))
	case *types.Array:
		return reflect.ArrayOf(int(t.Len()), r.nested(t.Elem(), env))
	case *types.Map:
		return reflect.MapOf(r.nested(t.Key(), env), r.nested(t.Elem(), env))
	case *types.Chan:
		return reflect.ChanOf(directions[t.Dir()], r.nested(t.Elem(), env))
	case *types.Signature:
		return reflect.FuncOf(r.tuple(t.Params(), env), r.tuple(t.Results(), env), t.Variadic())
	case *types.Interface:
		var methods []rtype.Method
		for m := range t.Methods() {
			methods = append(methods, r.method(m, env))
		}
		return rtype.InterfaceOf(methods)
	case *types.Struct:
		return r.structure(t, env)
	}
	// SSA has types of its own for iterators and the like, all held by pointer.
	return rtype.PointerShape
}

var directions = map[types.ChanDir]reflect.ChanDir{
	types.SendRecv: reflect.BothDir, types.SendOnly: reflect.SendDir, types.RecvOnly: reflect.RecvDir,
}

var basicKinds = map[types.BasicKind]reflect.Kind{
	types.Bool: reflect.Bool, types.String: reflect.String,
	types.Int: reflect.Int, types.Int8: reflect.Int8, types.Int16: reflect.Int16, types.Int32: reflect.Int32,
	types.Int64: reflect.Int64, types.Uint: reflect.Uint, types.Uint8: reflect.Uint8, types.Uint16: reflect.Uint16,
	types.Uint32: reflect.Uint32, types.Uint64: reflect.Uint64, types.Uintptr: reflect.Uintptr,
	types.Float32: reflect.Float32, types.Float64: reflect.Float64,
	types.Complex64: reflect.Complex64, types.Complex128: reflect.Complex128,
}

func basic(t *types.Basic) reflect.Type {
	if kind, ok := basicKinds[types.Default(t).(*types.Basic).Kind()]; ok {
		return rtype.Basic[kind]
	}
	return rtype.PointerShape
}

func (r *Types) tuple(t *types.Tuple, env *Env) (all []reflect.Type) {
	for v := range t.Variables() {
		all = append(all, r.nested(v.Type(), env))
	}
	return all
}

func (r *Types) structure(t *types.Struct, env *Env) reflect.Type {
	fields := make([]reflect.StructField, t.NumFields())
	embeds := false
	for i := range fields {
		f := t.Field(i)
		fields[i] = reflect.StructField{
			Name: f.Name(), PkgPath: privateTo(f), Type: r.nested(f.Type(), env),
			Tag: reflect.StructTag(t.Tag(i)), Anonymous: f.Embedded(),
		}
		embeds = embeds || f.Embedded()
	}
	if !embeds {
		return rtype.StructOf(fields, 0)
	}
	made := rtype.StructOf(fields, countMethods(t))
	r.pending = append(r.pending, func() { r.installMethods(rtype.ForgedOf(made), nil, t, env) })
	return made
}

// privateTo returns the path of the package that hides the name, or "" if it is exported.
func privateTo(object types.Object) string {
	if object.Exported() {
		return ""
	}
	return object.Pkg().Path()
}

// skeleton returns a type with t's layout and comparability that refers to no type still being made.
func (r *Types) skeleton(t types.Type, env *Env) reflect.Type {
	switch t := types.Unalias(t).(type) {
	case *types.TypeParam:
		return env.lookup(t)
	case *types.Named:
		inner := r.envOf(t, env, r.skeleton)
		if compiled := boundType(t); compiled != nil {
			return compiled
		}
		return r.skeleton(r.origin(t).Underlying(), inner)
	case *types.Pointer:
		return reflect.TypeFor[*byte]()
	case *types.Slice:
		return reflect.TypeFor[[]byte]()
	case *types.Map:
		return reflect.TypeFor[map[int]int]()
	case *types.Chan:
		return reflect.TypeFor[chan int]()
	case *types.Array:
		return reflect.ArrayOf(int(t.Len()), r.skeleton(t.Elem(), env))
	case *types.Signature:
		// A function's descriptor is followed by one word for each parameter and result.
		words := slices.Repeat([]reflect.Type{rtype.PointerShape}, t.Params().Len()+t.Results().Len())
		return reflect.FuncOf(words, nil, false)
	case *types.Interface:
		if t.NumMethods() == 0 {
			return reflect.TypeFor[any]()
		}
		return reflect.TypeFor[error]()
	case *types.Struct:
		fields := make([]reflect.StructField, t.NumFields())
		for i := range fields {
			fields[i] = reflect.StructField{Name: fmt.Sprint("F", i), Type: r.skeleton(t.Field(i).Type(), env)}
			if t.Field(i).Name() == "_" {
				fields[i].Name, fields[i].PkgPath = "_", "main"
			}
		}
		return reflect.StructOf(fields)
	}
	return r.nested(t, env)
}
