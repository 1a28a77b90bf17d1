package kernel

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/sluice/sluice/internal/output/capture"
	"github.com/sluice/sluice/internal/output/console"
	"github.com/sluice/sluice/internal/output/mime"
	"github.com/sluice/sluice/kernel/internal/notebook"
	"github.com/sluice/sluice/kernel/internal/wire"
)

// recorder passes the outputs of a batch to the terminal, and keeps them in their cells if they are to be saved.
type recorder struct {
	mu       sync.Mutex
	keep     bool
	cell     *notebook.Cell
	out, err recordedStream
	bars     *console.Progress
	// terminal is the standard output, whose width tables fit if it has one.
	terminal *os.File
	// places says where each display that can change is kept.
	places map[string][]place
	// updated holds the last states that are yet to be printed. Printing every state would bury the other output.
	updated []mime.Bundle
}

type place struct {
	cell  *notebook.Cell
	index int
}

type recordedStream struct {
	name string
	to   io.Writer
	// screen is set if the stream shares a terminal with the progress bars.
	screen  *console.Screen
	midLine bool
	failure error
	pending strings.Builder
}

func newRecorder(stdout, stderr *os.File, keep bool) *recorder {
	bars := console.NewProgress(stderr)
	r := &recorder{
		keep:     keep,
		bars:     bars,
		terminal: stdout,
		places:   map[string][]place{},
		out:      recordedStream{name: capture.Stdout, to: stdout},
		err:      recordedStream{name: capture.Stderr, to: stderr, screen: bars.Screen()},
	}
	if console.Capable(stdout) {
		r.out.screen = bars.Screen()
	}
	return r
}

func (r *recorder) stream(name string) *recordedStream {
	if name == capture.Stderr {
		return &r.err
	}
	return &r.out
}

func (s *recordedStream) write(text string) {
	if s.screen != nil {
		s.screen.Print(text)
	} else if _, err := io.WriteString(s.to, text); err != nil {
		s.failure = err
	}
	s.midLine = !strings.HasSuffix(text, "\n")
}

// print records printed text under the latest cell.
func (r *recorder) print(stream, text string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	s := r.stream(stream)
	s.write(text)
	if r.keep {
		s.pending.WriteString(text)
	}
}

// add records a result or an error, and writes its text form.
func (r *recorder) add(cell *notebook.Cell, output wire.Content, stream, text string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.writeLines(stream, text)
	r.store(cell, output)
}

// show records a display, or the new state of one.
func (r *recorder) show(cell *notebook.Cell, b mime.Bundle) {
	r.mu.Lock()
	defer r.mu.Unlock()
	d := wire.NewDisplay(b)
	switch {
	case b.Progress != nil && b.Progress.Done && r.err.screen == nil:
		r.writeLines(capture.Stderr, console.Visible(d.Data[mime.Text]))
	case b.Progress != nil:
		r.bars.Show(b)
	case b.Update:
		r.updated = slices.DeleteFunc(r.updated, func(old mime.Bundle) bool { return old.ID == b.ID })
		r.updated = append(r.updated, b)
	default:
		r.writeLines(capture.Stdout, r.fitted(b))
	}
	if !b.Update {
		r.store(cell, d)
	} else if r.keep {
		r.replace(d)
	}
}

func (r *recorder) store(cell *notebook.Cell, output wire.Content) {
	if !r.keep {
		return
	}
	r.settle()
	var id string
	switch o := output.(type) {
	case wire.Display:
		id = o.Transient.ID
	case wire.ExecuteResult:
		id = o.Transient.ID
	}
	if id != "" {
		r.places[id] = append(r.places[id], place{cell, len(cell.Outputs)})
	}
	cell.Outputs = append(cell.Outputs, output)
}

func (r *recorder) replace(d wire.Display) {
	for _, p := range r.places[d.Transient.ID] {
		if result, ok := p.cell.Outputs[p.index].(wire.ExecuteResult); ok {
			p.cell.Outputs[p.index] = wire.ExecuteResult{Count: result.Count, Display: d}
		} else {
			p.cell.Outputs[p.index] = d
		}
	}
}

// printUpdates writes the last state of each display that has changed.
func (r *recorder) printUpdates() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.writeUpdates()
}

func (r *recorder) writeUpdates() {
	for _, b := range r.updated {
		r.writeLines(capture.Stdout, r.fitted(b))
	}
	r.updated = nil
}

func (r *recorder) fitted(b mime.Bundle) string { return b.Text(console.Columns(r.terminal)) }

// writeLines puts text on lines of its own.
func (r *recorder) writeLines(stream, text string) {
	s := r.stream(stream)
	if s.midLine {
		text = "\n" + text
	}
	s.write(strings.TrimSuffix(text, "\n") + "\n")
}

func (r *recorder) begin(cell *notebook.Cell) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.settle()
	r.cell = cell
}

// finish stops changing the cells, which goroutines left running would otherwise go on doing.
func (r *recorder) finish() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.writeUpdates()
	r.bars.Clear()
	r.settle()
	r.keep = false
	if r.out.failure != nil {
		return fmt.Errorf("output was lost: %w", r.out.failure)
	}
	return nil
}

// settle makes one output of each stream. Their order is fixed, since that of two pipes would vary between runs.
func (r *recorder) settle() {
	for _, s := range []*recordedStream{&r.out, &r.err} {
		if r.cell != nil && s.pending.Len() > 0 {
			r.cell.Outputs = append(r.cell.Outputs, wire.Stream{Name: s.name, Text: s.pending.String()})
			s.pending.Reset()
		}
	}
}
