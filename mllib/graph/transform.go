package graph

import (
	"fmt"
	"slices"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/engine/algo"
	"github.com/sluice/sluice/internal/value/batch"
)

// MapVertices returns the graph in which each vertex has f of its id and value. Like every graph made from another, it
// has data sets of its own, so either graph can be released without the other.
func MapVertices[V, E, W any](g Graph[V, E], f func(id int, value V) W) Graph[W, E] {
	return wrap[W, E](unwrap(g).MapVertices(algo.Func2(f)))
}

// MapEdges returns the graph in which each edge carries f of it.
func MapEdges[V, E, F any](g Graph[V, E], f func(Edge[E]) F) Graph[V, F] {
	return wrap[V, F](unwrap(g).MapEdges("MapEdges", algo.Func1(f)))
}

// MapTriplets is [MapEdges] for a function that needs the values of the vertices.
func MapTriplets[V, E, F any](g Graph[V, E], f func(Triplet[V, E]) F) Graph[V, F] {
	return wrap[V, F](unwrap(g).MapEdges("MapTriplets", algo.Func1(f)))
}

// JoinVertices returns the graph in which each vertex with a row in the table has f of its id, its value and the row's.
// The others keep their values. Rows for unknown ids are passed over, and two for one vertex are an error.
func JoinVertices[V, E, U any](g Graph[V, E], table engine.RDD[engine.Pair[int, U]], f func(id int, value V, other U) V) Graph[V, E] {
	return wrap[V, E](unwrap(g).JoinVertices(table, algo.Func3(f)))
}

// OuterJoinVertices is [JoinVertices] with a call for every vertex, so the type of the values may change.
func OuterJoinVertices[V, E, U, W any](
	g Graph[V, E], table engine.RDD[engine.Pair[int, U]], f func(id int, value V, other engine.Optional[U]) W,
) Graph[W, E] {
	return wrap[W, E](unwrap(g).OuterJoinVertices(table, algo.Func3(f)))
}

// MapVertices is the body of [MapVertices].
func (g *Blocks) MapVertices(f algo.Func) *Blocks {
	return g.WithVertices(named("MapVertices", f).vertices(mapper{f}.vertices, g.vertices))
}

// mapper applies a user's function to each vertex or edge of a block.
type mapper struct{ f algo.Func }

func (m mapper) vertices(t *algo.Task, in inputs) VertexBlock {
	b := in.vertices(0)
	return b.with(b.apply(t, m.f))
}

// apply returns f of each id, its value and the further arguments.
func (b VertexBlock) apply(t *algo.Task, f algo.Func, further ...algo.Column) Table {
	values := batch.TypeOf(f.Type().Out(0)).Make(len(b.IDs))
	t.Caller(f)(len(b.IDs), slices.Concat([]algo.Column{columnOf(b.IDs), b.batch().Column()}, further, []algo.Column{values.Column()})...)
	return tableOf(values)
}

// update returns the block's values, with f of the id, the value and the other's row for each row that other marks.
func (b VertexBlock) update(t *algo.Task, f algo.Func, other Table) Table {
	values, rows := b.batch().Clone(), other.marked()
	for i := 0; i < len(rows) && values.Type.Mutable; i++ { // f may update the value that it is given.
		unshare(values, int(rows[i]))
	}
	own := batch.Pick(values.Column(), rows)
	t.Caller(f)(len(rows), batch.Pick(columnOf(b.IDs), rows), own, batch.Pick(other.batch().Column(), rows), own)
	return tableOf(values)
}

// MapEdges is the body of [MapEdges], or of [MapTriplets] if f takes a triplet.
func (g *Blocks) MapEdges(operator string, f algo.Func) *Blocks {
	from := g.edges
	if f.Type().In(0).NumField() > srcAttrField {
		from = g.withValues(concat)
	}
	edges := named(operator, f).edges(mapper{f}.edges, from)
	return assemble(named("Vertices").vertices(sameVertices, g.vertices), edges)
}

func (m mapper) edges(t *algo.Task, in inputs) EdgeBlock {
	b, call := in.edges(0), t.Caller(m.f)
	attrs, next, done := batch.TypeOf(m.f.Type().Out(0)).Make(len(b.Src)), b.triplets(batch.TypeOf(m.f.Type().In(0)), nil), 0
	for run := next(); run.Len > 0; run = next() {
		call(run.Len, run.Column(), attrs.Slice(done, done+run.Len).Column())
		done += run.Len
	}
	b.Attrs, b.Table = attrs.Value().Interface(), Table{}
	return b
}

// JoinVertices is the body of [JoinVertices].
func (g *Blocks) JoinVertices(pairs algo.Dataset, f algo.Func) *Blocks {
	return g.join(named("JoinVertices", f), pairs, joiner{f, batch.TypeOf(f.Type().In(2))}.inner)
}

// OuterJoinVertices is the body of [OuterJoinVertices].
func (g *Blocks) OuterJoinVertices(pairs algo.Dataset, f algo.Func) *Blocks {
	return g.join(named("OuterJoinVertices", f), pairs, joiner{f, batch.TypeOf(f.Type().In(2).Field(0).Type)}.outer)
}

func (g *Blocks) join(s step, pairs algo.Dataset, body vertexBody) *Blocks {
	return g.WithVertices(s.vertices(body, g.vertices, named(s.operator).sendHome(pairs, g.vertices.NumPartitions())))
}

// joiner applies a user's function to a block's vertices and the values that were sent to them.
type joiner struct {
	f     algo.Func
	value *batch.Type
}

func (j joiner) match(t *algo.Task, in inputs) (b VertexBlock, other Table) {
	b = in.vertices(0)
	return b, b.place(t, in.parcels(1), j.value.Make(len(b.IDs)))
}

func (j joiner) inner(t *algo.Task, in inputs) VertexBlock {
	b, other := j.match(t, in)
	return b.with(b.update(t, j.f, other))
}

func (j joiner) outer(t *algo.Task, in inputs) VertexBlock {
	b, other := j.match(t, in)
	optionals := batch.TypeOf(j.f.Type().In(2)).Make(len(b.IDs))
	setField(optionals, 0, other.batch().Column())
	setField(optionals, 1, batch.Of(other.Marks).Column())
	return b.with(b.apply(t, j.f, optionals.Column()))
}

// sendHome sends pairs of an id and a value to their vertex blocks, of which there are n.
func (s step) sendHome(pairs algo.Dataset, n int) engine.RDD[parcel] {
	return s.deliver(pairs, n, layout{n}.address)
}

func (l layout) address(_ *algo.Task, in inputs) (parcels []addressed) {
	pairs := batch.Of(in[0])
	ids, values, homes := intsOf(pairs, 0), tableOf(project(pairs, 1)), make([][]int32, l.blocks)
	for row, id := range ids {
		home := homeOf(id, l.blocks)
		homes[home] = append(homes[home], int32(row))
	}
	for home, rows := range homes {
		if len(rows) > 0 {
			parcels = append(parcels, addressed{Key: home, Value: parcel{IDs: batch.View[int](batch.Of(ids).Gather(rows)), Table: values.gather(rows)}})
		}
	}
	return parcels
}

// place copies what sendHome sent into values, which has a row for each vertex, and marks those rows. It passes over
// ids that are not in the graph.
func (b VertexBlock) place(t *algo.Task, arrived []parcel, values batch.Batch) Table {
	marks := make([]bool, len(b.IDs))
	for _, p := range arrived {
		var found moves
		for i, id := range p.IDs {
			if row, ok := slices.BinarySearch(b.IDs, id); ok {
				if marks[row] {
					t.Must(fmt.Errorf("vertex %d is given more than one value; combine them first, as with ReduceByKey", id))
				}
				marks[row], found = true, moves{append(found.from, int32(i)), append(found.to, int32(row))}
			}
		}
		values.Type.Copy(len(found.to), batch.Pick(values.Column(), found.to), batch.Pick(p.batch().Column(), found.from))
	}
	return Table{Values: values.Value().Interface(), Width: 1, Marks: marks}
}
