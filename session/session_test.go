package session

import (
	"context"
	"errors"
	"flag"
	"log"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/sluice/sluice/internal/output/capture"
	"github.com/sluice/sluice/session/internal/toolchain"
)

// notebook runs cells and collects what they print. Only one can exist at a time, since it owns os.Stdout.
type notebook struct {
	testing.TB
	session *Session
	capture *capture.Capture
	cells   int

	mu      sync.Mutex
	streams map[string]string
}

type outcome struct {
	stdout, stderr, result string
	err                    *Error
}

// TestMain keeps the user's cache of builds out of the tests.
func TestMain(m *testing.M) {
	ServeTasks()
	flag.Parse()
	os.Args = os.Args[:1] // As the sluice command leaves them.
	cache, err := os.MkdirTemp("", "sluice-test-")
	if err = errors.Join(err, os.Setenv("SLUICE_CACHE", cache)); err != nil {
		log.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(cache) }()
	m.Run()
}

func needToolchain(t testing.TB) {
	t.Helper()
	if _, err := toolchain.Find(t.Context()); err != nil {
		t.Skip(err)
	}
}

func newNotebook(t testing.TB) *notebook { return newNotebookIn(t, "off") }

func newNotebookIn(t testing.TB, native string) *notebook {
	t.Helper()
	return newNotebookWith(t, Config{Master: "local[2]", Native: native})
}

func newNotebookWith(t testing.TB, config Config) *notebook {
	t.Helper()
	s, err := New(config)
	if err != nil {
		t.Fatal(err)
	}
	// Notices give times, and the tests of them turn them on.
	s.sc.SetNotices(false)
	n := &notebook{TB: t, session: s, streams: map[string]string{}}
	if n.capture, err = capture.Start(n.write); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := errors.Join(n.capture.Close(), s.Close()); err != nil {
			t.Error(err)
		}
	})
	return n
}

func (n *notebook) write(stream, text string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.streams[stream] += text
}

func (n *notebook) run(code string) outcome { return n.runContext(context.Background(), code) }

func (n *notebook) runContext(ctx context.Context, code string) outcome {
	n.cells++
	// A first line such as "@b -a" gives the cell's ID, and those of deleted cells.
	var id string
	var deleted []string
	if first, rest, _ := strings.Cut(code, "\n"); strings.HasPrefix(first, "@") {
		words := strings.Split(first[1:], " -")
		id, deleted, code = words[0], words[1:], rest
	}
	result, err := n.session.Run(ctx, Cell{Code: code, Number: n.cells, ID: id, Deleted: deleted, Show: func(b Display) {
		if b.Progress != nil {
			return // It depends on the clock.
		}
		n.capture.Flush()
		n.write("stdout", b.String()+"\n")
	}})
	n.capture.Flush()
	n.mu.Lock()
	defer n.mu.Unlock()
	o := outcome{stdout: n.streams["stdout"], stderr: n.streams["stderr"]}
	clear(n.streams)
	if result != nil {
		o.result = result.String() + "\n"
	}
	o.err, _ = errors.AsType[*Error](err)
	return o
}

// String is everything that the user would see.
func (o outcome) String() string {
	text := o.stdout + o.stderr + o.result
	if o.err != nil {
		text += o.err.Name + ": " + strings.Join(o.err.Traceback, "\n") + "\n"
	}
	return text
}

// expect runs a cell that must show exactly want.
func (n *notebook) expect(code, want string) {
	n.Helper()
	if got := n.run(code).String(); strings.TrimSpace(got) != want {
		n.Errorf("cell %d:\n%s\ngot:\n%s\nwant:\n%s", n.cells, code, got, want)
	}
}
