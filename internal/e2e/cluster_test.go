//go:build linux

package e2e

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// Each application takes seconds to start, so the cells of testdata/hosts share one with an example notebook.
func TestSeveralHosts(t *testing.T) {
	c := newStandalone(t)
	c.withNoCheckpointFolder()
	c.losingAHost()
}

func (c *standalone) withNoCheckpointFolder() {
	parameters := []string{"-p", "userBlocks=2", "-p", "productBlocks=2"}
	run := c.start(c.notebook("als-block-load.ipynb", "start.go", "apart.go"), append(parameters,
		"--worker", executable(c.T), "--conf", "spark.executorEnv.WORD=passed")...)

	// Nothing outlives a session that is killed in the middle of a job.
	run.at("kill", func(session string) {
		for _, w := range c.workers {
			if builds, _ := filepath.Glob(w.path(c.private, ".cache", "sluice", "native", "*.so")); builds == nil || !w.runs("sluice-worker") {
				c.Errorf("%s has no worker, or no native code: %v", w.name, builds)
			}
		}
		c.head.shell(`kill -9 "$1"`, session)
	})
	got := run.end()
	await(c.T, "the application's processes have gone", func() bool {
		return !c.head.runs("sluice.Bridge") &&
			!slices.ContainsFunc(c.workers[:], func(w *host) bool { return w.runs("sluice-worker") || w.runs("ExecutorBackend") })
	})
	if left, _ := filepath.Glob(c.head.path(c.private, "sluice-spark-*")); left != nil {
		c.Errorf("%v is left", left)
	}

	got.asEmbedded("als-block-load.ipynb", parameters, "cell-4", "cell-6", "cell-8", "cell-10", "cell-13", "cell-16")
	got.has("cell-15", ` ratings$`, `usersOut.* als\.Model$`, `productsOut.* als\.Model$`)
	got.has("hosts", `^\[worker1 passed worker2 passed\]$`)
	got.has("files", `\Aread: .*must name the same file`, `^write: .*must name the same file`, `^shared: 100 <nil>$`)
	got.has("checkpoint", `needs a folder that every executor can reach`)
	got.has("long", `\Anote: this loop has run 30 rounds with no checkpoint.*SLUICE_CHECKPOINT_DIR.*\nfitted\n\z`)
	got.has("native", `\Anative\n\z`)
}

func (c *standalone) losingAHost() {
	parameters, events := []string{"-p", "k=3", "-p", "iterations=10"}, c.TempDir()
	run := c.start(c.notebook("lda-persistence.ipynb", "start.go unshared.go", "loss.go"), append(parameters,
		"--conf", "spark.checkpoint.dir="+c.late, "--conf", "spark.eventLog.enabled=true", "--conf", "spark.eventLog.dir="+events,
		"--conf", "spark.eventLog.compress=false", "--conf", "spark.eventLog.rolling.enabled=false")...)
	run.at("mount", func(string) {
		for _, w := range c.workers {
			w.shell(`umount "$1"`, c.late)
		}
	})
	run.at("crash", func(string) { c.workers[1].crash() })
	got := run.end()

	got.has("unshared", `the executors do not share the checkpoint folder `+regexp.QuoteMeta(c.late))
	got.asEmbedded("lda-persistence.ipynb", parameters, "cell-4", "cell-6", "cell-10", "cell-18", "cell-20")
	got.has("cell-8", `topicCounts-10 .* lda\.Model$`, `tokenCounts-10 .* lda\.Model$`)
	got.has("cell-16", `^missing-unpersist at mllib/lda/`)
	got.has("before", `\A\[worker1 worker2\]$`)
	got.has("loss", `\Atotals \[6000 6100 6200 6300 6400 6500\]\nread 600 summed 37500 bad 6\n\z`)
	got.has("after", `\A\[worker1\] 4950 true\n\z`)
	logs, _ := filepath.Glob(filepath.Join(events, "app-*"))
	if len(logs) != 1 || !strings.Contains(readFile(c.T, logs[0]), `"Reason":"FetchFailed"`) {
		c.Errorf("no task failed to fetch, by the logs %v", logs)
	}
	if left, _ := os.ReadDir(c.late); len(left) > 0 {
		c.Errorf("the checkpoints %v are left", left)
	}
}

// notebook writes an example with the cells of some files before and after its own. Each cell is announced by its id,
// because a session that is killed saves no outputs.
func (c *standalone) notebook(example, before, after string) string {
	type cell = map[string]any
	code := func(id, source string) cell {
		return cell{"cell_type": "code", "id": id, "source": source, "metadata": cell{}, "outputs": []any{}, "execution_count": nil}
	}
	read := func(names string) (cells []any) {
		for name := range strings.FieldsSeq(names) {
			for _, text := range strings.Split(readFile(c.T, filepath.Join("internal", "e2e", "testdata", "hosts", name)), "// %% ")[1:] {
				id, source, _ := strings.Cut(text, "\n")
				cells = append(cells, code(id, source))
			}
		}
		return cells
	}
	var file map[string]any
	c.head.must(json.Unmarshal([]byte(readFile(c.T, filepath.Join("notebooks", example))), &file))
	var cells []any
	for _, each := range slices.Concat(read(before), file["cells"].([]any), read(after)) {
		id := each.(cell)["id"]
		cells = append(cells, code(fmt.Sprint("before-", id), fmt.Sprintf("fmt.Println(`@@ %s`)", id)), each)
	}
	file["cells"] = cells
	data, err := json.Marshal(file)
	c.head.must(err)
	return writeFile(c.T, filepath.Join(c.TempDir(), example), string(data))
}

// application is a notebook that is running on head.
type application struct {
	*standalone
	output *os.File
	ended  chan struct{}
}

func (c *standalone) start(notebook string, args ...string) *application {
	cmd := c.head.enter(append([]string{executable(c.T), "run", notebook, "--master", master, "--conf", "spark.ui.enabled=false",
		"--conf", "spark.locality.wait=0", "--conf", "spark.shuffle.io.maxRetries=0"}, args...)...)
	cache, err := os.UserCacheDir() // Go's cache and the compiled bridge are there.
	c.head.must(err)
	cmd.Env = append(c.environment(), "PATH="+os.Getenv("PATH"), "GOCACHE="+os.Getenv("GOCACHE"), "XDG_CACHE_HOME="+cache,
		"SLUICE_CACHE="+c.private, "SLUICE_PROGRESS=off", "SHARED="+c.shared, "ABSENT="+executable(c.T)+":"+filepath.Join(goRoot(c.T), "bin"))
	a := &application{standalone: c, ended: make(chan struct{})}
	a.output, err = os.Create(filepath.Join(c.TempDir(), "output"))
	c.head.must(err)
	cmd.Stdout, cmd.Stderr = a.output, a.output
	c.head.must(errors.Join(cmd.Start(), a.output.Close()))
	c.Cleanup(func() { c.Log(a.printed()) })
	go func() {
		_ = cmd.Wait() // The cells that were not reached show that it failed.
		close(a.ended)
	}()
	return a
}

func (a *application) printed() string { return readFile(a.T, a.output.Name()) }

func (a *application) over() bool {
	select {
	case <-a.ended:
		return true
	default:
		return false
	}
}

// follow waits for as long as the notebook keeps printing.
func (a *application) follow(what string, holds func() bool) {
	a.Helper()
	for !holds() {
		before := a.printed()
		await(a.T, what, func() bool { return holds() || a.printed() != before })
	}
}

// at acts once the notebook has called ask with a name, and then lets it go on.
func (a *application) at(name string, act func(detail string)) {
	a.Helper()
	var detail []byte
	a.follow("the notebook asks for "+name, func() bool {
		if a.over() {
			a.Fatal("the notebook ended before it asked for", name)
		}
		detail, _ = os.ReadFile(filepath.Join(a.shared, name))
		return len(detail) > 0
	})
	act(string(detail))
	writeFile(a.T, filepath.Join(a.shared, name+" done"), "")
}

func (a *application) end() shown {
	a.follow("the notebook ends", a.over)
	s := shown{a.T, map[string]string{}}
	for _, text := range strings.Split(a.printed(), "@@ ") {
		id, output, _ := strings.Cut(text, "\n")
		s.text[id] = output
	}
	return s
}

// asEmbedded checks that some cells show what they do on the embedded engine.
func (s shown) asEmbedded(example string, parameters []string, ids ...string) {
	s.Helper()
	saved := filepath.Join(s.TempDir(), example)
	finish(s.T, sluice(s.T, append([]string{"run", filepath.Join("notebooks", example), "-o", saved, "--master", "local[2]"}, parameters...)...), 0)
	embedded := readShown(s.T, saved)
	for _, id := range ids {
		if got, want := s.text[id], embedded.text[id]; got != want || want == "" {
			s.Errorf("%s shows\n%s\non the cluster, and embedded\n%s", id, got, want)
		}
	}
}
