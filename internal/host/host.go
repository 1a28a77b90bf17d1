// Package host is how the libraries learn about the cell that is calling them, without importing the session.
package host

import (
	"context"

	"github.com/sluice/sluice/internal/goruntime"
	"github.com/sluice/sluice/internal/output/mime"
)

// Cell is the cell on whose behalf a goroutine runs.
type Cell interface {
	// Position returns the innermost line of a cell on the goroutine's stack, such as "cell 3" and 2.
	Position() (name string, line int)
	// Context is cancelled when the cell is interrupted.
	Context() context.Context
	// Show displays a bundle under the cell.
	Show(mime.Bundle)
	// Fail fails the cell at its current line, and ends the calling goroutine.
	Fail(error)
	// Trace returns the lines of cells that a panic passed through, innermost first. It is for the deferred function
	// that recovers.
	Trace() []string
	// Halted says why the calling goroutine has been ended, or returns nil. It is for a worker, which has no cell to
	// fail, and is called like Trace.
	Halted() error
}

// Current returns the calling goroutine's cell, or nil in a compiled program.
func Current() Cell {
	cell, _ := goruntime.Local().(Cell)
	return cell
}

// Enter makes the calling goroutine, and those that it starts from now on, run on behalf of the cell.
func Enter(cell Cell) { goruntime.SetLocal(cell) }
