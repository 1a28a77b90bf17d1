package kernel

import (
	"fmt"
	"io"
	"strings"
	"sync"

	"github.com/sluice/sluice/internal/capture"
	"github.com/sluice/sluice/kernel/internal/notebook"
	"github.com/sluice/sluice/kernel/internal/wire"
)

// recorder passes the outputs of a batch to the terminal, and keeps them in their cells if they are to be saved.
type recorder struct {
	mu       sync.Mutex
	keep     bool
	cell     *notebook.Cell
	out, err recordedStream
}

type recordedStream struct {
	name    string
	to      io.Writer
	midLine bool
	failure error
	pending strings.Builder
}

func newRecorder(stdout, stderr io.Writer, keep bool) *recorder {
	return &recorder{
		keep: keep,
		out:  recordedStream{name: capture.Stdout, to: stdout},
		err:  recordedStream{name: capture.Stderr, to: stderr},
	}
}

func (r *recorder) stream(name string) *recordedStream {
	if name == capture.Stderr {
		return &r.err
	}
	return &r.out
}

func (s *recordedStream) write(text string) {
	if _, err := io.WriteString(s.to, text); err != nil {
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

// add records a display, result or error, and writes its text form on lines of its own.
func (r *recorder) add(cell *notebook.Cell, output wire.Content, stream, text string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	s := r.stream(stream)
	if s.midLine {
		text = "\n" + text
	}
	s.write(strings.TrimSuffix(text, "\n") + "\n")
	if r.keep {
		r.settle()
		cell.Outputs = append(cell.Outputs, output)
	}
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
