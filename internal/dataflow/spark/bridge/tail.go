package bridge

import (
	"slices"
	"strings"
	"sync"
)

// tail keeps the end of Spark's log, to explain a failure.
type tail struct {
	mu   sync.Mutex
	text []byte
}

func (t *tail) Write(p []byte) (int, error) {
	const kept = 64 << 10
	t.mu.Lock()
	defer t.mu.Unlock()
	t.text = append(t.text[max(0, len(t.text)-kept):], p...)
	return len(p), nil
}

// String returns the last lines that are not routine or part of a stack trace.
func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	lines := slices.DeleteFunc(strings.Split(string(t.text), "\n"), func(line string) bool {
		return strings.TrimSpace(line) == "" || line[0] == '\t' || strings.Contains(line, " INFO ")
	})
	return "    " + strings.Join(lines[max(0, len(lines)-8):], "\n    ")
}
