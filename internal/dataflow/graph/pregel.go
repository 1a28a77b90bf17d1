package graph

import (
	"slices"

	"github.com/sluice/sluice/internal/dataflow/lineage"
	"github.com/sluice/sluice/internal/output/progress"
	"github.com/sluice/sluice/internal/value/batch"
	"github.com/sluice/sluice/internal/value/codec"
	"github.com/sluice/sluice/internal/value/udf"
)

// Pregel runs a vertex program until no messages are sent. initial is a slice of one message. The vertices that got a
// message are marked, and the marks are shipped with their values.
func (g *Graph) Pregel(initial any, program, send, merge *udf.Func, options []Option) (_ *Graph, err error) {
	const operator = "Pregel"
	defer progress.Begin(operator).End(&err)
	set, err := newSettings(operator, options, "MaxIter", "ActiveDirection")
	if err != nil {
		return nil, err
	}
	s, p := named(operator, program, merge), vertexProgram{program, merge, codec.Clone(batch.Of(initial))}
	messages := sender{named(operator, send, merge), true, messenger{send, merge, &set.active}.byEdge}
	last, _, err := loop{
		step:  s,
		limit: set.maxIter,
		gauge: func(p Progress) (string, float64) { return "active vertices", p.Change },
		first: func(g *Graph) *lineage.Node { return s.vertices(p.start, g.vertices) },
		next:  func(g *Graph) *lineage.Node { return g.exchange(messages, s, p.receive) },
		done:  func(round int, p Progress) bool { return round == set.maxIter || round > 0 && p.Change == 0 },
	}.run(g, true)
	if err != nil {
		return nil, err
	}
	return assemble(&lineage.Node{Dataset: last.vertices.Dataset}, &lineage.Node{Dataset: last.bare.Dataset}), nil
}

type vertexProgram struct {
	program, merge *udf.Func
	initial        batch.Batch
}

func (p vertexProgram) start(t *lineage.Task, in inputs) VertexBlock {
	b := in.vertices(0)
	return b.activate(b.apply(t, p.program, repeat(p.initial, len(b.IDs)).Column()), slices.Repeat([]bool{true}, len(b.IDs)))
}

func (p vertexProgram) receive(t *lineage.Task, b VertexBlock, inbox []parcel) VertexBlock {
	messages := mergeInbox(t, p.merge, b, inbox)
	return b.activate(b.update(t, p.program, messages), messages.Marks)
}

func (b VertexBlock) activate(values Table, active []bool) VertexBlock {
	values.Marks = active
	b = b.with(values)
	b.Progress.Change = float64(len(values.marked()))
	return b
}
