package display

import (
	"fmt"
	"os"
	"strings"
	"sync"

	"github.com/sluice/sluice/internal/host"
	"github.com/sluice/sluice/internal/output/console"
	"github.com/sluice/sluice/internal/output/live"
	"github.com/sluice/sluice/internal/output/mime"
	"github.com/sluice/sluice/internal/output/render"
)

// Handle is a display that changes in place. It is safe for concurrent use, from any cell. The zero Handle appears at
// its first update.
type Handle struct {
	display live.Display

	mu      sync.Mutex
	cell    host.Cell // The latest to update it.
	printed string
}

// Live displays v as [Show] does, and returns a handle with which to replace it.
func Live(v any) *Handle {
	h := &Handle{}
	h.Update(v)
	return h
}

// Update replaces what is displayed with v as it is now. At most ten states a second are sent, and the last always is.
// In a compiled program, Update prints v's text form on standard output unless that is unchanged.
func (h *Handle) Update(v any) {
	cell := h.place()
	if cell == nil {
		h.print(render.TextWithin(v, console.Columns(os.Stdout)))
		return
	}
	// A chart never changes, so it need be drawn only if it is sent. Anything else may change once Update returns.
	if chart, ok := v.(Chart); ok && chart.err == nil {
		h.display.Set(cell.Show, func() mime.Bundle { return render.Value(chart) })
		return
	}
	b := rendered(v)
	h.display.Set(cell.Show, func() mime.Bundle { return b })
}

// String keeps the handle's fields out of a cell that ends with it.
func (h *Handle) String() string { return "display.Handle" }

func (h *Handle) place() host.Cell {
	h.mu.Lock()
	defer h.mu.Unlock()
	if cell := host.Current(); cell != nil {
		h.cell = cell
	}
	return h.cell
}

// print holds nothing back, because a program may end at any moment.
func (h *Handle) print(text string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if line := strings.TrimSuffix(text, "\n") + "\n"; line != h.printed {
		h.printed = line
		fmt.Print(line)
	}
}
