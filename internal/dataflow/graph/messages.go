package graph

import (
	"context"
	"reflect"

	"github.com/sluice/sluice/internal/dataflow/lineage"
	"github.com/sluice/sluice/internal/value/batch"
	"github.com/sluice/sluice/internal/value/udf"
)

// sender says what the edges send to their vertices.
type sender struct {
	step
	// needValues has the vertices' values shipped to the edges first.
	needValues bool
	send       sendFunc
}

// sendFunc returns a row for each of the IDs of a block that has edges.
type sendFunc func(*lineage.Task, EdgeBlock) Table

// receiveFunc makes a vertex block from an old one and its messages.
type receiveFunc func(*lineage.Task, VertexBlock, []parcel) VertexBlock

type post struct{ send sendFunc }

func (p post) parcels(t *lineage.Task, in inputs) []parcel {
	if b := in.edges(0); len(b.IDs) > 0 {
		return homeward(b, p.send(t, b))
	}
	return nil
}

type arrival struct{ receive receiveFunc }

func (a arrival) vertices(t *lineage.Task, in inputs) VertexBlock {
	checkRoutes(t, in.vertices(0).Routes, in.parcels(1))
	return a.receive(t, in.vertices(0), in.parcels(1))
}

// exchange makes a vertex block from each of g's and the messages for it: a parcel for each of its routes, in an order
// that depends only on the partitioning. Shipping values replaces the edges in g's view.
func (g *Graph) exchange(s sender, r step, receive receiveFunc) *lineage.Node {
	edges := g.bare
	if s.needValues {
		edges = g.shipped()
		g.view.Store(edges)
	}
	inbox := s.deliver(edges, g.vertices.Partitions, post{s.send}.parcels)
	return r.vertices(arrival{receive}.vertices, g.vertices, inbox)
}

// Vectors describes messages that are vectors, which are sent a block at a time and merged by adding.
type Vectors struct {
	Width int
	// NeedValues ships the vertices' values to the edges before Send is called.
	NeedValues bool
	// Send adds a block's messages to out, which starts as a row of zeros for each of the block's IDs.
	Send func(ctx context.Context, edges EdgeBlock, out []float64) error
}

func (v Vectors) sender(s step) sender { return sender{s, v.NeedValues, v.table} }

func (v Vectors) table(t *lineage.Task, b EdgeBlock) Table {
	out := make([]float64, len(b.IDs)*v.Width)
	t.Must(v.Send(t.Ctx, b, out))
	return Table{Values: out, Width: v.Width}
}

func sumVectors(b VertexBlock, inbox []parcel, width int) []float64 {
	sums := make([]float64, len(b.IDs)*width)
	for i, p := range inbox {
		messages := p.Value.Floats()
		for j, row := range b.Routes[i].Rows {
			sum := sums[int(row)*width:][:width]
			for k, x := range messages[j*width:][:width] {
				sum[k] += x
			}
		}
	}
	return sums
}

// Direction picks ends of an edge.
type Direction int

// The directions. Out means an edge's source, and In its destination.
const (
	Either Direction = iota
	Out
	In
	Both
)

// holds reports whether an edge's ends are marked as the direction asks.
func (d Direction) holds(src, dst bool) bool {
	switch d {
	case Out:
		return src
	case In:
		return dst
	case Both:
		return src && dst
	default:
		return src || dst
	}
}

// Degrees returns a pair of each vertex and the number of its edges in a direction.
func (g *Graph) Degrees(operator string, d Direction, pair reflect.Type) *lineage.Node {
	s := named(operator)
	return s.pairs(g.exchange(edgeCounter{d}.sender(s), s, sumDegrees), pair, false)
}

type edgeCounter struct{ direction Direction }

func (c edgeCounter) sender(s step) sender { return Vectors{Width: 1, Send: c.count}.sender(s) }

func (c edgeCounter) count(_ context.Context, b EdgeBlock, out []float64) error {
	for e := range b.Src {
		if c.direction != In {
			out[b.Src[e]]++
		}
		if c.direction != Out {
			out[b.Dst[e]]++
		}
	}
	return nil
}

func sumDegrees(_ *lineage.Task, b VertexBlock, inbox []parcel) VertexBlock {
	degrees := make([]int, len(b.IDs))
	for row, sum := range sumVectors(b, inbox, 1) {
		degrees[row] = int(sum)
	}
	return b.with(Table{Values: degrees, Width: 1})
}

// AggregateMessages returns a pair for each vertex that send gave a message, with the merge of its messages.
func (g *Graph) AggregateMessages(send, merge *udf.Func, pair reflect.Type) *lineage.Node {
	s, m := named("AggregateMessages", send, merge), messenger{send: send, merge: merge}
	return s.pairs(g.exchange(sender{s, true, m.byEdge}, s, m.merged), pair, true)
}

// messenger holds a user's functions for messages. The result of send has an optional message for the source and one
// for the destination.
type messenger struct {
	send, merge *udf.Func
	active      *Direction
}

// byEdge calls send for each edge, or if there is a direction, for those whose vertices are active.
func (m messenger) byEdge(t *lineage.Task, b EdgeBlock) Table {
	triplet, result := batch.TypeOf(m.send.Type.In(0)), batch.TypeOf(m.send.Type.Out(0))
	call, box := t.Caller(m.send), newMailbox(t, m.merge, len(b.IDs))
	next, results := b.triplets(triplet, m.active), result.Buffer()
	for run := next(); run.Len > 0; run = next() {
		sent := results.Resize(run.Len)
		call.Call(run.Len, run.Column(), sent.Column())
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

func (m messenger) merged(t *lineage.Task, b VertexBlock, inbox []parcel) VertexBlock {
	return b.with(mergeInbox(t, m.merge, b, inbox))
}

func mergeInbox(t *lineage.Task, merge *udf.Func, b VertexBlock, inbox []parcel) Table {
	box := newMailbox(t, merge, len(b.IDs))
	for i, p := range inbox {
		box.add(b.Routes[i].Rows, p.Value.batch().Column(), func(j int) bool { return p.Value.Marks[j] })
	}
	return box.table()
}

// mailbox merges messages with a user's function.
type mailbox struct {
	merge *lineage.Caller
	sums  batch.Batch
	marks []bool
	// first and later are scratch space, for the messages that start a sum and those that join one.
	first, later moves
}

type moves struct{ from, to []int32 }

func newMailbox(t *lineage.Task, merge *udf.Func, vertices int) *mailbox {
	return &mailbox{merge: t.Caller(merge), sums: batch.TypeOf(merge.Type.Out(0)).Make(vertices), marks: make([]bool, vertices)}
}

// add merges message i, if it is present, into the sum at rows[i].
func (m *mailbox) add(rows []int32, messages udf.Column, present func(i int) bool) {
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
	m.merge.Call(len(m.later.to), sums, batch.Pick(messages, m.later.from), sums)
}

func (m *mailbox) table() Table {
	table := tableOf(m.sums)
	table.Marks = m.marks
	return table
}
