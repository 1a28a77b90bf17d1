package scheduler

import (
	"slices"
	"time"

	"github.com/sluice/sluice/internal/dataflow/lineage"
	"github.com/sluice/sluice/internal/dataflow/site"
)

// keptTasks bounds the task times in the history. Those of the latest job are kept however many they are.
const keptTasks = 50_000

// StageTimes says when the tasks of one attempt at a stage ran. It refers to no data set.
type StageTimes struct {
	// Operator and Site are of the shuffle or the action that the stage worked for.
	Operator string
	Site     site.Mark
	// Tasks are those that ended before the stage did.
	Tasks []TaskTime
}

// TaskTime is when a task ran, from the start of its job.
type TaskTime struct {
	Start, End time.Duration
	Partition  int32
	Failed     bool
}

// beginStage makes room for the times of a stage's tasks. Only the job's own goroutine touches the timeline.
func (r *record) beginStage(s *stage) {
	r.timeline = append(r.timeline, StageTimes{
		Operator: s.output.Operator, Site: s.output.Made, Tasks: make([]TaskTime, 0, len(s.todo)),
	})
}

func (r *record) taskEnded(t TaskTime) {
	s := &r.timeline[len(r.timeline)-1]
	s.Tasks = append(s.Tasks, t)
}

// taskEndedIn serves a cluster, whose stages may overlap and are known by their tasks. The last has no shuffle.
func (r *record) taskEndedIn(shuffle *lineage.Shuffle, s *stage, t TaskTime) {
	if r.places == nil {
		r.places = map[*lineage.Shuffle]int{}
	}
	if _, begun := r.places[shuffle]; !begun {
		r.places[shuffle] = len(r.timeline)
		r.stages.Add(1)
		r.beginStage(s)
	}
	times := &r.timeline[r.places[shuffle]]
	times.Tasks = append(times.Tasks, t)
	r.tasks.Add(1)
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
