package graph

import (
	"slices"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/engine/algo"
	"github.com/sluice/sluice/internal/value"
	"github.com/sluice/sluice/internal/value/batch"
)

// Pregel gives every vertex the initial message, and then runs rounds until no message is sent. In each, the edges of
// the vertices that just got a message send theirs, as in [AggregateMessages], and program gives each vertex that gets
// one its new value.
//
// It runs at once, and computes g only once. The result is persisted, and nothing else is left, even after a failure.
func Pregel[V, E, M any](
	g Graph[V, E], initial M, program func(id int, value V, message M) V,
	send func(Triplet[V, E]) Messages[M], merge func(a, b M) M, options ...PregelOption,
) (Graph[V, E], error) {
	last, err := unwrap(g).Pregel([]M{initial}, algo.Func3(program), algo.Func1(send), algo.Func2(merge), options)
	return wrap[V, E](last), err
}

// Pregel is the body of [Pregel]. initial is a slice of one message. The vertices that got a message are marked, and
// the marks are shipped with their values.
func (g *Blocks) Pregel(initial any, program, send, merge algo.Func, options []PregelOption) (_ *Blocks, err error) {
	const operator = "Pregel"
	defer algo.Begin(operator).End(&err)
	set, err := newSettings(options, PregelOption.forPregel)
	if err != nil {
		return nil, err
	}
	s, p := named(operator, program, merge), vertexProgram{program, merge, value.Clone(batch.Of(initial))}
	messages := sender{named(operator, send, merge), concat, messenger{send, merge, &set.active}.byEdge}
	last, _, err := loop{
		step:  s,
		limit: set.maxIter,
		gauge: func(p standing) (string, float64) { return "active vertices", p.Change },
		first: func(g *Blocks) engine.RDD[VertexBlock] { return s.vertices(p.start, g.vertices) },
		next:  func(g *Blocks) engine.RDD[VertexBlock] { return g.exchange(messages, s, p.receive) },
		done:  func(round int, p standing) bool { return round == set.maxIter || round > 0 && p.Change == 0 },
	}.run(g, true)
	if err != nil {
		return nil, err
	}
	return assemble(algo.Detach(last.vertices), algo.Detach(last.edges)), nil
}

type vertexProgram struct {
	program, merge algo.Func
	initial        batch.Batch
}

func (p vertexProgram) start(t *algo.Task, in inputs) VertexBlock {
	b := in.vertices(0)
	return b.activate(b.apply(t, p.program, repeat(p.initial, len(b.IDs)).Column()), slices.Repeat([]bool{true}, len(b.IDs)))
}

func (p vertexProgram) receive(t *algo.Task, b VertexBlock, inbox []parcel) VertexBlock {
	messages := mergeInbox(t, p.merge, b, inbox)
	return b.activate(b.update(t, p.program, messages), messages.Marks)
}

func (b VertexBlock) activate(values Table, active []bool) VertexBlock {
	values.Marks = active
	b = b.with(values)
	b.Change = float64(len(values.marked()))
	return b
}
