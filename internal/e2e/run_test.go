package e2e

import (
	"fmt"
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

func TestRunInPlaceKeepsWhatItDoesNotRun(t *testing.T) {
	cell := func(source, tags, output string) string {
		return fmt.Sprintf(`{"cell_type": "code", "source": %q, "metadata": {"tags": [%s]}, "execution_count": 77,
			"outputs": [{"output_type": "stream", "name": "stdout", "text": %q}]}`, source, tags, output)
	}
	file := dataFile(t, "in.ipynb", `{"nbformat": 4, "cells": [`+strings.Join([]string{
		cell("n := 3\nn * 1000", "", "stale first"), cell("panic(1)", `"skip-execution"`, "skipped"),
		cell("sc.TextFile(`absent`).Count()\n1", "", "stale second"), cell("2", "", "hours of work"),
	}, ",")+"]}")
	other := filepath.Join(t.TempDir(), "out.ipynb")
	finish(t, sluice(t, "run", file, "-o", other), 1)
	wantMatches(t, readFile(t, other), `stale|skipped|hours|: 77`, 0, 0)
	for _, n := range []string{"4", "5"} {
		finish(t, sluice(t, "run", file, "-o", filepath.Dir(file)+"/./in.ipynb", "-p", "n="+n), 1)
		saved := readFile(t, file)
		wantContains(t, saved, "n := "+n+` /* default: 3 */\n`, n+"000", "skipped", `"ename"`, "hours of work")
		wantMatches(t, saved, `"execution_count": 77`, 2, 2)
		wantMatches(t, saved, `stale`, 0, 0)
	}
}

func TestRunFailsWithAGoroutineOfAnEarlierCell(t *testing.T) {
	cells := []string{"start := make(chan bool); go func() { <-start; sc.TextFile(`absent`).Count() }()", "close(start); time.Sleep(time.Second)"}
	wantContains(t, finish(t, sluice(t, "run", script(t, cells...)), 1).stderr, "absent", "a goroutine of cell 1 has failed")
	wantContains(t, pipe(t, strings.Join(cells, "\n"), 1).stderr, "1 of 2 cells failed")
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
