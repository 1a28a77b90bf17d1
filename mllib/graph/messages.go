package graph

import (
	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/engine/algo"
	"github.com/sluice/sluice/internal/value/batch"
	"github.com/sluice/sluice/internal/value/udf"
)

// Messages is what an edge sends to its two vertices. The zero value sends nothing.
type Messages[M any] struct{ Src, Dst engine.Optional[M] }

// ToSrc sends a message to the edge's source.
func ToSrc[M any](message M) Messages[M] {
	return Messages[M]{Src: engine.Optional[M]{Value: message, Present: true}}
}

// ToDst sends a message to the edge's destination.
func ToDst[M any](message M) Messages[M] {
	return Messages[M]{Dst: engine.Optional[M]{Value: message, Present: true}}
}

// ToBoth sends a message to each end of the edge.
func ToBoth[M any](src, dst M) Messages[M] {
	return Messages[M]{Src: engine.Optional[M]{Value: src, Present: true}, Dst: engine.Optional[M]{Value: dst, Present: true}}
}

// AggregateMessages calls send for each edge, and returns each vertex that got a message with the merge of them all.
// merge must be associative and commutative, and may update and return its first argument. The order of merging depends
// only on the partitioning.
func AggregateMessages[V, E, M any](
	g Graph[V, E], send func(Triplet[V, E]) Messages[M], merge func(a, b M) M,
) engine.RDD[engine.Pair[int, M]] {
	return algo.Define[engine.Pair[int, M]](unwrap(g).AggregateMessages(algo.Func1(send), algo.Func2(merge)))
}

// AggregateMessages is the body of [AggregateMessages].
func (g *Blocks) AggregateMessages(send, merge algo.Func) algo.Step {
	s, m := named("AggregateMessages", send, merge), messenger{send: send, merge: merge}
	return s.pairs(g.exchange(sender{s, concat, m.byEdge}, s, m.merged), true)
}

// messenger holds a user's functions for messages. The result of send has an optional message for the source and one
// for the destination.
type messenger struct {
	send, merge algo.Func
	active      *Direction
}

// byEdge calls send for each edge, or if there is a direction, for those whose vertices are active.
func (m messenger) byEdge(t *algo.Task, b EdgeBlock) Table {
	triplet, result := batch.TypeOf(m.send.Type().In(0)), batch.TypeOf(m.send.Type().Out(0))
	call, box := t.Caller(m.send), newMailbox(t, m.merge, len(b.IDs))
	next, results := b.triplets(triplet, m.active), result.Buffer()
	for run := next(); run.Len > 0; run = next() {
		sent := results.Resize(run.Len)
		call(run.Len, run.Column(), sent.Column())
		for end, rows := range [][]int32{run.src, run.dst} {
			optional := result.Field(end)
			value, present := optional.Field(0), optional.Field(1)
			value.Offset += optional.Offset
			present.Offset += optional.Offset
			flags := sent.Field(present)
			box.add(rows, sent.Field(value), func(i int) bool { return *(*bool)(udf.At(&flags, i)) })
		}
	}
	return box.table()
}

func (m messenger) merged(t *algo.Task, b VertexBlock, inbox []parcel) VertexBlock {
	return b.with(mergeInbox(t, m.merge, b, inbox))
}

func mergeInbox(t *algo.Task, merge algo.Func, b VertexBlock, inbox []parcel) Table {
	box := newMailbox(t, merge, len(b.IDs))
	for i, p := range inbox {
		box.add(b.Routes[i].Rows, p.batch().Column(), func(j int) bool { return p.Marks[j] })
	}
	return box.table()
}

// mailbox merges messages with a user's function.
type mailbox struct {
	merge func(n int, columns ...algo.Column)
	sums  batch.Batch
	marks []bool
	// first and later are scratch space, for the messages that start a sum and those that join one.
	first, later moves
}

type moves struct{ from, to []int32 }

func newMailbox(t *algo.Task, merge algo.Func, vertices int) *mailbox {
	return &mailbox{merge: t.Caller(merge), sums: batch.TypeOf(merge.Type().Out(0)).Make(vertices), marks: make([]bool, vertices)}
}

// add merges message i, if it is present, into the sum at rows[i].
func (m *mailbox) add(rows []int32, messages algo.Column, present func(i int) bool) {
	m.first, m.later = moves{m.first.from[:0], m.first.to[:0]}, moves{m.later.from[:0], m.later.to[:0]}
	for i, row := range rows {
		if !present(i) {
			continue
		}
		list := &m.later
		if !m.marks[row] {
			m.marks[row], list = true, &m.first
		}
		list.from, list.to = append(list.from, int32(i)), append(list.to, row)
	}
	m.sums.Type.Copy(len(m.first.to), batch.Pick(m.sums.Column(), m.first.to), batch.Pick(messages, m.first.from))
	if m.sums.Type.Mutable { // A merge may update its first argument, and a message may be a vertex's own value.
		for _, row := range m.first.to {
			unshare(m.sums, int(row))
		}
	}
	sums := batch.Pick(m.sums.Column(), m.later.to)
	m.merge(len(m.later.to), sums, batch.Pick(messages, m.later.from), sums)
}

func (m *mailbox) table() Table {
	table := tableOf(m.sums)
	table.Marks = m.marks
	return table
}
