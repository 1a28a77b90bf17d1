package rt

import (
	"fmt"
	"time"

	"github.com/sluice/sluice/internal/output/mime"
)

// Serve readies a process that runs tasks and no cells. A failure there ends the tasks in progress, and later ones
// begin afresh.
func Serve() { latest.CompareAndSwap(nil, newService()) }

func newService() *Run {
	r := NewRun(func(bundle mime.Bundle) { fmt.Println(string(bundle.Data[mime.Text])) }, func(*Failure) {})
	r.serving = true
	return r
}

// TaskFailure returns what has stopped the calling goroutine in a process that serves, or nil.
func TaskFailure() *Failure {
	t := inherited()
	if t == nil || !t.run.serving || t.haltedAt.IsZero() {
		return nil
	}
	t.run.mu.Lock()
	defer t.run.mu.Unlock()
	return t.run.failure
}

// EndBatch ends the calling goroutine if one that it started has failed, so that its results are not taken for good.
func EndBatch() {
	t := currentThread()
	if t.run.unwinding.Load() > 0 {
		t.run.awaitUnwinding(time.Now().Add(abandonTime))
	}
	if t.run.Stopped() {
		t.halt()
	}
}
