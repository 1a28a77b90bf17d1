package engine_test

import (
	"bytes"
	"math"
	"runtime"
	"runtime/debug"
	"strconv"
	"strings"
	"testing"

	"github.com/sluice/sluice/engine"
)

func withoutAutomaticCollections(t *testing.T) {
	old := debug.SetGCPercent(-1)
	t.Cleanup(func() { debug.SetGCPercent(old) })
}

func liveHeap() int64 {
	runtime.GC()
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func checkSize[T any](t *testing.T, name string, rows int, row func(i int) T) {
	t.Helper()
	for _, level := range []engine.Level{engine.MemoryOnly, engine.MemoryOnlySerialized} {
		sc := open(t)
		r := engine.Map(sc.Range(0, rows, engine.Partitions(2)), row).Persist(level)
		before := liveHeap()
		n, err := r.Count()
		equal(t, []any{n, err}, []any{int64(rows), nil})
		heap, reported := liveHeap()-before, sc.PersistentRDDs()[0].MemoryBytes
		if math.Abs(float64(reported-heap)) > 0.15*float64(heap)+32<<10 {
			t.Errorf("%s at %v: %d bytes are reported, and the heap grew by %d", name, level, reported, heap)
		}
		first, err := r.First()
		equal(t, []any{first, err}, []any{row(0), nil})
		equal(t, sc.Close(), nil)
	}
}

func TestSizesMatchTheHeap(t *testing.T) {
	if testing.Short() {
		t.Skip("the race detector, which runs with -short, pads small allocations")
	}
	page := func(i, size int) string { return strings.Repeat(strconv.Itoa(1000+i%9000)+"abc ", size/8) }
	type record struct {
		name   string
		scores []float64
	}
	shared := make([]float64, 100)
	checkSize(t, "numbers", 200_000, func(i int) int { return i })
	checkSize(t, "strings", 50_000, func(i int) string { return page(i, i%64) })
	checkSize(t, "words of a page", 20_000, func(i int) string { return page(i, 1024)[:30] })
	checkSize(t, "long parts of a buffer", 40, func(i int) string { return page(i, 1<<18)[:20_000] })
	checkSize(t, "lists of words", 5000, func(i int) []string { return strings.Fields(page(i, 512))[:8] })
	checkSize(t, "clipped bytes", 10_000, func(i int) []byte { return bytes.Split([]byte(page(i, 512)), []byte(" "))[0] })
	checkSize(t, "spare capacity", 10_000, func(i int) []float64 { return make([]float64, i%20, 200) })
	checkSize(t, "large slices", 40, func(i int) []float64 { return make([]float64, 5000, 5000+500*i) })
	checkSize(t, "one shared slice", 50_000, func(int) []float64 { return shared })
	checkSize(t, "pointers", 20_000, func(i int) *record { return &record{page(i, 24), make([]float64, 3, 10)} })
	checkSize(t, "interfaces", 20_000, func(i int) any { return record{name: page(i, 256)[:20]} })
	for _, entries := range []int{0, 3, 9, 100, 5000} {
		checkSize(t, "maps of "+strconv.Itoa(entries), 40_000/(entries+4), func(i int) map[string]int {
			m, text := map[string]int{}, page(i, 256)
			for k := range entries {
				m[(strconv.Itoa(k) + text)[:12]] = k
			}
			return m
		})
	}
}

func TestSerializedLevelsAreSmallerAndEvicted(t *testing.T) {
	sc := open(t, engine.Memory("24k"))
	var got [][2]bool
	for _, level := range []engine.Level{engine.MemoryOnlySerialized, engine.MemoryAndDiskSerialized, engine.MemoryOnly} {
		collect(t, engine.Map(sc.Range(0, 1200, engine.Partitions(1)), strconv.Itoa).Persist(level))
		if level == engine.MemoryAndDiskSerialized {
			equal(t, sc.PersistentRDDs()[0].MemoryBytes < 6000, true)
		}
	}
	for _, p := range sc.PersistentRDDs() {
		got = append(got, [2]bool{p.MemoryBytes > 0, p.DiskBytes > 0})
	}
	equal(t, got, [][2]bool{{false, false}, {false, true}, {true, false}})
}

func TestDeadShufflesDoNotEvictLiveCaches(t *testing.T) {
	sc := open(t, engine.Memory("100k"))
	withoutAutomaticCollections(t)
	collect(t, sc.Range(0, 1000).Cache())
	for range 2 {
		collect(t, shuffled(sc, 5000))
	}
	equal(t, sc.PersistentRDDs()[0].MemoryBytes, 8000)
}

func TestRowsWithoutAnEncodingSurviveTheDisk(t *testing.T) {
	type row struct {
		get  func() int
		wire chan int
		ring []any
	}
	wire := make(chan int)
	for _, level := range []engine.Level{engine.MemoryOnly, engine.MemoryOnlySerialized, engine.DiskOnly} {
		r := engine.Map(open(t).Range(0, 5), func(i int) row {
			ring := []any{i, nil, nil}
			ring[1], ring[2] = ring, ring
			return row{func() int { return i }, wire, ring}
		}).Persist(level)
		collect(t, r)
		for i, got := range collect(t, r) {
			ring := got.ring
			for range 50 {
				ring = ring[2].([]any)
			}
			equal(t, []any{got.get(), got.wire == wire, ring[0]}, []any{i, true, i})
		}
	}
}

func TestResultBeyondMemoryIsRefused(t *testing.T) {
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(2*liveHeap() + 128<<20))
	sc := open(t)
	_ = fails(t, sc.Range(0, math.MaxInt32), "Collect at", "too large", "use Take")
	_ = fails(t, engine.Map(sc.Range(0, 1<<20), func(int) []byte { return make([]byte, 4096) }), "too large")
	if _, err := sc.Range(0, math.MaxInt32).Take(math.MaxInt32); err == nil {
		t.Error("Take was not refused")
	}
	equal(t, len(collect(t, sc.Range(0, 1<<20))), 1<<20)
}
