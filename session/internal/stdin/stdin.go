// Package stdin turns a cell's reads of os.Stdin into requests for a line.
//
// os.Stdin becomes a pipe, which is watched for a reader that waits. Each cell gets a new pipe behind the same
// *os.File, so a bufio.Reader of an earlier cell goes on working, while a reader left over from one finds the end of
// its own pipe and cannot take a later line.
package stdin

import (
	"context"
	"os"
	"time"

	"github.com/sluice/sluice/internal/goruntime"
)

const (
	pollInterval = 5 * time.Millisecond
	// patience is the number of polls in a row that tells a reader who waits from one who is passing through.
	patience = 3
)

// Prompter owns os.Stdin.
type Prompter struct {
	original, file *os.File
	// current is the pipe that file stands for.
	current *os.File
}

// Install replaces os.Stdin with a file that is at its end until Serve is called.
func Install() (*Prompter, error) {
	p := &Prompter{original: os.Stdin, file: new(os.File)}
	w, err := p.renew()
	if err != nil {
		return nil, err
	}
	os.Stdin = p.file
	return p, w.Close()
}

// Close puts the original os.Stdin back.
func (p *Prompter) Close() {
	os.Stdin = p.original
	_ = p.current.Close() // A cell may have closed it.
}

// renew puts a new pipe behind the file. An os.File is one pointer, so a goroutine that reads it meanwhile gets
// either pipe.
//
//go:norace
func (p *Prompter) renew() (w *os.File, err error) {
	r, w, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	old := p.current
	p.current, *p.file = r, *r
	if old != nil {
		_ = old.Close()
	}
	return w, nil
}

// Serve answers readers with lines from ask, until ask fails, stopped is closed or end is called. From then on they
// find the end of the file. A nil ask has no lines.
func (p *Prompter) Serve(stopped <-chan struct{}, ask func(context.Context) (string, error)) (end func(), err error) {
	w, err := p.renew()
	if err != nil {
		return nil, err
	}
	if ask == nil {
		return func() {}, w.Close()
	}
	ctx, cancel := context.WithCancel(context.Background())
	r, done := p.current, make(chan struct{})
	go func() {
		select {
		case <-stopped:
			cancel()
		case <-ctx.Done():
		}
	}()
	go func() {
		defer close(done)
		defer func() { _ = w.Close() }()
		for awaitReader(ctx, r) {
			line, err := ask(ctx)
			if err != nil || !send(ctx, w, line+"\n") {
				return
			}
		}
	}()
	return func() { cancel(); <-done }, nil
}

// send gives up on a line that is larger than the pipe and that nobody finishes reading.
func send(ctx context.Context, w *os.File, line string) bool {
	written := make(chan error, 1)
	go func() {
		_, err := w.WriteString(line)
		written <- err
	}()
	select {
	case err := <-written:
		return err == nil
	case <-ctx.Done():
		return false
	}
}

func awaitReader(ctx context.Context, r *os.File) bool {
	ticker := time.NewTicker(pollInterval)
	defer ticker.Stop()
	for seen := 0; seen < patience; {
		select {
		case <-ctx.Done():
			return false
		case <-ticker.C:
		}
		if seen++; !goruntime.Reading(r) || hasData(r) {
			seen = 0
		}
	}
	return true
}
