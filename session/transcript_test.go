package session

import (
	"context"
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"
	"time"
)

var (
	update    = flag.Bool("update", false, "rewrite the transcripts with what the cells show")
	switching = flag.Bool("switching", false, "also run each transcript with a build of every cell, which is slow")
)

// Times, and the columns that they widen, differ from run to run.
var (
	measuredTime = regexp.MustCompile(`[\d.]+ [nµm]?s\b`)
	taskTime     = regexp.MustCompile(`\b[\d.]+[nµm]?s\b`)
	padding      = regexp.MustCompile(`(TIME|Time)  +`)
)

// A transcript is cells divided by "====", each followed by "----" and all that it shows. A cell that prints
// "interrupt me" is interrupted.
func TestTranscripts(t *testing.T) {
	files, err := filepath.Glob("testdata/transcripts/*.txt")
	if err != nil || len(files) == 0 {
		t.Fatal("no transcripts:", err)
	}
	for _, file := range files {
		name := filepath.Base(file)
		if testing.Short() && name == "recursion.txt" {
			continue
		}
		if strings.HasPrefix(name, "shell") && runtime.GOOS == "windows" {
			continue
		}
		if !strings.HasPrefix(name, "native") {
			t.Run(name, func(t *testing.T) { checkTranscript(t, file, "off", *update) })
		}
		if *switching {
			t.Run(name+"/switching", func(t *testing.T) {
				n := newNotebookIn(t, "auto")
				n.session.linker.SwitchWhen(func() bool { return true })
				n.follow(file, false)
			})
		}
		// The engine's transcripts must read the same in both tiers.
		if strings.HasPrefix(name, "native") || !testing.Short() && (strings.HasPrefix(name, "engine") || name == "captures.txt") {
			t.Run(name+"/always", func(t *testing.T) {
				needToolchain(t)
				checkTranscript(t, file, "always", *update && strings.HasPrefix(name, "native"))
			})
		}
	}
}

func checkTranscript(t *testing.T, file, native string, rewrite bool) {
	if name := filepath.Base(file); strings.HasPrefix(name, "shell") || name == "load.txt" {
		var err error
		if file, err = filepath.Abs(file); err != nil {
			t.Fatal(err)
		}
		t.Chdir(t.TempDir())
	}
	newNotebookIn(t, native).follow(file, rewrite)
}

func (n *notebook) follow(file string, rewrite bool) {
	text, err := os.ReadFile(file)
	if err != nil {
		n.Fatal(err)
	}
	var rewritten []string
	for section := range strings.SplitSeq(string(text), "====\n") {
		code, want, _ := strings.Cut(section, "----\n")
		got := n.runInterruptibly(code).String()
		if strings.Contains(code, "%time") || strings.Contains(code, "%jobs") {
			got = measuredTime.ReplaceAllString(got, "TIME")
			got = padding.ReplaceAllString(got, "$1  ")
		}
		if filepath.Base(file) == "fixes.txt" {
			got = taskTime.ReplaceAllString(got, "TIME")
		}
		if got != want && !rewrite {
			n.Errorf("cell %d:\n%sgot:\n%swant:\n%s", n.cells, code, got, want)
		}
		rewritten = append(rewritten, code+"----\n"+got)
	}
	if rewrite {
		if err := os.WriteFile(file, []byte(strings.Join(rewritten, "====\n")), 0o644); err != nil {
			n.Fatal(err)
		}
	}
}

func (n *notebook) runInterruptibly(code string) outcome {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	go func() {
		for ctx.Err() == nil {
			n.mu.Lock()
			asked := strings.Contains(n.streams["stdout"], "interrupt me")
			n.mu.Unlock()
			// The pause also lets the cell get from its request to where it blocks.
			if time.Sleep(100 * time.Millisecond); asked {
				cancel()
			}
		}
	}()
	return n.runContext(ctx, code)
}
