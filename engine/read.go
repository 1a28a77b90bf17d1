package engine

import (
	"reflect"

	"github.com/sluice/sluice/internal/dataflow/op"
	"github.com/sluice/sluice/internal/dataflow/scheduler"
)

// ReadCSV reads tables whose fields are separated by commas, tabs, semicolons or the like into structs. Each field takes
// the column of its name, in any letter case and punctuation, or the one that its `csv:"name"` tag gives. Failing that,
// another format's tag serves, so a struct reads what any writer made of it. A field is a
// number, a bool, a string or a time.Time, or a pointer or an [Optional] of one if the value may be missing. A field that the
// file has no column for is filled from a key=value folder in its path.
//
// The path is as for [Context.TextFile]. A bad row fails the action that reads it, with its file, line and column.
// It takes [Separator], [Header], [NoHeader], [SkipLines], [Columns], [ColumnNumbers], [DecimalComma], [DecimalPoint],
// [DoubledQuotes], [BackslashQuotes], [NoQuotes], [DateLayout], [Lossless], [SkipBadRows] and [Partitions].
//
// Unexported and embedded fields are filled too, and `csv:"-"` leaves one out. An exact name comes first, so "id" is
// taken before "_id". With NoHeader or ColumnNumbers no title is looked for.
func ReadCSV[T any](sc *Context, path string, options ...Option) RDD[T] {
	return wrap[T](op.ReadCSV((*scheduler.Runtime)(sc), path, reflect.TypeFor[T](), op.Options(options)))
}

// ReadJSONLines reads one JSON value from each line, or the elements of a file that is one array, unless T is itself
// a list. Keys are matched as the columns of [ReadCSV] are, with the tag `json:"name"`, and fields may also be structs,
// slices and maps. It takes [DateLayout], [Lossless], [SkipBadRows] and [Partitions].
func ReadJSONLines[T any](sc *Context, path string, options ...Option) RDD[T] {
	return wrap[T](op.ReadJSONLines((*scheduler.Runtime)(sc), path, reflect.TypeFor[T](), op.Options(options)))
}

// ReadParquet reads Parquet files into structs, with a partition for each row group. Fields are as for [ReadJSONLines],
// with the tag `parquet:"name"`, and only their columns are read. Durations and times of day are time.Duration. A UUID
// is a string, and a decimal is a number or, with every digit, a string. It takes [DateLayout] and [SkipBadRows].
func ReadParquet[T any](sc *Context, path string, options ...Option) RDD[T] {
	return wrap[T](op.ReadParquet((*scheduler.Runtime)(sc), path, reflect.TypeFor[T](), op.Options(options)))
}

var (
	// Header says that a table has a header, though its names may not be those of the fields.
	Header Option = option{op.Header}
	// NoHeader says that the first line with any text is a row, whose columns are in the order of the fields.
	NoHeader Option = option{op.NoHeader}
	// DecimalComma says that 1,234 is a little over one, and that 1.234 is over a thousand.
	DecimalComma Option = option{op.DecimalComma}
	// DecimalPoint says that 1.234 is a little over one, and that 1,234 is over a thousand.
	DecimalPoint Option = option{op.DecimalPoint}
	// DoubledQuotes says that a quote inside a quoted field is written "", as most programs do.
	DoubledQuotes Option = option{op.DoubledQuotes}
	// BackslashQuotes says that it is written \", and a backslash \\, as Spark does by default.
	BackslashQuotes Option = option{op.BackslashQuotes}
	// NoQuotes says that quotes are plain text, as in many files with tabs.
	NoQuotes Option = option{op.NoQuotes}
	// Lossless is for a struct that was inferred from a sample. A row is bad if it has a value that no field takes, or
	// that its field would change: 01234 as a number, more digits than a float64 keeps, or a bool that is not true or false.
	Lossless Option = option{op.Lossless}
)

// Separator sets what stands between the fields of a table. A space stands for any run of spaces and tabs.
func Separator(separator string) Option { return option{op.Separator(separator)} }

// SkipLines passes over the first n lines of each file.
func SkipLines(n int) Option { return option{op.SkipLines(n)} }

// Columns names the column for each field of the row, in the order of the fields.
func Columns(names ...string) Option { return option{op.Columns(names)} }

// ColumnNumbers gives the column for each field of the row, counting from 1. Add [Header] if the table has one.
func ColumnNumbers(numbers ...int) Option { return option{op.ColumnNumbers(numbers)} }

// DateLayout sets the one spelling of times, as for time.Parse: "2/1/2006" puts the day first.
func DateLayout(layout string) Option { return option{op.DateLayout(layout)} }

// BadRows counts the rows that readers have skipped, each once however often it is read. The zero value is ready for use.
type BadRows op.BadRows

// Count returns how many rows have been skipped so far.
func (b *BadRows) Count() int64 { return (*op.BadRows)(b).Count() }

// Errors returns the faults of the first ten.
func (b *BadRows) Errors() []error { return (*op.BadRows)(b).Errors() }

// String gives the count and the first fault.
func (b *BadRows) String() string { return (*op.BadRows)(b).String() }

// SkipBadRows has a reader count each bad row and go on. A fault of a whole file still fails the action.
func SkipBadRows(into *BadRows) Option { return option{op.SkipBadRows((*op.BadRows)(into))} }
