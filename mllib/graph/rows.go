package graph

import (
	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/engine/algo"
	"github.com/sluice/sluice/internal/value"
	"github.com/sluice/sluice/internal/value/batch"
)

// This file turns rows into blocks and back. A vertex's row is a pair of its id and value. These are the fields of an
// edge's row, and of a triplet's.
const (
	srcField = iota
	dstField
	attrField
	srcAttrField
	dstAttrField
)

// BlocksOfRows is the body of [New], and with nil vertices of [FromEdges]. missing is a slice of one value. The edges
// must have a partition.
func BlocksOfRows(operator string, vertices, edges algo.Dataset, missing any) *Blocks {
	s, n := named(operator), edges.NumPartitions()
	blocks := s.edges(layout{n}.edgesOfRows, edges)
	parents := []algo.Dataset{s.wanted(blocks)}
	if vertices != nil {
		parents = append(parents, s.sendHome(vertices, n))
	}
	return assemble(s.vertices(defaultValue{value.Clone(batch.Of(missing))}.vertices, parents...), blocks)
}

func (l layout) edgesOfRows(t *algo.Task, in inputs) EdgeBlock {
	rows := batch.Of(in[0])
	return newEdgeBlock(t, l.blocks, EdgeList{intsOf(rows, srcField), intsOf(rows, dstField), project(rows, attrField).Value().Interface()})
}

// defaultValue is the value of a vertex that is not listed.
type defaultValue struct{ value batch.Batch }

func (d defaultValue) vertices(t *algo.Task, in inputs) VertexBlock {
	var listed []parcel
	if len(in) > 1 {
		listed = in.parcels(1)
	}
	b := newVertexBlock(t.Partition, in.parcels(0), listed)
	values := repeat(d.value, len(b.IDs))
	b.place(t, listed, values)
	return b.with(tableOf(values))
}

// Vertices is the body of [Graph.Vertices].
func (g *Blocks) Vertices() algo.Step { return named("Vertices").pairs(g.vertices, false) }

// pairs describes the rows of vertex blocks: all of them, or only those that are marked.
func (s step) pairs(blocks engine.RDD[VertexBlock], onlyMarked bool) algo.Step {
	return named(s.operator).rows(vertexReader{onlyMarked}.rows, blocks)
}

type vertexReader struct{ onlyMarked bool }

func (r vertexReader) rows(t *algo.Task, in []any) algo.Stream {
	b := inputs(in).vertices(0)
	n, ids, values := len(b.IDs), columnOf(b.IDs), b.batch().Column()
	if r.onlyMarked {
		marked := b.marked()
		n, ids, values = len(marked), batch.Pick(ids, marked), batch.Pick(values, marked)
	}
	rows := batch.TypeOf(t.Row).Make(n)
	setField(rows, 0, ids)
	setField(rows, 1, values)
	return algo.Once(rows.Value().Interface())
}

// Edges is the body of [Graph.Edges].
func (g *Blocks) Edges() algo.Step { return named("Edges").rows(edgeRows, g.edges) }

// Triplets is the body of [Graph.Triplets]. It leaves the view alone.
func (g *Blocks) Triplets() algo.Step { return named("Triplets").rows(edgeRows, g.withValues(concat)) }

func edgeRows(t *algo.Task, in []any) algo.Stream {
	next := inputs(in).edges(0).triplets(batch.TypeOf(t.Row), nil)
	return func() any { return next().Value().Interface() }
}

// edgeRun is rows for some of a block's edges, with the positions of their ends.
type edgeRun struct {
	batch.Batch
	src, dst []int32
}

// triplets streams the block's edges as rows of edges or of triplets; if there is a direction, only those whose
// vertices are marked. Each run is valid until the next, and the last is empty.
func (b EdgeBlock) triplets(row *batch.Type, active *Direction) func() edgeRun {
	var edges, src, dst []int32
	buffer, attrs, e := row.Buffer(), batch.Of(b.Attrs), 0
	return func() edgeRun {
		edges, src, dst = edges[:0], src[:0], dst[:0]
		for ; e < len(b.Src) && len(edges) < batch.Rows; e++ {
			if active == nil || active.holds(b.Marks[b.Src[e]], b.Marks[b.Dst[e]]) {
				edges, src, dst = append(edges, int32(e)), append(src, b.Src[e]), append(dst, b.Dst[e])
			}
		}
		rows := buffer.Resize(len(edges))
		setField(rows, srcField, batch.Pick(columnOf(b.IDs), src))
		setField(rows, dstField, batch.Pick(columnOf(b.IDs), dst))
		setField(rows, attrField, batch.Pick(attrs.Column(), edges))
		if rows.Len > 0 && row.Go.NumField() > srcAttrField {
			setField(rows, srcAttrField, batch.Pick(b.batch().Column(), src))
			setField(rows, dstAttrField, batch.Pick(b.batch().Column(), dst))
		}
		return edgeRun{rows, src, dst}
	}
}
