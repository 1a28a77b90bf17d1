package history

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// The file is JSON Lines: this header, then entries. An entry without code reserves its session's number.
const header = `{"format":"sluice-history","version":1}` + "\n"

const (
	// A file past maxBytes is cut to its newest half, which keeps Open quick.
	maxBytes = 4 << 20
	// A cell past maxCell is pasted data, and would crowd out the rest.
	maxCell      = 256 << 10
	lockPatience = 5 * time.Second
)

// file is opened afresh for each change, under a lock, because another process may have replaced it.
type file struct {
	path string
	lock *flock.Flock
}

type contents struct {
	entries     []Entry
	lastSession int
	damaged     int
}

func newFile(path string) (*file, error) {
	if linked, err := filepath.EvalSymlinks(path); err == nil {
		path = linked
	}
	path, err := filepath.Abs(path) // A cell may change the working directory.
	if err != nil {
		return nil, err
	}
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a regular file", path)
	}
	return &file{path: path, lock: flock.New(path + ".lock")}, os.MkdirAll(filepath.Dir(path), 0o700)
}

func (f *file) locked(change func() error) error {
	ctx, cancel := context.WithTimeout(context.Background(), lockPatience)
	defer cancel()
	if _, err := f.lock.TryLockContext(ctx, time.Millisecond); err != nil {
		return fmt.Errorf("lock %s: %w", f.path, err)
	}
	return errors.Join(change(), f.lock.Unlock())
}

// startSession reads the file, tidies it if need be, and reserves the number after its last session.
func (f *file) startSession() (c contents, err error) {
	err = f.locked(func() error {
		data, err := os.ReadFile(f.path)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		body, ours := bytes.CutPrefix(data, []byte(header))
		if !ours && len(data) > 0 {
			return fmt.Errorf("%s is damaged, or is not a history of version 1: move it away, or set SLUICE_HISTORY", f.path)
		}
		c = parse(body)
		reservation := Entry{Session: c.lastSession + 1}
		if len(data) > maxBytes {
			c.entries = newest(c.entries, maxBytes/2)
		} else if c.damaged == 0 {
			return f.append(reservation)
		}
		return f.replace(encode(c.entries...), encode(reservation))
	})
	return c, err
}

func parse(body []byte) (c contents) {
	for line := range bytes.Lines(body) {
		var e Entry
		if json.Unmarshal(line, &e) != nil || e.Session <= 0 {
			c.damaged++
			continue
		}
		c.lastSession = max(c.lastSession, e.Session)
		if e.Code != "" {
			c.entries = append(c.entries, e)
		}
	}
	return c
}

// newest returns the last entries that fit in size bytes of the file.
func newest(entries []Entry, size int) []Entry {
	for i := len(entries) - 1; i >= 0; i-- {
		if size -= len(encode(entries[i])); size < 0 {
			return entries[i+1:]
		}
	}
	return entries
}

func encode(entries ...Entry) []byte {
	var lines bytes.Buffer
	encoder := json.NewEncoder(&lines)
	encoder.SetEscapeHTML(false)
	for _, e := range entries {
		_ = encoder.Encode(e) // Numbers and a string cannot fail.
	}
	return lines.Bytes()
}

func (f *file) add(e Entry) error { return f.locked(func() error { return f.append(e) }) }

func (f *file) append(e Entry) (err error) {
	out, err := os.OpenFile(f.path, os.O_RDWR|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, out.Close()) }()
	info, err := out.Stat()
	if err != nil {
		return err
	}
	lead := header
	if info.Size() > 0 {
		var last [1]byte
		if _, err := out.ReadAt(last[:], info.Size()-1); err != nil {
			return err
		}
		if lead = ""; last[0] != '\n' {
			lead = "\n" // A line that a crash cut short must not take this one with it.
		}
	}
	_, err = out.Write(append([]byte(lead), encode(e)...))
	return err
}

func (f *file) replace(entries, reservation []byte) error {
	draft := f.path + ".tmp"
	defer os.Remove(draft)
	if err := os.WriteFile(draft, bytes.Join([][]byte{[]byte(header), entries, reservation}, nil), 0o600); err != nil {
		return err
	}
	return os.Rename(draft, f.path)
}
