package engine_test

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"iter"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/sluice/sluice/engine"
)

// sure returns the value of an action that must succeed.
func sure[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func errorOf[T any](_ T, err error) error { return err }

func mentions(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Errorf("got error %v, want one with %q", err, part)
	}
}

func sameRows[T comparable](t *testing.T, got, want []T) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Fatalf("got %d rows %v, want %d rows %v", len(got), got[:min(9, len(got))], len(want), want[:min(9, len(want))])
	}
}

func passOn(_ int, rows iter.Seq[int], yield func(int) bool) error {
	rows(yield)
	return nil
}

func narrowStep(random *rand.Rand, sc *engine.Context, r engine.RDD[int], model []int) (engine.RDD[int], []int) {
	mix := func(p engine.Pair[int, int]) int { return p.Key*3 + p.Value }
	var next []int
	switch random.IntN(8) {
	case 0:
		return r.Union(engine.EmptyRDD[int](sc), r), slices.Concat(model, model)
	case 1:
		return r.Coalesce(1 + random.IntN(4)), model
	case 2:
		for i, x := range model {
			next = append(next, x+i)
		}
		return engine.Map(engine.ZipWithIndex(r), func(p engine.Pair[int, int64]) int { return p.Key + int(p.Value) }), next
	case 3:
		for _, x := range model {
			next = append(next, 4*x)
		}
		return engine.Map(engine.Zip(r, engine.FlatMap(engine.Glom(r), slices.Clone[[]int])), mix), next
	case 4:
		for _, x := range model {
			next = append(next, 3*x+5, 3*x+6)
		}
		return engine.Map(engine.Cartesian(r, sc.Range(5, 7, engine.Partitions(1))), mix), next
	case 5:
		repeat := func(x int) []int { return slices.Repeat([]int{x}, x&3) }
		for _, x := range model {
			for _, y := range repeat(x) {
				next = append(next, -3*x+y)
			}
		}
		return engine.Map(engine.FlatMapValues(engine.KeyBy(r, func(x int) int { return -x }), repeat), mix), next
	case 6:
		return r.Persist(engine.MemoryAndDisk), model
	}
	return engine.MapPartitionsSeq(r, passOn), model
}

func TestNarrowPipelinesMatchSlices(t *testing.T) {
	sc := open(t, engine.Memory("64k"))
	for seed := range uint64(60) {
		random := rand.New(rand.NewPCG(seed, 1))
		model := random.Perm([]int{0, 1, 7, 2500}[seed%4])
		r := engine.Parallelize(sc, model, engine.Partitions(1+random.IntN(5)))
		for range 4 {
			r, model = narrowStep(random, sc, r, model)
		}
		n := random.IntN(50)
		head := min(n, len(model))
		sameRows(t, sure(r.Take(n)), model[:head])
		sameRows(t, collect(t, r), model)
		var streamed []int
		for row, err := range r.Rows() {
			streamed = append(streamed, sure(row, err))
		}
		sameRows(t, streamed, model)
		push, join := func(a []int, x int) []int { return append(a, x) }, func(a, b []int) []int { return append(a, b...) }
		sameRows(t, sure(engine.TreeAggregate(r, make([]int, 0, 8), push, join, engine.Depth(1+n%3))), model)

		digit := func(x int) int { return x % 10 }
		falling := func(a, b int) int { return cmp.Compare(digit(b), digit(a)) }
		stable := slices.SortedStableFunc(slices.Values(model), falling)[:head]
		sameRows(t, sure(engine.TopBy(r, n, digit)), stable)
		sameRows(t, sure(r.TakeOrderedFunc(n, falling)), stable)
		sameRows(t, sure(r.TopFunc(n, func(a, b int) int { return falling(b, a) })), stable)
		sameRows(t, sure(engine.TakeOrdered(r, n)), slices.Sorted(slices.Values(model))[:head])
	}
}

func TestEndlessPartitionsStream(t *testing.T) {
	sc := open(t, engine.Master("local"))
	endless := sc.Range(0, math.MaxInt, engine.Partitions(2))
	numbered := engine.ZipWithUniqueID(engine.MapPartitionsSeq(endless.Union(endless).Coalesce(1), passOn))
	r := engine.Values(engine.Zip(numbered, engine.Keys(engine.Cartesian(endless.Coalesce(1), sc.Range(0, 1)))))
	equal(t, sure(r.Take(3)), []int{0, 1, 2})
	equal(t, sure(r.IsEmpty()), false)
	for row, err := range r.Rows() {
		// The only core is free for the body of the loop.
		equal(t, sure(sc.Range(0, sure(row, err)).Count()), int64(row))
		if row == 5 {
			break
		}
	}
}

func TestRowsEndWithTheError(t *testing.T) {
	sc := open(t)
	var rows []int
	var last error
	for row, err := range engine.Map(sc.Range(0, 4, engine.Partitions(4)), func(x int) int { return 6 / (2 - x) }).Rows() {
		rows, last = append(rows, row), err
	}
	equal(t, rows, []int{3, 6, 0})
	mentions(t, last, "partition 2, element 2")

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	for _, last = range sc.Range(0, math.MaxInt).WithContext(ctx).Rows() {
		cancel()
	}
	equal(t, errors.Is(last, context.Canceled), true)
	for _, last = range (engine.RDD[int]{}).Rows() {
		mentions(t, last, "unset")
	}
}

func TestStreamedFailuresKeepTheirCause(t *testing.T) {
	sc := open(t)
	good := sc.Range(0, 4, engine.Partitions(2))
	bad := engine.Map(good, func(x int) int { return 1 / (x - 3) })
	careless := engine.MapPartitionsSeq(bad, func(p int, rows iter.Seq[int], yield func(int) bool) error {
		defer func() { _ = recover() }()
		return passOn(p, rows, yield)
	})
	for _, r := range []engine.RDD[int]{good.Union(bad), bad.Coalesce(1), engine.Keys(engine.Zip(good, bad)), careless} {
		err := fails(t, r, "partition 1, element 3: panic")
		equal(t, strings.HasPrefix(err.Error(), "Map at narrow_test.go"), true)
	}
	_ = fails(t, engine.Map(good, func(int) int { runtime.Goexit(); return 0 }).Coalesce(1), "Goexit")
	mentions(t, good.ForeachPartition(func(_ int, rows iter.Seq[int]) error {
		_, _ = slices.Collect(rows), slices.Collect(rows)
		return nil
	}), "only once")
	equal(t, errors.Is(good.ForeachPartition(func(int, iter.Seq[int]) error { return context.DeadlineExceeded }), context.DeadlineExceeded), true)
	var calls atomic.Int64
	_ = fails(t, engine.ZipWithIndex(good.Filter(func(int) bool { return calls.Add(1) > 2 })), "different number of rows")
}

func TestActionInsideAnyFunctionIsRefused(t *testing.T) {
	sc := open(t, engine.Master("local"))
	r := sc.Range(0, 4)
	nested := func(a, _ int) int { return a + int(sure(r.Count())) }
	inner := engine.Map(r, func(x int) int { return nested(x, x) })
	for _, err := range []error{
		errorOf(inner.Count()),
		errorOf(engine.MapPartitionsSeq(engine.Keys(engine.Zip(inner, r)), passOn).Count()),
		errorOf(r.Fold(0, nested)),
		errorOf(r.TopFunc(2, nested)),
		r.Foreach(func(int) {
			for row, err := range r.Rows() {
				sure(row, err)
			}
		}),
	} {
		mentions(t, err, "cannot run inside")
	}
}

func TestBadArgumentsAreNamed(t *testing.T) {
	sc := open(t)
	r := sc.Range(0, 4)
	wide := sc.Range(0, 1, engine.Partitions(1000))
	_, _, noBuckets := engine.Histogram(r, 0)
	for part, err := range map[string]error{
		"step cannot be 0":      errorOf(sc.Range(0, 1, engine.Step(0)).Count()),
		"too many integers":     errorOf(sc.Range(math.MinInt, math.MaxInt).Count()),
		"depth must be":         errorOf(r.TreeReduce(add, engine.Depth(0))),
		"not 0":                 errorOf(r.Coalesce(0).Count()),
		"no data sets":          errorOf(engine.Union[int]().Count()),
		"different contexts":    errorOf(r.Union(open(t).Range(0, 1)).Count()),
		"unset":                 errorOf(engine.Max(r.Union(engine.RDD[int]{}))),
		"1000000 partitions":    errorOf(engine.Cartesian(wide, wide).Count()),
		"cannot take -1":        errorOf(engine.Top(r, -1)),
		"number of buckets":     noBuckets,
		"followed by NaN":       errorOf(engine.HistogramEdges(r, []float64{0, math.NaN()})),
		"at least 2 edges":      errorOf(engine.HistogramEdges(r, nil)),
		"300 overflows uint8":   errorOf(engine.Sum(engine.Parallelize(sc, []uint8{200, 100}))),
		"TreeReduce: the data ": errorOf(engine.EmptyRDD[int](sc).TreeReduce(add)),
	} {
		mentions(t, err, part)
	}
}

func TestNumbersAtTheExtremes(t *testing.T) {
	sc := open(t)
	equal(t, collect(t, sc.Range(math.MinInt, math.MaxInt, engine.Step(math.MaxInt))), []int{math.MinInt, -1, math.MaxInt - 1})
	equal(t, collect(t, sc.Range(math.MaxInt, math.MinInt, engine.Step(math.MinInt))), []int{math.MaxInt, -1})
	for _, partitions := range []engine.PartitionsOption{engine.Partitions(1), engine.Partitions(3)} {
		floats := func(rows ...float64) engine.RDD[float64] { return engine.Parallelize(sc, rows, partitions) }
		equal(t, sure(engine.Sum(engine.Parallelize(sc, []int64{math.MaxInt64, math.MaxInt64, math.MinInt64, math.MinInt64}, partitions))), -2)
		equal(t, sure(engine.Sum(engine.Parallelize(sc, []int8{-100, -100, 90}, partitions))), -110)
		equal(t, sure(engine.Sum(floats(1, 1e100, 1, -1e100))), 2)
		equal(t, sure(engine.Sum(floats(1, math.Inf(1), 1))), math.Inf(1))
		equal(t, sure(engine.Stats(floats(1e12+1, 1e12+2, 1e12+3))).SampleVariance, 1)
		equal(t, sure(engine.Min(floats(math.NaN(), 2, 1))), 1)
		edges, counts, err := engine.Histogram(floats(-math.MaxFloat64, 1, math.MaxFloat64), 2)
		equal(t, sure(edges, err), []float64{-math.MaxFloat64, 0, math.MaxFloat64})
		equal(t, counts, []int64{1, 2})
	}
}

func TestNoPartitionsAreNoRows(t *testing.T) {
	sc := open(t)
	none := engine.EmptyRDD[int](sc).Cache()
	equal(t, none.Checkpoint(), nil)
	pairs := modulo(none, 2)
	for _, count := range []func() (int64, error){
		none.Coalesce(2).Count, none.Union(none).Count, engine.ZipWithIndex(none).Count, none.Sample(0.5, 1).Count,
		engine.Cartesian(sc.Range(0, 3), none).Count, engine.SortByKey(pairs).Count, engine.ReduceByKey(pairs, add).Count,
		engine.SortByKey(pairs, engine.Partitions(2)).Count, engine.Join(pairs, modulo(sc.Range(0, 3), 2)).Count,
	} {
		equal(t, sure(count()), 0)
	}
	equal(t, sure(none.Fold(7, add)), 7)
}

func TestParallelizeCopiesDeeply(t *testing.T) {
	rows := [][]int{{1}}
	r := engine.Parallelize(open(t), rows)
	rows[0][0] = 2
	equal(t, collect(t, r), [][]int{{1}})
}

func TestLongAndSharedLineage(t *testing.T) {
	sc := open(t)
	one := sc.Range(0, 1)
	chain, unions, diamonds := one, one, one
	for range 20_000 {
		chain = engine.Map(chain, func(x int) int { return x + 1 })
	}
	equal(t, strings.Count(chain.DebugString(), "\n"), 20_001)
	for range 1000 {
		unions = unions.Union(one)
		diamonds = engine.Keys(engine.Zip(diamonds, diamonds))
	}
	equal(t, sure(unions.Count()), 1001)
	equal(t, strings.Count(diamonds.DebugString(), "\n"), 2001)
}

func TestRowsAreGivenOnceThoughFilesAreLost(t *testing.T) {
	folder := t.TempDir()
	t.Setenv("TMPDIR", folder)
	t.Setenv("TMP", folder)
	sc := open(t, engine.Memory("1k"))
	source, calls := counted(sc.Range(0, 20_000, engine.Partitions(4)))
	r := source.Repartition(2).Coalesce(1)
	want := collect(t, r)
	var got []int
	for row, err := range r.Rows() {
		if got = append(got, sure(row, err)); len(got) != 100 {
			continue
		}
		equal(t, filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				_ = os.Remove(path) // Windows keeps the files that are open.
			}
			return err
		}), nil)
	}
	sameRows(t, got, want)
	equal(t, calls.Load() > 20_000, true)
}
