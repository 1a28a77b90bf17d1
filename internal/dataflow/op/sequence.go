package op

import (
	"errors"
	"reflect"
	"unsafe"

	"github.com/sluice/sluice/internal/dataflow/lineage"
	"github.com/sluice/sluice/internal/dataflow/scheduler"
	"github.com/sluice/sluice/internal/value"
	"github.com/sluice/sluice/internal/value/batch"
	"github.com/sluice/sluice/internal/value/udf"
)

// Pipe connects a function of sequences to its task. The generic layer wraps it in typed functions.
type Pipe struct {
	task   *lineage.Task
	next   lineage.Stream
	add    func(batch.Batch) bool
	in     batch.Batch
	read   int
	lent   batch.Batch // Room for a copy of one row, if rows need one.
	border value.Border
	out    *batch.Buffer
	gauge  value.Gauge
	room   int // How many rows to gather before they are passed on.
	// ended and stopped say that the input has no more rows, and that the consumer wants none.
	ended, stopped bool
	// failure is what the input panicked with. It stands even if the function recovers.
	failure any
}

// Begin is called each time a loop over the input starts.
func (p *Pipe) Begin() {
	if p.ended {
		p.task.Must(errors.New("the rows of a partition can be ranged over only once; MapPartitions gives them as a slice"))
	}
}

// More moves to the next row of the input, if there is one.
func (p *Pipe) More() bool {
	if p.read++; p.read >= p.in.Len && !p.stopped {
		p.refill()
	}
	return !p.ended && !p.stopped
}

func (p *Pipe) refill() {
	// What the function has made may be all that the consumer wants.
	if p.flush(); p.stopped {
		return
	}
	defer func() {
		if p.failure = recover(); p.failure != nil {
			p.stopped = true
			panic(p.failure)
		}
	}()
	p.in, p.read = p.next(), 0
	p.ended = p.in.Len == 0
}

// Row returns the address of the current row of the input, which the function may change.
func (p *Pipe) Row() unsafe.Pointer {
	if p.lent.Len == 0 {
		return p.in.At(p.read)
	}
	p.lent.CopyFrom(p.in.Slice(p.read, p.read+1))
	p.border.Lend(p.lent)
	return p.lent.Base
}

// Slot returns the address to store a result at before calling Put.
func (p *Pipe) Slot() unsafe.Pointer { return p.out.Extend(1).Base }

// Put reports whether more results are wanted.
func (p *Pipe) Put() bool {
	if !p.out.Type.Flat {
		last := p.out.Slice(p.out.Len-1, p.out.Len)
		p.border.Receive(last)
		p.gauge.Add(last)
	}
	if p.out.Len >= p.room || p.gauge.Full() {
		p.flush()
	}
	return !p.stopped
}

func (p *Pipe) flush() {
	if p.out.Len > 0 {
		p.stopped = p.stopped || !p.add(p.out.Batch)
		p.out.Len, p.room = 0, min(p.task.Rows(), p.out.Type.Rows())
		p.gauge.Reset()
	}
}

// MapPartitionsSeq applies a func(int, iter.Seq[T], func(U) bool) error. Given a pipe, connect returns the last two
// arguments.
func MapPartitionsSeq(parent *lineage.Node, fn *udf.Func, connect func(*Pipe) []any, options []Option) *lineage.Node {
	d := derive("MapPartitionsSeq", fn.Type.In(2).In(0), parent)
	d.recipe(MapPartitionsSeq, parent, fn, connect, options)
	if d.settings(options, string(PreservePartitioning)).flags[PreservePartitioning] {
		d.Partitioner = parent.Partitioner
	}
	return d.piped(parent, fn, connect)
}

// ForeachPartition calls a func(int, iter.Seq[T]) error. Given a pipe, connect returns the last argument.
func ForeachPartition(n *lineage.Node, fn *udf.Func, connect func(*Pipe) []any) error {
	return runForEffect(eachPartition(n, fn, connect))
}

func eachPartition(n *lineage.Node, fn *udf.Func, connect func(*Pipe) []any) *lineage.Node {
	d := derive("ForeachPartition", n.Type.Go, n)
	d.recipe(eachPartition, n, fn, connect)
	return d.piped(n, fn, connect)
}

func (d draft) piped(parent *lineage.Node, fn *udf.Func, connect func(*Pipe) []any) *lineage.Node {
	return d.streamed(&lineage.Plan{Func: fn, Source: func(outer *lineage.Task, _ []batch.Batch) lineage.Stream {
		return outer.Pull(outer.Partition, func(t *lineage.Task, add func(batch.Batch) bool) {
			p := &Pipe{task: t, next: scheduler.Read(t, parent.Dataset, t.Partition), add: add, out: d.Type.Buffer(), room: min(t.Rows(), d.Type.Rows())}
			if value.Changeable(parent.Type.Go) {
				p.lent = parent.Type.Make(1)
			}
			defer func() { p.stopped = true }()
			columns, err := []udf.Column{columnOf([]int{t.Partition})}, make([]error, 1)
			for _, argument := range connect(p) {
				cell := reflect.New(reflect.TypeOf(argument))
				cell.Elem().Set(reflect.ValueOf(argument))
				columns = append(columns, udf.Column{Base: cell.UnsafePointer()})
			}
			t.Caller(fn).Call(1, append(columns, columnOf(err))...)
			if p.failure != nil {
				panic(p.failure)
			}
			t.Must(err[0])
			p.flush()
		})
	}}, parent)
}
