package engine_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/sluice/sluice/engine"
)

func ExampleContext_Jobs() {
	sc, _ := engine.NewContext()
	defer func() { _ = sc.Close() }()
	digits := engine.MapToPair(sc.Range(0, 100, engine.Partitions(2)), func(i int) (int, int) { return i % 10, 1 })
	counts := engine.ReduceByKey(digits, func(a, b int) int { return a + b })
	_, _ = counts.Count()
	_, _ = counts.Collect()
	for _, job := range sc.Jobs() {
		fmt.Println(job.ID, job.Action, job.Stages, job.Tasks, job.Functions[0].Operator, job.Functions[0].Tier)
	}
	// Output:
	// 1 Count 2 4 MapToPair compiled
	// 2 Collect 1 2 ReduceByKey compiled
}

func TestJobsAreRecentAndKeepErrors(t *testing.T) {
	sc := open(t)
	for range 250 {
		collect(t, sc.Range(0, 1))
	}
	r, site := engine.Map(sc.Range(0, 4), func(i int) int { return 1 / i }), here()
	err := fails(t, r)
	jobs := sc.Jobs()
	last := jobs[len(jobs)-1]
	equal(t, []any{len(jobs), jobs[0].ID, last.ID, last.Error}, []any{200, 52, 251, err.Error()})
	equal(t, fmt.Sprint(last.Functions), "[Map at jobs"+site+" (compiled)]")
}

func TestFailedElementIsCutShort(t *testing.T) {
	long := engine.Parallelize(open(t), []string{strings.Repeat("x", 1<<20)})
	err := fails(t, long.Filter(func(string) bool { panic("no") }), `partition 0, element "xxx`, "...: panic: no")
	equal(t, len(err.Error()) < 1000, true)
}

func TestActionInsideATaskNeverDeadlocks(t *testing.T) {
	r := open(t, engine.Master("local")).Range(0, 1)
	var countFrom func(goroutines, frames int) error
	countFrom = func(goroutines, frames int) error {
		if frames > 0 {
			return countFrom(goroutines, frames-1)
		}
		if goroutines == 0 {
			_, err := r.Count()
			return err
		}
		result := make(chan error)
		go func() { result <- countFrom(goroutines-1, 0) }()
		return <-result
	}
	nested := func(goroutines, frames int) engine.RDD[int] {
		return engine.TryMap(r, func(i int) (int, error) { return i, countFrom(goroutines, frames) })
	}
	_ = fails(t, nested(0, 5000), "cannot run inside")
	_ = fails(t, nested(1, 0), "cannot run inside")
	equal(t, collect(t, nested(2, 0)), []int{0})
}

func chainOfMaps(sc *engine.Context) engine.RDD[int] {
	r := sc.Range(0, 100, engine.Partitions(2))
	for range 20_000 {
		r = engine.Map(r, func(i int) int { return i + 1 })
	}
	return r
}

func TestChainOf20000Maps(t *testing.T) {
	sc := open(t)
	sum, err := chainOfMaps(sc).Reduce(add)
	equal(t, []any{sum, err, len(sc.Jobs()[0].Functions)}, []any{4950 + 100*20_000, nil, 100})
}

func BenchmarkChainOf20000Maps(b *testing.B) {
	sc := open(b)
	for b.Loop() {
		count(b, chainOfMaps(sc))
	}
}
