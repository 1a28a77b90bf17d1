package embedded

import (
	"sort"

	"github.com/sluice/sluice/internal/dataflow/lineage"
	"github.com/sluice/sluice/internal/value/batch"
)

// directory says where the rows of each partition of a shuffle are. Without it, each reader would ask each writer, and
// the cost would be the square of the number of partitions.
type directory struct {
	// sources has for each partition the writers of routed rows, or else the numbers of sorted runs.
	sources [][]int32
	runs    []sortedRun
	bounds  batch.Batch
}

func directoryOf(t *lineage.Task, s *lineage.Shuffle) *directory {
	return s.Directory(func() any {
		d := &directory{sources: make([][]int32, s.Outputs())}
		for slot := range s.Output.Len() {
			index := indexOf(t, s, slot)
			d.runs = append(d.runs, index.sorted...)
			for _, run := range index.routed {
				for _, p := range run.partitions {
					d.list(int(p), slot)
				}
			}
		}
		if s.Ranges != nil {
			d.listSorted(t, s)
		}
		return d
	}).(*directory)
}

func (d *directory) list(partition, source int) {
	if listed := d.sources[partition]; len(listed) == 0 || listed[len(listed)-1] != int32(source) {
		d.sources[partition] = append(listed, int32(source))
	}
}

// listSorted reads the runs that are too short to have rows for most partitions, and lists the others under all.
func (d *directory) listSorted(t *lineage.Task, s *lineage.Shuffle) {
	d.bounds = s.Ranges.Bounds(t, func() (samples []lineage.Sample) {
		for _, run := range d.runs {
			samples = append(samples, run.Sample)
		}
		return samples
	})
	filled := d.bounds.Len + 1
	for i, run := range d.runs {
		if run.rows >= filled || run.perPage == 1 {
			for p := range filled {
				d.list(p, i)
			}
			continue
		}
		r, err := s.Output.Open(run.slot, run.firstTag, run.firstTag+run.fences.Len-1)
		t.Must(err)
		next := t.Read(r)
		for rows := next(); rows.Len > 0; rows = next() {
			for row := range rows.Len {
				d.list(sort.Search(filled, func(p int) bool { return s.Ranges.Before(t, d.bounds, p+1, rows.Slice(row, row+1)) > 0 }), i)
			}
		}
	}
}
