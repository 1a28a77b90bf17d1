package op

import (
	"reflect"

	"github.com/sluice/sluice/internal/dataflow/lineage"
	"github.com/sluice/sluice/internal/dataflow/scheduler"
	"github.com/sluice/sluice/internal/format/textfile"
	"github.com/sluice/sluice/internal/value/batch"
)

// splits cuts the files that a source reads, and has each job check that they are unchanged.
func (d draft) splits(path string, n int) []textfile.Split {
	splits, err := textfile.Splits(path, n)
	d.check(err)
	d.Partitions = max(1, len(splits))
	d.Inputs = []*lineage.Input{{Source: d.ID, Changed: func() error { return textfile.Changed(splits) }}}
	return splits
}

// reads finishes a source of files. Its recipe holds open, which must travel, and not the path: so only the driver
// lists the files, and all workers agree on the partitions.
func (d draft) reads(rt *scheduler.Runtime, open func(*lineage.Task) lineage.Stream) *lineage.Node {
	d.recipe(fileSource, rt, d.Operator, d.Type.Go, d.Partitions, open)
	return d.finish(&lineage.Plan{Source: func(t *lineage.Task, _ []batch.Batch) lineage.Stream { return open(t) }})
}

func fileSource(rt *scheduler.Runtime, operator string, row reflect.Type, partitions int, open func(*lineage.Task) lineage.Stream) *lineage.Node {
	d := root(rt, operator, row)
	d.Partitions = partitions
	return d.reads(rt, open)
}

// TextFile makes the lines of some files, as strings.
func TextFile(rt *scheduler.Runtime, path string, options []Option) *lineage.Node {
	d := root(rt, "TextFile", reflect.TypeFor[string]())
	return d.reads(rt, d.lines(path, options).texts)
}

// TextLines makes the lines of some files, with their positions. The row has the fields of a textfile.Line.
func TextLines(rt *scheduler.Runtime, path string, row reflect.Type, options []Option) *lineage.Node {
	d := root(rt, "TextLines", row)
	return d.reads(rt, d.lines(path, options).placed)
}

type lineSource struct {
	table *textfile.Table
	row   *batch.Type
}

func (d draft) lines(path string, options []Option) lineSource {
	return lineSource{textfile.NewTable(d.splits(path, d.settings(options, partitionsOption).partitions)), d.Type}
}

func (s lineSource) open(t *lineage.Task) (next func() []textfile.Line) {
	r, err := s.table.Split(t.Partition).Open()
	t.Must(err)
	t.Defer(r.Close)
	return func() []textfile.Line {
		lines, err := r.Next()
		t.Must(err)
		return lines
	}
}

func (s lineSource) texts(t *lineage.Task) lineage.Stream {
	next, out := s.open(t), s.row.Buffer()
	return func() batch.Batch {
		lines := next()
		texts := batch.View[string](out.Resize(len(lines)))
		for i := range texts {
			texts[i] = lines[i].Text
		}
		return out.Batch
	}
}

func (s lineSource) placed(t *lineage.Task) lineage.Stream {
	next, out := s.open(t), s.row.Buffer()
	return func() batch.Batch {
		lines := next()
		copy(batch.View[textfile.Line](out.Resize(len(lines))), lines)
		return out.Batch
	}
}
