package graph

import (
	"errors"
	"reflect"

	"github.com/sluice/sluice/internal/batch"
	"github.com/sluice/sluice/internal/lineage"
	"github.com/sluice/sluice/internal/op"
	"github.com/sluice/sluice/internal/udf"
)

// parcel is what one block sends to another. The key is the block that it goes to.
type parcel = struct {
	Key   int
	Value contents
}

type contents struct {
	From int
	// IDs is nil unless the rows follow no route.
	IDs []int
	Table
}

// inputs holds the like-numbered partition of each parent of a step.
type inputs []batch.Batch

func (in inputs) edges(i int) EdgeBlock      { return batch.View[EdgeBlock](in[i])[0] }
func (in inputs) vertices(i int) VertexBlock { return batch.View[VertexBlock](in[i])[0] }
func (in inputs) parcels(i int) []parcel     { return batch.View[parcel](in[i]) }

// step is an operator under the name that its errors give, with the user's functions that it calls.
type step struct {
	operator string
	funcs    []*udf.Func
}

func named(operator string, funcs ...*udf.Func) step { return step{operator, funcs} }

// stream defines a data set of rows.
func (s step) stream(row reflect.Type, body func(*lineage.Task, inputs) lineage.Stream, parents ...*lineage.Node) *lineage.Node {
	return op.Partitionwise(s.operator, row, s.funcs,
		func(t *lineage.Task, in []batch.Batch) lineage.Stream { return body(t, in) }, parents...)
}

// edges defines a data set with an edge block in each partition.
func (s step) edges(body func(*lineage.Task, inputs) EdgeBlock, parents ...*lineage.Node) *lineage.Node {
	return s.stream(reflect.TypeFor[EdgeBlock](), func(t *lineage.Task, in inputs) lineage.Stream {
		return lineage.Once(batch.Of([]EdgeBlock{body(t, in)}))
	}, parents...)
}

// vertices defines a data set with a vertex block in each partition.
func (s step) vertices(body func(*lineage.Task, inputs) VertexBlock, parents ...*lineage.Node) *lineage.Node {
	return s.stream(reflect.TypeFor[VertexBlock](), func(t *lineage.Task, in inputs) lineage.Stream {
		return lineage.Once(batch.Of([]VertexBlock{body(t, in)}))
	}, parents...)
}

// deliver moves the parcels that each partition of from makes to n blocks. They arrive in the order of their senders.
func (s step) deliver(from *lineage.Node, n int, body func(*lineage.Task, inputs) []parcel) *lineage.Node {
	sent := s.stream(reflect.TypeFor[parcel](), func(t *lineage.Task, in inputs) lineage.Stream {
		return lineage.Once(batch.Of(body(t, in)))
	}, from)
	return op.PartitionBy(sent, op.HashPartitioner(max(1, n)))
}

// homeward addresses a row for each of the block's vertices to that vertex's home.
func homeward(b EdgeBlock, rows Table) []parcel {
	parcels := make([]parcel, len(b.Homes))
	for i, home := range b.Homes {
		parcels[i] = parcel{home.Block, contents{From: b.Index, Table: rows.slice(home.Start, home.End)}}
	}
	return parcels
}

var errUnsteady = errors.New("the graph's edges were different when they were computed again; persist the graph before using it")

// checkRoutes ends the task unless each parcel has a row for each vertex on its route.
func checkRoutes(t *lineage.Task, routes []Route, inbox []parcel) {
	if len(routes) != len(inbox) {
		t.Must(errUnsteady)
	}
	for i, route := range routes {
		if p := inbox[i].Value; p.From != route.Block || p.batch().Len != len(route.Rows)*p.Width {
			t.Must(errUnsteady)
		}
	}
}
