package replay

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/sluice/sluice/internal/dataflow/diagnosis"
	"github.com/sluice/sluice/internal/dataflow/lineage"
	"github.com/sluice/sluice/internal/dataflow/scheduler"
	"github.com/sluice/sluice/internal/dataflow/site"
	"github.com/sluice/sluice/internal/format/sparklog"
)

type job struct {
	id, round int // The round orders it among the others, and is that of the first job of its query.
	began     int64
	query     string
	queryCall call
	scope     string
	stageIDs  []int
	stages    []*stage
	tasks     []task // Those that have succeeded and are yet to be judged.
}

// action is what the job was run for. Its last stage has that name.
func (j *job) action() call {
	if j.queryCall.method != "" || len(j.stages) == 0 {
		return j.queryCall
	}
	return j.stages[len(j.stages)-1].call
}

type attempt struct{ id, number int }

type stage struct {
	attempt
	job    *job
	call   call
	output *rdd
	// partial means that it has fewer tasks than partitions, as a take has, or replaces what was lost.
	partial   bool
	replacing bool         // Whether it may be writing a lost shuffle again.
	survey    bool         // Whether it is one if it ends its job.
	done      map[int]bool // By the task's index.
	times     []scheduler.TaskTime
}

func (p *player) startJob(e *sparklog.Event) {
	if p.running[e.JobID] != nil {
		return
	}
	j := &job{id: e.JobID, round: p.events, began: e.Submitted, stageIDs: e.StageIDs, scope: e.Properties.Scope.Name()}
	j.query = cmp.Or(e.Properties.RootQuery, e.Properties.Query)
	if q := p.queries[j.query]; q != nil {
		q.round = cmp.Or(q.round, j.round)
		j.queryCall, j.round = q.call, q.round
	}
	p.running[j.id] = j
	p.clock.jobs++
	for _, id := range j.stageIDs {
		p.owners[id] = append(p.owners[id], j)
	}
}

// query is an action on a DataFrame, which may run several jobs from threads of Spark's own.
type query struct {
	call  call
	round int
}

func (p *player) submit(info *sparklog.Stage) error {
	if len(info.RDDs) == 0 {
		return errors.New("the log is damaged: a stage has no RDD")
	}
	s := &stage{attempt: attempt{info.ID, info.Attempt}, call: p.calls.ofStack(info.Name, info.Details), done: map[int]bool{}}
	if owners := p.owners[s.id]; len(owners) > 0 {
		s.job = owners[0]
	} else {
		s.job = &job{round: p.events} // Its start was dropped, so it is never judged.
	}
	if s.call.Site == (site.Site{}) && s.job.queryCall.method != "" {
		s.call = s.job.queryCall
	}
	if err := p.learn(s, info.RDDs); err != nil {
		return err
	}
	s.output = p.rdds[info.RDDs[0].ID]
	s.partial = s.number > 0 || info.Tasks < s.output.dataset.Partitions
	// A DataFrame's action ends in an Exchange only to sample for a sort.
	s.survey = slices.Contains(surveys, s.call.method) || slices.Contains(surveys, s.job.scope) || info.RDDs[0].Scope.Name() == "Exchange"
	p.stages[s.attempt], s.job.stages = s, append(s.job.stages, s)
	return nil
}

func (p *player) endJob(e *sparklog.Event) {
	j := p.running[e.JobID]
	if j == nil {
		return
	}
	delete(p.running, j.id)
	p.clock.jobs--
	for _, id := range j.stageIDs {
		if p.owners[id] = slices.DeleteFunc(p.owners[id], func(o *job) bool { return o == j }); len(p.owners[id]) == 0 {
			delete(p.owners, id)
		}
	}
	action := j.action()
	summary := scheduler.Summary{
		ID: j.id, Action: action.method, Site: action.mark(), Stages: len(j.stages),
		Start: time.UnixMilli(j.began), Duration: milliseconds(e.Completed - j.began),
	}
	if e.JobResult.Result == "JobSucceeded" {
		p.judge(j)
	} else {
		summary.Error = "the job failed or was cancelled" // Spark's message may quote rows or settings.
		p.tracker.EndJob(p.beginJudging(j), false)
	}
	for _, s := range j.stages {
		for i := range s.times {
			t := &s.times[i]
			t.Start, t.End = min(t.Start, summary.Duration), min(t.End, summary.Duration)
		}
		summary.Tasks += len(s.times)
		summary.Timeline = append(summary.Timeline, scheduler.StageTimes{
			Name: fmt.Sprint("stage ", s.id), Operator: s.call.method, Site: s.call.mark(), Tasks: s.times,
		})
		if heirs := p.owners[s.id]; len(heirs) > 0 { // The stage goes on for another job.
			s.job, s.times, heirs[0].stages = heirs[0], nil, append(heirs[0].stages, s)
		} else {
			delete(p.stages, s.attempt)
		}
	}
	p.jobs = append(p.jobs, summary)
	p.trimTimelines()
}

// trimTimelines follows each job. Once enough tasks have come, it keeps the times of the longest jobs.
func (p *player) trimTimelines() {
	const kept = 50_000
	p.timed = append(p.timed, len(p.jobs)-1)
	if p.untrimmed += p.jobs[len(p.jobs)-1].Tasks; p.untrimmed < kept {
		return
	}
	slices.SortStableFunc(p.timed, func(a, b int) int { return cmp.Compare(p.jobs[b].Duration, p.jobs[a].Duration) })
	n := 0
	for tasks := 0; n < len(p.timed) && tasks < kept; n++ {
		tasks += p.jobs[p.timed[n]].Tasks
	}
	for _, i := range p.timed[n:] {
		p.jobs[i].Timeline = nil
	}
	p.timed, p.untrimmed = p.timed[:n], 0
}

// beginJudging calls no job whole. Spark's cleaner releases RDDs when it likes, and a log does not say who did, so a
// release that merely comes late is nobody's mistake.
func (p *player) beginJudging(j *job) *diagnosis.Job {
	call := j.action()
	action := &lineage.Dataset{Operator: call.method, Made: call.mark()}
	return p.tracker.BeginJob(action, action, false)
}

// judge hands the job's tasks to diagnosis, a few at a time because passes are larger than steps.
func (p *player) judge(j *job) {
	const atOnce = 1024
	for tasks := range slices.Chunk(j.tasks, atOnce) {
		judged := p.beginJudging(j)
		for _, t := range tasks {
			judged.Add(t.trail())
		}
		p.tracker.EndJob(judged, true)
	}
	j.tasks = nil
}
