package op

import (
	"reflect"
	"unsafe"

	"github.com/sluice/sluice/internal/dataflow/lineage"
	"github.com/sluice/sluice/internal/dataflow/scheduler"
	"github.com/sluice/sluice/internal/format/record"
	"github.com/sluice/sluice/internal/format/textfile"
	"github.com/sluice/sluice/internal/value/batch"
)

// Reader describes a source that parses text files.
type Reader struct {
	Operator string
	Row      reflect.Type
	// Options are those that apply besides SkipBadRows and, unless Whole, Partitions.
	Options []string
	// Whole gives each file to one task.
	Whole bool
	// Parser is called by each task, and may look at the head of the split's file. It must travel.
	Parser func(textfile.Split, textfile.Format) (textfile.Parser, error)
	// Check, if not nil, refuses a format when the data set is defined.
	Check func(textfile.Format) error
}

// Read makes rows from some files.
func (r Reader) Read(rt *scheduler.Runtime, path string, options []Option) *lineage.Node {
	d := root(rt, r.Operator, r.Row)
	allowed := append([]string{skipOption}, r.Options...)
	if !r.Whole {
		allowed = append(allowed, partitionsOption)
	}
	s := d.settings(options, allowed...)
	if r.Check != nil {
		d.check(r.Check(s.format))
	}
	source := textfile.Source{Table: d.table(path, s.partitions, r.Whole), Row: r.Row, Format: s.format, Parser: r.Parser}
	return d.reads(rt, parsedSource{source, d.Type, skipping{s.badRows, d.ID}}.open)
}

// parsedSource is what the tasks of a Reader need.
type parsedSource struct {
	source   textfile.Source
	row      *batch.Type
	skipping skipping
}

func (s parsedSource) open(t *lineage.Task) lineage.Stream {
	cursor, out, skipper := s.source.Open(t.Partition, t.Check), s.row.Buffer(), s.skipping.begin(t)
	t.Defer(cursor.Close)
	room := func(rows int) unsafe.Pointer { return out.Resize(rows).Base }
	return func() batch.Batch {
		n, err := cursor.Rows(room, skipper.skip)
		t.Must(err)
		return out.Slice(0, n)
	}
}

// ReadCSV makes structs from tables of separated fields.
func ReadCSV(rt *scheduler.Runtime, path string, row reflect.Type, options []Option) *lineage.Node {
	return Reader{
		Operator: "ReadCSV", Row: row, Options: append([]string{DateOption, string(Lossless)}, TableOptions...), Parser: structs{row}.csv,
		Check: func(format textfile.Format) error { _, err := record.NewCSV(row, format); return err },
	}.Read(rt, path, options)
}

// ReadJSONLines makes a row from the JSON value on each line.
func ReadJSONLines(rt *scheduler.Runtime, path string, row reflect.Type, options []Option) *lineage.Node {
	return Reader{Operator: "ReadJSONLines", Row: row, Options: []string{DateOption, string(Lossless)}, Parser: structs{row}.json}.Read(rt, path, options)
}

// structs makes the parsers of a row type.
type structs struct{ row reflect.Type }

func (s structs) csv(split textfile.Split, format textfile.Format) (textfile.Parser, error) {
	csv, err := record.NewCSV(s.row, format)
	if err != nil {
		return textfile.Parser{}, err
	}
	return csv.Parser(split)
}

func (s structs) json(split textfile.Split, format textfile.Format) (textfile.Parser, error) {
	return record.JSON(s.row, split, format)
}
