package op

import (
	"fmt"
	"math"

	"github.com/sluice/sluice/internal/dataflow/lineage"
	"github.com/sluice/sluice/internal/dataflow/scheduler"
	"github.com/sluice/sluice/internal/output/progress"
	"github.com/sluice/sluice/internal/value/batch"
	"github.com/sluice/sluice/internal/value/udf"
)

// summariser starts a task that condenses rows. It returns what takes them and what then gives the result.
type summariser func(t *lineage.Task) (add func(batch.Batch) bool, result func() batch.Batch)

// summarise makes the data set of the summaries of each partition.
func summarise(action string, parent *lineage.Node, row *batch.Type, fn *udf.Func, start summariser) *lineage.Node {
	d := derive(action, row.Go, parent)
	d.recipe(summarise, action, parent, row, fn, start)
	return d.streamed(&lineage.Plan{Func: fn, Source: func(t *lineage.Task, _ []batch.Batch) lineage.Stream {
		return summaryOf(t, scheduler.Read(t, parent.Dataset, t.Partition), start)
	}}, parent)
}

func summaryOf(t *lineage.Task, next lineage.Stream, start summariser) lineage.Stream {
	add, result := start(t)
	for rows := next(); rows.Len > 0; rows = next() {
		t.Check()
		add(rows)
	}
	return lineage.Once(result())
}

// mergeSummaries condenses the partitions of n in order, through at most depth levels of stages, with inner at each
// level but the last. The summaries wait in the store, so they need not all fit in memory.
func mergeSummaries(n *lineage.Node, depth int, fn *udf.Func, inner, last summariser) (batch.Batch, error) {
	width := max(2, int(math.Ceil(math.Pow(float64(n.Partitions), 1/float64(depth)))))
	for final := false; !final; {
		start := inner
		if final = n.Partitions <= width; final {
			start = last
		}
		if n = mergeLevel(n, width, fn, start); n.Err != nil {
			return batch.Batch{Type: n.Type}, n.Err
		}
		defer n.Plan().Shuffles[0].Output.Release()
	}
	return take(n, n.Operator, math.MaxInt)
}

// mergeLevel condenses each width partitions of summaries into one.
func mergeLevel(below *lineage.Node, width int, fn *udf.Func, start summariser) *lineage.Node {
	d := derive(below.Operator, below.Type.Go, below)
	d.recipe(mergeLevel, below, width, fn, start)
	if d.Err != nil {
		return d.Node
	}
	d.Partitions = max(1, (below.Partitions+width-1)/width)
	s := d.newShuffle(below, d.Type, func(t *lineage.Task, out lineage.Outlet) lineage.Sink { return routeAll(out, t.Partition/width) })
	s.Width = width
	return d.finish(&lineage.Plan{
		Func:     fn,
		Shuffles: []*lineage.Shuffle{s},
		Source: func(t *lineage.Task, _ []batch.Batch) lineage.Stream {
			return summaryOf(t, fetch(t, s), start)
		},
	})
}

// folding starts from a copy of zero or, if that has no row, from the first row.
type folding struct {
	zero batch.Batch
	fn   *udf.Func
}

func foldFrom(zero batch.Batch, fn *udf.Func) summariser { return folding{zero, fn}.start }

func (from folding) start(t *lineage.Task) (func(batch.Batch) bool, func() batch.Batch) {
	f := &fold{task: t, f: t.Caller(from.fn)}
	if from.zero.Len > 0 {
		f.start(from.zero)
	}
	return f.add, func() batch.Batch { return f.total }
}

// Depth sets the number of levels of a tree.
type Depth int

const depthOption = "Depth"

func (n Depth) apply(s *settings) (string, error) {
	s.depth = int(n)
	if n < 1 {
		return depthOption, fmt.Errorf("the depth must be at least 1, not %d", n)
	}
	return depthOption, nil
}

// Aggregate folds each partition with add, and the results with merge. The zero is a slice of one value, or of none
// for a reduction. It returns a slice of one value like First.
func Aggregate(action string, n *lineage.Node, zero any, add, merge *udf.Func, options []Option) (_ any, err error) {
	defer progress.Begin(action).End(&err)
	start := batch.Of(zero)
	check := newDraft(action, start.Type.Go)
	depth := check.settings(options, depthOption).depth
	if check.Err != nil {
		return single(check.Node, action, batch.Batch{}, check.Err)
	}
	parts := summarise(action, n, start.Type, add, foldFrom(start, add))
	total, err := mergeSummaries(parts, depth, merge, foldFrom(batch.Batch{}, merge), foldFrom(start, merge))
	return single(parts, action, total, err)
}

// IsEmpty reports whether there are no rows.
func IsEmpty(n *lineage.Node) (bool, error) {
	rows, err := take(n, "IsEmpty", 1)
	return err == nil && rows.Len == 0, err
}

// Foreach calls a func(T) with each row.
func Foreach(n *lineage.Node, fn *udf.Func) error { return runForEffect(eachRow(n, fn)) }

func eachRow(n *lineage.Node, fn *udf.Func) *lineage.Node {
	d := derive("Foreach", n.Type.Go, n)
	d.recipe(eachRow, n, fn)
	return d.step(n, fn, func(_ *lineage.Task, f *lineage.Caller) lineage.Step {
		return lineage.Transform(func(in batch.Batch) batch.Batch {
			f.Call(in.Len, in.Column())
			return batch.Batch{}
		})
	})
}

// runForEffect computes a data set that has no rows.
func runForEffect(n *lineage.Node) error {
	return scheduler.Run(n, scheduler.Job{Action: n.Operator, Open: func(*lineage.Task) lineage.Sink { return lineage.Sink{} }})
}
