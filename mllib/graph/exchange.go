package graph

import (
	"context"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/engine/algo"
	"github.com/sluice/sluice/internal/value/batch"
)

// sender says what the edges send to their vertices.
type sender struct {
	step
	// attach, unless it is nil, has the vertices' values shipped to the edges first.
	attach attachFunc
	send   sendFunc
}

// sendFunc returns a row for each of the IDs of a block that has edges.
type sendFunc func(*algo.Task, EdgeBlock) Table

// receiveFunc makes a vertex block from an old one and its messages.
type receiveFunc func(*algo.Task, VertexBlock, []parcel) VertexBlock

func (send sendFunc) parcels(t *algo.Task, in inputs) []addressed {
	if b := in.edges(0); len(b.IDs) > 0 {
		return homeward(b, send(t, b))
	}
	return nil
}

func (receive receiveFunc) vertices(t *algo.Task, in inputs) VertexBlock {
	checkRoutes(t, in.vertices(0).Routes, in.parcels(1))
	return receive(t, in.vertices(0), in.parcels(1))
}

// exchange makes a vertex block from each of g's and the messages for it: a parcel for each of its routes, in an order
// that depends only on the partitioning. Shipping values replaces the edges in g's view.
func (g *Blocks) exchange(s sender, r step, receive receiveFunc) engine.RDD[VertexBlock] {
	edges := g.edges
	if s.attach != nil {
		edges = g.withValues(s.attach)
		g.shipped.Store(&edges)
	}
	return r.vertices(receive.vertices, g.vertices, s.deliver(edges, g.vertices.NumPartitions(), s.send.parcels))
}

// Vectors describes messages that are vectors, which are sent a block at a time and merged by adding.
type Vectors struct {
	Width int
	// NeedValues ships the vertices' values to the edges before Send is called. To spare a copy, the block's Values
	// are then a []Shipped, with one for each of its Homes.
	NeedValues bool
	// Send adds a block's messages to out, which starts as a row of zeros for each of the block's IDs.
	Send func(ctx context.Context, edges EdgeBlock, out []float32) error
	// Add adds some messages to as many sums.
	Add func(sums, messages []float32)
}

// SumMessages returns the sum of each vertex's messages, in blocks laid out like g's vertices.
func (g *Blocks) SumMessages(v Vectors) engine.RDD[VertexBlock] {
	s := sender{named("AggregateMessages"), nil, v.table}
	if v.NeedValues {
		s.attach = vectorsByHome
	}
	return g.exchange(s, s.step, v.sum)
}

// DropShuffles frees the values and messages that were sent to make next's vertices from g, once those are persisted.
// A loop would otherwise keep them until its next checkpoint.
func (g *Blocks) DropShuffles(next *Blocks) {
	if shipped := g.shipped.Load(); shipped != nil {
		algo.DropShuffle(*shipped)
	}
	algo.DropShuffle(next.vertices)
}

// Shipped is the vectors of a [Home]'s vertices: that of its vertex i is row Rows[i] of Values.
type Shipped struct {
	Values []float32
	Rows   []int32
}

func vectorsByHome(arrived []parcel) Table {
	values := make([]Shipped, len(arrived))
	for i, p := range arrived {
		if values[i] = (Shipped{p.Values.([]float32), p.Rows}); len(p.Rows) == 0 {
			for row := range int32(len(values[i].Values) / p.Width) {
				values[i].Rows = append(values[i].Rows, row)
			}
		}
	}
	return Table{Values: values}
}

func (v Vectors) table(t *algo.Task, b EdgeBlock) Table {
	out := zeros(len(b.IDs) * v.Width)
	t.Must(v.Send(t.Context, b, out))
	return Table{Values: out, Width: v.Width}
}

func (v Vectors) sum(_ *algo.Task, b VertexBlock, inbox []parcel) VertexBlock {
	sums := zeros(len(b.IDs) * v.Width)
	for i, p := range inbox {
		messages := p.Values.([]float32)
		for run := range batch.Runs(b.Routes[i].Rows) {
			size := len(run) * v.Width
			v.Add(sums[int(run[0])*v.Width:][:size], messages[:size])
			messages = messages[size:]
		}
	}
	return b.with(Table{Values: sums, Width: v.Width})
}

// zeros returns sums that have been written. A fresh page that is read first, as adding does, takes two faults.
func zeros(n int) []float32 {
	sums := make([]float32, n)
	clear(sums)
	return sums
}

// sumNumbers adds up messages that are single numbers.
func sumNumbers[T int | float64](b VertexBlock, inbox []parcel) []T {
	sums := make([]T, len(b.IDs))
	for i, p := range inbox {
		for j, message := range p.Values.([]T) {
			sums[b.Routes[i].Rows[j]] += message
		}
	}
	return sums
}

// Degrees returns each vertex's number of edges in a direction, under the name of an operator.
func (g *Blocks) Degrees(operator string, d Direction) engine.RDD[engine.Pair[int, int]] {
	s := named(operator)
	return algo.Define[engine.Pair[int, int]](s.pairs(g.exchange(sender{s, nil, d.countEdges}, s, sumDegrees), false))
}

func (d Direction) countEdges(_ *algo.Task, b EdgeBlock) Table {
	counts := make([]int, len(b.IDs))
	for e := range b.Src {
		if d != In {
			counts[b.Src[e]]++
		}
		if d != Out {
			counts[b.Dst[e]]++
		}
	}
	return Table{Values: counts, Width: 1}
}

func sumDegrees(_ *algo.Task, b VertexBlock, inbox []parcel) VertexBlock {
	return b.with(Table{Values: sumNumbers[int](b, inbox), Width: 1})
}
