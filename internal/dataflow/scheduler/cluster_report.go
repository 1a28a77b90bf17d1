package scheduler

import (
	"cmp"
	"os"
	"time"

	"github.com/sluice/sluice/internal/dataflow/diagnosis"
	"github.com/sluice/sluice/internal/dataflow/lineage"
	"github.com/sluice/sluice/internal/value/udf"
)

// report is what a worker tells the driver when it has computed a partition, or failed to.
type report struct {
	err error
	// passing means that the machine is at fault and not the rows, so Spark may as well try again.
	passing bool
	printed []printed
	notes   []lineage.Note
	shares  []lineage.Share
	calls   []calledFunction
	// task is nil for a partition that was computed into a cache on the way.
	task *taskReport
}

type printed struct {
	toStderr bool
	text     string
}

type calledFunction struct {
	dataset   int
	signature string
	tier      string
}

type taskReport struct {
	// dataset and shuffle say which shuffle the task wrote. The former is zero for an action.
	dataset, shuffle int
	partition        int
	duration         time.Duration
	bytes            int64
	passes           []diagnosis.Record
}

func (j *clusterJob) dataset(id int) *lineage.Dataset {
	if id == 0 {
		return j.last.output
	}
	return j.find(id)
}

// tell does the part of a report that outlasts its job.
func (j *clusterJob) tell(r report) {
	for _, p := range r.printed {
		stream := os.Stdout
		if p.toStderr {
			stream = os.Stderr
		}
		_, _ = stream.WriteString(p.text) // As for the print itself.
	}
	for _, note := range r.notes {
		note.Arrive()
	}
	for _, share := range r.shares {
		share.Accept(j.dataset(share.Dataset))
	}
}

func (j *clusterJob) takeReport(data []byte) error {
	decoded, err := j.outbox.Unpack(data)
	if err != nil {
		return err
	}
	r := decoded.(report)
	j.tell(r)
	for _, c := range r.calls {
		if d := j.dataset(c.dataset); d != nil {
			j.record.calledRemotely(d, c)
		}
	}
	if r.task != nil {
		j.taskEnded(r.task, r.err)
	}
	if r.err != nil && !r.passing {
		return taskError{r.err}
	}
	return nil
}

func (j *clusterJob) planStages() {
	shuffles := missingShuffles(j.last.input)
	j.record.gauge.plan(shuffles, j.last)
	j.record.gauge.advance(0, 0, time.Now())
	for i, s := range append(shuffles, nil) {
		j.stages[s] = i
	}
}

func (j *clusterJob) taskEnded(t *taskReport, err error) {
	s, output, excused := j.last, j.last.output, j.last.excused
	var shuffle *lineage.Shuffle
	if t.dataset != 0 {
		if output = j.find(t.dataset); output == nil || t.shuffle >= len(output.Plan().Shuffles) {
			return // Another job has cut the lineage meanwhile.
		}
		shuffle = output.Plan().Shuffles[t.shuffle]
		s, excused = &stage{output: output}, shuffle.Survey || shuffle.Finished.Load() || shuffle.Output.Block(t.partition) != nil
	}
	end := time.Since(j.record.start)
	j.record.taskEndedIn(shuffle, s, TaskTime{max(0, end-t.duration), end, int32(t.partition), err != nil})
	if err != nil {
		return
	}
	// A stage that Spark repeats after a loss is not in the plan.
	if place, planned := j.stages[shuffle]; planned {
		j.record.gauge.advance(place, 1, time.Now().Add(-t.duration))
	}
	if shuffle != nil {
		shuffle.Output.Mirror(t.partition, t.bytes, 0)
		shuffle.Finished.CompareAndSwap(false, len(shuffle.Output.Missing()) == 0)
	} else if j.checkpoint != nil {
		j.checkpoint.Mirror(t.partition, 0, t.bytes)
	}
	trail := diagnosis.NewTrail(output, excused)
	if trail.Import(t.passes, j.find, func(part lineage.Part) { j.computed[part] = true }) {
		j.record.passes.Add(trail)
	}
}

// calledRemotely stands a function in for the worker's, which may have run in different tiers in different tasks.
func (r *record) calledRemotely(d *lineage.Dataset, c calledFunction) {
	key := calledFunction{dataset: c.dataset, signature: c.signature}
	if r.tiers == nil {
		r.tiers = map[calledFunction]string{}
	}
	known, seen := r.tiers[key]
	if r.tiers[key] = cmp.Or(known, c.tier); !seen {
		r.called(d, &udf.Func{Tier: func() string { return r.tiers[key] }})
	} else if known != c.tier {
		r.tiers[key] = "interpreted, then native"
	}
}
