package display

import (
	"math/rand/v2"
	"testing"

	"github.com/sluice/sluice/engine"
)

func TestLeakAgainstFix(t *testing.T) {
	sc := newContext(t)
	loop := func(release bool) {
		r := pairs(sc, 1000, 2)
		for range 30 {
			next := compute(t, r.Filter(func(pair) bool { return true }).Cache())
			if release {
				r.Unpersist()
			}
			r = next
		}
	}
	both := Overlay(CacheDuring(sc, "leak", func() { loop(false) }), CacheDuring(sc, "fixed", func() { loop(true) }))
	shows(t, both, "leak", "fixed", "480.0 kB", "32.0 kB", "16.0 kB", "on top of 480.0 kB in 30 data sets")
	for i, want := range [][2]float64{{30, 30}, {2, 1}} {
		if c := both.stretches[i].curves[1]; c.peak() != want[0] || c.end() != want[1] {
			t.Errorf("run %d has %v entries at its peak and %v at its end, want %v", i, c.peak(), c.end(), want)
		}
	}
	shows(t, CacheHistory(sc), "512.0 kB", "496.0 kB")
	shows(t, CacheDuring(sc, "closing", func() { _ = sc.Close() }), "-496.0 kB", "-31")
}

func TestHistoryAgreesWithPersistentRDDs(t *testing.T) {
	sc, random := newContext(t, engine.Memory("100k")), rand.New(rand.NewPCG(6, 0))
	var all []engine.RDD[pair]
	for i := range 8 {
		all = append(all, pairs(sc, 500*(i+1), 3))
	}
	for i := range 300 {
		switch r := all[random.IntN(len(all))]; random.IntN(4) {
		case 0:
			r.Persist(engine.Level(random.IntN(6)))
		case 1:
			compute(t, engine.GroupByKey(r))
		default:
			compute(t, r)
		}
		list, bytes := sc.PersistentRDDs(), int64(0)
		for _, p := range list {
			bytes += p.MemoryBytes + p.DiskBytes
		}
		if c := CacheHistory(sc).stretches[0].curves; c[0].end() != float64(bytes) || c[1].end() != float64(len(list)) {
			t.Fatalf("step %d: charted %v bytes in %v, want %d in %d", i, c[0].end(), c[1].end(), bytes, len(list))
		}
	}
}

func TestBriefPeakSurvivesALongHistory(t *testing.T) {
	if testing.Short() {
		t.Skip("slow")
	}
	sc := newContext(t)
	compute(t, pairs(sc, 100_000, 1).Cache()).Unpersist()
	for range 3000 {
		compute(t, pairs(sc, 1, 1).Cache()).Unpersist()
	}
	shows(t, CacheHistory(sc), "1.6 MB")
}
