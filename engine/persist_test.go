package engine_test

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/internal/dataflow/lineage"
)

// temporaryFiles redirects the engine's files and returns a function that lists them.
func temporaryFiles(t *testing.T) func() []string {
	folder := t.TempDir()
	t.Setenv("TMPDIR", folder)
	t.Setenv("TMP", folder)
	return func() []string {
		files, _ := filepath.Glob(filepath.Join(folder, "*", "block-*"))
		return files
	}
}

func TestWorkIsReused(t *testing.T) {
	sc := open(t)
	r, calls := counted(sc.Range(0, 10, engine.Partitions(2)))
	_, site := r.Cache(), here()
	_, _ = r.Take(1)
	equal(t, calls.Load(), 5)
	collect(t, r)
	lineage.Of(r).SetOwner("model")
	entry := sc.PersistentRDDs()[0]
	equal(t, []any{entry.Site.String(), entry.Hits, entry.Owner, calls.Load()}, []any{"persist" + site, int64(1), "model", int64(10)})

	sorted := engine.SortByKey(modulo(r.Unpersist(), 3))
	equal(t, collect(t, sorted), collect(t, sorted))
	equal(t, calls.Load(), 20)
	equal(t, r.Checkpoint(), nil)
	equal(t, len(collect(t, r.Cache().Unpersist())), 10)
	equal(t, calls.Load(), 30)
}

func TestLeastRecentlyUsedIsEvicted(t *testing.T) {
	sc := open(t, engine.Memory("20k"))
	persist := func(level engine.Level) engine.RDD[int] {
		r := sc.Range(0, 1000, engine.Partitions(1)).Persist(level)
		collect(t, r)
		return r
	}
	favourite := persist(engine.MemoryOnly)
	for _, level := range []engine.Level{engine.MemoryOnly, engine.MemoryAndDisk, engine.DiskOnly, engine.MemoryOnly} {
		persist(level)
		collect(t, favourite)
	}
	var got [][2]int64
	for _, p := range sc.PersistentRDDs() {
		got = append(got, [2]int64{p.MemoryBytes, p.DiskBytes})
	}
	equal(t, got, [][2]int64{{8000, 0}, {0, 0}, {0, 8000}, {0, 8000}, {8000, 0}})
}

func TestLostFilesAreRecomputed(t *testing.T) {
	files := temporaryFiles(t)
	sc := open(t, engine.Memory("1k"))
	r := engine.SortByKey(engine.ReduceByKey(modulo(sc.Range(0, 5000), 999), add)).Persist(engine.DiskOnly)
	want := collect(t, r)
	for _, damage := range []func(string) error{os.Remove, func(f string) error { return os.WriteFile(f, make([]byte, 1<<16), 0o600) }} {
		equal(t, len(files()) >= 16, true)
		for _, file := range files() {
			equal(t, damage(file), nil)
		}
		equal(t, collect(t, r), want)
	}
	equal(t, sc.Close(), nil)
	equal(t, len(files()), 0)
}

func TestUnreachableShuffleIsFreed(t *testing.T) {
	files := temporaryFiles(t)
	sc := open(t, engine.Memory("1k"))
	r := engine.GroupByKey(modulo(sc.Range(0, 5000), 9), engine.Partitions(1))
	collect(t, r)
	equal(t, len(files()), 8)
	equal(t, r.Checkpoint(), nil)
	for i := 0; i < 500 && len(files()) > 1; i++ {
		runtime.GC()
		time.Sleep(time.Millisecond)
	}
	equal(t, len(files()), 1)
	equal(t, len(collect(t, r)), 9)
}
