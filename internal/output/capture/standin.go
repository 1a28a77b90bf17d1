package capture

import "os"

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
