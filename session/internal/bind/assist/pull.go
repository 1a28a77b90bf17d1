package assist

import (
	"iter"

	"github.com/sluice/sluice/internal/host"
	"github.com/sluice/sluice/session/internal/rt"
)

// Pull is iter.Pull. The guard lets a panic in the sequence reach whoever called next or stop.
func Pull(seq func(yield func(any) bool)) (next func() (any, bool), stop func()) {
	stopped := false
	pull, end := iter.Pull(func(yield func(any) bool) {
		defer func() { stopped = cellStopped() }()
		rt.Guard(nil, func() { seq(yield) })
	})
	// The sequence ends with the cell that started it, and takes its caller along. A later cell must be told why.
	explain := func() {
		if stopped && !cellStopped() {
			stopped = false
			rt.Abort(rt.Errored, "iter.Pull: the cell that started this iterator was stopped")
		}
	}
	return func() (any, bool) { defer explain(); return pull() }, func() { defer explain(); end() }
}

func cellStopped() bool {
	cell := host.Current()
	return cell != nil && cell.Context().Err() != nil
}
