package op

import (
	"cmp"
	"math"
	"slices"

	"github.com/sluice/sluice/internal/dataflow/lineage"
	"github.com/sluice/sluice/internal/dataflow/storage"
	"github.com/sluice/sluice/internal/value/batch"
)

// routedRun describes a run that is stored in the order of its rows' partitions, as pages with consecutive tags.
// Small shares have a page in common, so the number of pages follows the data and not the number of partitions.
type routedRun struct {
	firstTag   int
	pages      []int32 // The first row of each page.
	partitions []int32 // Those that have rows.
	starts     []int32 // The first row of each of those, and then the length of the run.
}

// router is the map side of a shuffle.
type router struct {
	targets []int32
	grouping
}

// route returns a sink that stores each run of a collector, with its rows ordered by the partition that place chooses.
func route(t *lineage.Task, w *storage.Writer, c collector, partitions int, place placer) lineage.Sink {
	r := borrow(t, "router", func() *router { return &router{} })
	var runs []routedRun
	tag := 0
	return inRuns(c, func(rows batch.Batch) {
		r.targets = resize(r.targets, rows.Len)
		place(rows.Column(), r.targets)
		if r.sort(r.targets, partitions); t.Exchange != nil {
			r.send(t, rows)
			return
		}
		run := r.layOut(tag, int32(pageRows(rows)))
		for i, from := range run.pages {
			to := int32(rows.Len)
			if i+1 < len(run.pages) {
				to = run.pages[i+1]
			}
			t.Must(w.AddPicked(tag+i, rows, r.index[from:to]))
		}
		runs, tag = append(runs, run), tag+len(run.pages)
	}, func() {
		if t.Exchange == nil {
			t.Must(w.Commit(runs))
		}
	})
}

func (r *router) send(t *lineage.Task, rows batch.Batch) {
	for p := range len(r.starts) - 1 {
		if index := r.rows(p); len(index) > 0 {
			t.Exchange.Send(t, p, rows.Gather(index))
		}
	}
}

// layOut ends a page when it is full, or else with a partition if that leaves it at least an eighth full.
func (r *router) layOut(firstTag int, perPage int32) routedRun {
	run, page := routedRun{firstTag: firstTag, pages: []int32{0}}, int32(0)
	for p := range len(r.starts) - 1 {
		from, to := r.starts[p], r.starts[p+1]
		if from == to {
			continue
		}
		run.partitions, run.starts = append(run.partitions, int32(p)), append(run.starts, from)
		if from-page > perPage/8 {
			page, run.pages = from, append(run.pages, from)
		}
		for page+perPage < to {
			page, run.pages = page+perPage, append(run.pages, page+perPage)
		}
	}
	run.starts = append(run.starts, int32(len(r.index)))
	return run
}

// share streams the rows of the run that belong to the task's partition.
func (run *routedRun) share(t *lineage.Task, block func() *storage.Reader) lineage.Stream {
	i, found := slices.BinarySearch(run.partitions, int32(t.Partition))
	if !found {
		return lineage.Once(batch.Batch{})
	}
	from, to := run.starts[i], run.starts[i+1]
	next, _ := slices.BinarySearch(run.pages, from+1)
	end, _ := slices.BinarySearch(run.pages, to)
	pages, at := block().Part(run.firstTag+next-1, run.firstTag+end-1), int(run.pages[next-1])
	return func() batch.Batch {
		page, err := pages.Next()
		if t.Must(err); page.Len == 0 {
			return page
		}
		rows := page.Slice(max(0, int(from)-at), min(page.Len, int(to)-at))
		at += page.Len
		return rows
	}
}

// indexOf returns what the writer of a block of a shuffle told its readers.
func indexOf[T any](t *lineage.Task, output *storage.Set, slot int) T {
	if block := output.Block(slot); block != nil {
		return block.Index.(T)
	}
	t.Must(storage.ErrLost)
	panic("unreachable")
}

// blockReader keeps one block of a shuffle open at a time, and opens none until it is needed.
type blockReader struct {
	task   *lineage.Task
	output *storage.Set
	slot   int
	open   *storage.Reader
}

func (b *blockReader) at(slot int) *storage.Reader {
	if b.open == nil || b.slot != slot {
		b.close()
		opened, err := b.output.Open(slot, 0, math.MaxInt)
		b.task.Must(err)
		b.slot, b.open = slot, opened
	}
	return b.open
}

func (b *blockReader) close() {
	if b.open != nil {
		b.open.Close()
		b.open = nil
	}
}

// fetch streams the task's share of every block of a shuffle, in the order of their partitions.
func fetch(t *lineage.Task, output *storage.Set, row *batch.Type) lineage.Stream {
	if t.Exchange != nil {
		return t.Exchange.Fetch(t, output, t.Partition, row)
	}
	blocks := &blockReader{task: t, output: output}
	t.Defer(blocks.close)
	return chain(output.Len(), func(slot int) lineage.Stream {
		runs := indexOf[[]routedRun](t, output, slot)
		return chain(len(runs), func(i int) lineage.Stream {
			return runs[i].share(t, func() *storage.Reader { return blocks.at(slot) })
		})
	})
}

// PartitionBy moves pairs to the partitions of their keys.
func PartitionBy(parent *lineage.Node, p Partitioner) *lineage.Node {
	d := deriveKeyed("PartitionBy", parent.Type.Go, parent)
	d.recipe(PartitionBy, parent, p)
	if d.partition([]Option{p}, parent); d.inPlace(parent) {
		return d.step(parent, nil, func(*lineage.Task, *lineage.Caller) lineage.Step {
			return lineage.Transform(func(rows batch.Batch) batch.Batch { return rows })
		})
	}
	in := d.rows(parent)
	d.plan.Source = func(t *lineage.Task, _ []batch.Batch) lineage.Stream { return in(t).next }
	return d.finish(d.plan)
}

// Repartition deals the rows of each partition in turn to n new ones.
func Repartition(parent *lineage.Node, n int) *lineage.Node {
	d := &keyed{draft: derive("Repartition", parent.Type.Go, parent), plan: &lineage.Plan{}}
	d.recipe(Repartition, parent, n)
	d.Partitions = cmp.Or(d.settings([]Option{Partitions(n)}, partitionsOption).partitions, 1)
	inputs := parent.Partitions
	output := d.shuffle(parent, d.Type, func(t *lineage.Task, w *storage.Writer) lineage.Sink {
		// Tasks start evenly apart, so that the odd rows of each do not all go to the same partitions.
		return route(t, w, newPile(t, d.Type), n, placeInTurn(int(int64(t.Partition)*int64(n)/int64(inputs)), n))
	})
	d.plan.Source = func(t *lineage.Task, _ []batch.Batch) lineage.Stream { return fetch(t, output, d.Type) }
	return d.finish(d.plan)
}
