//go:build unix

package console_test

import (
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sluice/sluice/internal/output/console"
	"github.com/sluice/sluice/internal/output/console/consoletest"
	"github.com/sluice/sluice/internal/output/mime"
)

func running(id string, fraction float64, detail string) mime.Bundle {
	return mime.Bundle{ID: id, Progress: &mime.Progress{Title: id, Fraction: fraction, Detail: detail}}
}

func done(id string) mime.Bundle {
	b := mime.Plain(id + " took 1 s")
	b.ID, b.Progress = id, &mime.Progress{Done: true}
	return b
}

func start(t *testing.T, columns, rows int) (*consoletest.Terminal, *console.Progress) {
	t.Setenv("TERM", "xterm")
	term := consoletest.New(t, columns, rows)
	return term, console.NewProgress(term.Device)
}

func TestBarsStayUnderPrintsAndFold(t *testing.T) {
	term, p := start(t, 50, 5)
	p.Print(term.Device, "1\n2\n3\n4\n")
	p.Show(running("a", 0.5, "stage 1"))
	p.Show(running("b", math.NaN(), ""))
	p.Print(term.Device, "5\n")
	term.Shows("3", "4", "5", "‸a ██████████░░░░░░░░░░  50%  stage 1", "b ░░░░░░░░░░░░░░░░░░░░   0%")
	p.Show(done("b"))
	p.Print(term.Device, "half")
	p.Show(running("a", 7, "stage 2"))
	term.Shows("4", "5", "b took 1 s", "half‸", "a ████████████████████ 100%  stage 2")
	p.Show(done("a"))
	p.Print(term.Device, " a line\nnext\n")
	term.Shows("b took 1 s", "half a line", "a took 1 s", "next", "‸")
}

func TestBarFitsANarrowScreen(t *testing.T) {
	term, p := start(t, 16, 5)
	p.Show(running("世界世界世界", 0.5, "a\x1b[2J detail that is long"))
	term.Shows("‸世界… ██░░  50%", "  a␛[2J detail…")
	term.Resize(5, 5)
	p.Show(running("世界世界世界", 0.75, ""))
	term.Shows("‸75%")
	p.Clear()
	term.Shows("‸")
}

func TestNoColor(t *testing.T) {
	for setting, coloured := range map[string]bool{"": true, "1": false} {
		t.Setenv("NO_COLOR", setting)
		term, p := start(t, 50, 5)
		p.Show(running("a", 0.5, ""))
		term.Has("50%")
		if got := term.Received(); (console.Unpaint(got) != got) != coloured {
			t.Errorf("NO_COLOR=%s: %q", setting, got)
		}
	}
}

func TestOnlyTheLastLineWithoutACursor(t *testing.T) {
	t.Setenv("TERM", "dumb")
	term := consoletest.New(t, 50, 5)
	file, err := os.Create(filepath.Join(t.TempDir(), "log"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	for _, f := range []*os.File{term.Device, file} {
		p := console.NewProgress(f)
		p.Show(running("a", 0.5, ""))
		p.Clear()
		p.Show(done("a"))
	}
	term.Has("took 1 s\n")
	saved, _ := os.ReadFile(file.Name())
	for _, got := range []string{string(saved), strings.Replace(term.Received(), "\r\n", "\n", 1)} {
		if got != "a took 1 s\n" {
			t.Errorf("wrote %q", got)
		}
	}
}
