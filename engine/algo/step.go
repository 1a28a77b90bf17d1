package algo

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"unsafe"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/internal/dataflow/lineage"
	"github.com/sluice/sluice/internal/dataflow/op"
	"github.com/sluice/sluice/internal/value"
	"github.com/sluice/sluice/internal/value/batch"
	"github.com/sluice/sluice/internal/value/udf"
)

// Step is an operator that is written once for rows of any type. Generic code that a cell calls is interpreted, so a
// compiled library keeps its speed by doing the work in a Step, under a generic function of a line or two.
type Step struct {
	// Name stands for the operator in errors and in the lineage.
	Name string
	// Inputs are one or more data sets with equally many partitions.
	Inputs []Dataset
	// Funcs lists the user's functions that Body calls.
	Funcs []Func
	// Body makes a partition from the like-numbered one of each input, which it gets as a slice of that input's rows.
	// Those are its own, except for any [SharedRow]. It must be able to travel.
	Body func(t *Task, inputs []any) Stream
	// Costly has a job of [Fetch] or [Materialize] keep the partitions while it runs, if it needs them twice.
	Costly bool
}

// Stream returns a slice of the next rows, which need stay valid only until the next call, or at the end no rows or nil.
type Stream func() any

// Once streams one slice of rows.
func Once(rows any) Stream {
	return func() (all any) {
		all, rows = rows, nil
		return all
	}
}

// Define returns the data set of the step's rows.
func Define[T any](s Step) (r engine.RDD[T]) {
	s.Into(&r)
	return r
}

// Into is [Define] for code that is not generic: it sets the [engine.RDD] that rdd points to.
func (s Step) Into(rdd Dataset) {
	row, parents := lineage.Of(reflect.ValueOf(rdd).Elem().Interface()).Type, nodes(s.Inputs)
	if len(parents) == 0 || s.Body == nil {
		(&lineage.Node{Dataset: &lineage.Dataset{Type: row, Err: errors.New(s.Name + ": a step needs Inputs and a Body")}}).Into(rdd)
		return
	}
	body := stepBody{body: udf.Of2x1(s.Body), row: row}
	for _, parent := range parents {
		body.inputs = append(body.inputs, parent.Type)
	}
	var funcs []*udf.Func
	for _, f := range s.Funcs {
		funcs = append(funcs, f.f)
	}
	n := op.Partitionwise(s.Name, row.Go, funcs, body.open, parents...)
	n.Costly = s.Costly
	n.Into(rdd)
}

type stepBody struct {
	body   *udf.Func // So what a cell's function captures is fixed, as for any operator.
	inputs []*batch.Type
	row    *batch.Type
}

func (s stepBody) open(t *lineage.Task, batches []batch.Batch) lineage.Stream {
	inputs := make([]any, len(batches))
	for i, in := range batches {
		in.Type = s.inputs[i] // An empty batch may have none.
		inputs[i] = value.Lend(in).Value().Interface()
	}
	task, next := &Task{Context: t.Ctx, Partition: t.Partition, Row: s.row.Go, task: t}, Stream(nil)
	t.Must(s.body.Err)
	s.body.Loop(1, []Column{{Base: unsafe.Pointer(&task)}, {Base: unsafe.Pointer(&inputs)}, {Base: unsafe.Pointer(&next)}}, new(int))
	return func() batch.Batch {
		rows := next()
		if rows == nil {
			return batch.Batch{}
		}
		if given := reflect.TypeOf(rows); given.Kind() != reflect.Slice || given.Elem() != s.row.Go {
			t.Must(fmt.Errorf("the step gave a %v, but its rows are of type %v", given, s.row.Go))
		}
		return batch.Of(rows)
	}
}

// Task is the computation of one partition of a [Step].
type Task struct {
	// Context is done when the job is cancelled or has failed.
	Context   context.Context
	Partition int
	// Row is the type of the rows to make.
	Row reflect.Type

	task *lineage.Task
}

// Must ends the task if err is not nil. The action then returns it, wrapped.
func (t *Task) Must(err error) { t.task.Must(err) }

// Check ends the task if it has been cancelled.
func (t *Task) Check() { t.task.Check() }

// Tell has a note's Arrive called on the driver, by the end of the job. Unlike an accumulator, it counts every repeat
// of a task. The note must be able to travel.
func (t *Task) Tell(note interface{ Arrive() }) { t.task.Tell(note) }

// Caller returns what calls f n times in order, given a column for each parameter and then one for the result.
func (t *Task) Caller(f Func) func(n int, columns ...Column) { return t.task.Caller(f.f).Call }

// Column locates an argument or a result. Call i uses the value at Base + i*Stride, or at Base + Index[i]*Stride if
// Index is not nil.
type Column = struct {
	Base   unsafe.Pointer
	Stride uintptr
	Index  []int32
}

// Func is a user's function as an operator holds it: what it captures is fixed, it travels, and a [Task] calls it on
// many rows at once.
type Func struct{ f *udf.Func }

// Func1 wraps a function of one parameter.
func Func1[A, R any](f func(A) R) Func { return Func{udf.Of1x1(f)} }

// Func2 wraps a function of two parameters.
func Func2[A, B, R any](f func(A, B) R) Func { return Func{udf.Of2x1(f)} }

// Func3 wraps a function of three parameters.
func Func3[A, B, C, R any](f func(A, B, C) R) Func { return Func{udf.Of3x1(f)} }

// Type returns the function's signature.
func (f Func) Type() reflect.Type { return f.f.Type }
