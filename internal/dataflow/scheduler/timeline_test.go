package scheduler

import "testing"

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
