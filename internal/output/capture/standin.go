package capture

import (
	"errors"
	"fmt"
	"os"
)

// standIn puts a duplicate of a file in a variable such as os.Stdout, so that closing it does no lasting harm.
type standIn struct {
	variable          **os.File
	previous          *os.File
	source, duplicate *os.File
}

func substitute(variable **os.File, source *os.File) (*standIn, error) {
	f, err := duplicate(source, (*variable).Name())
	if err != nil {
		return nil, err
	}
	s := &standIn{variable: variable, previous: *variable, source: source, duplicate: f}
	*variable = f
	return s, nil
}

// reopen replaces a closed duplicate. A variable that was pointed elsewhere on purpose is left alone.
func (s *standIn) reopen() {
	if isOpen(s.duplicate) || *s.variable != s.duplicate {
		return
	}
	if f, err := duplicate(s.source, s.previous.Name()); err == nil {
		s.duplicate, *s.variable = f, f
	}
}

func (s *standIn) restore() {
	*s.variable = s.previous
	_ = s.duplicate.Close() // It may be closed already.
}

func isOpen(f *os.File) bool {
	raw, err := f.SyscallConn()
	return err == nil && raw.Control(func(uintptr) {}) == nil
}

// Shield keeps the three standard files usable when they are not captured and other code may close them.
type Shield struct{ standIns []*standIn }

// NewShield replaces os.Stdin, os.Stdout and os.Stderr with duplicates.
func NewShield() (*Shield, error) {
	s := &Shield{}
	for _, variable := range []**os.File{&os.Stdin, &os.Stdout, &os.Stderr} {
		in, err := substitute(variable, *variable)
		if err != nil {
			return nil, errors.Join(fmt.Errorf("duplicate %s: %w", (*variable).Name(), err), s.Close())
		}
		s.standIns = append(s.standIns, in)
	}
	return s, nil
}

// Reopen replaces those that have been closed.
func (s *Shield) Reopen() {
	for _, in := range s.standIns {
		in.reopen()
	}
}

// Close puts the original files back.
func (s *Shield) Close() error {
	for _, in := range s.standIns {
		in.restore()
	}
	return nil
}
