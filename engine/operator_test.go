package engine_test

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/sluice/sluice/engine"
)

func keysOf[K comparable](sc *engine.Context, keys ...K) engine.RDD[engine.Pair[K, int]] {
	return engine.MapToPair(engine.Parallelize(sc, keys), func(k K) (K, int) { return k, 1 })
}

func key[K, V any](p engine.Pair[K, V]) K { return p.Key }

// The expected values are Spark 4.1.2's.
func TestPlacementMatchesSpark(t *testing.T) {
	sc := open(t)
	equal(t, collect(t, glom(sc.Range(1, 11, engine.Partitions(4)))), [][]int{{1, 2}, {3, 4, 5}, {6, 7}, {8, 9, 10}})
	equal(t, collect(t, glom(engine.Parallelize(sc, []int{1, 2, 3}, engine.Partitions(5)))), [][]int{{}, {1}, {}, {2}, {3}})
	hashed := engine.PartitionBy(keysOf(sc, -4, -3, -2, -1, 0, 1, 2, 3, 4), engine.HashPartitioner(3))
	equal(t, collect(t, glom(engine.Map(hashed, key))), [][]int{{-3, 0, 3}, {-2, 1, 4}, {-4, -1, 2}})
	words := engine.PartitionBy(keysOf(sc, "a", "spark", ""), engine.HashPartitioner(7))
	equal(t, collect(t, glom(engine.Map(words, key))), [][]string{{""}, {}, {}, {}, {"spark"}, {}, {"a"}})
	sorted := engine.SortByKey(keysOf(sc, 5, 3, 9, 1, 3, 7, -2), engine.Partitions(3))
	equal(t, collect(t, glom(engine.Map(sorted, key))), [][]int{{-2, 1, 3, 3}, {5}, {7, 9}})
	floats := engine.SortByKey(keysOf(sc, 2, math.NaN(), math.Inf(-1), 0, math.Copysign(0, -1)))
	equal(t, fmt.Sprint(collect(t, engine.Map(floats, key))), "[-Inf -0 0 2 NaN]")
}

func TestActions(t *testing.T) {
	sc := open(t)
	r, calls := counted(sc.Range(1, 11, engine.Partitions(2)))
	two, _ := r.Take(2)
	equal(t, two, []int{1, 2})
	equal(t, calls.Load(), 2)
	all, _ := r.Take(99)
	equal(t, len(all), 10)
	last, _ := r.Filter(func(i int) bool { return i > 9 }).First()
	equal(t, last, 10)
	joined, _ := engine.Parallelize(sc, []string{"a", "b", "c"}, engine.Partitions(5)).Reduce(func(a, b string) string { return a + b })
	equal(t, joined, "abc")
	_, first := sc.Range(0, 0).First()
	_, reduce := sc.Range(5, 0).Reduce(add)
	equal(t, errors.Is(first, engine.ErrEmpty) && errors.Is(reduce, engine.ErrEmpty), true)
}

func TestFunctionsCannotDamageTheirInput(t *testing.T) {
	sc := open(t)
	source := []int{1, 2, 3}
	r := engine.Parallelize(sc, source, engine.Partitions(1)).Cache()
	source[0] = 99
	vectors := engine.Map(r, func(i int) []int { return []int{i} }).Cache()
	inPlace := func(a, b []int) []int { a[0] += b[0]; return a }
	sums := engine.ReduceByKey(engine.MapToPair(vectors, func(v []int) (bool, []int) { return true, v }), inPlace)
	for range 2 {
		equal(t, collect(t, engine.MapPartitions(r, func(rows []int) []int { slices.Reverse(rows); return rows })), []int{3, 2, 1})
		sum, _ := vectors.Reduce(inPlace)
		equal(t, sum, []int{6})
		equal(t, collect(t, sums)[0].Value, []int{6})
	}
}

func TestKeyKinds(t *testing.T) {
	sc := open(t)
	type place struct {
		open bool
		name string
		at   [2]float32
	}
	nan := float32(math.NaN())
	places := keysOf(sc, place{true, "a", [2]float32{nan, 0}}, place{name: "a"}, place{true, "a", [2]float32{nan, 0}})
	equal(t, len(collect(t, engine.ReduceByKey(places, add))), 2)
	equal(t, collect(t, engine.ReduceByKey(keysOf(sc, struct{}{}, struct{}{}), add))[0].Value, 2)
	equal(t, collect(t, engine.Map(engine.SortByKey(keysOf[int8](sc, 3, -7, 0), engine.Descending), key)), []int8{3, 0, -7})
	_ = fails(t, engine.GroupByKey(keysOf(sc, new(int))), "*int cannot be a key")
}

func TestDeepLineage(t *testing.T) {
	sc := open(t)
	r := sc.Range(0, 4, engine.Partitions(2))
	for range 20_000 {
		r = engine.Map(r, func(i int) int { return i + 1 })
	}
	for range 5000 {
		r = engine.MapPartitions(r, func(rows []int) []int { return rows })
	}
	for range 500 {
		r = engine.Map(engine.ReduceByKey(engine.MapToPair(r, func(i int) (int, int) { return i + 1, 0 }), add), key)
	}
	equal(t, slices.Sorted(slices.Values(collect(t, r))), []int{20500, 20501, 20502, 20503})
}

type row = engine.Pair[string, int]

// transformation does one thing to a data set and to the slice that models it.
type transformation func(engine.RDD[row], []row, engine.PartitionsOption) (engine.RDD[row], []row)

func byKeyAndValue(a, b row) int {
	return cmp.Or(cmp.Compare(a.Key, b.Key), cmp.Compare(a.Value, b.Value))
}

func sums(rows []row) (map[string]int, []row) {
	total := map[string]int{}
	for _, r := range rows {
		total[r.Key] += r.Value
	}
	var out []row
	for _, k := range slices.Sorted(maps.Keys(total)) {
		out = append(out, row{Key: k, Value: total[k]})
	}
	return total, out
}

var transformations = []transformation{
	func(r engine.RDD[row], model []row, _ engine.PartitionsOption) (engine.RDD[row], []row) {
		f := func(p row) []row {
			return slices.Repeat([]row{{Key: fmt.Sprint("long prefix ", p.Value%900), Value: p.Value + 1}}, p.Value%3)
		}
		var out []row
		for _, p := range model {
			out = append(out, f(p)...)
		}
		return engine.FlatMap(r, f), out
	},
	func(r engine.RDD[row], model []row, _ engine.PartitionsOption) (engine.RDD[row], []row) {
		return r.Filter(func(p row) bool { return p.Value%5 != 0 }), slices.DeleteFunc(model, func(p row) bool { return p.Value%5 == 0 })
	},
	func(r engine.RDD[row], model []row, n engine.PartitionsOption) (engine.RDD[row], []row) {
		_, out := sums(model)
		return engine.ReduceByKey(r, add, n), out
	},
	func(r engine.RDD[row], model []row, n engine.PartitionsOption) (engine.RDD[row], []row) {
		_, out := sums(model)
		return engine.MapValues(engine.GroupByKey(r, n), func(values []int) (sum int) {
			for _, v := range values {
				sum += v
			}
			return sum
		}), out
	},
	func(r engine.RDD[row], model []row, n engine.PartitionsOption) (engine.RDD[row], []row) {
		total, _ := sums(model)
		for i := range model {
			model[i].Value = total[model[i].Key] - model[i].Value
		}
		return engine.MapValues(engine.Join(engine.ReduceByKey(r, add, n), r), func(j engine.Joined[int, int]) int { return j.Left - j.Right }), model
	},
	func(r engine.RDD[row], model []row, _ engine.PartitionsOption) (engine.RDD[row], []row) {
		return engine.PartitionBy(r, engine.NewPartitioner(3, func(k string) int { return len(k) % 3 })), model
	},
	func(r engine.RDD[row], model []row, n engine.PartitionsOption) (engine.RDD[row], []row) {
		return engine.SortByKey(r, n, engine.Descending), model
	},
}

func randomPipeline(t *testing.T, sc *engine.Context, seed uint64) (engine.RDD[row], []row) {
	random := rand.New(rand.NewPCG(seed, 0))
	model := make([]row, random.IntN(6000))
	for i := range model {
		model[i] = row{Key: fmt.Sprint(random.IntN(1 + int(seed*seed*9))), Value: random.IntN(1000)}
	}
	r := engine.Parallelize(sc, model, engine.Partitions(1+random.IntN(4)))
	for range 5 {
		r, model = transformations[random.IntN(len(transformations))](r, model, engine.Partitions(1+random.IntN(4)))
		if r.Persist(engine.Level(random.IntN(4))); random.IntN(8) == 0 {
			equal(t, r.Checkpoint(), nil)
		}
	}
	return r, model
}

func TestRandomPipelinesMatchModel(t *testing.T) {
	for seed := range uint64(25) {
		r, model := randomPipeline(t, open(t, engine.Master("local")), seed)
		got := collect(t, r)
		equal(t, slices.SortedFunc(slices.Values(got), byKeyAndValue), slices.SortedFunc(slices.Values(model), byKeyAndValue))

		cramped, _ := randomPipeline(t, open(t, engine.Master("local[4]"), engine.Memory("60k")), seed)
		equal(t, collect(t, cramped), got)
		slices.SortStableFunc(got, func(a, b row) int { return cmp.Compare(a.Key, b.Key) })
		equal(t, collect(t, engine.SortByKey(cramped)), got)
	}
}
