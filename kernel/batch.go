package kernel

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"

	"github.com/sluice/sluice/internal/output/capture"
	"github.com/sluice/sluice/internal/output/mime"
	"github.com/sluice/sluice/kernel/internal/notebook"
	"github.com/sluice/sluice/kernel/internal/wire"
	"github.com/sluice/sluice/session"
)

// Batch is a file to run without Jupyter.
type Batch struct {
	// File is an .ipynb notebook, or a .go script whose cells are split by "// %%" lines.
	File string
	// Output, if set, is the .ipynb or .html file that receives the cells and their outputs. If it is File itself,
	// the cells that do not run keep the outputs that they had.
	Output string
	// Parameters are settings of the form name=value.
	Parameters []string
}

// RunFile runs cells in order until one fails or ctx is cancelled, and saves the outputs so far in any case. Cells'
// output goes to standard output, and their errors and progress to standard error. A notebook runs in its own folder, which
// becomes the process's working directory.
func RunFile(ctx context.Context, batch Batch, config session.Config) error {
	nb, err := notebook.Read(batch.File)
	if err != nil {
		return err
	}
	for _, warning := range nb.Warnings {
		fmt.Fprintf(os.Stderr, "warning: %s: %s\n", batch.File, warning)
	}
	var target *notebook.Target
	if batch.Output != "" {
		if target, err = notebook.NewTarget(batch.Output); err != nil {
			return err
		}
		nb.InPlace = target.Is(batch.File)
	}
	if err := nb.SetParameters(batch.Parameters); err != nil {
		return err
	}
	if !notebook.IsScript(batch.File) {
		if err := os.Chdir(filepath.Dir(batch.File)); err != nil {
			return err
		}
	}

	r := &runner{record: newRecorder(os.Stdout, os.Stderr, target != nil)}
	if r.capture, err = capture.Start(r.record.print); err != nil {
		return err
	}
	if r.session, err = session.New(config); err != nil {
		return errors.Join(err, r.capture.Close())
	}
	if err = r.runAll(ctx, nb); err != nil {
		err = fmt.Errorf("%s: %w", batch.File, err)
	}
	r.capture.Flush()
	err = errors.Join(err, r.record.finish())
	if target != nil {
		err = errors.Join(err, target.Save(nb))
	}
	return errors.Join(err, r.session.Close(), r.capture.Close())
}

// raisesTag marks a cell whose failure is expected.
const raisesTag = "raises-exception"

type runner struct {
	session *session.Session
	capture *capture.Capture
	record  *recorder
	// late is the first cell that left behind a goroutine which then failed.
	late atomic.Pointer[notebook.Cell]
}

func (r *runner) runAll(ctx context.Context, nb *notebook.Notebook) error {
	count := 0
	for _, cell := range nb.Cells {
		if !cell.Runs() {
			continue
		}
		if ctx.Err() != nil {
			return errors.New("interrupted")
		}
		count++
		cell.Count = count
		ok := r.run(ctx, cell) || cell.HasTag(raisesTag) && ctx.Err() == nil
		if late := r.late.Load(); late != nil {
			return fmt.Errorf("stopped after cell %d, because a goroutine of cell %d has failed", count, late.Count)
		}
		if ok {
			continue
		}
		if cell.Line > 0 {
			return fmt.Errorf("stopped at cell %d, which starts on line %d", count, cell.Line)
		}
		return fmt.Errorf("stopped at cell %d", count)
	}
	return nil
}

// run reports whether the cell succeeded.
func (r *runner) run(ctx context.Context, cell *notebook.Cell) bool {
	r.record.begin(cell)
	result, err := r.session.Run(ctx, session.Cell{
		Code: cell.Source, Number: cell.Count, ID: cell.ID,
		Show: func(d session.Display) {
			r.capture.Flush()
			r.record.show(cell, mime.Bundle(d))
		},
		Late: func(*session.Error) {
			if !cell.HasTag(raisesTag) {
				r.late.CompareAndSwap(nil, cell)
			}
		},
	})
	r.capture.Flush()
	r.record.printUpdates()
	switch {
	case err != nil:
		e := failure(err)
		r.record.add(cell, *e, capture.Stderr, strings.Join(e.Traceback, "\n"))
	case result != nil:
		output := wire.ExecuteResult{Count: cell.Count, Display: wire.NewDisplay(mime.Bundle(*result))}
		r.record.add(cell, output, capture.Stdout, r.record.fitted(mime.Bundle(*result)))
	}
	return err == nil
}
