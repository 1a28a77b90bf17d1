//go:build unix

package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// notebookFile returns a notebook whose cells have IDs. Each pair is an ID and its code.
func notebookFile(t *testing.T, pairs ...string) string {
	cells := []any{}
	for i := 0; i < len(pairs); i += 2 {
		cells = append(cells, map[string]any{
			"cell_type": "code", "id": pairs[i], "source": pairs[i+1], "metadata": struct{}{}, "outputs": []any{}, "execution_count": nil,
		})
	}
	text, err := json.Marshal(map[string]any{
		"cells": cells, "nbformat": 4, "nbformat_minor": 5,
		"metadata": map[string]any{"kernelspec": map[string]string{"name": "sluice", "display_name": "Go (Sluice)", "language": "go"}},
	})
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestRunKnowsANotebooksCellsFromAScripts(t *testing.T) {
	first, second := "func f() int { return 1 }\nx := f()", "func f() int { return 2 }\nx"
	o := finish(t, sluice(t, "run", dataFile(t, "book.ipynb", notebookFile(t, "a", first, "b", second))), 0)
	wantEqual(t, o.stdout+o.stderr, "1\n")
	o = finish(t, sluice(t, "run", script(t, first, second)), 0)
	wantEqual(t, o.stdout+o.stderr, "1\nnote: x was made with an earlier f; %refresh runs cell 1 again\n")
}

func TestTextMagicsInBothFrontEnds(t *testing.T) {
	cells := []string{"%%sh\necho 'a' /*/nothing\necho \"it's b\"\n", "lines := !echo /*/nothing", "lines[0]"}
	inBothFrontEnds(t, cells, func(t *testing.T, stdout string) { wantEqual(t, stdout, "a /*/nothing\nit's b\n/*/nothing\n") })
}

// cell is JavaScript for the cell with an ID.
func cell(id string) string { return fmt.Sprintf("cells.find(c => c.model.id == %q)", id) }

func (p page) choose(id string) {
	p.Helper()
	p.eval("panel.content.activeCellIndex = cells.indexOf(" + cell(id) + ")")
}

// rerun runs a cell from the notebook's own command, and returns its output with single spaces.
func (p page) rerun(id string) string {
	p.Helper()
	p.choose(id)
	p.eval(`app.commands.execute("notebook:run-cell").catch(() => {})`)
	return p.output(id)
}

func (p page) output(id string) string {
	p.Helper()
	p.await(fmt.Sprintf(`kernel.status == "idle" && (c => c.outputArea.widgets.length == c.model.outputs.length &&
		c.outputArea.widgets.every(w => w.node.querySelector(".jp-OutputArea-output").textContent))(%s)`, cell(id)))
	return strings.Join(strings.Fields(p.eval(
		fmt.Sprintf(`[...%s.node.querySelectorAll(".jp-OutputArea-output")].map(e => e.innerText).join(" ")`, cell(id)))), " ")
}

// edit replaces part of a cell's text, and runs it.
func (p page) edit(id, old, replacement string) string {
	p.Helper()
	p.eval(fmt.Sprintf("(m => m.setSource(m.source.replace(%q, %q)))(%s.model.sharedModel)", old, replacement, cell(id)))
	return p.rerun(id)
}

func (p page) runAll() {
	p.Helper()
	p.eval(`app.commands.execute("notebook:run-all-cells").catch(() => {})`)
	p.await(`kernel.status == "idle" && cells.every(c => c.model.executionState != "running")`)
}

func TestEditsInJupyterLab(t *testing.T) {
	executable(t)
	browser, python, folder := chromium(t), python(t), t.TempDir()
	for name, cells := range map[string][]string{
		"stale": {
			"good", "func good(x int) bool { return x > 2 }", "liked", "liked := sc.Range(0, 10).Filter(good)", "count", "liked.Count()",
			"rate", "rate := 2", "price", "price := rate * 10", "use", "price", "stale", "%stale", "refresh", "%refresh",
		},
		"mistake": {
			"make", "r := engine.Map(sc.Range(0, 1000, engine.Partitions(4)), func(i int) int { return i * i })",
			"count", "r.Count()", "cache", "r.Cache()", "sum", "engine.Sum(r)", "look", "sc.Diagnose()", "kept", "len(sc.PersistentRDDs())",
		},
		"habits": {"one", "lines := bufio.NewScanner(os.Stdin)", "fails", `time.Sleep(2 * time.Second); panic("the rest are queued")`,
			"ask", "lines.Scan(); lines.Text()",
			"slow", "engine.Map(sc.Range(0, 1000), func(i int) int { time.Sleep(time.Second); return i }).Collect()"},
	} {
		writeFile(t, filepath.Join(folder, name+".ipynb"), notebookFile(t, cells...))
	}
	tab := openPage(t, browser, startLab(t, python, folder))
	tab.await("app")
	tab.eval("app.restored")
	story := func(name string, steps func(page)) {
		t.Run(name, func(t *testing.T) {
			p := page{t, tab.ctx}
			p.openNotebook(name + ".ipynb")
			p.runAll()
			steps(p)
		})
	}

	story("stale", func(p page) {
		p.rerun("good")
		wantEqual(p.T, p.rerun("count"), "7")
		p.edit("good", "> 2", "> 7")
		wantEqual(p.T, p.rerun("count"), "note: liked was made with an earlier good; run cell 2 again, or %refresh 7")
		p.edit("rate", "2", "3")
		wantEqual(p.T, p.rerun("use"), "note: price was made with an earlier rate; run cell 5 again, or %refresh 20")
		wantContains(p.T, p.rerun("stale"), "liked was made", "price was made", "cells 2 and 5")
		wantEqual(p.T, p.rerun("refresh"), "Running cell 2 again. Running cell 5 again.")
		p.screenshot("stale")
		wantEqual(p.T, p.rerun("count")+" "+p.rerun("use"), "2 30")
		p.choose("rate")
		p.eval(`app.commands.execute("notebook:delete-cell")`)
		wantContains(p.T, p.rerun("use"), "rate, which comes from a cell that has been deleted")
	})

	story("mistake", func(p page) {
		wantEqual(p.T, p.output("cache"), "RDD[int] (4 partitions), persisted at MemoryOnly")
		wantContains(p.T, p.output("sum"), "lagging-persist at cell 3:1", "| r.Cache()")
		p.rerun("cache")
		wantContains(p.T, p.rerun("look"), "lagging-persist at cell 7:1", "r.Cache()")
		// No line of the notice is broken a second time.
		p.await(`(pre => Math.round(pre.offsetHeight / parseFloat(getComputedStyle(pre).lineHeight)) ==
			pre.textContent.trimEnd().split("\n").length)(` + cell("sum") + `.outputArea.node.querySelector("pre"))`)
		p.screenshot("finding")
		// What another cell cached of the last run's data set goes without a finding.
		wantEqual(p.T, p.edit("make", "i })", "i }).Cache()"), "note: to measure what this edit does for the lagging-persist, run cells 2, 7 and 4 again")
		p.rerun("count")
		p.rerun("cache")
		wantContains(p.T, p.rerun("sum"), "fixed: lagging-persist", "before: 8 partitions computed", "after: 4 partitions computed")
		wantEqual(p.T, p.rerun("look")+" "+p.rerun("kept"), "No persistence problems found. 1")
		p.screenshot("fixed")
		p.runAll()
		wantEqual(p.T, p.output("sum")+" "+p.output("look")+" "+p.output("kept"), "332833500 No persistence problems found. 1")
	})

	story("habits", func(p page) {
		wantEqual(p.T, p.eval("cells.map(c => c.model.executionCount ?? '-')"), "1,2,-,-")
		ask := func() {
			p.choose("ask")
			p.command("notebook:run-cell", "")
			p.await(`document.activeElement.matches(".jp-Stdin-input")`)
		}
		ask()
		p.command("notebook:interrupt-kernel", "")
		p.await(cell("ask") + `.model.outputs.toJSON().some(o => o.ename == "Interrupt") && kernel.status == "idle"`)
		ask()
		p.do(chromedp.KeyEvent("alive" + kb.Enter))
		p.await(cell("ask") + `.model.outputs.toJSON().some(o => o.data?.["text/plain"] == "alive")`)

		shown := cell("slow") + "?.outputArea.node.innerText"
		p.choose("slow")
		p.command("notebook:run-cell", "")
		p.await(shown + `.includes("running") && !` + shown + `.includes("last seen")`)
		p.screenshot("running")
		p.eval("panel.context.save()")
		saved, err := os.ReadFile(filepath.Join(folder, "habits.ipynb"))
		if err != nil {
			p.Fatal(err)
		}
		wantContains(p.T, string(saved), "Collect: last seen at")
		p.openNotebook(filepath.Base(writeFile(p.T, filepath.Join(folder, "saved.ipynb"), string(saved))))
		p.await(shown + `.includes("last seen") && !` + shown + `.includes("running")`)
		p.screenshot("saved")
	})
}
