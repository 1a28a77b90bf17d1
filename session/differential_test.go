package session

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/sluice/sluice/internal/goruntime"
	"github.com/sluice/sluice/session/internal/randprog"
	"github.com/sluice/sluice/session/internal/rt"
)

var (
	firstSeed    = flag.Uint64("seed", 1, "seed of the first random program")
	programCount = flag.Int("programs", 12, "number of random programs to compare with the compiler")
)

// batchSize bounds the compiler's memory in a long run.
const batchSize = 25

// TestRandomPrograms runs each program whole and as a notebook, and every sixth with forced switches to native code. A long run is
//
//	go test ./session -run RandomPrograms -seed 1000 -programs 2000 -timeout 0
func TestRandomPrograms(t *testing.T) {
	if testing.Short() {
		t.Skip("slow")
	}
	var programs []randprog.Program
	for i := range uint64(*programCount) {
		programs = append(programs, randprog.New(*firstSeed+i))
	}
	for batch := range slices.Chunk(programs, batchSize) {
		outputs := strings.Split(compiledOutputs(t, randprog.Batch(batch))[0], randprog.Separator)
		for i, p := range batch {
			t.Run(fmt.Sprint(p.Seed, "/whole"), func(t *testing.T) { compareCells(t, outputs[i], p.Source()) })
			t.Run(fmt.Sprint(p.Seed, "/cells"), func(t *testing.T) { compareCells(t, outputs[i], p.Cells()...) })
			if p.Seed%6 == 0 {
				t.Run(fmt.Sprint(p.Seed, "/switching"), func(t *testing.T) { compareSwitching(t, p.Seed, outputs[i], p.Source()) })
			}
		}
	}
}

// TestPrograms keeps a program for each kind of fault that a comparison with the compiler has found.
func TestPrograms(t *testing.T) {
	if testing.Short() {
		t.Skip("slow")
	}
	paths, err := filepath.Glob("testdata/programs/*.go")
	if err != nil || len(paths) == 0 {
		t.Fatal("no programs found:", err)
	}
	// Older tools cannot parse these, so they do not end in .go.
	newer, _ := filepath.Glob("testdata/programs/" + goruntime.Release() + "/*.go.txt")
	paths = append(paths, newer...)
	sources := make([]string, len(paths))
	for i, path := range paths {
		source, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		sources[i] = string(source)
	}
	for i, want := range compiledOutputs(t, sources...) {
		t.Run(filepath.Base(paths[i]), func(t *testing.T) { compareCells(t, want, sources[i]) })
		t.Run(filepath.Base(paths[i])+"/switching", func(t *testing.T) { compareSwitching(t, 1, want, sources[i]) })
	}
}

// compiledOutputs builds programs with one go command and returns what each prints.
func compiledOutputs(t *testing.T, sources ...string) (outputs []string) {
	t.Helper()
	if _, err := exec.LookPath("go"); err != nil {
		t.Skip("there is no go command on the path to compare with")
	}
	dir := t.TempDir()
	write := func(name, text string) {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	run := func(name string, args ...string) string {
		var stderr strings.Builder
		command := exec.CommandContext(t.Context(), name, args...)
		command.Dir, command.Stderr = dir, &stderr
		stdout, err := command.Output()
		if err != nil {
			t.Fatalf("%s: %v\n%s", command, err, &stderr)
		}
		return string(stdout)
	}
	write("go.mod", "module programs\ngo "+strings.TrimPrefix(goruntime.Release(), "go")+"\n")
	for i, source := range sources {
		write(fmt.Sprintf("p%d/main.go", i), source)
	}
	run("go", "build", "-buildvcs=false", "-gcflags=-N -l", "-ldflags=-s -w", "-o", "bin/", "./...")
	for i := range sources {
		outputs = append(outputs, run(filepath.Join(dir, "bin", fmt.Sprint("p", i))))
	}
	return outputs
}

// compareSwitching builds a program once and runs it several times. It turns native at once, and then at calls and
// loop heads that are picked at random, ever more rarely.
func compareSwitching(t *testing.T, seed uint64, want, program string) {
	needToolchain(t)
	for _, odds := range []int{1, 6, 40} {
		t.Run(fmt.Sprint("1in", odds), func(t *testing.T) {
			var mu sync.Mutex
			chances := -2 // The calls of init and main are none, and a program may have no loop and no other call.
			n, random := newNotebookIn(t, "auto"), rand.New(rand.NewPCG(seed, uint64(odds)))
			n.session.linker.SwitchWhen(func() bool {
				mu.Lock()
				defer mu.Unlock()
				chances++
				return random.IntN(odds) == 0
			})
			before := rt.EffortSoFar()
			if n.compare(want, program); odds == 1 && chances > 0 && rt.EffortSoFar().Since(before).Entries == 0 {
				t.Error("nothing ran natively")
			}
		})
	}
}

func compareCells(t *testing.T, want string, cells ...string) { newNotebook(t).compare(want, cells...) }

// compare runs cells, and reports the first line at which their output is not want.
func (n *notebook) compare(want string, cells ...string) {
	t := n.TB
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	defer cancel()
	var got strings.Builder
	for _, cell := range cells {
		o := n.runContext(ctx, cell)
		if o.err != nil {
			t.Fatalf("%.2000s", strings.Join(o.err.Traceback, "\n"))
		}
		got.WriteString(o.stdout)
	}
	gotLines, wantLines := strings.Split(got.String()+"(end)", "\n"), strings.Split(want+"(end)", "\n")
	for i := range min(len(gotLines), len(wantLines)) {
		if gotLines[i] != wantLines[i] {
			t.Fatalf("line %d of the output:\n   cells: %.600s\ncompiler: %.600s", i+1, gotLines[i], wantLines[i])
		}
	}
}
