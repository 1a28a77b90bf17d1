package graph

import (
	"reflect"

	"github.com/sluice/sluice/internal/dataflow/lineage"
	"github.com/sluice/sluice/internal/dataflow/op"
	"github.com/sluice/sluice/internal/value/batch"
	"github.com/sluice/sluice/internal/value/udf"
)

// step is an operator under the name that its errors give, with the user's functions that it calls.
type step struct {
	operator string
	funcs    []*udf.Func
}

func named(operator string, funcs ...*udf.Func) step { return step{operator, funcs} }

// inputs holds the like-numbered partition of each parent of a step.
type inputs []batch.Batch

func (in inputs) edges(i int) EdgeBlock      { return batch.View[EdgeBlock](in[i])[0] }
func (in inputs) vertices(i int) VertexBlock { return batch.View[VertexBlock](in[i])[0] }
func (in inputs) parcels(i int) []parcel     { return batch.View[parcel](in[i]) }

// The body of a step makes one partition. It may run on a cluster, so it is a declared function or a method of a value
// that holds what it needs, and never a closure.
type (
	rowBody interface {
		rows(*lineage.Task, inputs) lineage.Stream
	}
	edgeBody   func(*lineage.Task, inputs) EdgeBlock
	vertexBody func(*lineage.Task, inputs) VertexBlock
	parcelBody func(*lineage.Task, inputs) []parcel
)

func (body edgeBody) rows(t *lineage.Task, in inputs) lineage.Stream {
	return lineage.Once(batch.Of([]EdgeBlock{body(t, in)}))
}

func (body vertexBody) rows(t *lineage.Task, in inputs) lineage.Stream {
	return lineage.Once(batch.Of([]VertexBlock{body(t, in)}))
}

func (body parcelBody) rows(t *lineage.Task, in inputs) lineage.Stream {
	return lineage.Once(batch.Of(body(t, in)))
}

type source struct{ body rowBody }

func (s source) open(t *lineage.Task, in []batch.Batch) lineage.Stream { return s.body.rows(t, in) }

// stream defines a data set of rows.
func (s step) stream(row reflect.Type, body rowBody, parents ...*lineage.Node) *lineage.Node {
	return op.Partitionwise(s.operator, row, s.funcs, source{body}.open, parents...)
}

// edges defines a data set with an edge block in each partition.
func (s step) edges(body edgeBody, parents ...*lineage.Node) *lineage.Node {
	return s.stream(reflect.TypeFor[EdgeBlock](), body, parents...)
}

// vertices defines a data set with a vertex block in each partition.
func (s step) vertices(body vertexBody, parents ...*lineage.Node) *lineage.Node {
	return s.stream(reflect.TypeFor[VertexBlock](), body, parents...)
}

// deliver moves the parcels that each partition of from makes to n blocks. They arrive in the order of their senders.
func (s step) deliver(from *lineage.Node, n int, body parcelBody) *lineage.Node {
	return op.PartitionBy(s.stream(reflect.TypeFor[parcel](), body, from), op.HashPartitioner(max(1, n)))
}

func sameEdges(_ *lineage.Task, in inputs) EdgeBlock      { return in.edges(0) }
func sameVertices(_ *lineage.Task, in inputs) VertexBlock { return in.vertices(0) }
