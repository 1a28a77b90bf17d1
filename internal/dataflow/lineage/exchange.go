package lineage

// Recipe is the call that defined a data set, for another process to make again.
type Recipe struct {
	// Define is a function that returns a *Node.
	Define    any
	Arguments []any
}

// Exchange is how a task reaches other tasks and the driver. Each back end has its own.
type Exchange interface {
	// Fetch streams what was routed to a partition of a shuffle, in the order of the writers.
	Fetch(t *Task, s *Shuffle, partition int) Stream
	// FetchRuns returns the task's range of each sorted run of a shuffle, in the order of the writers.
	FetchRuns(t *Task, s *Shuffle) []SortedRun
	// Tell has a note arrive, at the latest when the task ends.
	Tell(Note)
	// Count has a share accepted. It is given the data set that the share names.
	Count(Share, *Dataset)
}

// Note is something that a task has to say to the driver.
type Note interface{ Arrive() }

// Tell has a note arrive, at the latest when the task ends.
func (t *Task) Tell(note Note) { t.Exchange.Tell(note) }
