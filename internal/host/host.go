// Package host is how the libraries learn about the cell that is calling them, without importing the session.
package host

import (
	"context"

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
}

// Current returns the calling goroutine's cell, or nil in a compiled program. A goroutine inherits the cell of the
// one that started it. Current is set once, while packages are initialised.
var Current = func() Cell { return nil }
