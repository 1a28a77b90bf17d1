// Package history keeps the cells that were entered, across restarts and for every front end.
package history

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// Entry is one cell. Sessions are numbered from 1 in the order in which they started.
type Entry struct {
	Session int    `json:"session"`
	Line    int    `json:"line,omitempty"`
	Code    string `json:"code,omitempty"`
}

// Log is the history as one session sees it. It is safe for concurrent use, and several processes may share its file.
type Log struct {
	session int

	mu      sync.Mutex
	file    *file // nil if nothing is being saved
	entries []Entry
}

// Open starts a session in the file that SLUICE_HISTORY names, or else in the user's own. The value "off" saves
// nothing. The Log is usable even with an error, which is a warning to pass on.
func Open() (*Log, error) {
	path := os.Getenv("SLUICE_HISTORY")
	if path == "off" {
		return &Log{session: 1}, nil
	}
	if path == "" {
		dir, err := os.UserConfigDir()
		if err != nil {
			return &Log{session: 1}, notSaved(err)
		}
		path = filepath.Join(dir, "sluice", "history.jsonl")
	}
	f, err := newFile(path)
	if err != nil {
		return &Log{session: 1}, notSaved(err)
	}
	c, err := f.startSession()
	l := &Log{session: c.lastSession + 1, entries: c.entries}
	if err != nil {
		return l, notSaved(err)
	}
	l.file = f
	if c.damaged > 0 {
		return l, fmt.Errorf("history: dropped %d damaged line(s) from %s", c.damaged, f.path)
	}
	return l, nil
}

func notSaved(cause error) error { return fmt.Errorf("history will not be saved: %w", cause) }

// Add records a cell, unless it is blank. A failure to save is reported once: the rest of the session is then kept
// only in memory.
func (l *Log) Add(line int, code string) error {
	if strings.TrimSpace(code) == "" {
		return nil
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	entry := Entry{Session: l.session, Line: line, Code: code}
	l.entries = append(l.entries, entry)
	if l.file == nil || len(code) > maxCell {
		return nil
	}
	if err := l.file.add(entry); err != nil {
		l.file = nil
		return notSaved(err)
	}
	return nil
}

// Entries returns what the file held at Open, then this session's cells, oldest first. Callers must not change them.
func (l *Log) Entries() []Entry {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clip(l.entries)
}

// Session returns the number of this session.
func (l *Log) Session() int { return l.session }

// Close ends the saving. Every cell added so far is already in the file.
func (l *Log) Close() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.file = nil
	return nil
}
