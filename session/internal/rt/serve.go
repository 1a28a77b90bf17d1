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

// EndBatch ends the calling goroutine if one that it started has failed, so that its results are not taken for good.
func EndBatch() {
	t := currentThread()
	if t.run.unwinding.Load() > 0 {
		awaitZero(&t.run.unwinding, time.Now().Add(abandonTime))
	}
	if t.run.Stopped() {
		t.halt()
	}
}
