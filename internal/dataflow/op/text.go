package op

import (
	"errors"
	"reflect"

	"github.com/sluice/sluice/internal/dataflow/lineage"
	"github.com/sluice/sluice/internal/dataflow/scheduler"
	"github.com/sluice/sluice/internal/format/textfile"
	"github.com/sluice/sluice/internal/value/batch"
)

// splits cuts the files that a source reads, and has each job check that they are unchanged.
func (d draft) splits(path string, n int) []textfile.Split {
	return d.watch(textfile.Splits(path, n))
}

func (d draft) watch(splits []textfile.Split, err error) []textfile.Split {
	d.check(err)
	d.Partitions = max(1, len(splits))
	d.Inputs = &lineage.Input{Source: d.ID, Changed: func() error { return textfile.Changed(splits) }}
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

// table lists the files of a reader of text, and packs their splits into partitions. Whole files are not split.
func (d draft) table(path string, partitions int, whole bool) *textfile.Table {
	pieces := partitions
	if whole {
		pieces = 1
	}
	table := textfile.NewTable(d.splits(path, pieces), partitions)
	d.Partitions = max(1, table.Partitions())
	return table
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
	table := d.table(path, d.settings(options, partitionsOption).partitions, false)
	// Lines may hold any bytes, so it is a later step that refuses them, and that cannot tell which file they are from.
	d.Inputs.Explain = func(failure error) error {
		if errors.Is(failure, textfile.ErrEncoding) {
			return table.FindEncodingFault()
		}
		return nil
	}
	return lineSource{table, d.Type}
}

func (s lineSource) stream(t *lineage.Task, fill func(rows batch.Batch, lines []textfile.Line)) lineage.Stream {
	cursor, out := textfile.Source{Table: s.table}.Open(t.Partition, t.Check), s.row.Buffer()
	t.Defer(cursor.Close)
	return func() batch.Batch {
		lines, err := cursor.Lines()
		t.Must(err)
		fill(out.Resize(len(lines)), lines)
		return out.Batch
	}
}

func (s lineSource) texts(t *lineage.Task) lineage.Stream {
	return s.stream(t, func(rows batch.Batch, lines []textfile.Line) {
		for i, texts := 0, batch.View[string](rows); i < len(texts); i++ {
			texts[i] = lines[i].Text
		}
	})
}

func (s lineSource) placed(t *lineage.Task) lineage.Stream {
	return s.stream(t, func(rows batch.Batch, lines []textfile.Line) { copy(batch.View[textfile.Line](rows), lines) })
}
