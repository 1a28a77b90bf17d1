package capture

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"unicode/utf8"
)

// pipe carries one stream. To flush, it sends a marker after the text and waits for the reader to meet it.
type pipe struct {
	reader, writer *os.File
	standIn        *standIn
	marker         []byte
	reached        chan struct{}
	done           chan struct{}
}

func redirect(stream **os.File, deliver func(string)) (*pipe, error) {
	r, w, err := os.Pipe()
	if err != nil {
		return nil, fmt.Errorf("capture output: %w", err)
	}
	s, err := substitute(stream, w)
	if err != nil {
		return nil, errors.Join(fmt.Errorf("capture output: %w", err), r.Close(), w.Close())
	}
	p := &pipe{
		reader: r, writer: w, standIn: s,
		// No text contains 0xFF, so none is ever held back as the possible start of a marker.
		marker:  []byte("\xff" + rand.Text()),
		reached: make(chan struct{}, 1),
		done:    make(chan struct{}),
	}
	go p.read(&decoder{marker: p.marker, text: deliver, mark: func() { p.reached <- struct{}{} }})
	return p, nil
}

func (p *pipe) read(d *decoder) {
	defer close(p.done)
	defer d.end()
	buf := make([]byte, 64<<10)
	for {
		n, err := p.reader.Read(buf)
		d.write(buf[:n])
		if err != nil {
			return
		}
	}
}

func (p *pipe) flush() {
	p.standIn.reopen()
	if _, err := p.writer.Write(p.marker); err != nil {
		return
	}
	select {
	case <-p.reached:
	case <-p.done:
	}
}

func (p *pipe) close() error {
	p.flush()
	p.standIn.restore()
	// A child process may still hold the writing end, so the reader cannot wait for the end of the file.
	err := errors.Join(p.writer.Close(), p.reader.Close())
	<-p.done
	return err
}

// decoder separates text from markers, wherever the reads happen to cut them.
type decoder struct {
	marker []byte
	text   func(string)
	mark   func()

	undecided []byte // may be the start of a marker
	partial   []byte // the start of a UTF-8 sequence
}

func (d *decoder) write(b []byte) {
	if len(d.undecided) > 0 {
		b = append(d.undecided, b...)
		d.undecided = nil
	}
	for {
		before, after, found := bytes.Cut(b, d.marker)
		if !found {
			break
		}
		d.emit(before)
		d.mark()
		b = after
	}
	if i := bytes.LastIndexByte(b, d.marker[0]); i >= 0 && bytes.HasPrefix(d.marker, b[i:]) {
		b, d.undecided = b[:i], bytes.Clone(b[i:])
	}
	d.emit(b)
}

func (d *decoder) emit(b []byte) {
	if len(d.partial) > 0 {
		b = append(d.partial, b...)
	}
	whole := wholeRunes(b)
	d.partial = bytes.Clone(b[whole:])
	if whole > 0 {
		d.text(string(b[:whole]))
	}
}

func (d *decoder) end() {
	if rest := string(d.partial) + string(d.undecided); rest != "" {
		d.text(rest)
	}
}

// wholeRunes returns the length of b without an unfinished last rune.
func wholeRunes(b []byte) int {
	for i := len(b) - 1; i >= 0 && i > len(b)-utf8.UTFMax; i-- {
		if utf8.RuneStart(b[i]) && !utf8.FullRune(b[i:]) {
			return i
		}
	}
	return len(b)
}
