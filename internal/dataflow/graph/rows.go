package graph

import (
	"reflect"

	"github.com/sluice/sluice/internal/dataflow/lineage"
	"github.com/sluice/sluice/internal/dataflow/op"
	"github.com/sluice/sluice/internal/value/batch"
	"github.com/sluice/sluice/internal/value/codec"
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

// New returns the graph of rows of edges and, unless it is nil, rows of vertices. A vertex that only edges mention gets
// the one element of the slice missing.
func New(operator string, vertices, edges *lineage.Node, missing any) *Graph {
	if edges.Partitions == 0 {
		edges = op.Repartition(edges, 1)
	}
	s, n := named(operator), edges.Partitions
	blocks := s.edges(layout{n}.edgesOfRows, edges)
	parents := []*lineage.Node{s.wanted(blocks)}
	if vertices != nil {
		parents = append(parents, s.sendHome(vertices, n))
	}
	return assemble(s.vertices(defaultValue{codec.Clone(batch.Of(missing))}.vertices, parents...), blocks)
}

func (l layout) edgesOfRows(t *lineage.Task, in inputs) EdgeBlock {
	rows := in[0]
	return newEdgeBlock(t, l.blocks, EdgeList{intsOf(rows, srcField), intsOf(rows, dstField), project(rows, attrField).Value().Interface()})
}

// defaultValue is the value of a vertex that is not listed.
type defaultValue struct{ value batch.Batch }

func (d defaultValue) vertices(t *lineage.Task, in inputs) VertexBlock {
	var listed []parcel
	if len(in) > 1 {
		listed = in.parcels(1)
	}
	b := newVertexBlock(t.Partition, in.parcels(0), listed)
	values := repeat(d.value, len(b.IDs))
	b.place(t, listed, values)
	return b.with(tableOf(values))
}

// Vertices returns a pair for each vertex.
func (g *Graph) Vertices(pair reflect.Type) *lineage.Node {
	return named("Vertices").pairs(g.vertices, pair, false)
}

// pairs returns the rows of vertex blocks: all of them, or only those that are marked.
func (s step) pairs(blocks *lineage.Node, pair reflect.Type, onlyMarked bool) *lineage.Node {
	return named(s.operator).stream(pair, vertexReader{pair, onlyMarked}, blocks)
}

type vertexReader struct {
	pair       reflect.Type
	onlyMarked bool
}

func (r vertexReader) rows(_ *lineage.Task, in inputs) lineage.Stream {
	b := in.vertices(0)
	n, ids, values := len(b.IDs), columnOf(b.IDs), b.batch().Column()
	if r.onlyMarked {
		marked := b.marked()
		n, ids, values = len(marked), batch.Pick(ids, marked), batch.Pick(values, marked)
	}
	rows := batch.TypeOf(r.pair).Make(n)
	setField(rows, 0, ids)
	setField(rows, 1, values)
	return lineage.Once(rows)
}

// Edges returns a row for each edge.
func (g *Graph) Edges(edge reflect.Type) *lineage.Node { return edgeRows("Edges", g.bare, edge) }

// Triplets returns a row for each edge with its vertices' values. It leaves the view alone.
func (g *Graph) Triplets(triplet reflect.Type) *lineage.Node {
	return edgeRows("Triplets", g.shipped(), triplet)
}

func edgeRows(operator string, blocks *lineage.Node, row reflect.Type) *lineage.Node {
	return named(operator).stream(row, edgeReader{row}, blocks)
}

type edgeReader struct{ row reflect.Type }

func (r edgeReader) rows(_ *lineage.Task, in inputs) lineage.Stream {
	next := in.edges(0).triplets(batch.TypeOf(r.row), nil)
	return func() batch.Batch { return next().Batch }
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
