package graph

import (
	"cmp"
	"fmt"
	"reflect"

	"github.com/sluice/sluice/internal/dataflow/lineage"
)

// SetNode makes the engine.RDD that rdd points to a handle to n, unless n is nil. It is the inverse of [lineage.Of].
func SetNode(rdd any, n *lineage.Node) {
	if n != nil {
		*(**lineage.Node)(reflect.ValueOf(rdd).Elem().Field(1).Addr().UnsafePointer()) = n.Handle()
	}
}

// Describe gives the attribute types, which only the typed layer knows, and the partitions.
func (g *Graph) Describe(vertex, edge reflect.Type) string {
	state := fmt.Sprintf("%d partitions", g.bare.Partitions)
	switch err := cmp.Or(g.vertices.Err, g.bare.Err); {
	case g.bare.Engine == nil:
		state = "unset"
	case err != nil:
		state = "will fail: " + err.Error()
	case g.bare.Partitions == 1:
		state = "1 partition"
	}
	return fmt.Sprintf("Graph[%s, %s] (%s)", vertex, edge, state)
}
