package embedded

import (
	"math"
	"slices"

	"github.com/sluice/sluice/internal/dataflow/lineage"
	"github.com/sluice/sluice/internal/dataflow/storage"
	"github.com/sluice/sluice/internal/value/batch"
	"github.com/sluice/sluice/internal/value/digest"
)

// written is the index of a block of a shuffle. Each run is stored as pages with consecutive tags.
type written struct {
	routed []routedRun
	sorted []sortedRun
}

// routedRun is stored in the order of its rows' partitions. Small shares have a page in common, so the number of pages
// follows the data and not the number of partitions.
type routedRun struct {
	firstTag   int
	pages      []int32 // The first row of each page.
	partitions []int32 // Those that have rows.
	starts     []int32 // The first row of each of those, and then the length of the run.
}

type sortedRun struct {
	lineage.Sample
	slot, firstTag int
	rows, perPage  int
	fences         batch.Batch // The first key of each page.
}

// outlet writes a task's block of a shuffle.
type outlet struct {
	written
	task    *lineage.Task
	shuffle *lineage.Shuffle
	w       *storage.Writer
	tag     int
	// digest covers the rows themselves only if their positions place them. Keys place rows alike in any order, and
	// hashing those rows would slow every job, so then it covers how many go to each partition.
	digest digest.Digest
}

func write(t *lineage.Task, s *lineage.Shuffle) lineage.Sink {
	out := &outlet{task: t, shuffle: s, w: s.Output.Writer(t.Partition)}
	t.Defer(out.w.Abort)
	if s.ByPosition {
		return s.Digesting(&out.digest, s.Write(t, out))
	}
	return s.Write(t, out)
}

func (o *outlet) page(rows batch.Batch, index []int32) {
	o.task.Must(o.w.AddPicked(o.tag, rows, index))
	o.tag++
}

// Route ends a page when it is full, or else with a partition if that leaves it at least an eighth full.
func (o *outlet) Route(rows batch.Batch, index, partitions, starts []int32) {
	run := routedRun{o.tag, []int32{0}, slices.Clone(partitions), slices.Clone(starts)}
	page, perPage := int32(0), int32(o.shuffle.PageRows(rows))
	turn := func(next int32) {
		o.page(rows, index[page:next])
		page, run.pages = next, append(run.pages, next)
	}
	for i, p := range partitions {
		from, to := starts[i], starts[i+1]
		if from-page > perPage/8 {
			turn(from)
		}
		for page+perPage < to {
			turn(page + perPage)
		}
		if !o.shuffle.ByPosition {
			o.digest.Sum += uint64(to-from) * weightOf(p)
		}
	}
	o.page(rows, index[page:])
	o.routed = append(o.routed, run)
}

func weightOf(partition int32) uint64 {
	w := uint64(partition+1) * 0x9e3779b97f4a7c15
	return w ^ w>>31
}

func (o *outlet) Sorted(rows batch.Batch, index []int32, sample lineage.Sample) {
	perPage := o.shuffle.PageRows(rows)
	o.sorted = append(o.sorted, sortedRun{sample, o.task.Partition, o.tag, len(index), perPage, o.shuffle.Ranges.Keys(perPage, 0, rows, index)})
	for page := range slices.Chunk(index, perPage) {
		o.page(rows, page)
	}
	o.digest.Sum += uint64(len(index))
}

func (o *outlet) Commit() {
	if t := o.task; o.shuffle.Output.Block(t.Partition) == nil { // Or else another job was first, and its block stands.
		t.Check()
		if err := o.shuffle.Wrote(t.Partition, o.digest.Sum); err != nil {
			t.Fail(err)
		}
		t.Must(o.w.Commit(o.written))
	}
}

// Exchange serves the tasks of the driver's own process.
type Exchange struct{}

// Tell implements lineage.Exchange.
func (Exchange) Tell(note lineage.Note) { note.Arrive() }

// Count implements lineage.Exchange.
func (Exchange) Count(share lineage.Share, d *lineage.Dataset) { share.Accept(d) }

func indexOf(t *lineage.Task, s *lineage.Shuffle, slot int) written {
	block := s.Output.Block(slot)
	if block != nil {
		return block.Index.(written)
	}
	t.Must(storage.ErrLost)
	return written{}
}

// Fetch implements lineage.Exchange. It keeps one block open at a time, and opens none that has no rows for it.
func (Exchange) Fetch(t *lineage.Task, s *lineage.Shuffle, partition int) lineage.Stream {
	var writers []int32
	if s.Width == 0 {
		writers = directoryOf(t, s).sources[partition]
	}
	for w := partition * s.Width; w < min((partition+1)*s.Width, s.Output.Len()); w++ {
		writers = append(writers, int32(w))
	}
	var open *storage.Reader
	closeBlock := func() {
		if open != nil {
			open.Close()
			open = nil
		}
	}
	t.Defer(closeBlock)
	return lineage.Chain(len(writers), func(i int) lineage.Stream {
		closeBlock()
		runs := indexOf(t, s, int(writers[i])).routed
		return lineage.Chain(len(runs), func(r int) lineage.Stream {
			share, found := slices.BinarySearch(runs[r].partitions, int32(partition))
			if !found {
				return lineage.Once(batch.Batch{})
			}
			if open == nil {
				var err error
				open, err = s.Output.Open(int(writers[i]), 0, math.MaxInt)
				t.Must(err)
			}
			return runs[r].share(t, share, open)
		})
	})
}

// share streams the rows of the run for one of its partitions.
func (run *routedRun) share(t *lineage.Task, i int, block *storage.Reader) lineage.Stream {
	from, to := run.starts[i], run.starts[i+1]
	next, _ := slices.BinarySearch(run.pages, from+1)
	end, _ := slices.BinarySearch(run.pages, to)
	pages, at := block.Part(run.firstTag+next-1, run.firstTag+end-1), int(run.pages[next-1])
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

// FetchRuns implements lineage.Exchange. The runs stay where they were written, and their fences say which pages to read.
func (Exchange) FetchRuns(t *lineage.Task, s *lineage.Shuffle) (ranges []lineage.SortedRun) {
	d := directoryOf(t, s)
	within := func(rows batch.Batch) (from, to int) {
		return s.Ranges.Before(t, d.bounds, t.Partition, rows), s.Ranges.Before(t, d.bounds, t.Partition+1, rows)
	}
	for _, i := range d.sources[t.Partition] {
		run := &d.runs[i]
		if from, to := within(run.fences); to > 0 {
			ranges = append(ranges, lineage.SortedRun{PageRows: run.perPage, Open: func() (lineage.Stream, func()) {
				r, err := s.Output.Open(run.slot, run.firstTag+max(0, from-1), run.firstTag+to-1)
				t.Must(err)
				return trimmed(t.Read(r), within), r.Close
			}})
		}
	}
	return ranges
}

func trimmed(pages lineage.Stream, within func(batch.Batch) (from, to int)) lineage.Stream {
	return func() batch.Batch {
		for page := pages(); page.Len > 0; page = pages() {
			if rows := page.Slice(within(page)); rows.Len > 0 {
				return rows
			}
		}
		return batch.Batch{}
	}
}
