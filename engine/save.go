package engine

import (
	"reflect"

	"github.com/sluice/sluice/internal/dataflow/op"
	"github.com/sluice/sluice/internal/dataflow/scheduler"
)

// Overwrite lets a save replace a file, or a folder that holds a saved data set and nothing else.
var Overwrite SaveOption = option{op.Overwrite}

// SaveAsTextFile writes a folder with a file for each partition and a line for each row, as fmt.Sprint prints it.
// A row with a line break is an error. The folder appears whole or not at all. If the path is taken, the error matches
// fs.ErrExist. It takes [Overwrite].
func (r RDD[T]) SaveAsTextFile(dir string, options ...SaveOption) error {
	return op.SaveAsTextFile(node(r), dir, op.Options(options))
}

// Save writes a folder that [Load] reads. Rows may hold anything but interfaces, functions, channels and cycles.
// It treats the folder as [RDD.SaveAsTextFile] does, and takes [Overwrite].
//
// Unexported fields are saved, and so are library types that encode themselves, such as big.Int. A time keeps its offset
// but not its zone's name, and two pointers to one value load as two values. A row may have 2 GB.
func (r RDD[T]) Save(dir string, options ...SaveOption) error {
	return op.Save(node(r), dir, op.Options(options))
}

// Load returns the rows that [RDD.Save] wrote, in the same partitions. T must have the structure of the saved type:
// the same fields in the same order, whatever the types are called.
func Load[T any](sc *Context, dir string) RDD[T] {
	return wrap[T](op.Load((*scheduler.Runtime)(sc), dir, reflect.TypeFor[T]()))
}
