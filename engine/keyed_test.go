package engine_test

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/sluice/sluice/engine"
)

type (
	entry = engine.Pair[int, int]
	maybe = engine.Optional[int]
)

func byKey[V any](a, b engine.Pair[int, V]) int { return cmp.Compare(a.Key, b.Key) }

// keyOrder sorts rows by key, and leaves those of one key as they came.
func keyOrder[V any](rows []engine.Pair[int, V]) []engine.Pair[int, V] {
	rows = slices.Clone(rows)
	slices.SortStableFunc(rows, byKey)
	return rows
}

func identical[T comparable](t *testing.T, what string, got, want []T) {
	t.Helper()
	for i := range min(len(got), len(want)) {
		if got[i] != want[i] {
			t.Fatalf("%s: row %d is %v, want %v", what, i, got[i], want[i])
		}
	}
	if len(got) != len(want) {
		t.Fatalf("%s: got %d rows, want %d", what, len(got), len(want))
	}
}

func listsOf(rows []entry, keys int) [][]int {
	lists := make([][]int, keys)
	for _, r := range rows {
		lists[r.Key] = append(lists[r.Key], r.Value)
	}
	return lists
}

func sides(values []int) []maybe {
	if values == nil {
		return []maybe{{}}
	}
	var all []maybe
	for _, v := range values {
		all = append(all, maybe{Value: v, Present: true})
	}
	return all
}

// digest depends on the order of the values.
func digest(values []int) (sum int) {
	for _, v := range values {
		sum = 31*sum + v + 1
	}
	return sum
}

// keyedCase is two inputs, as data sets and as the values of each key.
type keyedCase struct {
	a, b         engine.RDD[entry]
	left, right  [][]int
	partitioning engine.ShuffleOption
}

func newKeyedCase(sc *engine.Context, seed uint64, rows, keys, inputs int, partitioning engine.ShuffleOption) keyedCase {
	random := rand.New(rand.NewPCG(seed, 4))
	draw := func() (engine.RDD[entry], [][]int) {
		all := make([]entry, rows)
		for i := range all {
			all[i] = entry{Key: random.IntN(keys), Value: random.IntN(1000)}
		}
		return engine.Parallelize(sc, all, engine.Partitions(inputs)), listsOf(all, keys)
	}
	c := keyedCase{partitioning: partitioning}
	c.a, c.left = draw()
	c.b, c.right = draw()
	return c
}

// perKey lists f of the values of each key, where f has an answer.
func (c keyedCase) perKey(f func(left, right []int) []int) (rows []entry) {
	for k := range c.left {
		for _, v := range f(c.left[k], c.right[k]) {
			rows = append(rows, entry{Key: k, Value: v})
		}
	}
	return rows
}

func when(condition bool, values ...int) []int {
	if !condition {
		return nil
	}
	return values
}

func code(left, right maybe) int {
	return digest([]int{left.Value, len(when(left.Present, 0)), right.Value, len(when(right.Present, 0))})
}

func joinModel(keepLeft, keepRight bool) func(left, right []int) []int {
	return func(left, right []int) (codes []int) {
		for _, l := range sides(left) {
			for _, r := range sides(right) {
				if l.Present && (r.Present || keepLeft) || r.Present && keepRight {
					codes = append(codes, code(l, r))
				}
			}
		}
		return codes
	}
}

type keyedOperator struct {
	name  string
	got   engine.RDD[entry]
	model func(left, right []int) []int
}

func (c keyedCase) operators() []keyedOperator {
	a, b, n := c.a, c.b, c.partitioning
	some := func(v int) maybe { return maybe{Value: v, Present: true} }
	push := func(list []int, v int) []int { return append(list, v) }
	both := func(x, y []int) []int { return append(x, y...) }
	inOrder := func(left, _ []int) []int { return when(left != nil, digest(left)) }
	keysOnly := func(r engine.RDD[entry]) engine.RDD[int] { return engine.Map(r, key) }
	zeros := func(r engine.RDD[int]) engine.RDD[entry] {
		return engine.MapToPair(r, func(k int) (int, int) { return k, 0 })
	}
	return []keyedOperator{
		{"FoldByKey", engine.FoldByKey(a, -1, func(x, y int) int { return max(x, y) }, n), func(left, _ []int) []int {
			return when(left != nil, slices.Max(append([]int{-1}, left...)))
		}},
		{"AggregateByKey", engine.MapValues(engine.AggregateByKey(a, make([]int, 0, 4), push, both, n), digest), inOrder},
		{"CombineByKey", engine.MapValues(engine.CombineByKey(a, func(v int) []int { return []int{v} }, push, both, n), digest), inOrder},
		{"GroupByKey", engine.MapValues(engine.GroupByKey(a, n), digest), inOrder},
		{
			"Cogroup", engine.MapValues(engine.Cogroup(a, b, n), func(j engine.Joined[[]int, []int]) int { return 7*digest(j.Left) - digest(j.Right) }),
			func(left, right []int) []int { return when(left != nil || right != nil, 7*digest(left)-digest(right)) },
		},
		{"Join", engine.MapValues(engine.Join(a, b, n), func(j engine.Joined[int, int]) int {
			return code(some(j.Left), some(j.Right))
		}), joinModel(false, false)},
		{"LeftOuterJoin", engine.MapValues(engine.LeftOuterJoin(a, b, n), func(j engine.Joined[int, maybe]) int {
			return code(some(j.Left), j.Right)
		}), joinModel(true, false)},
		{"RightOuterJoin", engine.MapValues(engine.RightOuterJoin(a, b, n), func(j engine.Joined[maybe, int]) int {
			return code(j.Left, some(j.Right))
		}), joinModel(false, true)},
		{"FullOuterJoin", engine.MapValues(engine.FullOuterJoin(a, b, n), func(j engine.Joined[maybe, maybe]) int {
			return code(j.Left, j.Right)
		}), joinModel(true, true)},
		{"SubtractByKey", engine.SubtractByKey(a, b, n), func(left, right []int) []int { return when(right == nil, left...) }},
		{"Distinct", zeros(engine.Distinct(keysOnly(a), n)), func(left, _ []int) []int { return when(left != nil, 0) }},
		{"Intersection", zeros(engine.Intersection(keysOnly(a), keysOnly(b), n)), func(left, right []int) []int {
			return when(left != nil && right != nil, 0)
		}},
		{"Subtract", zeros(engine.Subtract(keysOnly(a), keysOnly(b), n)), func(left, right []int) []int {
			return when(right == nil, make([]int, len(left))...)
		}},
	}
}

func TestKeyedOperatorsMatchModel(t *testing.T) {
	for seed := range uint64(12) {
		random := rand.New(rand.NewPCG(seed, 1))
		rows := int(seed * seed * 25)
		p := []engine.Partitioner{
			engine.HashPartitioner(1 + random.IntN(5)), engine.HashPartitioner(700), engine.RangePartitioner([]int{3, 40}),
			engine.NewPartitioner(3, func(k int) int { return k / 5 % 3 }),
		}[seed%4]
		c := newKeyedCase(open(t, engine.Memory("40k")), seed, rows, 1+rows/(1+random.IntN(8)), 1+random.IntN(4), p)
		if seed%3 > 0 {
			c.a = engine.PartitionBy(c.a, p)
		}
		if seed%3 > 1 {
			c.b = engine.PartitionBy(c.b, p)
		}
		for _, o := range c.operators() {
			identical(t, fmt.Sprint(o.name, ", seed ", seed), keyOrder(collect(t, o.got)), c.perKey(o.model))
		}
	}
}

// One partition of this size is more than a task holds, so every operator divides it.
func TestLargePartitionsGiveTheSameRowsUnderAnyBudget(t *testing.T) {
	if testing.Short() {
		t.Skip("slow")
	}
	const rows, keys = 280_000, 900_000
	p := engine.HashPartitioner(1)
	roomy := newKeyedCase(open(t, engine.Master("local")), 1, rows, keys, 1, p)
	cramped := newKeyedCase(open(t, engine.Master("local[3]"), engine.Memory("1m")), 1, rows, keys, 1, p)
	cramped.a = cramped.a.Filter(func(entry) bool { return true }).Persist(engine.MemoryAndDisk)
	others := cramped.operators()
	for i, o := range roomy.operators() {
		got := collect(t, o.got)
		identical(t, o.name, keyOrder(got), roomy.perKey(o.model))
		identical(t, o.name+" under a small budget", collect(t, others[i].got), got)
	}
}

func TestOneKeyLargerThanATaskHolds(t *testing.T) {
	sc := open(t, engine.Memory("1m"))
	const rows = 30_000
	// Every tenth row has a key of its own, so the heavy key's bucket is divided again.
	skewed := engine.MapToPair(sc.Range(0, rows, engine.Partitions(2)), func(i int) (string, string) {
		if i%10 == 0 {
			return fmt.Sprint("a rather long key ", i), ""
		}
		return "heavy", fmt.Sprintf("%0400d", i)
	})
	heavy, err := engine.Lookup(engine.GroupByKey(skewed, engine.Partitions(1)), "heavy")
	equal(t, err, nil)
	equal(t, []int{len(heavy), len(heavy[0])}, []int{1, rows * 9 / 10})
	equal(t, slices.IsSorted(heavy[0]), true)

	lists := engine.AggregateByKey(engine.PartitionBy(skewed, engine.HashPartitioner(1)), nil,
		func(list []string, v string) []string { return append(list, v) }, func(a, b []string) []string { return append(a, b...) })
	same, err := engine.Lookup(lists, "heavy")
	equal(t, err, nil)
	identical(t, "AggregateByKey", same[0], heavy[0])

	joined, err := engine.Join(keysOf(sc, "heavy", "a rather long key 10", "absent"), skewed, engine.Partitions(1)).Count()
	equal(t, err, nil)
	equal(t, joined, rows*9/10+1)
}

func TestFloatingSumsDoNotDependOnBatches(t *testing.T) {
	numbers := engine.MapToPair(open(t).Range(0, 900_000, engine.Partitions(1)), func(i int) (int, float64) {
		return i * i % 999_983, 1 / float64(1+i)
	}).Filter(func(p engine.Pair[int, float64]) bool { return p.Key%7 != 0 }).Cache()
	sums := func() []engine.Pair[int, float64] {
		return collect(t, engine.ReduceByKey(numbers, func(a, b float64) float64 { return a + b }))
	}
	identical(t, "from the cache", sums(), sums())
}

func TestSortByIsStableOverManyRuns(t *testing.T) {
	sc := open(t, engine.Memory("200k"))
	for _, inputs := range []int{1, 1100} {
		words := engine.Map(sc.Range(0, 20_000, engine.Partitions(inputs)), func(i int) string {
			return fmt.Sprint("common prefix ", i*i%97, ":", i, strings.Repeat(" ", 300))
		})
		head := func(s string) string { return s[:strings.IndexByte(s, ':')] }
		want := collect(t, words)
		slices.SortStableFunc(want, func(a, b string) int { return cmp.Compare(head(b), head(a)) })
		identical(t, "SortBy", collect(t, engine.SortBy(words, head, engine.Descending, engine.Partitions(3))), want)
	}
}

func TestSortedAndDealtPartitionsAreEven(t *testing.T) {
	scrambled := engine.Map(open(t).Range(0, 200_000, engine.Partitions(50)), func(i int) uint64 { return uint64(i) * 0x9e3779b97f4a7c15 })
	for _, part := range collect(t, glom(engine.SortBy(scrambled, func(v uint64) uint64 { return v }, engine.Partitions(20)))) {
		if len(part) < 9000 || len(part) > 11_000 || !slices.IsSorted(part) {
			t.Errorf("a sorted partition has %d rows, want about 10000 in order", len(part))
		}
	}
	for _, part := range collect(t, glom(open(t).Range(0, 100, engine.Partitions(20)).Repartition(50))) {
		if len(part) < 1 || len(part) > 3 {
			t.Errorf("Repartition gave a partition %d rows, want about 2", len(part))
		}
	}
}

func TestPartitionedInputsAreNotShuffled(t *testing.T) {
	sc := open(t)
	a := engine.PartitionBy(modulo(sc.Range(0, 100), 10), engine.RangePartitioner([]int{2, 6}))
	b := engine.ReduceByKey(modulo(sc.Range(0, 50), 10), add, engine.RangePartitioner([]int{2, 6}))
	var calls atomic.Int64
	joined := engine.FullOuterJoin(a.Filter(func(entry) bool { return calls.Add(1) > 0 }), b)
	p, ok := joined.Partitioner()
	equal(t, ok && p.Equal(engine.RangePartitioner([]int{2, 6})) && !p.Equal(engine.RangePartitioner([]int{2, 7})), true)

	// After a shuffle, a would have been read whole, and only once.
	for round := range int64(2) {
		values, err := engine.Lookup(joined, 9)
		equal(t, err, nil)
		equal(t, len(values), 10)
		equal(t, calls.Load(), 30*(round+1))
	}
}

func TestKeyedShufflesAreReused(t *testing.T) {
	c := newKeyedCase(open(t), 1, 100, 20, 2, engine.Partitions(3))
	a, calls := counted(c.a)
	c.a = a
	for _, o := range append(c.operators(), keyedOperator{got: a.Repartition(2)}, keyedOperator{got: engine.SortBy(a, key)}) {
		calls.Store(0)
		equal(t, collect(t, o.got), collect(t, o.got))
		equal(t, calls.Load(), 100)
	}
}

func TestPairsAsWholeRowsIgnoreTheirPartitioner(t *testing.T) {
	pairs := engine.PartitionBy(modulo(open(t).Range(0, 40), 4), engine.HashPartitioner(3))
	distinct := engine.Distinct(pairs, engine.HashPartitioner(3))
	_, partitioned := distinct.Partitioner()
	equal(t, partitioned, false)
	equal(t, len(collect(t, engine.GroupByKey(distinct, engine.HashPartitioner(3)))), 4)
}

func TestRangesKeepEqualKeysTogether(t *testing.T) {
	r := keysOf(open(t), math.NaN(), 0, math.Copysign(0, -1), math.Inf(1), math.NaN())
	groups := engine.GroupByKey(r, engine.RangePartitioner([]float64{math.Copysign(0, -1), math.Inf(1)}))
	equal(t, fmt.Sprint(collect(t, glom(engine.Map(groups, key)))), "[[0] [+Inf] [NaN]]")
}

func TestKeyedMistakesAreExplained(t *testing.T) {
	sc := open(t)
	pairs, pointers := keysOf(sc, 1, 2), keysOf(sc, new(1))
	const refusal = "*int cannot be a key"
	_ = fails(t, engine.Distinct(engine.Map(pointers, key)), "Distinct", refusal)
	_ = fails(t, engine.Intersection(pointers, pointers), "Intersection", "*int is not compared by content")
	_ = fails(t, engine.Cogroup(pointers, pointers), refusal)
	_ = fails(t, engine.LeftOuterJoin(pointers, pointers), refusal)
	_ = fails(t, engine.SubtractByKey(pointers, pointers), refusal)
	_ = fails(t, engine.FoldByKey(pointers, 0, add), refusal)
	_ = fails(t, engine.PartitionBy(pairs, engine.RangePartitioner([]int{2, 2})), "must increase")
	_ = fails(t, engine.PartitionBy(pairs, engine.RangePartitioner([]string{"a"})), "takes string")
	_ = fails(t, engine.PartitionBy(pairs, engine.Partitioner{}), "from 1 to")
	_ = fails(t, pairs.Repartition(0), "Repartition", "from 1 to")
	_ = fails(t, engine.SortBy(pairs, func(p entry) int { return 1 / (p.Key - 2) }), "SortBy", "element {Key:2")
	_ = fails(t, engine.SortBy(engine.RDD[entry]{}, key), "unset")

	refused := func(err error, want string) {
		t.Helper()
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
	_, err := engine.Lookup(pointers, nil)
	refused(err, refusal)
	_, err = engine.CountByKey(pointers)
	refused(err, refusal)
	_, err = engine.CountByValue(engine.Map(pointers, key))
	refused(err, refusal)
	_, err = engine.CollectAsMap(pointers)
	refused(err, refusal)
	_, err = engine.Lookup(engine.PartitionBy(pairs, engine.NewPartitioner(3, func(k int) int { return 2 / k })), 0)
	refused(err, "divide by zero")
	_, err = engine.WeightedRangeBounds(engine.MapValues(pairs, func(int) float64 { return -1 }), 2)
	refused(err, "key 1 has weight -1")
}
