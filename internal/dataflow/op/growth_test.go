package op_test

import (
	"cmp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/sluice/sluice/engine"
)

func open(t *testing.T, options ...engine.ContextOption) *engine.Context {
	sc, err := engine.NewContext(options...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = sc.Close() })
	return sc
}

func expect(t *testing.T, r engine.RDD[int], want []int) {
	t.Helper()
	if got, err := r.Collect(); err != nil || !slices.Equal(got, want) {
		t.Fatalf("got %d rows %v and the error %v, want %d rows %v", len(got), got[:min(len(got), 20)], err, len(want), want[:min(len(want), 20)])
	}
}

func upTo(n int) (numbers []int) {
	for i := range n {
		numbers = append(numbers, i)
	}
	return numbers
}

func TestNestedDiamondsAreNotComputedOncePerPath(t *testing.T) {
	var calls atomic.Int64
	r := engine.Map(open(t).Range(0, 10, engine.Partitions(2)), func(i int) int { calls.Add(1); return i })
	for level := range 40 {
		if level%2 == 0 {
			r = engine.Keys(engine.Zip(r, engine.Map(r, func(i int) int { return -i })))
		} else {
			r = engine.ZipPartitions(r, r, func(a, _ []int) []int { return a })
		}
	}
	if expect(t, r, upTo(10)); calls.Load() > 200 {
		t.Errorf("the first function was called %d times for 10 rows", calls.Load())
	}
}

func TestAChainOfUnionsSeesACacheMadeLater(t *testing.T) {
	var calls atomic.Int64
	sc := open(t)
	chain := []engine.RDD[int]{engine.Map(sc.Range(0, 3), func(i int) int { calls.Add(1); return i })}
	for i := 1; i < 50; i++ {
		chain = append(chain, chain[i-1].Union(engine.Union(engine.EmptyRDD[int](sc), sc.Range(3*i, 3*i+3))))
	}
	expect(t, chain[49], upTo(150))
	chain[20].Cache()
	expect(t, chain[49], upTo(150))
	if expect(t, chain[49].Coalesce(4), upTo(150)); calls.Load() != 6 {
		t.Errorf("the first input was computed %d times, want twice", calls.Load()/3)
	}
}

func TestSortsAreStableInAnyNumberOfRunsAndPartitions(t *testing.T) {
	for _, c := range []struct{ rows, keys, inputs, outputs int }{
		{3000, 1000, 700, 700}, {3000, 5, 1100, 2}, {60_000, 3, 7, 2}, {60_000, 20_000, 9, 1},
	} {
		key, want := func(i int) int { return i * 7919 % c.keys }, upTo(c.rows)
		slices.SortStableFunc(want, func(a, b int) int { return cmp.Compare(key(b), key(a)) })
		numbers := open(t, engine.Memory("600k")).Range(0, c.rows, engine.Partitions(c.inputs))
		expect(t, engine.SortBy(numbers, key, engine.Descending, engine.Partitions(c.outputs)), want)
	}
}

func TestLargeRowsArePassedOnAFewAtATime(t *testing.T) {
	large := strings.Repeat("x", 2<<20)
	made, waiting := 0, 0
	grow := func(int) string { made++; return large }
	numbers := open(t).Range(0, 300, engine.Partitions(1))
	for name, r := range map[string]engine.RDD[string]{
		"Map":     engine.Map(numbers, grow),
		"FlatMap": engine.FlatMap(numbers, func(i int) []string { return []string{grow(i)} }),
	} {
		n, err := r.Filter(func(string) bool { waiting, made = max(waiting, made), made-1; return true }).Count()
		if err != nil || n != 300 || waiting > 4 {
			t.Errorf("%s: %d rows, %v; %d waited at once", name, n, err, waiting)
		}
	}
}

func TestPositionsInAnUnstableOrderFailTheJob(t *testing.T) {
	type weighted = engine.Pair[int, float32]
	twice := func(r engine.RDD[int]) []engine.RDD[int] { return []engine.RDD[int]{r, r} }
	for name, use := range map[string]func(engine.RDD[int]) []engine.RDD[int]{
		"RandomSplit": func(r engine.RDD[int]) []engine.RDD[int] { return r.RandomSplit([]float64{1, 1}, 1) },
		"Sample": func(r engine.RDD[int]) []engine.RDD[int] {
			sample := r.Sample(0.5, 1)
			return []engine.RDD[int]{sample, engine.Subtract(r, sample)}
		},
		"ZipWithIndex":    func(r engine.RDD[int]) []engine.RDD[int] { return twice(engine.Keys(engine.ZipWithIndex(r))) },
		"ZipWithUniqueID": func(r engine.RDD[int]) []engine.RDD[int] { return twice(engine.Keys(engine.ZipWithUniqueID(r))) },
		"SampleWeighted": func(r engine.RDD[int]) []engine.RDD[int] {
			return twice(engine.Keys(engine.SampleWeighted(engine.Map(r, func(i int) weighted { return weighted{Key: i, Value: 1} }), map[int]float64{0: 0.5}, 1)))
		},
	} {
		var swap atomic.Bool
		unstable := engine.MapPartitions(open(t).Range(0, 200, engine.Partitions(2)), func(rows []int) []int {
			if swap.Load() {
				rows[98], rows[99] = rows[99], rows[98]
			}
			return rows
		})
		for _, cached := range []bool{false, true} {
			if swap.Store(false); cached {
				unstable.Cache()
			}
			sets := use(unstable)
			_, early := sets[0].Take(3)
			_, first := sets[0].Count()
			swap.Store(true)
			_, second := sets[1].Count()
			if refused := second != nil && strings.Contains(second.Error(), name+" at "); early != nil || first != nil || refused == cached || cached && second != nil {
				t.Errorf("%s, cached %t: got the errors %v, %v and %v", name, cached, early, first, second)
			}
		}
	}
}
