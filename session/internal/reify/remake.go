package reify

import (
	"go/types"
	"iter"
	"maps"
	"reflect"
	"slices"
	"sync"

	"github.com/sluice/sluice/session/internal/rtype"
)

// All returns the named types made so far.
func (r *Types) All() iter.Seq[*Named] { return maps.Values(r.byType) }

// IsLocal reports whether the type is declared inside a function.
func (n *Named) IsLocal() bool { return isLocal(n.Origin) }

// Instance returns the type that has the given Origin and Arguments. For a local type, those begin with the arguments
// of the function around it.
func (r *Types) Instance(origin *types.Named, enclosing *types.TypeParamList, arguments []reflect.Type) reflect.Type {
	own := r.origin(origin).TypeParams()
	if len(arguments) != enclosing.Len()+own.Len() {
		Refuse("%v takes %d type arguments, not %d", origin, enclosing.Len()+own.Len(), len(arguments))
	}
	var env *Env
	if enclosing.Len() > 0 {
		env = &Env{Parameters: enclosing, Arguments: arguments[:enclosing.Len()]}
	}
	if own.Len() > 0 {
		env = &Env{Parameters: own, Arguments: arguments[enclosing.Len():], outer: env}
	}
	made := r.instance(origin, env).Type
	r.installPending()
	return made
}

// Promoted is a method that a struct has through one of its fields. It has no Call.
type Promoted struct {
	Method rtype.Method
	Field  int
}

// embedders maps each unnamed struct type that embeds to its methods. Like those types, it belongs to the process.
var embedders sync.Map

// Embedder describes an unnamed struct type that embeds.
type Embedder struct {
	Fields   []reflect.StructField
	Capacity int
	Methods  []Promoted
}

// EmbedderOf returns nil for any other type.
func EmbedderOf(t reflect.Type) *Embedder {
	methods, ok := embedders.Load(t)
	if !ok {
		return nil
	}
	return &Embedder{slices.Collect(t.Fields()), rtype.ForgedOf(t).Capacity(), methods.([]Promoted)}
}

// Make returns the type.
func (e *Embedder) Make() (reflect.Type, error) {
	t := rtype.StructOf(e.Fields, e.Capacity)
	if _, made := embedders.LoadOrStore(t, e.Methods); made {
		return t, nil
	}
	var methods []rtype.Method
	for _, p := range e.Methods {
		p.Method.Call = promote(t.Field(p.Field), p.Method)
		methods = append(methods, p.Method)
	}
	_, err := rtype.ForgedOf(t).SetMethods(methods)
	return t, err
}
