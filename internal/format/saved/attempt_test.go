package saved

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sluice/sluice/internal/format/files"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func attempt(t *testing.T, desk Desk, text string) Written {
	t.Helper()
	file, err := desk.Create()
	must(t, err)
	_, err = file.Write([]byte(text))
	must(t, err)
	written, err := file.Finish()
	must(t, err)
	return written
}

func TestOnlyTheChosenAttemptIsCommitted(t *testing.T) {
	dir := t.TempDir()
	d, err := Begin(filepath.Join(dir, "out"), false)
	must(t, err)
	attempt(t, d.Desk(), "failed")
	must(t, d.Keep(attempt(t, d.Desk(), "chosen"), "part-00000"))
	attempt(t, d.Desk(), "speculative")
	must(t, d.Commit())
	d.Close()
	if _, err := d.Desk().Create(); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a late attempt got %v", err)
	}
	text, err := os.ReadFile(filepath.Join(dir, "out", "part-00000"))
	must(t, err)
	beside, _ := filepath.Glob(filepath.Join(dir, "*"))
	within, _ := filepath.Glob(filepath.Join(dir, "out", "*"))
	if string(text) != "chosen" || len(beside) != 1 || len(within) != 2 {
		t.Errorf("got %q in %q, %q", text, within, beside)
	}
}

func TestPartOnAnotherDiskIsRefused(t *testing.T) {
	defer files.SetBridge(func([]byte) ([]byte, error) { return nil, errors.ErrUnsupported })()
	d, err := Begin(filepath.Join(t.TempDir(), "out"), false)
	must(t, err)
	defer d.Close()
	_, unseen := Desk{name: "out", work: filepath.Join(t.TempDir(), "absent")}.Create()
	for _, err := range []error{unseen, d.Keep(attempt(t, Desk{name: "out", work: t.TempDir()}, "far away"), "part-00000")} {
		if err == nil || !strings.Contains(err.Error(), "every executor") {
			t.Errorf("got %v", err)
		}
	}
}
