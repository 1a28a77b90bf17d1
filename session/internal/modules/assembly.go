package modules

import (
	"context"
	"slices"
	"strings"
)

// Assembly that keeps a value in R15 across a use of a global is refused for a plugin, which reaches globals through
// that register. Such a package is first assembled as for an executable. Its Go is then unchanged, as it must be if
// Sluice contains the package too. That does not link if the assembly names a variable, and the tag by which many
// modules select their pure Go is tried next.

// export compiles the packages. A failure hides those of the packages that import it, so it may take several rounds.
func (w *workspace) export(ctx context.Context) error {
	for {
		if err := w.list(ctx, "-export"); err != nil {
			return err
		}
		before := len(w.assembly)
		for _, p := range w.packages {
			flag := "-asmflags=" + p.ImportPath + "=-dynlink=false"
			if p.SFiles != nil && p.Error != nil && strings.Contains(p.Error.Err, "when dynamic linking") && !slices.Contains(w.assembly, flag) {
				w.assembly = append(w.assembly, flag)
			}
		}
		if len(w.assembly) == before {
			return nil
		}
	}
}

const pureGo = "-tags=noasm"

// turnToPureGo reports whether a failure to link calls for another attempt, and prepares that.
func (w *workspace) turnToPureGo(ctx context.Context) bool {
	if len(w.assembly) == 0 || slices.Contains(w.assembly, pureGo) {
		return false
	}
	w.assembly = append(w.assembly, pureGo)
	return w.resolve(ctx) == nil
}
