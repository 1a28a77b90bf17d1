package op

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/dataflow/lineage"
	"github.com/sluice/sluice/internal/dataflow/scheduler"
	"github.com/sluice/sluice/internal/format/saved"
	"github.com/sluice/sluice/internal/output/progress"
	"github.com/sluice/sluice/internal/value/batch"
)

// tableFormat is a kind of file that tasks can write alone, or in pieces for the driver to join. It travels.
type tableFormat interface {
	// encoder starts a piece. It returns what takes rows, and what then ends the piece and describes it for a joiner.
	encoder(row reflect.Type, to io.Writer) (add func(batch.Batch) error, end func() (any, error), _ error)
	// joiner starts a file.
	joiner(row reflect.Type, to io.Writer) (joiner, error)
	// part is like encoder, for a whole file.
	part(row reflect.Type, to io.Writer) (add func(batch.Batch) error, end func() (any, error), _ error)
}

type joiner interface {
	add(content io.Reader, description any) error
	Close() error
}

// destination is what a path asks of a writer.
type destination struct {
	path string
	// extension is that of the format, and packing is ".gz", ".zst" or "". Both are in lower case.
	extension, packing string
	oneFile            bool
}

// destinationOf is given a format's extensions, the usual one first.
func destinationOf(path string, extensions ...string) destination {
	to, name := destination{path: path, extension: extensions[0]}, strings.ToLower(path)
	if last := filepath.Ext(name); last == ".gz" || last == ".zst" {
		to.packing, to.oneFile, name = last, true, strings.TrimSuffix(name, last)
	}
	if slices.Contains(extensions, filepath.Ext(name)) {
		to.extension, to.oneFile = filepath.Ext(name), true
	}
	return to
}

// tableWriter is what the tasks of a writer need.
type tableWriter struct {
	format  tableFormat
	row     reflect.Type
	desk    saved.Desk
	oneFile bool
}

// piece is what a task has written.
type piece struct {
	file        saved.Written
	rows        int64
	description any
}

func (w tableWriter) start(t *lineage.Task) (func(batch.Batch) bool, func() piece) {
	file, begin, p := parts{desk: w.desk}.create(t), w.format.part, piece{}
	if w.oneFile {
		begin = w.format.encoder
	}
	add, end, err := begin(w.row, file)
	t.Must(err)
	return func(rows batch.Batch) bool {
			p.rows += int64(rows.Len)
			t.Must(add(rows))
			return true
		}, func() piece {
			p.description, err = end()
			t.Must(err)
			p.file, err = file.Finish()
			t.Must(err)
			return p
		}
}

// writeTable writes the rows of n whole or not at all.
func (d draft) writeTable(n *lineage.Node, to destination, overwrite bool, format tableFormat) (err error) {
	defer progress.Begin(d.Operator).End(&err)
	if _, _, err := format.encoder(n.Type.Go, io.Discard); d.Err != nil || err != nil {
		return d.fault(err)
	}
	// Rows only stream through, so the heap would stay small enough for the collector to run without pause. This is
	// never touched, and lets it rest.
	defer runtime.KeepAlive(make([]byte, min(n.Partitions, 16)*(3<<20)))
	w := tableWriter{format: format, row: n.Type.Go, oneFile: to.oneFile}
	if to.oneFile {
		return d.writeFile(n, to.path, overwrite, w)
	}
	return d.writeFolder(n, to, overwrite, w)
}

// fault is check for an action, which returns the first.
func (d draft) fault(err error) error {
	d.check(err)
	return d.Err
}

func (d draft) writeFile(n *lineage.Node, path string, overwrite bool, w tableWriter) error {
	file, err := saved.BeginFile(path, overwrite)
	if err != nil {
		return d.fault(err)
	}
	defer file.Discard()
	pieces, err := file.Pieces()
	if err != nil {
		return d.fault(err)
	}
	defer pieces.Close()
	w.desk = pieces.Desk
	ctx, cancel := context.WithCancel(scheduler.ContextOf(n))
	defer cancel()
	j, err := w.format.joiner(w.row, interruptible{ctx, file.Writer})
	if err != nil {
		return d.fault(err)
	}
	// Pieces are joined, and sent to the disk, while later ones are being made.
	arrivals, joined := make([]chan piece, n.Partitions), make(chan error, 1)
	for i := range arrivals {
		arrivals[i] = make(chan piece, 1)
	}
	go func() { joined <- joinPieces(ctx, arrivals, pieces, j) }()
	err = deliver(n, scheduler.Job{Action: d.Operator, Gather: w.start}, w.start, func(partition int, p piece) {
		select {
		case arrivals[partition] <- p:
		default: // The task was repeated.
		}
	})
	if err != nil {
		cancel()
		<-joined
		return err
	} else if d.fault(<-joined) != nil {
		return d.Err
	}
	return d.fault(file.Commit())
}

func joinPieces(ctx context.Context, arrivals []chan piece, pieces *saved.Pieces, j joiner) (err error) {
	for i := 0; i < len(arrivals) && err == nil; i++ {
		select {
		case p := <-arrivals[i]:
			err = pieces.Take(p.file, func(content io.Reader) error { return j.add(content, p.description) })
		case <-ctx.Done():
			err = ctx.Err()
		}
	}
	return cmp.Or(err, j.Close())
}

// interruptible stops the joining of a large file.
type interruptible struct {
	ctx context.Context
	to  io.Writer
}

func (w interruptible) Write(p []byte) (int, error) {
	if err := w.ctx.Err(); err != nil {
		return 0, err
	}
	return w.to.Write(p)
}

// ReadFrom lets the operating system copy between files, a few megabytes at a time.
func (w interruptible) ReadFrom(from io.Reader) (total int64, err error) {
	for err == nil {
		var n int64
		n, err = io.CopyN(w.to, from, 16<<20)
		total, err = total+n, cmp.Or(w.ctx.Err(), err)
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return total, err
}

// writeFolder leaves out the parts that have no rows, unless that is all: one then gives the columns.
func (d draft) writeFolder(n *lineage.Node, to destination, overwrite bool, w tableWriter) error {
	return d.saveFolder(to.path, overwrite, func(folder *saved.Draft) error {
		w.desk = folder.Desk()
		written, err := gather(n, scheduler.Job{Action: d.Operator}, w.start)
		if err != nil {
			return err
		}
		var kept []saved.Written
		for _, p := range written {
			if p.rows > 0 {
				kept = append(kept, p.file)
			}
		}
		if len(kept) > 0 {
			return d.fault(folder.KeepAll(kept, func(i int) string { return partName(i, len(kept)) + to.extension }))
		}
		var empty strings.Builder
		j, err := w.format.joiner(w.row, &empty)
		if d.fault(err) != nil || d.fault(j.Close()) != nil {
			return d.Err
		}
		return d.fault(folder.Write(partName(0, 1)+to.extension, []byte(empty.String())))
	})
}

// partName has enough digits for names to sort as numbers do.
func partName(i, n int) string { return fmt.Sprintf("part-%0*d", max(5, len(fmt.Sprint(n-1))), i) }
