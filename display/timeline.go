package display

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sluice/sluice/internal/dataflow/scheduler"
	"github.com/sluice/sluice/internal/output/render"
)

const (
	timelineTitle = "Task timeline"
	shownStages   = 12 // with more, only the longest are shown
)

// Timeline charts when each task ran, for the job that ended last or for the jobs with the given IDs, which
// its Jobs method lists. Each stage states its skew, the time of its slowest task over the mean.
//
// The skew is red if it is 1.5 or more, and the slowest task passes the mean by a millisecond and by a fifth of the
// stage's time. Failed tasks are marked, and those still running when a job stopped are left out. With more than 12
// stages, the longest are shown. Times are kept for about 50,000 tasks, and always for the latest job.
//
// For an event log it charts the whole application unless IDs are given, and the times kept are the longest jobs'.
func Timeline(app Application, jobs ...int) Chart {
	live, log, err := behind(app)
	var chosen []scheduler.Summary
	switch {
	case live != nil:
		chosen, err = chooseJobs(live.Jobs(), jobs)
	case log != nil && len(jobs) > 0:
		chosen, err = chooseJobs(log.Jobs(), jobs)
	case log != nil:
		chosen = log.Jobs()
	}
	if err != nil {
		return Chart{err: err}
	}
	if len(chosen) == 0 {
		return notice(timelineTitle, "no job has run")
	}
	t := newTimeline(chosen)
	if len(t.stages) == 0 {
		return notice(timelineTitle, "no task ended in "+t.subject)
	}
	f := timelineFigure(t)
	f.Text = timelineText(t)
	return Chart{figure: f}
}

func chooseJobs(kept []scheduler.Summary, ids []int) ([]scheduler.Summary, error) {
	if len(ids) == 0 && len(kept) > 0 {
		ids = []int{slices.MaxFunc(kept, func(a, b scheduler.Summary) int {
			return a.Start.Add(a.Duration).Compare(b.Start.Add(b.Duration))
		}).ID}
	}
	var chosen []scheduler.Summary
	for _, id := range slices.Compact(slices.Sorted(slices.Values(ids))) {
		at := slices.IndexFunc(kept, func(s scheduler.Summary) bool { return s.ID == id })
		if at < 0 {
			return nil, fmt.Errorf("display: job %d is not among those that Jobs() lists", id)
		}
		if kept[at].Timeline == nil && kept[at].Stages > 0 {
			return nil, fmt.Errorf("display: the task times of job %d have made way for those of other jobs", id)
		}
		chosen = append(chosen, kept[at])
	}
	return chosen, nil
}

type timeline struct {
	subject string // such as "job 3, Count at cell 2:1"
	totals  string
	span    time.Duration
	stages  []stageRow
	omitted int
}

// A stageRow is the tasks of one stage.
type stageRow struct {
	name, site string
	lanes      [][]scheduler.TaskTime // the tasks of one lane do not overlap
	tasks      int
	failed     int
	slowest    scheduler.TaskTime
	mean       time.Duration
	start, end time.Duration
}

// newTimeline leaves out any time in which none of the jobs ran.
func newTimeline(jobs []scheduler.Summary) timeline {
	slices.SortFunc(jobs, func(a, b scheduler.Summary) int { return a.Start.Compare(b.Start) })
	var t timeline
	tasks, failed, origin := 0, 0, jobs[0].Start
	for _, job := range jobs {
		offset := min(job.Start.Sub(origin), t.span)
		origin, t.span = job.Start.Add(-offset), max(t.span, offset+job.Duration, 1)
		for i, s := range job.Timeline {
			name := cmp.Or(s.Name, fmt.Sprint("stage ", i+1)) + ": " + render.Label(s.Operator, 40)
			if len(jobs) > 1 {
				name = fmt.Sprintf("job %d, %s", job.ID, name)
			}
			if tasks += len(s.Tasks); len(s.Tasks) > 0 {
				t.stages = append(t.stages, newStageRow(name, s, offset))
			}
		}
		if job.Timeline == nil {
			tasks, t.omitted = tasks+job.Tasks, t.omitted+job.Stages
		}
		if job.Error != "" {
			failed++
		}
	}
	t.subject = counted(len(jobs), "job")
	t.totals = fmt.Sprintf("%s, %s, %s", counted(len(t.stages)+t.omitted, "stage"), counted(tasks, "task"), brief(t.span))
	if job := jobs[0]; len(jobs) == 1 {
		t.subject = strings.TrimSuffix(fmt.Sprintf("job %d, %s at %s", job.ID, job.Action, siteLabel(job.Site.String())), " at ")
	}
	if failed > 0 {
		t.totals += ", " + counted(failed, "job") + " failed"
	}
	t.keepLongest()
	return t
}

func (t *timeline) keepLongest() {
	t.omitted += max(0, len(t.stages)-shownStages)
	slices.SortStableFunc(t.stages, func(a, b stageRow) int { return cmp.Compare(b.end-b.start, a.end-a.start) })
	t.stages = slices.Clone(t.stages[:min(len(t.stages), shownStages)])
	slices.SortStableFunc(t.stages, func(a, b stageRow) int { return cmp.Compare(a.start, b.start) })
}

func (t timeline) omission() string {
	if t.omitted == 0 {
		return ""
	}
	return counted(t.omitted, "shorter stage") + " not shown"
}

func siteLabel(site string) string { return render.Label(site, 60) }

func took(t scheduler.TaskTime) time.Duration { return t.End - t.Start }

func newStageRow(name string, s scheduler.StageTimes, offset time.Duration) stageRow {
	tasks := slices.SortedFunc(slices.Values(s.Tasks), func(a, b scheduler.TaskTime) int { return cmp.Compare(a.Start, b.Start) })
	row := stageRow{name: name, site: siteLabel(s.Site.String()), tasks: len(tasks), start: offset + tasks[0].Start}
	var total time.Duration
	for _, task := range tasks {
		task.Start, task.End = task.Start+offset, task.End+offset
		lane := slices.IndexFunc(row.lanes, func(l []scheduler.TaskTime) bool { return l[len(l)-1].End <= task.Start })
		if lane < 0 {
			lane, row.lanes = len(row.lanes), append(row.lanes, nil)
		}
		row.lanes[lane] = append(row.lanes[lane], task)
		if took(task) >= took(row.slowest) {
			row.slowest = task
		}
		if task.Failed {
			row.failed++
		}
		total, row.end = total+took(task), max(row.end, task.End)
	}
	row.mean = total / time.Duration(len(tasks))
	return row
}

func (s stageRow) skew() float64 { return float64(max(took(s.slowest), 1)) / float64(max(s.mean, 1)) }

// straggles reports whether the skew is high and also matters: among thousands of tiny tasks one is always slow, but
// the stage does not wait for it.
func (s stageRow) straggles() bool {
	return s.skew() >= highSkew && took(s.slowest)-s.mean >= max((s.end-s.start)/5, time.Millisecond)
}

func (s stageRow) skewText() string {
	if s.skew() >= 100 {
		return "skew " + grouped(int(s.skew()+0.5)) + "×"
	}
	return fmt.Sprintf("skew %.2f×", s.skew())
}

func (s stageRow) sizeText() string {
	text := counted(s.tasks, "task")
	if s.failed > 0 {
		text += fmt.Sprintf(" (%s failed)", grouped(s.failed))
	}
	return text + ", mean " + brief(s.mean)
}

func (s stageRow) slowestText() string {
	return fmt.Sprintf("slowest %s (partition %d)", brief(took(s.slowest)), s.slowest.Partition)
}
