package lineage

import (
	"context"
	"slices"
	"time"
	"unsafe"

	"github.com/sluice/sluice/internal/value"
	"github.com/sluice/sluice/internal/value/batch"
	"github.com/sluice/sluice/internal/value/udf"
)

// Task is the computation of one partition of a stage, on one goroutine.
type Task struct {
	Ctx       context.Context
	Partition int
	// Running is the data set whose operator is at work. A failure is laid at its door.
	Running *Dataset
	// BatchRows is the size of the next batch. It doubles up to MaxRows.
	BatchRows, MaxRows int
	// Enlist marks the calling goroutine as a task's, which may start no job, until the result is called.
	Enlist func() (leave func())
	// Called, if not nil, is told of each Caller's first call.
	Called func(*Dataset, *udf.Func)
	// Pass is the *diagnosis.Pass of the source at work, which is the consumer of what an inner task reads.
	Pass any
	// Exchange is the back end's.
	Exchange Exchange

	calling  *Caller
	cleanups []func()
	ledger   ledger
	watches  *watches

	outermost *Task // Nil unless this is an inner task.
	visits    map[Part]visit
}

// abort is the panic by which a task leaves its operators.
type abort struct{ err error }

// Must ends the task if err is not nil.
func (t *Task) Must(err error) {
	if err != nil {
		panic(abort{err})
	}
}

// Fail ends the task with an error that already names its place.
func (t *Task) Fail(err error) { panic(explained{err}) }

// Check ends the task if it has been cancelled.
func (t *Task) Check() { t.Must(t.Ctx.Err()) }

// Defer arranges for f to be called when the task ends, however it does.
func (t *Task) Defer(f func()) { t.cleanups = append(t.cleanups, f) }

// Rows returns how many rows a source should give next.
func (t *Task) Rows() int {
	n := min(t.BatchRows, t.MaxRows)
	t.BatchRows = min(2*n, batch.Rows)
	return n
}

// Run calls body, and then done with the outcome, even if body panics or ends the goroutine.
func (t *Task) Run(body func(), done func(error)) {
	finished, closeLedger := false, t.openLedger()
	defer func() {
		var err error
		if !finished {
			err = t.explain(recover())
		}
		for _, cleanup := range slices.Backward(t.cleanups) {
			cleanup()
		}
		closeLedger(finished)
		done(err)
	}()
	body()
	if t.watches != nil {
		t.Must(t.watches.verify())
	}
	finished = true
}

// Caller applies a user function within a task.
type Caller struct {
	task    *Task
	dataset *Dataset
	fn      *udf.Func
	loop    udf.Loop // Nil until the first call.
	take    func(result unsafe.Pointer)
	burst   int // How many calls to make between checks for cancellation.
	columns []udf.Column
	at      int
	used    bool

	partition int
	ordinal   int
	shares    []*share
}

// Caller prepares to apply fn on behalf of the running data set.
func (t *Task) Caller(fn *udf.Func) *Caller {
	return &Caller{task: t, dataset: t.Running, fn: fn, burst: 1, partition: t.Partition, ordinal: t.nextOrdinal()}
}

// Bare has the function called with the very arguments given. Whoever calls it must use a value.Border instead.
func (c *Caller) Bare() *Caller {
	c.loop = c.fn.Loop
	return c
}

// Taking has each result passed to take, uncopied, before the next call can change it.
func (c *Caller) Taking(take func(result unsafe.Pointer)) *Caller {
	c.take = take
	return c
}

func (c *Caller) begin() {
	if c.used = true; c.loop == nil {
		c.loop = new(value.Border).Isolate(c.fn, c.take)
	}
	if c.fn.Check != nil {
		c.task.watch(c.fn, c.dataset, c.fn.Check)
	}
	if c.task.Called != nil {
		c.task.Called(c.dataset, c.fn)
	}
}

// Call applies the function n times, to copies of its arguments; see value.Border.Isolate.
// It makes the calls in bursts of about a millisecond, so that a slow
// function is cancelled promptly and a fast one runs a whole batch in one loop.
func (c *Caller) Call(n int, columns ...udf.Column) {
	if !c.used && n > 0 {
		c.begin()
	}
	c.columns = append(c.columns[:0], columns...)
	if n == 1 { // Reading the clock would cost more than a comparison does.
		c.task.Check()
		c.task.calling, c.at = c, 0
		c.loop(1, c.columns, &c.at)
		c.task.calling = nil
		return
	}
	for n > 0 {
		c.task.Check()
		count, start := min(n, c.burst), time.Since(epoch)
		c.task.calling, c.at = c, 0
		c.loop(count, c.columns, &c.at)
		c.task.calling = nil
		if took := time.Since(epoch) - start; took > 2*time.Millisecond {
			c.burst = max(1, int(time.Duration(count)*time.Millisecond/took))
		} else if took < time.Millisecond/4 {
			c.burst = min(4*c.burst, batch.Rows)
		}
		if n -= count; n > 0 {
			udf.Advance(c.columns, count)
		}
	}
}

// epoch lets Call read only the monotonic clock, which is half the cost of time.Now.
var epoch = time.Now()
