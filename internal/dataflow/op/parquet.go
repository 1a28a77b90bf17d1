package op

import (
	"fmt"
	"reflect"

	"github.com/sluice/sluice/internal/dataflow/lineage"
	"github.com/sluice/sluice/internal/dataflow/scheduler"
	"github.com/sluice/sluice/internal/format/parquet"
	"github.com/sluice/sluice/internal/format/record"
	"github.com/sluice/sluice/internal/format/textfile"
	"github.com/sluice/sluice/internal/value/batch"
	"github.com/sluice/sluice/internal/value/udf"
)

// rowGroup is a partition of a Parquet source.
type rowGroup struct {
	file    textfile.Split
	index   int
	before  int64 // How many rows of the file precede it.
	columns map[string]int
}

// ReadParquet makes structs from Parquet files, with a partition for each row group.
func ReadParquet(rt *scheduler.Runtime, path string, row reflect.Type, options []Option) *lineage.Node {
	d := root(rt, "ReadParquet", row)
	s := d.settings(options, skipOption, dateOption)
	names, err := record.Columns(row, "parquet")
	d.check(err)
	var groups []rowGroup
	for _, file := range d.splits(path, 1) {
		found, err := rowGroups(file, names)
		if groups = append(groups, found...); err != nil {
			d.check(fmt.Errorf("%s: %w", file.Path, err))
		}
	}
	d.Partitions = len(groups)
	return d.reads(rt, (&parquetSource{groups: groups, row: d.Type, format: s.format, skipping: skipping{s.badRows, d.ID}}).open)
}

// parquetSource is what the tasks of ReadParquet need.
type parquetSource struct {
	_        udf.Shared
	groups   []rowGroup
	row      *batch.Type
	format   textfile.Format
	skipping skipping
}

func (s *parquetSource) open(t *lineage.Task) lineage.Stream {
	return s.groups[t.Partition].stream(t, record.NewTree(s.row.Go, "parquet", s.format), s.row.Buffer(), s.skipping.begin(t))
}

func rowGroups(split textfile.Split, names []string) ([]rowGroup, error) {
	raw, size, err := split.Raw()
	if err != nil {
		return nil, err
	}
	defer func() { _ = raw.Close() }() // It was only read.
	file, err := parquet.Open(raw, size)
	if err != nil {
		return nil, fmt.Errorf("it is not a whole Parquet file, or is compressed from outside: %w", err)
	}
	columns := map[string]int{}
	for _, name := range names {
		if columns[name], err = textfile.FindColumn(file.Columns(), name); err != nil {
			return nil, err
		} else if columns[name] < 0 {
			return nil, fmt.Errorf("there is no column %q among %.30q: tag the field `parquet:\"name\"`", name, file.Columns())
		}
	}
	var groups []rowGroup
	var before int64
	for i, rows := range file.Groups() {
		groups, before = append(groups, rowGroup{split, i, before, columns}), before+rows
	}
	return groups, nil
}

func (g rowGroup) stream(t *lineage.Task, tree *record.Tree, out *batch.Buffer, skipper *skipper) lineage.Stream {
	must := func(err error) {
		if t.Must(g.file.ChangedMidway(err != nil)); err != nil {
			t.Must(fmt.Errorf("%s: %w", g.file.Path, err))
		}
	}
	raw, size, err := g.file.Raw()
	t.Must(err)
	t.Defer(func() { _ = raw.Close() }) // It was only read.
	file, err := parquet.Open(raw, size)
	must(err)
	values, err := file.Values(g.index, g.columns)
	must(err)
	t.Defer(values.Close)
	number := g.before
	return func() batch.Batch {
		n := 0
		for more := true; more && n == 0; {
			t.Check()
			objects, err := values.Next()
			must(err)
			rows := out.Resize(len(objects))
			for _, object := range objects {
				number++
				if err := tree.Fill(rows.At(n), object); err != nil {
					t.Must(skipper.skip(fmt.Errorf("%s: row %d: %w", g.file.Path, number, err)))
				} else {
					n++
				}
			}
			if more = len(objects) > 0; !more {
				t.Must(g.file.Changed())
			}
		}
		return out.Slice(0, n)
	}
}
