package files

import (
	"bufio"
	"errors"
	"io"
	"io/fs"
	"sync"
)

// A reader fetches twice as much each time it goes on from where it was, so a look at a file's head stays cheap.
const (
	minFetch = 64 << 10
	maxFetch = 4 << 20
	// A Parquet reader goes through several columns at once, each of which needs a window.
	maxWindows = 8
	writeBytes = 1 << 20
)

// stream is a file that Hadoop holds open.
type stream struct {
	bridge Bridge
	name   string
	handle int64
	closed bool
}

func (s *stream) ask(op string, r request) (*reply, error) {
	if s.closed {
		return nil, &fs.PathError{Op: op, Path: s.name, Err: fs.ErrClosed}
	}
	answer, err := s.bridge.ask(r)
	if err != nil {
		return nil, &fs.PathError{Op: op, Path: s.name, Err: err}
	}
	return answer, nil
}

func (s *stream) close() error {
	_, err := s.ask("close", opClose.request().number(s.handle))
	s.closed = true
	return err
}

// window is a run of a file's bytes.
type window struct {
	start int64
	data  []byte
}

func (w window) end() int64 { return w.start + int64(len(w.data)) }

type reader struct {
	*io.SectionReader // For Read and Seek.
	info              info

	mu      sync.Mutex
	stream  stream
	windows []window // The latest is last.
}

func (b Bridge) open(name string) (Reader, error) {
	answer, err := b.ask(opOpen.request().text(name))
	if err != nil {
		return nil, err
	}
	r := &reader{stream: stream{bridge: b, name: name, handle: answer.number()}}
	r.info = answer.info()
	r.SectionReader = io.NewSectionReader(r, 0, r.info.size)
	return r, nil
}

func (r *reader) Stat() (fs.FileInfo, error) { return r.info, nil }

func (r *reader) ReadAt(p []byte, offset int64) (n int, _ error) {
	if offset < 0 {
		return 0, &fs.PathError{Op: "read", Path: r.stream.name, Err: fs.ErrInvalid}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	for n < len(p) {
		at := offset + int64(n)
		if at >= r.info.size {
			return n, io.EOF
		}
		w, err := r.window(at, len(p)-n)
		if err != nil {
			return n, err
		}
		n += copy(p[n:], w.data[at-w.start:])
	}
	return n, nil
}

// window returns one that holds the byte at an offset.
func (r *reader) window(at int64, want int) (window, error) {
	spent := -1
	for i, w := range r.windows {
		if w.start <= at && at < w.end() {
			return w, nil
		} else if w.end() == at {
			spent, want = i, max(want, 2*len(w.data))
		}
	}
	size := min(int64(min(max(want, minFetch), maxFetch)), r.info.size-at)
	answer, err := r.stream.ask("read", opRead.request().number(r.stream.handle).number(at).number(size))
	if err != nil {
		return window{}, err
	} else if len(answer.rest) == 0 {
		return window{}, &fs.PathError{Op: "read", Path: r.stream.name, Err: errors.New("the file has shrunk since it was opened")}
	}
	if spent < 0 && len(r.windows) == maxWindows {
		spent = 0
	}
	if spent >= 0 {
		r.windows = append(r.windows[:spent], r.windows[spent+1:]...)
	}
	r.windows = append(r.windows, window{at, answer.rest})
	return r.windows[len(r.windows)-1], nil
}

func (r *reader) Close() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.windows = nil
	return r.stream.close()
}

type writer struct {
	*bufio.Writer
	sender *sender
}

func (b Bridge) create(name string) (Writer, error) {
	answer, err := b.ask(opCreate.request().text(name))
	if err != nil {
		return nil, err
	}
	s := &sender{stream{bridge: b, name: name, handle: answer.number()}}
	return writer{bufio.NewWriterSize(s, writeBytes), s}, nil
}

// Sync only hands the content over. Hadoop makes a file last by closing it, and object stores refuse to do so sooner.
func (w writer) Sync() error { return w.Flush() }

func (w writer) Close() error { return errors.Join(w.Flush(), w.sender.close()) }

type sender struct{ stream }

func (s *sender) Write(p []byte) (n int, _ error) {
	for n < len(p) {
		chunk := p[n:min(len(p), n+writeBytes)]
		if _, err := s.ask("write", append(opWrite.request().number(s.handle), chunk...)); err != nil {
			return n, err
		}
		n += len(chunk)
	}
	return n, nil
}
