package op

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"

	"github.com/sluice/sluice/internal/dataflow/lineage"
	"github.com/sluice/sluice/internal/dataflow/scheduler"
	"github.com/sluice/sluice/internal/output/progress"
	"github.com/sluice/sluice/internal/value"
	"github.com/sluice/sluice/internal/value/batch"
	"github.com/sluice/sluice/internal/value/udf"
)

// ErrEmpty is the error of an action that needs a row and finds none.
var ErrEmpty = errors.New("the data set is empty")

// An action that returns rows returns them as a slice of the row type, even when it fails.

// Gather runs a job whose tasks each make one result, and returns the results by partition. For each task, open returns
// what takes its rows and what then gives its result. Both open and the results must be able to travel.
func Gather(n *lineage.Node, job scheduler.Job, open func(*lineage.Task) (func(batch.Batch) bool, func() any)) ([]any, error) {
	return gather(n, job, open)
}

func gather[R any](n *lineage.Node, job scheduler.Job, open func(*lineage.Task) (func(batch.Batch) bool, func() R)) ([]R, error) {
	job.Gather = open
	return bring(n, job, open)
}

// bring is gather for results that are the rows themselves: open is always called in the driver.
func bring[R any](n *lineage.Node, job scheduler.Job, open func(*lineage.Task) (func(batch.Batch) bool, func() R)) ([]R, error) {
	results := make([]R, n.Partitions)
	if err := deliver(n, job, open, func(partition int, result R) { results[partition] = result }); err != nil {
		return nil, err
	}
	return results, nil
}

// deliver passes each task's result to accept as it arrives, one at a time. A partition's may come more than once.
func deliver[R any](n *lineage.Node, job scheduler.Job, open func(*lineage.Task) (func(batch.Batch) bool, func() R), accept func(int, R)) error {
	var mu sync.Mutex // A task abandoned by one attempt may finish during the next.
	job.Accept = func(partition int, result any) {
		mu.Lock()
		defer mu.Unlock()
		r, _ := result.(R)
		accept(partition, r)
	}
	job.Open = func(t *lineage.Task) lineage.Sink {
		add, result := open(t)
		return lineage.Sink{Add: add, Close: func() {
			r := result()
			mu.Lock()
			defer mu.Unlock()
			if t.Ctx.Err() == nil {
				accept(t.Partition, r)
			}
		}}
	}
	err := scheduler.Run(n, job)
	mu.Lock()
	defer mu.Unlock()
	return err
}

// Count returns the number of rows.
func Count(n *lineage.Node) (int64, error) {
	counts, err := gather(n, scheduler.Job{Action: "Count"}, counter)
	var total int64
	for _, count := range counts {
		total += count
	}
	return total, err
}

func counter(*lineage.Task) (func(batch.Batch) bool, func() int64) {
	var count int64
	return func(rows batch.Batch) bool { count += int64(rows.Len); return true }, func() int64 { return count }
}

// Collect returns every row.
func Collect(n *lineage.Node) (any, error) {
	var haul scheduler.Haul
	parts, err := bring(n, scheduler.Job{Action: "Collect"}, func(t *lineage.Task) (func(batch.Batch) bool, func() []batch.Batch) {
		var pieces []batch.Batch
		return func(rows batch.Batch) bool {
			rows = value.Lend(rows.Clone())
			t.Must(haul.Add(rows))
			pieces = append(pieces, rows)
			return true
		}, func() []batch.Batch { return pieces }
	})
	return joined(n.Type, slices.Concat(parts...)).Value().Interface(), err
}

// joined puts batches end to end. Most of the cost of a large result is first touching its memory, so the cores share that.
func joined(row *batch.Type, pieces []batch.Batch) batch.Batch {
	starts := make([]int, len(pieces)+1)
	for i, piece := range pieces {
		starts[i+1] = starts[i] + piece.Len
	}
	if len(pieces) == 0 {
		return batch.Batch{Type: row}
	}
	all := row.Make(starts[len(pieces)])
	var copying sync.WaitGroup
	helpers := min(runtime.GOMAXPROCS(0), 1+len(all.Bytes())/(4*batch.Bytes))
	for h := range helpers {
		copying.Go(func() {
			for i := share(len(pieces), h, helpers); i < share(len(pieces), h+1, helpers); i++ {
				all.Slice(starts[i], starts[i+1]).CopyFrom(pieces[i])
			}
		})
	}
	copying.Wait()
	return all
}

// Take returns the first rows.
func Take(n *lineage.Node, count int) (any, error) {
	rows, err := take(n, "Take", count)
	return rows.Value().Interface(), err
}

// First returns a slice of one row: the first, or a zero one with the error.
func First(n *lineage.Node) (_ any, err error) {
	defer progress.Begin("First").End(&err)
	rows, err := take(n, "First", 1)
	return single(n, "First", rows, err)
}

// take tries one partition and then four times as many each round, as Spark does.
func take(n *lineage.Node, action string, count int) (_ batch.Batch, err error) {
	defer progress.Begin(action).End(&err)
	taken := n.Type.Buffer()
	if count < 0 {
		return taken.Batch, fmt.Errorf("%s: cannot take %d rows", action, count)
	}
	var haul scheduler.Haul
	for next, round := 0, 1; taken.Len < count && next < n.Partitions; round *= 4 {
		wanted := count - taken.Len
		job := scheduler.Job{Action: action, FirstBatch: min(wanted, batch.Rows), Limit: wanted}
		for ; len(job.Partitions) < round && next < n.Partitions; next++ {
			job.Partitions = append(job.Partitions, next)
		}
		parts, err := bring(n, job, func(t *lineage.Task) (func(batch.Batch) bool, func() batch.Batch) {
			kept := n.Type.Buffer()
			return func(rows batch.Batch) bool {
				t.Must(haul.Add(rows))
				kept.Append(rows)
				return kept.Len < wanted
			}, kept.Take
		})
		if err != nil {
			return batch.Batch{Type: n.Type}, err
		}
		for _, p := range job.Partitions {
			taken.Append(parts[p].Slice(0, min(parts[p].Len, count-taken.Len)))
		}
	}
	return value.Lend(taken.Batch), n.Err
}

func single(n *lineage.Node, action string, rows batch.Batch, err error) (any, error) {
	if err == nil && rows.Len == 0 {
		err = fmt.Errorf("%s: %w", action, ErrEmpty)
	}
	if err != nil {
		rows = n.Type.Make(1)
	}
	return rows.Value().Interface(), err
}

// Reduce folds the rows with a func(T, T) T, and returns a slice of one row like First.
func Reduce(n *lineage.Node, fn *udf.Func) (_ any, err error) {
	defer progress.Begin("Reduce").End(&err)
	if fn.Err != nil {
		return single(n, "Reduce", batch.Batch{}, fmt.Errorf("%s: %w", newDraft("Reduce", n.Type.Go).Describe(), fn.Err))
	}
	parts, err := gather(n, scheduler.Job{Action: "Reduce"}, foldFrom(batch.Batch{}, fn))
	if err != nil {
		return single(n, "Reduce", batch.Batch{}, err)
	}
	totals := n.Type.Buffer()
	for _, part := range parts {
		if part.Len > 0 {
			totals.Append(part)
		}
	}
	if totals.Len < 2 {
		return single(n, "Reduce", value.Lend(totals.Batch), nil)
	}
	// The totals are folded by a task too, so that the function is as safe and as interruptible here as there.
	rest := Parallelize(scheduler.Of(n), totals.Value().Interface(), []Option{Partitions(1)})
	return Reduce(rest.WithContext(n.Ctx), fn)
}

type fold struct {
	task  *lineage.Task
	f     *lineage.Caller
	total batch.Batch
}

// start copies the first total, since the function may update it.
func (f *fold) start(one batch.Batch) {
	f.total = one.Clone()
	f.task.Must(value.Own(f.total))
}

func (f *fold) add(rows batch.Batch) bool {
	if f.total.Len == 0 {
		f.start(rows.Slice(0, 1))
		rows = rows.Slice(1, rows.Len)
	}
	total := udf.Column{Base: f.total.Base}
	f.f.Call(rows.Len, total, rows.Column(), total)
	return true
}
