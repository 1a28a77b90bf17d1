package op

import (
	"fmt"
	"reflect"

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
	if r.Whole {
		s.partitions = 1
	}
	table := textfile.NewTable(d.splits(path, s.partitions))
	return d.reads(rt, parsedSource{table, d.Type, r.Parser, s.format, skipping{s.badRows, d.ID}}.open)
}

// parsedSource is what the tasks of a Reader need.
type parsedSource struct {
	table    *textfile.Table
	row      *batch.Type
	parser   func(textfile.Split, textfile.Format) (textfile.Parser, error)
	format   textfile.Format
	skipping skipping
}

func (s parsedSource) open(t *lineage.Task) lineage.Stream {
	p := parsing{task: t, split: s.table.Split(t.Partition), out: s.row.Buffer(), skipper: s.skipping.begin(t)}
	var err error
	p.parser, err = s.parser(p.split, s.format)
	t.Must(err)
	if p.parser.Dialect != nil {
		p.records, err = s.table.Open(t.Partition, *p.parser.Dialect, t.Check)
	} else {
		p.records, err = p.split.Open()
	}
	t.Must(err)
	t.Defer(p.records.Close)
	return p.next
}

// parsing is one task's pass over a split.
type parsing struct {
	task    *lineage.Task
	split   textfile.Split
	parser  textfile.Parser
	records interface {
		Next() ([]textfile.Line, error)
		Close()
	}
	skipper *skipper
	out     *batch.Buffer
	ended   bool
}

func (p *parsing) next() batch.Batch {
	n := 0
	for n == 0 && !p.ended {
		p.task.Check()
		records, err := p.records.Next()
		p.task.Must(err)
		rows := p.out.Resize(len(records) + 1)
		for i := range records {
			if record := &records[i]; record.Offset < p.parser.Start {
				continue
			} else if ok, err := p.parser.Row(record.Text, rows.At(n)); err != nil {
				p.task.Must(p.skipper.skip(record.Errorf("%w", err)))
			} else if ok {
				n++
			}
		}
		if p.ended = len(records) == 0; p.ended && p.parser.End != nil {
			if ok, err := p.parser.End(rows.At(n)); err != nil {
				p.task.Must(fmt.Errorf("%s: %w", p.split.Path, err))
			} else if ok {
				n++
			}
		}
	}
	return p.out.Slice(0, n)
}

// ReadCSV makes structs from tables of separated fields.
func ReadCSV(rt *scheduler.Runtime, path string, row reflect.Type, options []Option) *lineage.Node {
	return Reader{
		Operator: "ReadCSV", Row: row, Options: append([]string{dateOption}, TableOptions...), Parser: structs{row}.csv,
		Check: func(format textfile.Format) error { _, err := record.NewCSV(row, format); return err },
	}.Read(rt, path, options)
}

// ReadJSONLines makes a row from the JSON value on each line.
func ReadJSONLines(rt *scheduler.Runtime, path string, row reflect.Type, options []Option) *lineage.Node {
	return Reader{Operator: "ReadJSONLines", Row: row, Options: []string{dateOption}, Parser: structs{row}.json}.Read(rt, path, options)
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

func (s structs) json(_ textfile.Split, format textfile.Format) (textfile.Parser, error) {
	return textfile.Parser{Row: record.NewTree(s.row, "json", format).JSON}, nil
}
