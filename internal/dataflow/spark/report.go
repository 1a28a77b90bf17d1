package spark

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/sluice/sluice/internal/dataflow/diagnosis"
	"github.com/sluice/sluice/internal/dataflow/embedded"
	"github.com/sluice/sluice/internal/dataflow/lineage"
	"github.com/sluice/sluice/internal/dataflow/scheduler"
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
	// task is nil for a partition that was computed into a cache on the way, and for the later steps of a sort.
	task    *taskReport
	written *writeReport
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

// shuffleRef names a shuffle by its child and its place in that one's plan. The zero value stands for an action.
type shuffleRef struct{ child, index int }

type writeReport struct {
	shuffleRef
	writer int
	digest uint64
}

type taskReport struct {
	shuffleRef
	partition int
	duration  time.Duration
	bytes     int64
	passes    []diagnosis.Record
}

// shuffle returns nil if the lineage has gone or been cut meanwhile.
func (b *backend) shuffle(ref shuffleRef) *lineage.Shuffle {
	if child := b.find(ref.child); child != nil {
		if shuffles := child.Plan().Shuffles; ref.index < len(shuffles) {
			return shuffles[ref.index]
		}
	}
	return nil
}

// catchUp takes the reports that came after their jobs had ended. Their tasks may have cached or shuffled rows, and
// then no later job will repeat what they counted.
func (b *backend) catchUp() {
	b.catchingUp.Lock()
	defer b.catchingUp.Unlock()
	for _, data := range b.spark.LateReports() {
		decoded, err := b.outbox.Unpack(data)
		if r, ok := decoded.(report); ok {
			// A note may call a user's function, whose panic must not end the process.
			t := scheduler.NewTask(context.Background(), 0, &lineage.Dataset{Operator: "a job that had ended"}, 0, embedded.Exchange{})
			t.Run(func() { _ = b.tell(r, nil) }, func(failure error) { err = failure }) // A spoiled shuffle fails its next job.
			b.mirrorWrite(r)
		}
		if err != nil {
			fmt.Fprintln(os.Stderr, "warning:", err)
		}
	}
}

// tell does the part of a report that outlasts its job. The action is nil if it has ended, and then counts nothing.
func (b *backend) tell(r report, action *lineage.Dataset) error {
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
		if share.Dataset != 0 {
			share.Accept(b.find(share.Dataset))
		} else if action != nil {
			share.Accept(action)
		}
	}
	if w := r.written; w != nil && r.err == nil {
		if s := b.shuffle(w.shuffleRef); s != nil {
			return s.Wrote(w.writer, w.digest)
		}
	}
	return nil
}

func (b *backend) mirrorWrite(r report) {
	if r.task == nil || r.err != nil {
		return
	}
	if s := b.shuffle(r.task.shuffleRef); s != nil {
		s.Output.Mirror(r.task.partition, r.task.bytes, 0)
		s.Finished.CompareAndSwap(false, len(s.Output.Missing()) == 0)
	}
}

func (j *job) takeReport(data []byte) error {
	decoded, err := j.outbox.Unpack(data)
	if err != nil {
		return err
	}
	r := decoded.(report)
	if err := j.tell(r, j.Output); err != nil {
		return taskError{err}
	}
	for _, c := range r.calls {
		j.called(c)
	}
	if r.task != nil {
		j.taskEnded(r.task, r.err)
	}
	j.mirrorWrite(r)
	if r.err != nil && !r.passing {
		return taskError{r.err}
	}
	return nil
}

func (j *job) taskEnded(t *taskReport, err error) {
	shuffle := j.shuffle(t.shuffleRef)
	if shuffle == nil && t.child != 0 {
		return
	}
	if j.stages[shuffle] == nil {
		j.stages[shuffle] = j.StageOf(shuffle) // Spark is repeating it after a loss.
	}
	stage, began := j.stages[shuffle], time.Now().Add(-t.duration)
	stage.Begin(began)
	trail := stage.BeginTask(t.partition)
	if err == nil && !trail.Import(t.passes, j.find, func(part lineage.Part) { j.computed[part] = true }) {
		trail = nil
	}
	// Spark tells only of tasks that have ended, so a stage that is done starts the next.
	if next := slices.Index(j.planned, stage) + 1; stage.EndTask(t.partition, began, trail, err) && next > 0 && next < len(j.planned) {
		j.planned[next].Begin(time.Now())
	}
	if err == nil && shuffle == nil && j.Checkpoint != nil {
		j.Checkpoint.Mirror(t.partition, 0, t.bytes)
	}
}

// called stands a function in for the worker's, which may have run in different tiers in different tasks.
func (j *job) called(c calledFunction) {
	d := j.Output
	if c.dataset != 0 {
		d = j.find(c.dataset)
	}
	key := calledFunction{dataset: c.dataset, signature: c.signature}
	known, seen := j.tiers[key]
	if j.tiers[key] = cmp.Or(known, c.tier); !seen && d != nil {
		j.Called(d, &udf.Func{Tier: func() string { return j.tiers[key] }})
	} else if seen && known != c.tier {
		j.tiers[key] = "interpreted, then native"
	}
}
