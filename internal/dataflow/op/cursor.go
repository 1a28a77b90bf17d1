package op

import (
	"context"
	"errors"

	"github.com/sluice/sluice/internal/dataflow/lineage"
	"github.com/sluice/sluice/internal/dataflow/scheduler"
	"github.com/sluice/sluice/internal/value"
	"github.com/sluice/sluice/internal/value/batch"
	"github.com/sluice/sluice/internal/value/digest"
)

// Cursor reads a data set in order, a batch at a time. Its job works only while the reader waits for it.
type Cursor struct {
	node    *lineage.Node
	cancel  context.CancelFunc
	wanted  chan struct{}
	batches chan batch.Batch
	done    chan struct{}
	err     error // Set before done is closed.
}

// NewCursor starts a job, which Close ends.
func NewCursor(n *lineage.Node) *Cursor {
	ctx, cancel := context.WithCancel(scheduler.ContextOf(n))
	c := &Cursor{node: n.WithContext(ctx), cancel: cancel, wanted: make(chan struct{}), batches: make(chan batch.Batch), done: make(chan struct{})}
	// A job of no partitions runs the earlier stages, and is refused with the caller's line if it must be.
	if c.err = scheduler.Run(c.node, scheduler.Job{Action: "Rows", Partitions: []int{}}); c.err != nil {
		close(c.done)
		return c
	}
	go c.serve()
	return c
}

func (c *Cursor) serve() {
	defer close(c.done)
	if _, open := <-c.wanted; !open {
		return
	}
	sent := make([]struct {
		rows int
		sum  uint64
	}, c.node.Partitions)
	c.err = scheduler.Run(c.node, scheduler.Job{Action: "Rows", FirstBatch: 1, Serial: true, Open: func(t *lineage.Task) lineage.Sink {
		before := &sent[t.Partition]
		skip, again := before.rows, digest.Digest{Ordered: true} // A repeated task must make the same rows again.
		check := func() {
			if skip > 0 || again.Sum != before.sum {
				t.Must(errors.New("stored rows were lost midway, and the data set gave other rows or another order the second time; Checkpoint it first"))
			}
		}
		return lineage.Sink{Close: check, Add: func(rows batch.Batch) bool {
			old := min(skip, rows.Len)
			again.Add(rows.Slice(0, old))
			if skip -= old; old < rows.Len {
				check()
				again.Add(rows.Slice(old, rows.Len))
				before.rows, before.sum = before.rows+rows.Len-old, again.Sum
				c.hand(t, value.Lend(rows.Slice(old, rows.Len).Clone()))
			}
			return true
		}}
	}})
}

// hand gives rows to the reader, and waits until it wants more.
func (c *Cursor) hand(t *lineage.Task, rows batch.Batch) {
	select {
	case c.batches <- rows:
	case <-t.Ctx.Done():
	}
	select {
	case <-c.wanted:
	case <-t.Ctx.Done():
	}
	t.Check()
}

// Next returns a slice of rows, which is empty at the end and with an error.
func (c *Cursor) Next() (any, error) {
	select {
	case c.wanted <- struct{}{}:
	case <-c.done:
	}
	select {
	case rows := <-c.batches:
		return rows.Value().Interface(), nil
	case <-c.done:
		return batch.Batch{Type: c.node.Type}.Value().Interface(), c.err
	}
}

// Close stops the job.
func (c *Cursor) Close() {
	c.cancel()
	close(c.wanted)
	<-c.done
}
