package algo

import (
	"reflect"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/internal/dataflow/op"
	"github.com/sluice/sluice/internal/dataflow/scheduler"
	"github.com/sluice/sluice/internal/format/textfile"
)

// Reader describes a format of text files whose parser is built on Sluice's own for quoting and numbers, as mllib's
// are. Code outside this module parses the rows of [engine.Context.TextLines] instead.
type Reader struct {
	// Name stands for the source in errors.
	Name string
	// Numbers lets it take [engine.DecimalComma] and [engine.DecimalPoint], and Table the other options of a table too.
	Numbers, Table bool
	// Dates lets it take [engine.DateLayout].
	Dates bool
	// Whole gives each file to one task, so that [engine.Partitions] does not apply.
	Whole bool
	// Parser is called by each task, and may look at the head of the split's file. It must be able to travel.
	Parser func(textfile.Split, textfile.Format) (textfile.Parser, error)
	// Check, if not nil, refuses a format when the data set is defined.
	Check func(textfile.Format) error
}

// Read returns the rows that the reader's parsers make of some files, which must be of type T. Paths, errors and
// [engine.SkipBadRows] are as for [engine.ReadCSV].
func Read[T any](sc *engine.Context, path string, options []engine.Option, r Reader) (rows engine.RDD[T]) {
	reader := op.Reader{Operator: r.Name, Row: reflect.TypeFor[T](), Whole: r.Whole, Parser: r.Parser, Check: r.Check}
	if r.Table {
		reader.Options = op.TableOptions
	} else if r.Numbers {
		reader.Options = op.NumberOptions
	}
	if r.Dates {
		reader.Options = append([]string{op.DateOption}, reader.Options...)
	}
	reader.Read((*scheduler.Runtime)(sc), path, op.Options(options)).Into(&rows)
	return rows
}

// Flag returns an option with no value for a reader of your own, which must take it out before it passes the others on.
// Every other reader refuses it by name.
func Flag(name string) engine.Option { return flag{Flag: op.Flag(name)} }

// flag is applied as its Flag is, and has from the deeper field only what makes it an engine.Option.
type flag struct {
	op.Flag
	readerOption
}

type readerOption struct{ engine.Option }
