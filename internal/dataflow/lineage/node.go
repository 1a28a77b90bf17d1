package lineage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"

	"github.com/sluice/sluice/internal/value/batch"
	"github.com/sluice/sluice/internal/value/udf"
)

// Node is what an RDD holds: a data set, and the context of the actions called through this handle.
type Node struct {
	_ udf.Driver
	*Dataset
	Ctx context.Context // Nil unless the user gave one.
	// Survey marks the extra pass of an action that reads its input more than once by design.
	Survey bool

	inner *Node // Nil unless this is a handle.
}

// Handle returns the node for an RDD to hold. Operators are given only the node inside it, so a handle stays reachable
// just as long as user code has the RDD.
func (n *Node) Handle() *Node {
	handle := &Node{Dataset: n.Dataset, Ctx: n.Ctx, inner: cmp.Or(n.inner, n)}
	if n.Engine != nil {
		n.Engine.Watch(handle)
	}
	return handle
}

// Surveying returns a node whose jobs are not counted as computing the data set.
func (n *Node) Surveying() *Node { return &Node{Dataset: n.Dataset, Ctx: n.Ctx, Survey: true} }

// WithContext returns another handle to the data set.
func (n *Node) WithContext(ctx context.Context) *Node { return &Node{Dataset: n.Dataset, Ctx: ctx} }

var errUnset = errors.New("the RDD is unset: it was declared but never given a data set")

// OrUnset returns the node inside a handle, or for the zero RDD a node on which every action fails.
func OrUnset(n *Node, row reflect.Type) *Node {
	if n != nil {
		return cmp.Or(n.inner, n)
	}
	return &Node{Dataset: &Dataset{Type: batch.TypeOf(row), Err: errUnset}}
}

// Of returns the node of an engine.RDD of any element type.
func Of(rdd any) *Node {
	v := reflect.ValueOf(rdd)
	return OrUnset((*Node)(v.Field(1).UnsafePointer()), v.Field(0).Type().Elem().Elem())
}

// Into makes the engine.RDD that rdd points to a handle to n. It is the inverse of [Of].
func (n *Node) Into(rdd any) {
	*(**Node)(reflect.ValueOf(rdd).Elem().Field(1).Addr().UnsafePointer()) = n.Handle()
}

// Behind returns the data set of a value that is an engine.RDD or points to one.
func Behind(value any) (*Dataset, bool) {
	v := reflect.Indirect(reflect.ValueOf(value))
	if v.Kind() != reflect.Struct || v.NumField() != 2 || v.Field(0).Kind() != reflect.Array || v.Field(1).Type() != reflect.TypeFor[*Node]() {
		return nil, false
	}
	return Of(v.Interface()).Dataset, true
}

// Within returns the handle of the engine.RDD that is the first field of a struct, or nil if that is unset.
func Within(holder any) *Node {
	return (*Node)(reflect.ValueOf(holder).Field(0).Field(1).UnsafePointer())
}

// typeName spells a type as the user does, with the aliases that reflection cannot see.
func typeName(t reflect.Type) string {
	switch {
	case t.Name() != "":
	case t.Kind() == reflect.Slice:
		return "[]" + typeName(t.Elem())
	case t.Kind() == reflect.Struct && t.NumField() == 2:
		a, b := t.Field(0), t.Field(1)
		if a.Name == "Value" && b.Name == "Present" && b.Type.Kind() == reflect.Bool {
			return fmt.Sprintf("Optional[%s]", typeName(a.Type))
		}
		if alias := map[string]string{"Key Value": "Pair", "Left Right": "Joined"}[a.Name+" "+b.Name]; alias != "" {
			return fmt.Sprintf("%s[%s, %s]", alias, typeName(a.Type), typeName(b.Type))
		}
	}
	return t.String()
}
