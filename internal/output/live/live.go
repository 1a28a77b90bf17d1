// Package live paces the updates of displays that change in place.
package live

import (
	"sync"
	"time"

	"github.com/sluice/sluice/internal/output/mime"
)

// pause is the least time from one update to the next.
const pause = 100 * time.Millisecond

// Display sends its first state at once, and later the latest one after each pause. Its zero value is ready.
type Display struct {
	mu      sync.Mutex
	id      string
	resting bool
	// state and show are those of the update that waits, if one does.
	state func() mime.Bundle
	show  func(mime.Bundle)
}

// waiting is the set of displays whose latest state has not been sent.
var waiting sync.Map

// Set changes the display. The function state is called later from any goroutine, or never if it is superseded.
func (d *Display) Set(show func(mime.Bundle), state func() mime.Bundle) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.state == nil {
		waiting.Store(d, true)
	}
	if d.show, d.state = show, state; !d.resting {
		d.sendAndRest()
	}
}

// sendAndRest rests longer after a state that was costly, so that drawing takes a fifth of the time at most.
func (d *Display) sendAndRest() {
	began := time.Now()
	d.send()
	d.resting = true
	time.AfterFunc(max(pause, 4*time.Since(began)), func() {
		d.mu.Lock()
		defer d.mu.Unlock()
		if d.resting = false; d.state != nil {
			d.sendAndRest()
		}
	})
}

func (d *Display) send() {
	if d.state == nil {
		return
	}
	b := d.state()
	if b.Update = d.id != ""; !b.Update {
		d.id = mime.NewID()
	}
	b.ID = d.id
	d.show(b)
	d.state, d.show = nil, nil
	waiting.Delete(d)
}

// Flush sends every state that waits. It is called as a cell ends, since a front end may not listen after that.
func Flush() {
	for key := range waiting.Range {
		d := key.(*Display)
		d.mu.Lock()
		d.send()
		d.mu.Unlock()
	}
}
