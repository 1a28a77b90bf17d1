package progress

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/sluice/sluice/internal/output/mime"
)

const (
	// patience is how long work runs before it is shown.
	patience = 500 * time.Millisecond
	// interval is the time between two updates of a display.
	interval = 250 * time.Millisecond
	// ownDisplays is how many pieces of work in a cell get a line each. The rest share one, or a loop would flood it.
	ownDisplays = 4
)

// Board holds the progress displays of one cell.
type Board struct {
	show               func(mime.Bundle)
	patience, interval time.Duration

	mu     sync.Mutex // Held while showing, so that no update overtakes the last.
	own    []*display
	shared *display
	ended  bool
}

// display is one place in the cell's output.
type display struct {
	id      string
	running []*Work
	rest    *tally // What has ended, if the display is the shared one.
	shown   bool
	live    bool // Whether it waits for its last line.
	timer   *time.Timer
}

// NewBoard returns the board of a cell that is about to run.
func NewBoard(show func(mime.Bundle)) *Board {
	return &Board{show: show, patience: patience, interval: interval}
}

func (b *Board) begin(cell context.Context, title string) *Work {
	w := &Work{board: b, cell: cell, state: snapshot{title: title, began: time.Now()}}
	w.timer = time.AfterFunc(b.patience, func() { b.reveal(w) })
	return w
}

// reveal gives a display to work that has turned out to be slow.
func (b *Board) reveal(w *Work) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if w.over || w.cell.Err() != nil {
		return
	}
	d := b.place()
	w.display, d.running = d, append(d.running, w)
	if d.live = true; d.timer == nil {
		b.refresh(d)
	}
}

func (b *Board) place() *display {
	if len(b.own) < ownDisplays {
		b.own = append(b.own, &display{id: mime.NewID()})
		return b.own[len(b.own)-1]
	}
	if b.shared == nil {
		b.shared = &display{id: mime.NewID(), rest: &tally{}}
	}
	return b.shared
}

// refresh shows the state of a live display, and arranges to do so again if work is running in it.
func (b *Board) refresh(d *display) {
	if len(d.running) == 0 {
		d.timer = nil
		b.send(d, d.rest.waiting())
		return
	}
	b.send(d, d.running[0].snapshot().live(d.rest.beside(len(d.running)-1)))
	var timer *time.Timer
	timer = time.AfterFunc(b.interval, func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		if d.timer == timer {
			b.refresh(d)
		}
	})
	d.timer = timer
}

func (b *Board) send(d *display, bundle mime.Bundle) {
	bundle.ID, bundle.Update, d.shown = d.id, d.shown, true
	b.show(bundle)
}

func (b *Board) fold(d *display, last mime.Bundle) {
	if d.timer != nil {
		d.timer.Stop()
	}
	d.live, d.timer = false, nil
	b.send(d, last)
}

func (b *Board) finish(w *Work, how outcome) {
	if w.timer.Stop() {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.retire(w, how)
}

func (b *Board) retire(w *Work, how outcome) {
	d := w.display
	if w.over, w.display = true, nil; d == nil {
		return
	}
	d.running = slices.DeleteFunc(d.running, func(other *Work) bool { return other == w })
	if d.rest == nil {
		b.fold(d, w.snapshot().final(how))
		return
	}
	d.rest.add(w.snapshot(), how)
	b.foldShared()
}

// foldShared ends the shared display once nothing more is expected.
func (b *Board) foldShared() {
	if d := b.shared; b.ended && d != nil && d.live && len(d.running) == 0 {
		b.fold(d, d.rest.final())
	}
}

// EndCell shows the last lines, even of interrupted work that has yet to notice. Work that the cell leaves running in
// the background goes on updating its display. A nil Board does nothing.
func (b *Board) EndCell() {
	if b == nil {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.ended = true
	var running []*Work
	for _, d := range append(slices.Clip(b.own), b.shared) {
		if d != nil {
			running = append(running, d.running...)
		}
	}
	for _, w := range running {
		if w.cell.Err() != nil {
			b.retire(w, interrupted)
		}
	}
	b.foldShared()
}
