package op

import (
	"fmt"
	"reflect"

	"github.com/sluice/sluice/internal/batch"
	"github.com/sluice/sluice/internal/lineage"
	"github.com/sluice/sluice/internal/record"
	"github.com/sluice/sluice/internal/scheduler"
	"github.com/sluice/sluice/internal/textfile"
)

// Reader describes a source that parses text files.
type Reader struct {
	Operator string
	Row      reflect.Type
	// Options are those that apply besides SkipBadRows and, unless Whole, Partitions.
	Options []string
	// Whole gives each file to one task.
	Whole bool
	// Parser is called by each task, and may look at the head of the split's file.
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
	splits := d.splits(path, s.partitions)
	table := textfile.NewTable(splits)
	return d.finish(&lineage.Plan{Source: func(t *lineage.Task, _ []batch.Batch) lineage.Stream {
		p := parsing{task: t, split: splits[t.Partition], out: d.Type.Buffer(), skipper: s.badRows.begin(d.ID, t)}
		var err error
		p.parser, err = r.Parser(p.split, s.format)
		t.Must(err)
		if p.parser.Dialect != nil {
			p.records, err = table.Open(t.Partition, *p.parser.Dialect, t.Check)
		} else {
			p.records, err = p.split.Open()
		}
		t.Must(err)
		t.Defer(p.records.Close)
		return p.next
	}})
}

// splits cuts the files that a source reads, and has each job check that they are unchanged.
func (d draft) splits(path string, n int) []textfile.Split {
	splits, err := textfile.Splits(path, n)
	d.check(err)
	d.Partitions = max(1, len(splits))
	d.Inputs = []*lineage.Input{{Source: d.ID, Changed: func() error { return textfile.Changed(splits) }}}
	return splits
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
	var csv *record.CSV
	return Reader{
		Operator: "ReadCSV", Row: row, Options: append([]string{dateOption}, TableOptions...),
		Check:  func(format textfile.Format) (err error) { csv, err = record.NewCSV(row, format); return err },
		Parser: func(split textfile.Split, _ textfile.Format) (textfile.Parser, error) { return csv.Parser(split) },
	}.Read(rt, path, options)
}

// ReadJSONLines makes a row from the JSON value on each line.
func ReadJSONLines(rt *scheduler.Runtime, path string, row reflect.Type, options []Option) *lineage.Node {
	return Reader{
		Operator: "ReadJSONLines", Row: row, Options: []string{dateOption},
		Parser: func(_ textfile.Split, format textfile.Format) (textfile.Parser, error) {
			return textfile.Parser{Row: record.NewTree(row, "json", format).JSON}, nil
		},
	}.Read(rt, path, options)
}
