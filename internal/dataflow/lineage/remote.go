package lineage

import (
	"github.com/sluice/sluice/internal/dataflow/storage"
	"github.com/sluice/sluice/internal/value/batch"
)

// Recipe is the call that defined a data set, which a worker of a cluster makes again.
type Recipe struct {
	// Define is a function that returns a *Node.
	Define    any
	Arguments []any
}

// Exchange is what a task on a cluster has in the place of the driver's memory.
type Exchange interface {
	// Send adds rows to the shuffle that the task writes.
	Send(t *Task, partition int, rows batch.Batch)
	// Fetch streams what was sent to a partition of a shuffle, in the order of the senders.
	Fetch(t *Task, output *storage.Set, partition int, row *batch.Type) Stream
	// Tell and Count add to the task's report.
	Tell(Note)
	Count(Share)
}

// Note is something that a task has to say to the driver.
type Note interface{ Arrive() }

// Tell has a note arrive: at once, or on a cluster when the task ends.
func (t *Task) Tell(note Note) {
	if t.Exchange == nil {
		note.Arrive()
	} else {
		t.Exchange.Tell(note)
	}
}
