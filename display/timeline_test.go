package display

import (
	"strings"
	"testing"
	"time"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/internal/dataflow/scheduler"
)

func TestSkewAndLanes(t *testing.T) {
	task := func(partition int32, start, end int) scheduler.TaskTime {
		return scheduler.TaskTime{Partition: partition, Start: time.Duration(start) * time.Second, End: time.Duration(end) * time.Second}
	}
	job := func(id int, start int64, tasks ...scheduler.TaskTime) scheduler.Summary {
		return scheduler.Summary{
			ID: id, Start: time.Unix(start, 0), Duration: tasks[len(tasks)-1].End,
			Timeline: []scheduler.StageTimes{{Operator: "Count", Tasks: tasks}},
		}
	}
	line := newTimeline([]scheduler.Summary{
		job(1, 0, task(0, 0, 1), task(2, 1, 2), task(3, 2, 3), task(1, 0, 9)), job(2, 3600, task(0, 0, 6)),
	})
	want := `Task timeline: 2 jobs
2 stages, 5 tasks, 15 s (skew = slowest / mean)

job 1, stage 1: Count
  skew 3.00×: 4 tasks, mean 3 s, slowest 9 s (partition 1)
  │▒▒▒▒▒░░░░░▒▒▒▒▒                                                            │
  │█████████████████████████████████████████████                              │

job 2, stage 1: Count
  skew 1.00×: 1 task, mean 6 s, slowest 6 s (partition 0)
  │                                             ██████████████████████████████│
  0                                                                        15 s
  ░▒ tasks  █ slowest  × failed`
	if got := timelineText(line); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	if !line.stages[0].straggles() || line.stages[1].straggles() {
		t.Error("only the first stage has a straggler")
	}
}

func TestTimelineOfRealJobs(t *testing.T) {
	sc := newContext(t)
	compute(t, engine.ReduceByKey(pairs(sc, 100, 5), plus, engine.Partitions(3)))
	compute(t, pairs(sc, 100, 20_000))
	shows(t, Timeline(sc), "job 2, Count at charts_test.go", "20,000 tasks", "skew")
	shows(t, Timeline(sc, 1), "2 stages, 8 tasks", "1: ReduceByKey", "5 tasks", "2: Count", "3 tasks")

	if _, err := pairs(sc, 1, 1).Filter(func(pair) bool { panic("bad row") }).Count(); err == nil {
		t.Fatal("the job did not fail")
	}
	shows(t, Timeline(sc), "1 task (1 failed)", "1 job failed")

	r := pairs(sc, 4, 2)
	for range 99 {
		r = r.Repartition(2)
	}
	compute(t, r)
	shows(t, Timeline(sc), "100 stages, 200 tasks", "88 shorter stages not shown")

	compute(t, pairs(sc, 1, 60_000))
	compute(t, pairs(sc, 1, 60_000))
	if got := Timeline(sc, 1).String(); !strings.Contains(got, "job 1 have made way") {
		t.Errorf("an old job shows %s", got)
	}
}
