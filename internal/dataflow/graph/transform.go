package graph

import (
	"fmt"
	"slices"

	"github.com/sluice/sluice/internal/dataflow/lineage"
	"github.com/sluice/sluice/internal/value/batch"
	"github.com/sluice/sluice/internal/value/udf"
)

// MapVertices returns the graph whose values are f of each id and value.
func (g *Graph) MapVertices(f *udf.Func) *Graph {
	return g.WithVertices(named("MapVertices", f).vertices(mapper{f}.vertices, g.vertices))
}

// mapper applies a user's function to each vertex or edge of a block.
type mapper struct{ f *udf.Func }

func (m mapper) vertices(t *lineage.Task, in inputs) VertexBlock {
	b := in.vertices(0)
	return b.with(b.apply(t, m.f))
}

// apply returns f of each id, its value and the further arguments.
func (b VertexBlock) apply(t *lineage.Task, f *udf.Func, further ...udf.Column) Table {
	values := batch.TypeOf(f.Type.Out(0)).Make(len(b.IDs))
	t.Caller(f).Call(len(b.IDs), slices.Concat([]udf.Column{columnOf(b.IDs), b.batch().Column()}, further, []udf.Column{values.Column()})...)
	return tableOf(values)
}

// update returns the block's values, with f of the id, the value and the other's row for each row that other marks.
func (b VertexBlock) update(t *lineage.Task, f *udf.Func, other Table) Table {
	values, rows := b.batch().Clone(), other.marked()
	own := batch.Pick(values.Column(), rows)
	t.Caller(f).Call(len(rows), batch.Pick(columnOf(b.IDs), rows), own, batch.Pick(other.batch().Column(), rows), own)
	return tableOf(values)
}

// MapEdges returns the graph whose edges carry f of each edge's row, or of its triplet if f takes one.
func (g *Graph) MapEdges(operator string, f *udf.Func) *Graph {
	from := g.bare
	if f.Type.In(0).NumField() > srcAttrField {
		from = g.shipped()
	}
	edges := named(operator, f).edges(mapper{f}.edges, from)
	return assemble(named("Vertices").vertices(sameVertices, g.vertices), edges)
}

func (m mapper) edges(t *lineage.Task, in inputs) EdgeBlock {
	b, call := in.edges(0), t.Caller(m.f)
	attrs, next, done := batch.TypeOf(m.f.Type.Out(0)).Make(len(b.Src)), b.triplets(batch.TypeOf(m.f.Type.In(0)), nil), 0
	for run := next(); run.Len > 0; run = next() {
		call.Call(run.Len, run.Column(), attrs.Slice(done, done+run.Len).Column())
		done += run.Len
	}
	b.Attrs, b.Table = attrs.Value().Interface(), Table{}
	return b
}

// JoinVertices returns the graph in which each vertex with a pair has f of its id, its value and the pair's.
func (g *Graph) JoinVertices(pairs *lineage.Node, f *udf.Func) *Graph {
	return g.join(named("JoinVertices", f), pairs, joiner{f, pairs.Type.Field(1).Type}.inner)
}

// OuterJoinVertices returns the graph in which each vertex has f of its id, its value and its pair's, which is optional.
func (g *Graph) OuterJoinVertices(pairs *lineage.Node, f *udf.Func) *Graph {
	return g.join(named("OuterJoinVertices", f), pairs, joiner{f, pairs.Type.Field(1).Type}.outer)
}

func (g *Graph) join(s step, pairs *lineage.Node, body vertexBody) *Graph {
	return g.WithVertices(s.vertices(body, g.vertices, named(s.operator).sendHome(pairs, g.vertices.Partitions)))
}

// joiner applies a user's function to a block's vertices and the values that were sent to them.
type joiner struct {
	f     *udf.Func
	value *batch.Type
}

func (j joiner) match(t *lineage.Task, in inputs) (b VertexBlock, other Table) {
	b = in.vertices(0)
	return b, b.place(t, in.parcels(1), j.value.Make(len(b.IDs)))
}

func (j joiner) inner(t *lineage.Task, in inputs) VertexBlock {
	b, other := j.match(t, in)
	return b.with(b.update(t, j.f, other))
}

func (j joiner) outer(t *lineage.Task, in inputs) VertexBlock {
	b, other := j.match(t, in)
	optionals := batch.TypeOf(j.f.Type.In(2)).Make(len(b.IDs))
	setField(optionals, 0, other.batch().Column())
	setField(optionals, 1, batch.Of(other.Marks).Column())
	return b.with(b.apply(t, j.f, optionals.Column()))
}

// sendHome sends pairs of an id and a value to their vertex blocks, of which there are n.
func (s step) sendHome(pairs *lineage.Node, n int) *lineage.Node {
	return s.deliver(pairs, n, layout{n}.address)
}

func (l layout) address(_ *lineage.Task, in inputs) (parcels []parcel) {
	ids, values, homes := intsOf(in[0], 0), tableOf(project(in[0], 1)), make([][]int32, l.blocks)
	for row, id := range ids {
		home := homeOf(id, l.blocks)
		homes[home] = append(homes[home], int32(row))
	}
	for home, rows := range homes {
		if len(rows) > 0 {
			parcels = append(parcels, parcel{home, contents{IDs: batch.View[int](batch.Of(ids).Gather(rows)), Table: values.gather(rows)}})
		}
	}
	return parcels
}

// place copies what sendHome sent into values, which has a row for each vertex, and marks those rows. It passes over
// ids that are not in the graph.
func (b VertexBlock) place(t *lineage.Task, arrived []parcel, values batch.Batch) Table {
	marks := make([]bool, len(b.IDs))
	for _, p := range arrived {
		var found moves
		for i, id := range p.Value.IDs {
			if row, ok := slices.BinarySearch(b.IDs, id); ok {
				if marks[row] {
					t.Must(fmt.Errorf("vertex %d is given more than one value; combine them first, as with ReduceByKey", id))
				}
				marks[row], found = true, moves{append(found.from, int32(i)), append(found.to, int32(row))}
			}
		}
		values.Type.Copy(len(found.to), batch.Pick(values.Column(), found.to), batch.Pick(p.Value.batch().Column(), found.from))
	}
	return Table{Values: values.Value().Interface(), Width: 1, Marks: marks}
}
