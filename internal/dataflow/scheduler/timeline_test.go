package scheduler

import (
	"testing"
	"time"

	"github.com/sluice/sluice/internal/dataflow/lineage"
	"github.com/sluice/sluice/internal/dataflow/storage"
)

func TestTimelinesAreBounded(t *testing.T) {
	var rt Runtime
	for i := range 1000 {
		tasks := []int{1, 3000, 40, 3 * keptTasks, 20_000, 20_000, 9}[i%7]
		rt.history = append(rt.history[max(0, len(rt.history)+1-keptJobs):], Summary{Timeline: []StageTimes{{Tasks: make([]TaskTime, tasks)}}})
		rt.trimTimelines()
		total := 0
		for _, s := range rt.history {
			total += weight(s.Timeline)
		}
		if rt.history[len(rt.history)-1].Timeline == nil || total > 5*keptTasks+16 {
			t.Fatalf("after job %d the times of %d tasks are kept, or not the latest", i, total)
		}
	}
}

// BenchmarkRecording is what the charts add to a job of one task.
func BenchmarkRecording(b *testing.B) {
	rt, history := Runtime{history: make([]Summary, 1)}, &storage.History{}
	s, began := &stage{output: &lineage.Dataset{}, todo: []int{0}}, time.Now()
	for b.Loop() {
		r := record{start: began}
		history.JobBegan(r.start)
		r.beginStage(s)
		r.taskEnded(TaskTime{Start: time.Since(r.start), End: time.Since(r.start)})
		history.JobEnded()
		rt.history[0].Timeline = r.timeline
		rt.trimTimelines()
	}
}
