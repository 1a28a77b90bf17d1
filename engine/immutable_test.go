package engine_test

import (
	"iter"
	"slices"
	"strings"
	"sync"
	"testing"
	"text/template"

	"github.com/sluice/sluice/engine"
)

type listed = engine.Pair[int, []int]

// wipe returns a row's number, and then destroys it.
func wipe(v []int) int {
	n := v[0]
	v[0] = -1
	return n
}

func wipeRow(r listed) int { return wipe(r.Value) }

func wipeAll(rows []listed) (numbers []int) {
	for _, r := range rows {
		numbers = append(numbers, wipeRow(r))
	}
	return numbers
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// intoSecond is a sum that writes both arguments, and returns the one that is not the total.
func intoSecond(a, b []int) []int {
	if a != nil {
		b[0] += wipe(a)
	}
	return b
}

// writers each write to every row that they are given, and return the sum of what they saw.
var writers = map[string]func(r engine.RDD[listed]) int{
	"Map":   func(r engine.RDD[listed]) int { return must(engine.Sum(engine.Map(r, wipeRow))) },
	"KeyBy": func(r engine.RDD[listed]) int { return sumOfRows(engine.Values(engine.KeyBy(r, wipeRow))) },
	"Filter": func(r engine.RDD[listed]) int {
		return sumOfRows(r.Filter(func(r listed) bool { return wipeRow(r) > 0 }))
	},
	"SortBy":   func(r engine.RDD[listed]) int { return sumOfRows(engine.SortBy(r, wipeRow)) },
	"TopBy":    func(r engine.RDD[listed]) int { return sumOf(wipeAll(must(engine.TopBy(r, 9, wipeRow)))) },
	"Take":     func(r engine.RDD[listed]) int { return sumOf(wipeAll(must(r.Take(9)))) },
	"Sample":   func(r engine.RDD[listed]) int { return sumOf(wipeAll(must(r.TakeSample(9, 1)))) },
	"Parts":    func(r engine.RDD[listed]) int { return must(engine.Sum(engine.MapPartitions(r, wipeAll))) },
	"Glom":     func(r engine.RDD[listed]) int { return must(engine.Sum(engine.FlatMap(engine.Glom(r), wipeAll))) },
	"Reduce":   func(r engine.RDD[listed]) int { return wipe(must(engine.Values(r).Reduce(intoSecond))) },
	"Fold":     func(r engine.RDD[listed]) int { return wipe(must(engine.Values(r).Fold(nil, intoSecond))) },
	"ByKey":    func(r engine.RDD[listed]) int { return sumOfRows(engine.ReduceByKey(r, intoSecond)) },
	"FoldKeys": func(r engine.RDD[listed]) int { return sumOfRows(engine.FoldByKey(r, nil, intoSecond)) },
	"TopFunc": func(r engine.RDD[listed]) int {
		return sumOf(wipeAll(must(r.TopFunc(9, func(a, b listed) int { return wipeRow(a) - wipeRow(b) }))))
	},
	"Lookup": func(r engine.RDD[listed]) (sum int) {
		for _, v := range slices.Concat(must(engine.Lookup(r, 0)), must(engine.Lookup(r, 1))) {
			sum += wipe(v)
		}
		return sum
	},
	"Rows": func(r engine.RDD[listed]) (sum int) {
		for row, err := range r.Rows() {
			sum += wipeRow(must(row, err))
		}
		return sum
	},
	"Accumulator": func(r engine.RDD[listed]) int {
		total := engine.AccumulatorFunc(nil, intoSecond)
		must(0, r.Foreach(func(r listed) { total.Add(r.Value); wipeRow(r) }))
		wipe(total.Value())
		return total.Value()[0]
	},
	"Seq": func(r engine.RDD[listed]) int {
		return must(engine.Sum(engine.MapPartitionsSeq(r, func(_ int, rows iter.Seq[listed], yield func(int) bool) error {
			rows(func(r listed) bool { return yield(wipeRow(r)) })
			return nil
		})))
	},
	"Sampler": func(r engine.RDD[listed]) int {
		type weighted = engine.Pair[listed, float32]
		sampler := engine.NewSampler(func(rows []weighted, _ float64, _ func() float64) []weighted {
			for i, row := range rows {
				rows[i].Key.Value = []int{wipeRow(row.Key)}
			}
			return rows
		})
		return sumOfRows(engine.Keys(engine.SampleWeighted(engine.MapToPair(r, func(r listed) (listed, float32) { return r, 1 }), nil, 1, sampler)))
	},
	"Join": func(r engine.RDD[listed]) int {
		both := engine.Values(engine.Join(r, r))
		return must(engine.Sum(engine.Map(both, func(j engine.Joined[[]int, []int]) int { return wipe(j.Left) + wipe(j.Right) }))) / 6
	},
	"Cartesian": func(r engine.RDD[listed]) int { return sumOfRows(engine.Values(engine.Cartesian(r, r))) / 6 },
	"Twice": func(r engine.RDD[listed]) int {
		return sumOfRows(engine.FlatMap(r, func(r listed) []listed { return []listed{r, r} })) / 2
	},
}

func sumOf(numbers []int) (sum int) {
	for _, n := range numbers {
		sum += n
	}
	return sum
}

func sumOfRows(r engine.RDD[listed]) int { return sumOf(wipeAll(must(r.Collect()))) }

func TestNothingChangesADataSet(t *testing.T) {
	sc := open(t)
	rows := make([]listed, 6)
	for i := range rows {
		rows[i] = listed{Key: i % 2, Value: []int{i + 1}}
	}
	source := engine.Parallelize(sc, rows, engine.Partitions(2))
	for where, r := range map[string]engine.RDD[listed]{
		"source": source, "cache": engine.Union(source).Cache(), "shuffle": engine.PartitionBy(source, engine.HashPartitioner(2)),
	} {
		for name, writer := range writers {
			if first, second := writer(r), writer(r); first != 21 || second != 21 {
				t.Fatalf("%s of a %s saw %d and then %d, want 21", name, where, first, second)
			}
		}
	}
}

func TestAFunctionMayReuseWhatItReturned(t *testing.T) {
	numbers := open(t).Range(0, 3000, engine.Partitions(1))
	one, lists := make([]int, 1), make([][]int, 1)
	fill := func(n int) []int { one[0] = n; return one }
	nested := func(n int) [][]int { lists[0] = fill(n); return lists }
	flat := func(r engine.RDD[[]int]) engine.RDD[int] { return engine.FlatMap(r.Cache(), slices.Clone[[]int]) }
	pairs := engine.KeyBy(numbers, itself)
	for name, r := range map[string]engine.RDD[int]{
		"Map":           flat(engine.Map(numbers, fill)),
		"FlatMap":       engine.FlatMap(numbers, fill),
		"nested":        flat(engine.FlatMap(numbers, nested)),
		"FlatMapValues": engine.Values(engine.FlatMapValues(pairs, fill)),
		"nested values": flat(engine.Values(engine.FlatMapValues(pairs, nested))),
		"Seq": flat(engine.MapPartitionsSeq(numbers, func(_ int, rows iter.Seq[int], yield func([]int) bool) error {
			rows(func(n int) bool { return yield(fill(n)) })
			return nil
		})),
	} {
		if got := collect(t, r); !slices.Equal(got, collect(t, numbers)) {
			t.Errorf("%s gave %v", name, got[:5])
		}
	}
}

func TestAFailureNamesTheRowAsItWas(t *testing.T) {
	rows := engine.Map(open(t).Range(0, 300, engine.Partitions(1)), func(n int) []int { return []int{n} })
	_ = fails(t, engine.Map(rows, func(v []int) int { return 1 / (wipe(v) - 217) }), "element [217]")
	_ = fails(t, engine.Map(rows, func(v []int) []int { return []int{1 / (wipe(v) - 217)} }), "element [217]")
}

func TestNothingChangesABroadcast(t *testing.T) {
	numbers, table := open(t).Range(0, 2, engine.Partitions(1)), engine.Broadcast(map[string][]int{"a": {5}})
	reader := engine.Map(numbers, func(int) (n int) {
		var started sync.WaitGroup
		started.Go(func() { n = table.Value()["a"][0] })
		started.Wait()
		return n + table.Value()["a"][0]
	})
	wipe(table.Value()["a"])
	equal(t, collect(t, reader), []int{10, 10})
	writer := engine.Map(numbers, func(int) int { return wipe(table.Value()["a"]) })
	behind := writer.Repartition(2).Cache()
	for range 2 {
		_ = fails(t, behind, "Map at immutable_test.go", "changed the map[string][]int that a broadcast holds")
	}
	equal(t, collect(t, reader), []int{10, 10})
}

func TestATotalThatCannotBeCopiedIsRefused(t *testing.T) {
	keep := func(a, _ *template.Template) *template.Template { return a }
	_, err := engine.Aggregate(open(t).Range(0, 2), template.New("t"), func(a *template.Template, _ int) *template.Template { return a }, keep)
	equal(t, err != nil && strings.Contains(err.Error(), "a total cannot hold a *template.Template"), true)
}
