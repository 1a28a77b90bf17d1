package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"

	"github.com/sluice/sluice/internal/output/capture"
	"github.com/sluice/sluice/internal/output/mime"
)

// Cell is a piece of source and the places where its output goes. Only Code is needed.
type Cell struct {
	Code string
	// Number names the cell in messages. Zero leaves it unnumbered.
	Number int
	// ID is the same each time one cell of a notebook runs, so that other Code under it is an edit. Without one,
	// declaring a function, type or constant again is an edit.
	ID string
	// Deleted has the IDs of the cells that have left the notebook since the last one ran.
	Deleted []string

	// Stdout and Stderr receive what is printed on os.Stdout and os.Stderr while the cell runs. Those files are the
	// whole process's, so cells that set either writer take turns, even in different sessions. Nil leaves the text
	// where it was going.
	Stdout, Stderr io.Writer
	// Show receives what the cell displays while it runs. It may be called from any goroutine, even after the cell
	// has ended. If it is nil, the text form of everything but progress is printed on os.Stdout.
	Show func(Display)
	// Late is told of a goroutine that fails after the cell has ended. The failure is printed on os.Stderr in any case.
	Late func(*Error)

	// Input asks the user for a line of os.Stdin, without its end, and returns once ctx is cancelled. After an error
	// the cell finds the end of the file. From the first cell that has an Input until Close, the session stands in for
	// os.Stdin, and a cell without one has no input.
	Input func(ctx context.Context) (string, error)
	// Replace puts code in the user's editor in place of the cell, for %load. If it is nil, %load runs the code.
	Replace func(code string)
}

// Display is one value in every form that it can take.
type Display struct {
	// Data maps a media type, such as "text/html" or "image/png", to its raw content. "text/plain" is always present.
	Data map[string][]byte
	// Width and Height are the size at which to show an image, in CSS pixels, or zero for its own size.
	Width, Height int
	// Fit, if it is set, lays the text form out again for a terminal of some width.
	Fit func(width int) string `json:"-"`
	// ID names a display that can change. It is unique across processes.
	ID string
	// Update replaces what was shown under ID, and adds nothing.
	Update bool
	// Progress is set on each state of a running job, for a front end that draws its own bar.
	Progress *struct {
		// Title names the work, and Detail is one line on how it is going.
		Title, Detail string
		// Fraction is the share done, from 0 to 1.
		Fraction float64
		// Done marks the last state, whose text is the one line to keep.
		Done bool
	}
}

// String returns the text form, or "" for the nil result of a cell that has no value.
func (d *Display) String() string {
	if d == nil {
		return ""
	}
	return string(d.Data[mime.Text])
}

func (c *Cell) show(b mime.Bundle) {
	if d := Display(b); c.Show != nil {
		c.Show(d)
	} else if d.Progress == nil {
		fmt.Println(strings.TrimSuffix(d.String(), "\n"))
	}
}

// redirecting is held while os.Stdout and os.Stderr lead to a cell's writers.
var redirecting sync.Mutex

// redirect sends what is printed to the cell's writers, until restore returns the first failure to write.
func (c *Cell) redirect() (restore func() error, err error) {
	if c.Stdout == nil && c.Stderr == nil {
		return func() error { return nil }, nil
	}
	redirecting.Lock()
	writers := map[string]io.Writer{
		capture.Stdout: cmp.Or[io.Writer](c.Stdout, os.Stdout), capture.Stderr: cmp.Or[io.Writer](c.Stderr, os.Stderr),
	}
	var lost error
	captured, err := capture.Start(func(stream, text string) {
		if _, err := io.WriteString(writers[stream], text); lost == nil {
			lost = err
		}
	})
	if err != nil {
		redirecting.Unlock()
		return nil, err
	}
	if show := c.Show; show != nil {
		c.Show = func(d Display) {
			captured.Flush()
			show(d)
		}
	}
	return func() error {
		defer redirecting.Unlock()
		err := captured.Close()
		return errors.Join(lost, err)
	}, nil
}
