package op

import (
	"bufio"
	"fmt"
	"reflect"
	"strings"

	"github.com/sluice/sluice/internal/dataflow/lineage"
	"github.com/sluice/sluice/internal/dataflow/scheduler"
	"github.com/sluice/sluice/internal/format/saved"
	"github.com/sluice/sluice/internal/output/progress"
	"github.com/sluice/sluice/internal/value"
	"github.com/sluice/sluice/internal/value/batch"
)

// Overwrite lets a save replace an earlier one.
const Overwrite Flag = "Overwrite"

func (d draft) overwrites(options []Option) bool {
	return d.settings(options, string(Overwrite)).flags[Overwrite]
}

// saveFolder calls write with a draft of the folder, and commits it if nothing fails.
func (d draft) saveFolder(path string, overwrite bool, write func(*saved.Draft) error) (err error) {
	defer progress.Begin(d.Operator).End(&err)
	if d.Err != nil {
		return d.Err
	}
	folder, err := saved.Begin(path, overwrite)
	if d.check(err); err != nil {
		return d.Err
	}
	defer folder.Close()
	if err := write(folder); err != nil {
		return err
	}
	d.check(folder.Commit())
	return d.Err
}

// parts is what the tasks of a save need.
type parts struct {
	desk   saved.Desk
	layout *saved.Layout // Nil for text.
}

func (p parts) create(t *lineage.Task) *saved.Attempt {
	file, err := p.desk.Create()
	t.Must(err)
	t.Defer(file.Close)
	return file
}

// SaveAsTextFile writes each row as a line.
func SaveAsTextFile(n *lineage.Node, path string, options []Option) error {
	d := derive("SaveAsTextFile", n.Type.Go, n)
	return d.saveFolder(path, d.overwrites(options), func(folder *saved.Draft) error {
		written, err := gather(n, scheduler.Job{Action: d.Operator}, parts{desk: folder.Desk()}.text)
		if err != nil {
			return err
		}
		d.check(folder.KeepAll(written, func(i int) string { return partName(i, len(written)) }))
		return d.Err
	})
}

func (p parts) text(t *lineage.Task) (func(batch.Batch) bool, func() saved.Written) {
	file := p.create(t)
	w := &lineWriter{task: t, out: bufio.NewWriterSize(file, 64<<10)}
	return w.add, func() saved.Written {
		t.Must(w.out.Flush())
		written, err := file.Finish()
		t.Must(err)
		return written
	}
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
	for _, row := range value.Lend(rows.Clone()).Value().Seq2() { // A String method may write.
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
	if d.check(err); err == nil {
		d.check(layout.Lasting())
	}
	return d.saveFolder(path, d.overwrites(options), func(folder *saved.Draft) error {
		written, err := gather(n, scheduler.Job{Action: d.Operator}, parts{folder.Desk(), layout}.rows)
		if err != nil {
			return err
		}
		d.check(folder.KeepParts(layout, written))
		return d.Err
	})
}

func (p parts) rows(t *lineage.Task) (func(batch.Batch) bool, func() saved.WrittenPart) {
	file := p.create(t)
	w := saved.NewWriter(file, p.layout)
	return func(rows batch.Batch) bool { t.Must(w.Append(rows)); return true }, func() saved.WrittenPart {
		part, err := w.Finish()
		t.Must(err)
		written, err := file.Finish()
		t.Must(err)
		return saved.WrittenPart{File: written, Part: part}
	}
}

// Load makes the data set that Save wrote.
func Load(rt *scheduler.Runtime, path string, row reflect.Type) *lineage.Node {
	d := root(rt, "Load", row)
	d.Partitions = 1
	var folder *saved.Folder
	layout, err := saved.LayoutOf(row)
	if err == nil {
		folder, err = saved.Open(path, layout)
	}
	if d.check(err); err == nil {
		d.Partitions = folder.Partitions()
	}
	return d.reads(rt, loaded{folder}.open)
}

type loaded struct{ folder *saved.Folder }

func (l loaded) open(t *lineage.Task) lineage.Stream {
	r, err := l.folder.Read(t.Partition)
	t.Must(err)
	t.Defer(r.Close)
	return func() batch.Batch {
		rows, err := r.Next()
		if t.Must(err); rows.Len == 0 {
			r.Close() // One task may read many partitions.
		}
		return rows
	}
}
