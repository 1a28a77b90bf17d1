package engine

import (
	"reflect"

	"github.com/sluice/sluice/internal/dataflow/op"
	"github.com/sluice/sluice/internal/dataflow/scheduler"
)

// Parallelize makes a data set from a copy of the slice and of all that its rows point to, split into consecutive
// runs. It takes [Partitions].
func Parallelize[T any](sc *Context, rows []T, options ...PartitionsOption) RDD[T] {
	return wrap[T](op.Parallelize((*scheduler.Runtime)(sc), rows, op.Options(options)))
}

// EmptyRDD returns a data set with no rows and no partitions, such as the start of a series of unions.
func EmptyRDD[T any](sc *Context) RDD[T] {
	return wrap[T](op.Empty((*scheduler.Runtime)(sc), reflect.TypeFor[T]()))
}

// Step sets the distance between the integers of [Context.Range]. A negative one counts down. The default is 1.
func Step(n int) RangeOption { return option{op.Step(n)} }

// Range returns the integers from start up to but not including end. It takes [Partitions] and [Step].
func (sc *Context) Range(start, end int, options ...RangeOption) RDD[int] {
	return wrap[int](op.Range((*scheduler.Runtime)(sc), start, end, op.Options(options)))
}

// TextFile returns the lines of a file, of the files in a folder and its key=value folders, or of those that match a
// pattern, in name order. In a pattern, ** stands for any number of folders. Names that start with "." or "_" are left
// out. Lines end at LF, CRLF or CR, and hold at most 256 MB.
//
// Files compressed with gzip, zstd, bzip2, deflate, or framed lz4 or snappy are read whole, and other binary files are
// refused. Large plain files are split and many small ones packed, into about [Partitions] partitions.
func (sc *Context) TextFile(path string, options ...PartitionsOption) RDD[string] {
	return wrap[string](op.TextFile((*scheduler.Runtime)(sc), path, op.Options(options)))
}

// WholeTextFiles pairs the path of each file with all its text, which may be up to 256 MB. It finds and unpacks files as
// [Context.TextFile] does, and also reads those in subfolders at any depth, but follows no link to a folder. Small
// files share a partition; it takes [Partitions].
func (sc *Context) WholeTextFiles(path string, options ...PartitionsOption) RDD[Pair[string, string]] {
	return wrap[Pair[string, string]](op.WholeTextFiles((*scheduler.Runtime)(sc), path, op.Options(options)))
}

// TextLines is [Context.TextFile] for parsers that must say where a bad line is.
func (sc *Context) TextLines(path string, options ...PartitionsOption) RDD[Line] {
	return wrap[Line](op.TextLines((*scheduler.Runtime)(sc), path, reflect.TypeFor[Line](), op.Options(options)))
}
