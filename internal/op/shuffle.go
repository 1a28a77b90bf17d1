package op

import (
	"cmp"
	"fmt"
	"reflect"

	"github.com/sluice/sluice/internal/batch"
	"github.com/sluice/sluice/internal/codec"
	"github.com/sluice/sluice/internal/keys"
	"github.com/sluice/sluice/internal/lineage"
	"github.com/sluice/sluice/internal/storage"
	"github.com/sluice/sluice/internal/udf"
)

// runBytes is how much a task gathers before it hands a run of rows to the store, which may spill it. It is fixed,
// because where runs end decides the order in which values are combined.
const runBytes = 8 << 20

// keyed is a data set being defined by an operation on keys.
type keyed struct {
	draft
	key  *keys.Type
	plan *lineage.Plan
}

func deriveKeyed(operator string, row reflect.Type, parents ...*lineage.Node) keyed {
	d := keyed{draft: derive(operator, row, parents...), plan: &lineage.Plan{}}
	var err error
	d.key, err = keys.TypeOf(row.Field(0).Type)
	d.check(err)
	return d
}

// partition chooses the partitioner: the one asked for, else the largest that a parent has, else a hash over as many
// partitions as the largest parent.
func (d keyed) partition(options []Option, parents ...*lineage.Node) {
	s := d.settings(options, partitionsOption, partitionerOption)
	var inherited *lineage.Partitioner
	widest := 1
	for _, parent := range parents {
		widest = max(widest, parent.Partitions)
		if parent.Partitioner != nil && (inherited == nil || parent.Partitions > inherited.Partitions) {
			inherited = parent.Partitioner
		}
	}
	if s.partitions != 0 {
		inherited = nil
	}
	d.Partitioner = cmp.Or(s.partitioner, inherited, &lineage.Partitioner{Partitions: cmp.Or(s.partitions, widest)})
	if d.Partitions = d.Partitioner.Partitions; s.partitions != 0 && s.partitions != d.Partitions {
		d.check(fmt.Errorf("%d partitions were asked for, but the partitioner has %d", s.partitions, d.Partitions))
	}
	if fn := d.Partitioner.Func; fn != nil {
		if d.check(fn.Err); d.Err == nil && fn.Type.In(0) != d.key.Go {
			d.check(fmt.Errorf("the partitioner takes %v, but the keys are %v", fn.Type.In(0), d.key.Go))
		}
	}
}

// shuffle adds a stage that writes the rows of parent, and returns its output.
func (d keyed) shuffle(parent *lineage.Node, write func(*lineage.Task, *storage.Writer) lineage.Sink) *storage.Set {
	if d.Err != nil {
		return nil
	}
	output := d.Engine.Store().NewSet(parent.Type, parent.Partitions, storage.MemoryAndDisk)
	d.plan.Shuffles = append(d.plan.Shuffles, &lineage.Shuffle{Parent: parent.Dataset, Child: d.Dataset, Output: output, Write: write})
	return output
}

// input streams the rows of a parent that belong to the task's partition.
type input func(t *lineage.Task, parents []batch.Batch) lineage.Stream

// input brings the rows of parent to their partitions, unless they are there already. On their way into a shuffle
// they gather in a collector.
func (d keyed) input(parent *lineage.Node, collect func(*lineage.Task) collector) input {
	if d.Partitioner.Equal(parent.Partitioner) {
		i := len(d.plan.Parents)
		d.plan.Parents = append(d.plan.Parents, parent.Dataset)
		return func(t *lineage.Task, parents []batch.Batch) lineage.Stream {
			return t.Rebatch(lineage.Once(parents[i]))
		}
	}
	output := d.shuffle(parent, func(t *lineage.Task, w *storage.Writer) lineage.Sink {
		router := router{task: t, key: d.key, partitioner: d.Partitioner, w: w}
		return inRuns(collect(t), router.write, func() { t.Must(w.Commit(nil)) })
	})
	return func(t *lineage.Task, _ []batch.Batch) lineage.Stream { return t.Rebatch(fetch(t, output)) }
}

// collector gathers rows into a run.
type collector interface {
	// add returns about how many bytes the run now takes.
	add(rows batch.Batch) int64
	// take ends the run. Its rows are valid until the next add.
	take() batch.Batch
}

func inRuns(c collector, write func(run batch.Batch), commit func()) lineage.Sink {
	flush := func() {
		if run := c.take(); run.Len > 0 {
			write(run)
		}
	}
	return lineage.Sink{
		Add: func(rows batch.Batch) bool {
			if c.add(rows) >= runBytes {
				flush()
			}
			return true
		},
		Close: func() { flush(); commit() },
	}
}

// pile is the collector that keeps every row.
type pile struct {
	rows  *batch.Buffer
	bytes int64
}

func pileOf(t *batch.Type) func(*lineage.Task) collector {
	return func(*lineage.Task) collector { return &pile{rows: t.Buffer()} }
}

func (p *pile) add(rows batch.Batch) int64 {
	p.rows.Append(rows)
	p.bytes += max(codec.Size(rows), 16*int64(rows.Len)) // Small rows still need an index and a rank each.
	return p.bytes
}

func (p *pile) take() batch.Batch {
	run := p.rows.Batch
	p.rows.Len, p.bytes = 0, 0
	return run
}

// router writes each row under the tag of its partition.
type router struct {
	task        *lineage.Task
	key         *keys.Type
	partitioner *lineage.Partitioner
	w           *storage.Writer
}

func (r router) write(run batch.Batch) {
	index, starts := groupBy(r.targets(run.Column(), run.Len), r.partitioner.Partitions)
	for p := range r.partitioner.Partitions {
		if rows := index[starts[p]:starts[p+1]]; len(rows) > 0 {
			r.task.Must(r.w.Add(p, run.Gather(rows)))
		}
	}
}

func (r router) targets(keys udf.Column, n int) []int32 {
	targets, partitions := make([]int32, n), r.partitioner.Partitions
	if r.partitioner.Func == nil {
		r.key.Partition(keys, partitions, targets)
		return targets
	}
	chosen := make([]int, n)
	r.task.Caller(r.partitioner.Func).Call(n, keys, columnOf(chosen))
	for i, p := range chosen {
		if p < 0 || p >= partitions {
			key := reflect.NewAt(r.key.Go, udf.At(&keys, i)).Elem()
			r.task.Must(fmt.Errorf("the partitioner sent key %v to partition %d, which is not from 0 to %d", key, p, partitions-1))
		}
		targets[i] = int32(p)
	}
	return targets
}

// groupBy is a stable counting sort: the rows of group g are index[starts[g]:starts[g+1]].
func groupBy(groups []int32, count int) (index, starts []int32) {
	starts = make([]int32, count+2)
	for _, g := range groups {
		starts[g+2]++
	}
	for g := 2; g < len(starts); g++ {
		starts[g] += starts[g-1]
	}
	index = make([]int32, len(groups))
	for row, g := range groups {
		index[starts[g+1]] = int32(row)
		starts[g+1]++
	}
	return index, starts[:count+1]
}

// fetch streams the task's share of every block of a shuffle, in the order of their partitions.
func fetch(t *lineage.Task, output *storage.Set) lineage.Stream {
	r, next := &storage.Reader{}, 0
	t.Defer(func() { r.Close() })
	return func() batch.Batch {
		for {
			rows, err := r.Next()
			if t.Must(err); rows.Len > 0 {
				return rows
			}
			if r.Close(); next == output.Len() {
				return rows
			}
			opened, err := output.Open(next, t.Partition, t.Partition)
			t.Must(err)
			r, next = opened, next+1
		}
	}
}

// PartitionBy moves pairs to the partitions of their keys.
func PartitionBy(parent *lineage.Node, p Partitioner) *lineage.Node {
	d := deriveKeyed("PartitionBy", parent.Type.Go, parent)
	d.partition([]Option{p}, parent)
	d.plan.Source = d.input(parent, pileOf(parent.Type))
	return d.finish(d.plan)
}
