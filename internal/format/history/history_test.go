package history

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
)

var fixture = []Entry{{1, 1, "x := \"é<\"\nx"}, {2, 1, "2"}, {1, 2, "len(x)"}}

func place(t *testing.T, content string) string {
	path := filepath.Join(t.TempDir(), "history.jsonl")
	t.Setenv("SLUICE_HISTORY", path)
	if content != "" {
		must(t, os.WriteFile(path, []byte(content), 0o600))
	}
	return path
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Error(err)
	}
}

func open(t *testing.T) *Log {
	t.Helper()
	l, err := Open()
	must(t, err)
	return l
}

func read(t *testing.T, path string) string {
	data, err := os.ReadFile(path)
	must(t, err)
	return string(data)
}

func wantEntries(t *testing.T, l *Log, want ...Entry) {
	t.Helper()
	if !slices.Equal(l.Entries(), want) {
		t.Errorf("got %v, want %v", l.Entries(), want)
	}
}

func TestFormat(t *testing.T) {
	path := place(t, "")
	first := open(t)
	must(t, first.Add(1, fixture[0].Code))
	must(t, open(t).Add(1, "2"))
	must(t, first.Add(2, "len(x)"))
	must(t, first.Add(3, " \n"))
	if got := read(t, path); got != read(t, "testdata/v1.jsonl") {
		t.Errorf("the file differs from the fixture:\n%s", got)
	}
	third := open(t)
	wantEntries(t, third, fixture...)
	if third.Session() != 3 {
		t.Errorf("session %d, want 3", third.Session())
	}
}

func TestConcurrentSessionsLoseNothing(t *testing.T) {
	place(t, "")
	var sessions sync.WaitGroup
	for range 8 {
		sessions.Go(func() {
			l := open(t)
			for line := range 25 {
				must(t, l.Add(line+1, "x"))
			}
		})
	}
	sessions.Wait()
	distinct := map[Entry]bool{}
	for _, e := range open(t).Entries() {
		distinct[e] = true
	}
	if len(distinct) != 200 {
		t.Errorf("%d distinct entries, want 200", len(distinct))
	}
}

func TestTornLineCostsOneWarning(t *testing.T) {
	path := place(t, read(t, "testdata/v1.jsonl"))
	running := open(t)
	must(t, os.WriteFile(path, []byte(read(t, path)+`{"session":9,"li`), 0o600))
	must(t, running.Add(1, "after"))
	if _, err := Open(); err == nil || !strings.Contains(err.Error(), "1 damaged") {
		t.Errorf("warning: %v", err)
	}
	wantEntries(t, open(t), append(slices.Clone(fixture), Entry{3, 1, "after"})...)
}

func TestOtherFilesAreLeftAlone(t *testing.T) {
	for _, content := range []string{"my notes\n", strings.Replace(header, "1", "2", 1)} {
		path := place(t, content)
		l, err := Open()
		must(t, l.Add(1, "x"))
		wantEntries(t, l, Entry{1, 1, "x"})
		if err == nil || read(t, path) != content {
			t.Errorf("error %v, and the file holds %q", err, read(t, path))
		}
	}
}

func TestUnwritableFileWarnsOnce(t *testing.T) {
	path := place(t, "")
	l := open(t)
	must(t, os.Remove(path))
	must(t, os.Mkdir(path, 0o700))
	if l.Add(1, "a") == nil {
		t.Error("no warning")
	}
	must(t, l.Add(2, "b"))
	wantEntries(t, l, Entry{1, 1, "a"}, Entry{1, 2, "b"})
	if l, err := Open(); err == nil || l.Session() != 1 {
		t.Errorf("opening a folder: %v", err)
	}
}

func TestOff(t *testing.T) {
	t.Chdir(t.TempDir())
	t.Setenv("SLUICE_HISTORY", "off")
	must(t, open(t).Add(1, "secret"))
	wantEntries(t, open(t))
}

func TestLargeFileKeepsItsNewestCells(t *testing.T) {
	path := place(t, "")
	running := open(t)
	for line := range 50 {
		must(t, running.Add(line+1, fmt.Sprintf("%100000d", line)))
	}
	open(t)
	must(t, running.Add(51, "last"))
	entries := open(t).Entries()
	if size := len(read(t, path)); size > maxBytes/2 || len(entries) != 21 || entries[0].Line != 31 || entries[20].Code != "last" {
		t.Errorf("%d bytes and %d entries, from line %d", size, len(entries), entries[0].Line)
	}
}
