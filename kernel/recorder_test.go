package kernel

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/sluice/sluice/internal/output/capture"
	"github.com/sluice/sluice/internal/output/mime"
	"github.com/sluice/sluice/kernel/internal/notebook"
	"github.com/sluice/sluice/kernel/internal/wire"
)

// recording returns a recorder, and functions that read what it has written.
func recording(t *testing.T) (r *recorder, stdout, stderr func() string) {
	create := func() (*os.File, func() string) {
		f, err := os.Create(filepath.Join(t.TempDir(), "stream"))
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = f.Close() })
		return f, func() string {
			text, _ := os.ReadFile(f.Name())
			return string(text)
		}
	}
	outFile, stdout := create()
	errFile, stderr := create()
	return newRecorder(outFile, errFile, true), stdout, stderr
}

func state(text string, update bool, progress *mime.Progress) mime.Bundle {
	b := mime.Plain(text)
	b.ID, b.Update, b.Progress = "id", update, progress
	return b
}

func TestRecorderKeepsTheLastStateOfADisplay(t *testing.T) {
	r, stdout, _ := recording(t)
	first, second := &notebook.Cell{}, &notebook.Cell{}
	r.begin(first)
	r.print(capture.Stdout, "text")
	r.show(first, state("1", false, nil))
	r.begin(second)
	r.show(second, state("2", true, nil))
	r.show(second, state("3", true, nil))
	if err := r.finish(); err != nil {
		t.Fatal(err)
	}
	r.show(second, state("too late", true, nil))
	if len(first.Outputs) != 2 || len(second.Outputs) != 0 || first.Outputs[1].(wire.Display).Data[mime.Text] != "3" {
		t.Errorf("outputs %v and %v", first.Outputs, second.Outputs)
	}
	if stdout() != "text\n1\n3\n" {
		t.Errorf("printed %q", stdout())
	}
}

func TestProgressLeavesOneLineOnAPipe(t *testing.T) {
	r, stdout, stderr := recording(t)
	cell := &notebook.Cell{}
	r.show(cell, state("started", false, &mime.Progress{}))
	r.print(capture.Stderr, "unfinished")
	r.show(cell, state("running", true, &mime.Progress{Fraction: 0.5}))
	r.show(cell, state("done", true, &mime.Progress{Done: true}))
	if stdout() != "" || stderr() != "unfinished\ndone\n" {
		t.Errorf("printed %q and %q", stdout(), stderr())
	}
	if len(cell.Outputs) != 1 || cell.Outputs[0].(wire.Display).Data[mime.Text] != "done" {
		t.Errorf("outputs %v", cell.Outputs)
	}
}
