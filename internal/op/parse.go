package op

import (
	"reflect"

	"github.com/sluice/sluice/internal/batch"
	"github.com/sluice/sluice/internal/lineage"
	"github.com/sluice/sluice/internal/scheduler"
	"github.com/sluice/sluice/internal/textfile"
)

// LineParser returns the row on a line, or false if the line rightly holds none.
type LineParser[T any] func(line string, offset int64) (row T, ok bool, err error)

// ParseText makes rows from the lines of some files. Each task makes a parser of its own for its split, and may look
// at the head of the file to do so.
func ParseText[T any](
	rt *scheduler.Runtime, operator, path string, newParser func(textfile.Split) (LineParser[T], error),
) *lineage.Node {
	d := root(rt, operator, reflect.TypeFor[T]())
	splits, err := textfile.Splits(path, 0)
	d.check(err)
	d.Partitions = max(1, len(splits))
	return d.finish(&lineage.Plan{Source: func(t *lineage.Task, _ []batch.Batch) lineage.Stream {
		parse, err := newParser(splits[t.Partition])
		t.Must(err)
		r, err := splits[t.Partition].Open()
		t.Must(err)
		t.Defer(r.Close)
		var rows []T
		return func() batch.Batch {
			rows = rows[:0]
			for more := true; more && len(rows) == 0; {
				t.Check()
				lines, err := r.Next()
				t.Must(err)
				rows, err = parseLines(rows, lines, parse)
				t.Must(err)
				more = len(lines) > 0
			}
			return batch.Of(rows)
		}
	}})
}

func parseLines[T any](rows []T, lines []textfile.Line, parse LineParser[T]) ([]T, error) {
	for _, line := range lines {
		row, ok, err := parse(line.Text, line.Offset)
		if err != nil {
			return nil, line.Errorf("%w", err)
		}
		if ok {
			rows = append(rows, row)
		}
	}
	return rows, nil
}
