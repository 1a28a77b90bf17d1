package engine_test

import (
	"context"
	"errors"
	"iter"
	"maps"
	"math"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/sluice/sluice/engine"
)

func tallied[T any](r engine.RDD[T]) (engine.RDD[T], *engine.AccumulatorVar[int]) {
	rows := engine.Accumulator(0)
	return engine.Map(r, func(row T) T { rows.Add(1); return row }), rows
}

func TestAccumulatorCountsEachPartitionOnce(t *testing.T) {
	sc := open(t)
	for name, use := range map[string]func(engine.RDD[int]) engine.RDD[int]{
		"alone":     func(r engine.RDD[int]) engine.RDD[int] { return r },
		"union":     func(r engine.RDD[int]) engine.RDD[int] { return engine.Union(r, r) },
		"coalesced": func(r engine.RDD[int]) engine.RDD[int] { return r.Coalesce(1) },
		"crossed":   func(r engine.RDD[int]) engine.RDD[int] { return engine.Keys(engine.Cartesian(r, r)) },
		"shuffled":  func(r engine.RDD[int]) engine.RDD[int] { return engine.Keys(engine.ReduceByKey(modulo(r, 3), add)) },
		"zipped": func(r engine.RDD[int]) engine.RDD[int] {
			return engine.ZipPartitions(r, r, func(a, _ []int) []int { return a })
		},
		"streamed": func(r engine.RDD[int]) engine.RDD[int] {
			return engine.MapPartitionsSeq(r, func(_ int, rows iter.Seq[int], yield func(int) bool) error { rows(yield); return nil })
		},
	} {
		t.Run(name, func(t *testing.T) {
			r, rows := tallied(sc.Range(0, 100, engine.Partitions(4)))
			for _, again := range []engine.RDD[int]{use(r), use(r), r} {
				collect(t, again)
				equal(t, rows.Value(), 100)
			}
		})
	}
}

func TestAccumulatorCountsBothSidesOfAShuffle(t *testing.T) {
	merges := engine.Accumulator(0)
	sums := engine.ReduceByKey(modulo(open(t).Range(0, 100), 3), func(a, b int) int { merges.Add(1); return a + b })
	for range 2 {
		collect(t, sums)
		equal(t, merges.Value(), 97)
	}
}

func TestAccumulatorSurvivesEvictionAndLostFiles(t *testing.T) {
	dir := t.TempDir()
	for _, variable := range []string{"TMPDIR", "TMP"} {
		t.Setenv(variable, dir)
	}
	const n = 400_000
	source, calls := counted(open(t, engine.Memory("1m")).Range(0, n))
	r, rows := tallied(source)
	shuffled := engine.PartitionBy(modulo(r.Cache(), 5), engine.HashPartitioner(3))
	equal(t, len(collect(t, shuffled)), n)
	files, _ := filepath.Glob(filepath.Join(dir, "*", "*"))
	for _, file := range files {
		equal(t, os.Truncate(file, 0), nil)
	}
	equal(t, len(collect(t, shuffled)), n)
	equal(t, calls.Load() > n, true)
	equal(t, rows.Value(), n)
}

func TestAccumulatorIgnoresFailedAndCancelledTasks(t *testing.T) {
	sc := open(t, engine.Master("local"))
	var mended atomic.Bool
	flaky := func(i int) (int, error) {
		if i == 15 && !mended.Load() {
			return 0, errors.New("flaky")
		}
		return i, nil
	}
	r, rows := tallied(sc.Range(0, 20, engine.Partitions(2)))
	_ = fails(t, engine.TryMap(r, flaky), "flaky")
	equal(t, rows.Value(), 10)
	rows.Reset()
	_ = fails(t, engine.TryMap(r.Coalesce(1), flaky), "flaky")
	equal(t, rows.Value(), 0)

	ctx, cancel := context.WithCancel(t.Context())
	_ = fails(t, engine.Map(r, func(i int) int { cancel(); return i }).WithContext(ctx), "canceled")
	equal(t, rows.Value(), 0)

	// A partition that reached its cache is never computed again, so it counts although its task fails later.
	whole := engine.MapPartitions(r.Cache(), func(rows []int) []int { return rows })
	_ = fails(t, engine.TryMap(whole, flaky), "flaky")
	mended.Store(true)
	collect(t, engine.TryMap(whole, flaky))
	equal(t, rows.Value(), 20)
}

func TestAccumulatorAfterTake(t *testing.T) {
	r, rows := tallied(open(t).Range(0, 100, engine.Partitions(2)))
	take := func(n, want int) {
		t.Helper()
		_, err := r.Take(n)
		equal(t, err, nil)
		equal(t, rows.Value(), want)
	}
	take(3, 3)
	take(2, 3)
	collect(t, r)
	take(3, 100)
	rows.Reset()
	take(2, 2)
}

func TestAccumulatorInActionsCountsEachCall(t *testing.T) {
	nums, sum := open(t).Range(1, 5), engine.Accumulator(int8(1))
	for _, want := range []int8{11, 21} {
		equal(t, nums.Foreach(func(i int) { sum.Add(int8(i)) }), nil)
		equal(t, sum.Value(), want)
	}
	sum.Add(100)
	equal(t, sum.String(), "Accumulator(121)")
	_, err := engine.Map(nums, func(int) int8 { return sum.Value() }).Count()
	equal(t, strings.Contains(err.Error(), "a task can only add to an accumulator"), true)
}

func TestAccumulatorIsTheSameOnAnyCores(t *testing.T) {
	var sums []float64
	for _, master := range []engine.Master{"local", "local[3]", "local[16]"} {
		sum, order := engine.Accumulator(0.0), engine.AccumulatorFunc([]int{-1}, func(a, b []int) []int { return append(a, b...) })
		sc := open(t, master)
		equal(t, sc.Range(0, 20_000, engine.Partitions(64)).Foreach(func(i int) {
			sum.Add(math.Pow(-1.7, float64(i%61)))
			order.Add([]int{i})
		}), nil)
		equal(t, order.Value(), collect(t, sc.Range(-1, 20_000)))
		sums = append(sums, sum.Value())
	}
	equal(t, sums, []float64{sums[0], sums[0], sums[0]})
}

func TestAccumulatorSharesNothingWithItsUser(t *testing.T) {
	initial, one := map[int]int{0: 5}, map[int]int{0: 1}
	counts := engine.AccumulatorFunc(initial, func(a, b map[int]int) map[int]int {
		for k, n := range maps.All(b) {
			a[k] += n
		}
		return a
	})
	equal(t, open(t).Range(0, 100).Foreach(func(int) { counts.Add(one) }), nil)
	clear(counts.Value())
	equal(t, []map[int]int{counts.Value(), initial, one}, []map[int]int{{0: 105}, {0: 5}, {0: 1}})
	counts.Reset()
	equal(t, counts.Value(), initial)
}

func TestBroadcastHoldsACopy(t *testing.T) {
	names := map[int][]string{1: {"one"}}
	shared := engine.Broadcast(names)
	names[1][0] = "changed"
	equal(t, collect(t, engine.FlatMap(open(t).Range(0, 3), func(i int) []string { return shared.Value()[i] })), []string{"one"})
	equal(t, engine.Broadcast[any](nil).Value(), nil)
}

func BenchmarkAccumulatorAdd(b *testing.B) {
	sum := engine.Accumulator(0)
	equal(b, open(b).Range(0, b.N, engine.Partitions(1)).Foreach(func(int) { sum.Add(1) }), nil)
	equal(b, sum.Value(), b.N)
}

func TestAccumulatorInAReductionThatSpills(t *testing.T) {
	const rows = 40_000
	wide := engine.MapToPair(open(t).Range(0, rows, engine.Partitions(40)), func(i int) (int, [512]int) {
		return i * i % 20_011, [512]int{}
	})
	merges := engine.Accumulator(0)
	totals := engine.ReduceByKey(wide, func(a, _ [512]int) [512]int { merges.Add(1); return a }, engine.Partitions(1))
	for range 2 {
		n, err := totals.Count()
		equal(t, []any{merges.Value(), err}, []any{rows - int(n), nil})
	}
}
