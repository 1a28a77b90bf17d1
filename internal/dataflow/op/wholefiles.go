package op

import (
	"reflect"

	"github.com/sluice/sluice/internal/dataflow/lineage"
	"github.com/sluice/sluice/internal/dataflow/scheduler"
	"github.com/sluice/sluice/internal/format/textfile"
	"github.com/sluice/sluice/internal/value/batch"
)

type wholeFile = struct{ Key, Value string }

// WholeTextFiles makes a pair of the path and the text of each of some files.
func WholeTextFiles(rt *scheduler.Runtime, path string, options []Option) *lineage.Node {
	d := root(rt, "WholeTextFiles", reflect.TypeFor[wholeFile]())
	table := textfile.NewTable(d.watch(textfile.WholeFiles(path)), d.settings(options, partitionsOption).partitions)
	d.Partitions = max(1, table.Partitions())
	return d.reads(rt, lineSource{table, d.Type}.wholeFiles)
}

func (s lineSource) wholeFiles(t *lineage.Task) lineage.Stream {
	const batchBytes = 1 << 20
	files := s.table.Files(t.Partition)
	return func() batch.Batch {
		var rows []wholeFile
		for size := 0; len(files) > 0 && size < batchBytes && len(rows) < batch.Rows; files = files[1:] {
			t.Check()
			text, err := files[0].Text(t.Check)
			t.Must(err)
			rows, size = append(rows, wholeFile{files[0].Path, text}), size+len(text)
		}
		return batch.Of(rows)
	}
}
