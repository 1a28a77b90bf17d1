package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func script(t *testing.T, cells ...string) string {
	return writeFile(t, filepath.Join(t.TempDir(), "script.go"), strings.Join(cells, "\n// %%\n"))
}

func TestRunScript(t *testing.T) {
	file := script(t, "n := 2\nname := \"x\"", `fmt.Print(name); fmt.Fprint(os.Stderr, "aside")`, "n * 21")
	o := finish(t, sluice(t, "run", "-p", "n=3", file, "-p", "name=a, b"), 0)
	wantEqual(t, o.stdout, "a, b\n63\n")
	wantEqual(t, o.stderr, "aside")
}

func TestRunStopsAtAFailureAndKeepsOutputs(t *testing.T) {
	file := script(t, `fmt.Println("<" + "first>")`, `panic("bad" + " luck")`, `fmt.Println("ne" + "ver")`)
	for name, first := range map[string]string{"out.ipynb": "<first>", "out.html": "&lt;first&gt;"} {
		out := filepath.Join(t.TempDir(), name)
		o := finish(t, sluice(t, "run", file, "-o", out), 1)
		wantEqual(t, o.stdout, "<first>\n")
		wantContains(t, o.stderr, "bad luck", "cell 2, which starts on line 3")
		wantContains(t, readFile(t, out), first, "bad luck")
	}
}

func TestRunNotebookInItsFolder(t *testing.T) {
	dir, elsewhere := t.TempDir(), t.TempDir()
	writeFile(t, filepath.Join(dir, "data.txt"), "beside")
	file := writeFile(t, filepath.Join(dir, "in.ipynb"), `{"nbformat": 4, "cells": [
		{"cell_type": "code", "source": "path := \"absent\"", "metadata": {"tags": ["parameters"]}},
		{"cell_type": "code", "source": "undefined", "metadata": {"tags": ["raises-exception"]}},
		{"cell_type": "code", "source": "b, _ := os.ReadFile(path)\nfmt.Println(string(b))\nlog.SetFlags(0)\nlog.Print(1)\n7"}]}`)
	var saved []string
	for range 2 {
		cmd := sluice(t, "run", file, "-o", "out.ipynb", "-p", "path=data.txt")
		cmd.Dir = elsewhere
		wantEqual(t, finish(t, cmd, 0).stdout, "beside\n7\n")
		saved = append(saved, readFile(t, filepath.Join(elsewhere, "out.ipynb")))
	}
	wantEqual(t, saved[1], saved[0])
	wantContains(t, saved[0], "injected-parameters", "execute_result")
}

// examples returns a copy of each example notebook, so that running it leaves the checkout alone.
func examples(t *testing.T) []string {
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("notebooks")); err != nil {
		t.Fatal(err)
	}
	paths, err := filepath.Glob(filepath.Join(dir, "*.ipynb"))
	if err != nil || len(paths) == 0 {
		t.Fatalf("no notebooks: %v", err)
	}
	return paths
}

func TestRunExamples(t *testing.T) {
	for _, path := range examples(t) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			if finish(t, sluice(t, "run", path), 0).stdout == "" {
				t.Error("it printed nothing")
			}
		})
	}
}

func TestStrictRunFailsOnAFinding(t *testing.T) {
	const define = "squares := engine.Map(sc.Range(0, 100), func(i int) int { return i * i })"
	const useTwice = "squares.Count()\nengine.Sum(squares)"
	buggy := script(t, define, useTwice)
	finish(t, sluice(t, "run", buggy), 0)
	wantContains(t, finish(t, sluice(t, "run", "--strict", buggy), 1).stderr, "missing-persist at cell 1:1")
	wantEqual(t, finish(t, sluice(t, "run", "--strict", script(t, define+".Cache()", useTwice)), 0).stderr, "")
}

func TestRunSavesTheLastStateOfDisplays(t *testing.T) {
	file := script(t, `h := display.Live("state " + "one")`, `h.Update("state " + "two")`+"\n"+`h.Update("state " + "three")`,
		"engine.Map(sc.Range(0, 1), func(i int) int { time.Sleep(time.Second); return i }).Count()")
	out := filepath.Join(t.TempDir(), "out.ipynb")
	cmd := sluice(t, "run", file, "-o", out)
	cmd.Env = append(cmd.Env, "SLUICE_PROGRESS=")
	o, saved := finish(t, cmd, 0), readFile(t, out)
	wantEqual(t, strings.ReplaceAll(o.stdout, `"`, ""), "state one\nstate three\n1\n")
	if !strings.Contains(o.stderr, "Count") || strings.Count(o.stderr, "\n") != 1 || strings.ContainsAny(o.stderr, "\r\x1b") {
		t.Errorf("want one plain line of progress, got %q", o.stderr)
	}
	if strings.Count(saved, `"display_data"`) != 2 || strings.Contains(saved, "state one") || strings.Contains(saved, "display_id") {
		t.Errorf("want two displays in their last states:\n%s", saved)
	}
	wantContains(t, saved, "state three")
}

func TestRunSavesWhenNobodyReadsItsOutput(t *testing.T) {
	out := filepath.Join(t.TempDir(), "out.html")
	cmd := sluice(t, "run", script(t, "fmt.Println(1)", "1000 + 234"), "-o", out)
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer writer.Close()
	if cmd.Stdout = writer; reader.Close() != nil || cmd.Run() == nil {
		t.Error("lost output was not reported")
	}
	wantContains(t, readFile(t, out), "1234")
}
