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
func (r *Types) Instance(origin *types.Named, enclosing *types.Signature, arguments []reflect.Type) reflect.Type {
	var outer []*types.TypeParam
	if enclosing != nil {
		outer = ParametersOf(enclosing)
	}
	own := listed(r.origin(origin).TypeParams())
	if len(arguments) != len(outer)+len(own) {
		Refuse("%v takes %d type arguments, not %d", origin, len(outer)+len(own), len(arguments))
	}
	var env *Env
	if len(outer) > 0 {
		env = &Env{Parameters: outer, Arguments: arguments[:len(outer)]}
	}
	if len(own) > 0 {
		env = &Env{Parameters: own, Arguments: arguments[len(outer):], outer: env}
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
		p.Method.Call = promote(rtype.ForgedOf(t), t.Field(p.Field), p.Method)
		methods = append(methods, p.Method)
	}
	_, err := rtype.ForgedOf(t).SetMethods(methods)
	return t, err
}
