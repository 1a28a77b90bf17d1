package lineage

import (
	"cmp"
	"iter"

	"github.com/sluice/sluice/internal/value/batch"
)

// Part is one partition of a data set.
type Part struct {
	Dataset   *Dataset
	Partition int
}

// explained is a failure that already names its cause.
type explained struct{ error }

// Pull streams what body passes to add. The body runs in step with the reader as an inner task, which works on the
// given partition and has its own stack and cleanups. Its failure is that of t. Once t has ended, add returns false.
func (t *Task) Pull(partition int, body func(inner *Task, add func(batch.Batch) bool)) Stream {
	inner := *t
	inner.Partition, inner.calling, inner.cleanups, inner.watches = partition, nil, nil, nil
	inner.outermost = cmp.Or(t.outermost, t)
	var failure error
	next, stop := iter.Pull(func(yield func(batch.Batch) bool) {
		defer t.Enlist()()
		inner.Run(func() {
			body(&inner, func(rows batch.Batch) bool { return rows.Len == 0 || yield(rows) })
		}, func(err error) { failure = err })
	})
	t.Defer(func() {
		// A body that ends its goroutine takes the caller of stop with it, and t has yet to report.
		stopped := make(chan struct{})
		go func() { defer close(stopped); stop() }()
		<-stopped
	})
	return func() batch.Batch {
		rows, _ := next()
		if failure != nil {
			t.Fail(failure)
		}
		return rows
	}
}
