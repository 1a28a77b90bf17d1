package engine

import (
	"reflect"

	"github.com/sluice/sluice/internal/dataflow/op"
	"github.com/sluice/sluice/internal/dataflow/scheduler"
	"github.com/sluice/sluice/internal/format/textfile"
)

// Parallelize makes a data set from a copy of the slice and of all that its rows point to, split into consecutive
// runs. It takes [Partitions].
func Parallelize[T any](sc *Context, rows []T, options ...Option) RDD[T] {
	return wrap[T](op.Parallelize((*scheduler.Runtime)(sc), rows, options))
}

// EmptyRDD returns a data set with no rows and no partitions, such as the start of a series of unions.
func EmptyRDD[T any](sc *Context) RDD[T] {
	return wrap[T](op.Empty((*scheduler.Runtime)(sc), reflect.TypeFor[T]()))
}

// Step sets the distance between the integers of [Context.Range]. A negative one counts down. The default is 1.
func Step(n int) Option { return op.Step(n) }

// Range returns the integers from start up to but not including end. It takes [Partitions] and [Step].
func (sc *Context) Range(start, end int, options ...Option) RDD[int] {
	return wrap[int](op.Range((*scheduler.Runtime)(sc), start, end, options))
}

// TextFile returns the lines of a file, of the files in a folder, or of those that match a pattern, in name order.
// A folder's files whose names start with "." or "_" are left out. Lines end at LF, CRLF or CR, and hold at most
// 256 MB. Files compressed with gzip or zstd are read whole; plain ones are split, into about [Partitions] pieces
// in all.
func (sc *Context) TextFile(path string, options ...Option) RDD[string] {
	return wrap[string](op.TextFile((*scheduler.Runtime)(sc), path, options))
}

// Line is a line of text with its origin: Text, File, and the Offset in bytes at which it starts.
// Its Errorf method makes an error that names the file and the line number.
type Line = textfile.Line

// TextLines is [Context.TextFile] for parsers that must say where a bad line is.
func (sc *Context) TextLines(path string, options ...Option) RDD[Line] {
	return wrap[Line](op.TextLines((*scheduler.Runtime)(sc), path, options))
}
