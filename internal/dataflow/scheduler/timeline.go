package scheduler

import (
	"slices"
	"time"

	"github.com/sluice/sluice/internal/dataflow/site"
)

// keptTasks bounds the task times in the history. Those of the latest job are kept however many they are.
const keptTasks = 50_000

// StageTimes says when the tasks of one attempt at a stage ran. It refers to no data set.
type StageTimes struct {
	// Name is that of a stage in an event log. Others go by their place in the job.
	Name string
	// Operator and Site are of the shuffle or the action that the stage worked for.
	Operator string
	Site     site.Mark
	// Tasks are those that ended before the job did.
	Tasks []TaskTime
}

// TaskTime is when a task ran, from the start of its job.
type TaskTime struct {
	Start, End time.Duration
	Partition  int32
	Failed     bool
}

// weight is the memory that a timeline takes, in tasks.
func weight(timeline []StageTimes) int {
	const perStage = 16
	total := 0
	for _, s := range timeline {
		total += perStage + cap(s.Tasks)
	}
	return total
}

// trimTimelines follows each addition to the history. It looks through that only once keptTasks more have come.
func (rt *Runtime) trimTimelines() {
	latest := len(rt.history) - 1
	if rt.untrimmed += weight(rt.history[latest].Timeline); rt.untrimmed < keptTasks {
		return
	}
	rt.untrimmed = 0
	kept := 0
	for i, s := range slices.Backward(rt.history[:latest]) {
		if kept += weight(s.Timeline); kept > keptTasks {
			rt.history[i].Timeline = nil
		}
	}
}
