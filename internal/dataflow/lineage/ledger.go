package lineage

import (
	"cmp"
	"slices"
	"sync"
	"unsafe"
	"weak"

	"github.com/petermattis/goid"

	"github.com/sluice/sluice/internal/value/udf"
)

// tasks maps the ID of a goroutine to the task that it is running. The runtime never reuses an ID.
var tasks sync.Map

// currentTask returns the task whose user function is on the calling goroutine's stack, or nil.
func currentTask() *Task {
	if t, ok := tasks.Load(goid.Get()); ok && t.(*Task).calling != nil {
		return t.(*Task)
	}
	return nil
}

// ledger holds what a task has added to tallies and not yet handed over.
type ledger struct {
	owner  *Task
	output *Dataset // What the outermost task's sink works for.
	shares []*share
	// last is the data set that has just made some Callers, and callers is how many.
	last    *Dataset
	callers int
}

// share is what one pass of a function over a partition has added to a tally.
type share struct {
	total
	tally  *Tally
	origin origin
	adds   int64
}

// origin is equal for the passes that repeat each other. It keeps no lineage alive.
type origin struct {
	dataset   weak.Pointer[Dataset]
	fn        weak.Pointer[udf.Func]
	id        int
	partition int
	ordinal   int
	sink      bool // A shuffle calls its function on both sides, and numbers the partitions of each from zero.
}

// openLedger makes t the task of the calling goroutine. The function that it returns ends that.
// An inner task starts as a copy of the outer one, and its shares count only if that one succeeds too.
func (t *Task) openLedger() func(succeeded bool) {
	id, outer := goid.Get(), t.ledger.owner
	t.ledger = ledger{owner: t, output: cmp.Or(t.ledger.output, t.Running)}
	tasks.Store(id, t)
	return func(succeeded bool) {
		tasks.Delete(id)
		if succeeded && outer != nil {
			outer.ledger.shares = append(outer.ledger.shares, t.ledger.shares...)
		} else if succeeded {
			t.settle(func(*share) bool { return true })
		}
	}
}

// BeginPass says that the operators opened next start their partitions afresh.
func (t *Task) BeginPass() { t.ledger.last = nil }

// nextOrdinal tells apart the Callers that an operator makes for one pass, which may have the same function.
func (t *Task) nextOrdinal() int {
	if t.ledger.last != t.Running {
		t.ledger.last, t.ledger.callers = t.Running, 0
	}
	t.ledger.callers++
	return t.ledger.callers
}

// Cached counts what went into a partition of d that is now stored. Should the task go on to fail, no later one
// would repeat that work.
func (t *Task) Cached(d *Dataset) {
	t.settle(func(s *share) bool { return !s.origin.sink && s.origin.id <= d.ID })
}

func (t *Task) settle(ready func(*share) bool) {
	t.ledger.shares = slices.DeleteFunc(t.ledger.shares, func(s *share) bool {
		if !ready(s) {
			return false
		}
		t.Exchange.Count(s.export(), s.origin.dataset.Value())
		return true
	})
}

// share returns where the calls of c add to a tally.
func (c *Caller) share(tally *Tally) *share {
	for _, s := range c.shares {
		if s.tally == tally {
			return s
		}
	}
	s := &share{tally: tally, origin: origin{
		dataset: weak.Make(c.dataset), fn: weak.Make(c.fn), id: c.dataset.ID, partition: c.partition, ordinal: c.ordinal,
		sink: c.dataset == c.task.ledger.output,
	}}
	if check := tally.merge.Check; check != nil {
		c.task.watch(tally.merge, c.dataset, check)
	}
	c.shares, c.task.ledger.shares = append(c.shares, s), append(c.task.ledger.shares, s)
	return s
}

func (s *share) add(value unsafe.Pointer) {
	s.total.add(s.tally, value)
	s.adds++
}
