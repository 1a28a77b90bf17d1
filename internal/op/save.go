package op

import (
	"bufio"
	"fmt"
	"os"
	"reflect"
	"strconv"
	"strings"

	"github.com/sluice/sluice/internal/batch"
	"github.com/sluice/sluice/internal/lineage"
	"github.com/sluice/sluice/internal/saved"
	"github.com/sluice/sluice/internal/scheduler"
)

// Overwrite lets a save replace an earlier one.
const Overwrite Flag = "Overwrite"

// saving is a save in progress. Its draft collects the first error.
type saving struct {
	draft
	input  *lineage.Node
	folder *saved.Draft
}

// save calls write with a draft of the folder, and commits it if nothing fails.
func (d draft) save(n *lineage.Node, path string, options []Option, write func(saving) error) error {
	overwrite := d.settings(options, string(Overwrite)).flags[Overwrite]
	if d.Err != nil {
		return d.Err
	}
	folder, err := saved.Begin(path, overwrite)
	if d.check(err); err != nil {
		return d.Err
	}
	defer folder.Close()
	if err := write(saving{d, n, folder}); err != nil {
		return err
	}
	d.check(folder.Commit())
	return d.Err
}

// run gives each task a new file.
func (s saving) run(open func(*lineage.Task, *os.File) lineage.Sink) error {
	return scheduler.Run(s.input, scheduler.Job{Action: s.Operator, Open: func(t *lineage.Task) lineage.Sink {
		file, err := s.folder.Create()
		t.Must(err)
		return open(t, file)
	}})
}

// SaveAsTextFile writes each row as a line.
func SaveAsTextFile(n *lineage.Node, path string, options []Option) error {
	digits := max(5, len(strconv.Itoa(n.Partitions-1))) // Names must sort as numbers do.
	return derive("SaveAsTextFile", n.Type.Go, n).save(n, path, options, func(s saving) error {
		return s.run(func(t *lineage.Task, file *os.File) lineage.Sink {
			w := &lineWriter{task: t, out: bufio.NewWriterSize(file, 64<<10)}
			return lineage.Sink{Add: w.add, Close: func() {
				t.Must(w.out.Flush())
				t.Must(s.folder.Keep(file, fmt.Sprintf("part-%0*d", digits, t.Partition), func() {}))
			}}
		})
	})
}

type lineWriter struct {
	task  *lineage.Task
	out   *bufio.Writer
	begun bool
}

func (w *lineWriter) add(rows batch.Batch) bool {
	if rows.Type.Go == reflect.TypeFor[string]() {
		for _, line := range batch.View[string](rows) {
			w.write(line)
		}
		return true
	}
	for _, row := range rows.Value().Seq2() {
		w.write(fmt.Sprint(row.Interface()))
	}
	return true
}

func (w *lineWriter) write(line string) {
	if strings.Contains(line, "\n") || strings.Contains(line, "\r") {
		w.task.Must(fmt.Errorf("the row %.120q holds a line break, so it would be read back as several; "+
			"quote it with strconv.Quote, or use Save", line))
	}
	if !w.begun && strings.HasPrefix(line, "\uFEFF") {
		line = "\uFEFF" + line // A reader drops one at the start of a file.
	}
	w.begun = true
	_, _ = w.out.WriteString(line) // An error stays for the next write.
	w.task.Must(w.out.WriteByte('\n'))
}

// Save writes the rows in the format that Load reads.
func Save(n *lineage.Node, path string, options []Option) error {
	d := derive("Save", n.Type.Go, n)
	layout, err := saved.LayoutOf(n.Type.Go)
	d.check(err)
	return d.save(n, path, options, func(s saving) error {
		parts := make([]saved.Part, n.Partitions)
		err := s.run(func(t *lineage.Task, file *os.File) lineage.Sink {
			w := saved.NewWriter(file, layout)
			return lineage.Sink{Add: func(rows batch.Batch) bool { t.Must(w.Append(rows)); return true }, Close: func() {
				part, err := w.Finish()
				t.Must(err)
				t.Check()
				t.Must(s.folder.Keep(file, saved.PartName(t.Partition), func() { parts[t.Partition] = part }))
			}}
		})
		if err != nil {
			return err
		}
		d.check(s.folder.Describe(layout, parts))
		return d.Err
	})
}

// Load makes the data set that Save wrote.
func Load(rt *scheduler.Runtime, path string, row reflect.Type, options []Option) *lineage.Node {
	d := root(rt, "Load", row)
	d.settings(options)
	d.Partitions = 1
	var folder *saved.Folder
	layout, err := saved.LayoutOf(row)
	if err == nil {
		folder, err = saved.Open(path, layout)
	}
	if d.check(err); err == nil {
		d.Partitions = folder.Partitions()
	}
	return d.finish(&lineage.Plan{Source: func(t *lineage.Task, _ []batch.Batch) lineage.Stream {
		r, err := folder.Read(t.Partition)
		t.Must(err)
		t.Defer(r.Close)
		return func() batch.Batch {
			rows, err := r.Next()
			if t.Must(err); rows.Len == 0 {
				r.Close() // One task may read many partitions.
			}
			return rows
		}
	}})
}
