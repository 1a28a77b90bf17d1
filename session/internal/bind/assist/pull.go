package assist

import (
	"iter"

	"github.com/sluice/sluice/session/internal/rt"
)

// Pull is iter.Pull. The sequence runs on behalf of whichever cell resumes it, and its panics reach that cell.
func Pull(seq func(yield func(any) bool)) (next func() (any, bool), stop func()) {
	var caller *rt.Run
	cutShort := false
	pull, end := iter.Pull(func(yield func(any) bool) {
		defer func() { cutShort = caller.Stopped() }()
		rt.Guard(nil, nil, func() {
			caller.Join()
			seq(func(v any) bool {
				more := yield(v)
				caller.Join()
				return more
			})
		})
	})
	next = func() (any, bool) {
		if cutShort {
			rt.Abort(rt.Errored, "iter.Pull: the iterator was stopped along with an earlier cell")
		}
		caller = rt.CurrentRun()
		return pull()
	}
	return next, func() { caller = rt.CurrentRun(); end() }
}
