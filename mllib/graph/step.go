package graph

import (
	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/engine/algo"
)

// step is an operator under the name that its errors give, with the user's functions that it calls.
type step struct {
	operator string
	funcs    []algo.Func
}

func named(operator string, funcs ...algo.Func) step { return step{operator, funcs} }

// inputs holds the like-numbered partition of each parent of a step.
type inputs []any

func (in inputs) edges(i int) EdgeBlock      { return in[i].([]EdgeBlock)[0] }
func (in inputs) vertices(i int) VertexBlock { return in[i].([]VertexBlock)[0] }
func (in inputs) parcels(i int) []parcel     { return in[i].([]parcel) }

// The body of a step makes one partition. It may run on a cluster, so it is a declared function or a method of a value
// that holds what it needs, and never a closure.
type (
	edgeBody   func(*algo.Task, inputs) EdgeBlock
	vertexBody func(*algo.Task, inputs) VertexBlock
	parcelBody func(*algo.Task, inputs) []addressed
)

func (body edgeBody) rows(t *algo.Task, in []any) algo.Stream {
	return algo.Once([]EdgeBlock{body(t, in)})
}

func (body vertexBody) rows(t *algo.Task, in []any) algo.Stream {
	return algo.Once([]VertexBlock{body(t, in)})
}

func (body parcelBody) rows(t *algo.Task, in []any) algo.Stream { return algo.Once(body(t, in)) }

// rows describes a data set of rows.
func (s step) rows(body func(*algo.Task, []any) algo.Stream, parents ...algo.Dataset) algo.Step {
	return algo.Step{Name: s.operator, Inputs: parents, Funcs: s.funcs, Body: body}
}

// costly marks a step of blocks. Both halves of a graph come from its first edges, so a job on a graph that was never
// persisted needs some twice.
func costly(s algo.Step) algo.Step {
	s.Costly = true
	return s
}

// edges defines a data set with an edge block in each partition.
func (s step) edges(body edgeBody, parents ...algo.Dataset) engine.RDD[EdgeBlock] {
	return algo.Define[EdgeBlock](costly(s.rows(body.rows, parents...)))
}

// vertices defines a data set with a vertex block in each partition.
func (s step) vertices(body vertexBody, parents ...algo.Dataset) engine.RDD[VertexBlock] {
	return algo.Define[VertexBlock](costly(s.rows(body.rows, parents...)))
}

// deliver moves the parcels that each partition of from makes to n blocks. They arrive in the order of their senders.
func (s step) deliver(from algo.Dataset, n int, body parcelBody) engine.RDD[parcel] {
	return algo.Deliver(algo.Define[addressed](s.rows(body.rows, from)), max(1, n))
}

func sameEdges(_ *algo.Task, in inputs) EdgeBlock      { return in.edges(0) }
func sameVertices(_ *algo.Task, in inputs) VertexBlock { return in.vertices(0) }
