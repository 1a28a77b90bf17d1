// Package capture turns what the process prints into calls of a function.
package capture

import (
	"errors"
	"io"
	"log"
	"os"
	"sync"
)

// The names of the two streams.
const (
	Stdout = "stdout"
	Stderr = "stderr"
)

// Capture is a redirection of os.Stdout, os.Stderr and the default logger. Captures nest.
type Capture struct {
	mu        sync.Mutex
	closed    bool
	out, err  *pipe
	logWriter io.Writer
}

// Start redirects output to deliver until Close. Calls of deliver never overlap or split a UTF-8 sequence, and keep
// the order of each stream, though not the order between the two. It must not call Flush or Close, or print to the
// streams it receives.
func Start(deliver func(stream string, text string)) (*Capture, error) {
	var turn sync.Mutex
	to := func(stream string) func(string) {
		return func(text string) {
			turn.Lock()
			defer turn.Unlock()
			deliver(stream, text)
		}
	}
	stdout, err := redirect(&os.Stdout, to(Stdout))
	if err != nil {
		return nil, err
	}
	stderr, err := redirect(&os.Stderr, to(Stderr))
	if err != nil {
		return nil, errors.Join(err, stdout.close())
	}
	c := &Capture{out: stdout, err: stderr, logWriter: log.Writer()}
	log.SetOutput(stderr.writer)
	return c, nil
}

// Flush returns once everything written before the call has been delivered, except the start of an unfinished UTF-8
// sequence. It also reopens a stream that was closed. Any goroutine may call it, even after Close.
func (c *Capture) Flush() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed {
		return
	}
	c.out.flush()
	c.err.flush()
}

// Close delivers what remains and puts the earlier streams back.
func (c *Capture) Close() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed {
		return nil
	}
	c.closed = true
	log.SetOutput(c.logWriter)
	return errors.Join(c.out.close(), c.err.close())
}
