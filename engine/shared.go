package engine

import (
	"fmt"
	"reflect"
	"unsafe"

	"github.com/sluice/sluice/internal/dataflow/lineage"
	"github.com/sluice/sluice/internal/dataflow/op"
	"github.com/sluice/sluice/internal/value/udf"
)

// BroadcastVar holds a value that all tasks read. Make one with [Broadcast].
type BroadcastVar[T any] struct {
	_     [0]*T // Makes a conversion between value types a compile error.
	state *lineage.Broadcast
}

// Broadcast takes a deep copy of value, which any number of functions can then share.
func Broadcast[T any](value T) *BroadcastVar[T] {
	return &BroadcastVar[T]{state: lineage.NewBroadcast([]T{value})}
}

// Value returns the copy that tasks share. A job that changes it fails, and later jobs see it as it was. Code outside
// tasks has another copy, whose changes reach no task.
func (b *BroadcastVar[T]) Value() T { return *(*T)(op.BroadcastValue(b.state)) }

// String gives the type of the value, which may be too large to print.
func (b *BroadcastVar[T]) String() string { return fmt.Sprintf("Broadcast[%v]", reflect.TypeFor[T]()) }

// AccumulatorVar is a total that tasks add to. Make one with [Accumulator] or [AccumulatorFunc].
//
// What a transformation adds for a partition counts once, however often the partition is computed, and not at all if
// its task fails. What the function of an action adds counts once for each call of the action. The total does not
// depend on the number of cores.
//
// Under an action that stops early, such as Take, it counts the rows that were computed, until a later action goes
// further. Reading a cache or shuffle output computes nothing. One partial total is kept for each partition.
type AccumulatorVar[T any] struct {
	_     [0]*T // Makes a conversion between value types a compile error.
	tally *lineage.Tally
}

// Accumulator returns a sum that starts at initial.
func Accumulator[T ~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~uintptr |
	~float32 | ~float64](initial T) *AccumulatorVar[T] {
	return &AccumulatorVar[T]{tally: lineage.NewTally([]T{initial}, nil)}
}

// AccumulatorFunc returns a total that starts at initial and grows by an associative function, which may update and
// return its first argument.
func AccumulatorFunc[T any](initial T, merge func(a, b T) T) *AccumulatorVar[T] {
	return &AccumulatorVar[T]{tally: lineage.NewTally([]T{initial}, udf.Of2x1(merge))}
}

// Add merges value into the total. Outside a task it counts at once and every time, as it does on a goroutine that a
// task's function started.
func (a *AccumulatorVar[T]) Add(value T) { a.tally.Add(unsafe.Pointer(&value)) }

// Value returns a copy of the total. Calling it in a task fails the task.
func (a *AccumulatorVar[T]) Value() T { return a.tally.Value().([]T)[0] }

// Reset returns to the initial value. A partition that is computed after it counts afresh.
func (a *AccumulatorVar[T]) Reset() { a.tally.Reset() }

// String gives the total.
func (a *AccumulatorVar[T]) String() string { return fmt.Sprintf("Accumulator(%v)", a.Value()) }
