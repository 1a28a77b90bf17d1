package clustertest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	e "github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/internal/dataflow/spark/sparktest"
)

// given holds the inputs of the operator table.
type given struct {
	sc      *e.Context
	numbers e.RDD[int]                 // 1 to 6, in 3 partitions.
	left    e.RDD[e.Pair[string, int]] // b1 a2 | c3 a4
	right   e.RDD[e.Pair[string, string]]
}

func inputsOn(sc *e.Context) given {
	return given{
		sc, sc.Range(1, 7, e.Partitions(3)),
		e.Parallelize(sc, []e.Pair[string, int]{{Key: "b", Value: 1}, {Key: "a", Value: 2}, {Key: "c", Value: 3}, {Key: "a", Value: 4}}, e.Partitions(2)),
		e.Parallelize(sc, []e.Pair[string, string]{{Key: "a", Value: "x"}, {Key: "d", Value: "y"}}, e.Partitions(1)),
	}
}

func shown[T any](v T, err error) string {
	if err != nil {
		return "error: " + err.Error()
	}
	return fmt.Sprint(v)
}

func inOrder[T any](r e.RDD[T]) string { return shown(r.Collect()) }

func byPartition[T any](r e.RDD[T]) string { return inOrder(e.Glom(r)) }

func anyOrder[T any](r e.RDD[T]) string {
	rows, err := r.Collect()
	slices.SortFunc(rows, func(a, b T) int { return cmp.Compare(fmt.Sprint(a), fmt.Sprint(b)) })
	return shown(rows, err)
}

func plus(a, b int) int            { return a + b }
func even(n int) bool              { return n%2 == 0 }
func concat(a, b string) string    { return a + b }
func digit(s string, n int) string { return s + strconv.Itoa(n) }

var times = e.Register("times", func(k int) func(int) int { return func(n int) int { return k * n } })

var lookUp = e.Register("lookUp", func(names *e.BroadcastVar[map[int]string]) func(int) string {
	return func(n int) string { return names.Value()[n] }
})

type counter struct{ total *e.AccumulatorVar[int] }

func (c counter) add(n int)      { c.total.Add(n) }
func (c counter) pass(n int) int { c.total.Add(n); return n }
func (c counter) aside(n int) {
	done := make(chan bool)
	go func() { c.total.Add(n); close(done) }()
	<-done
}

func (c counter) addAll(_ int, rows iter.Seq[int]) error {
	for n := range rows {
		c.total.Add(n)
	}
	return nil
}

type event struct {
	When  time.Time
	Tags  map[string]any
	Cause error
	next  *event
}

var errOdd = errors.New("odd")

var operators = []struct {
	name string
	run  func(g given) string
	want string
}{
	{"Map Filter FlatMap", func(g given) string {
		return byPartition(e.FlatMap(e.Map(g.numbers.Filter(even), times(10)), func(n int) []int { return []int{n, -n} }))
	}, "[[20 -20] [40 -40] [60 -60]]"},
	{"pairs", func(g given) string {
		pairs := e.MapValues(e.MapToPair(g.numbers, func(n int) (int, int) { return n % 2, n }), strconv.Itoa)
		return inOrder(e.Keys(e.KeyBy(e.Values(e.FlatMapValues(pairs, strings.Fields)), strconv.Quote)))
	}, `["1" "2" "3" "4" "5" "6"]`},
	{"TryMap", func(g given) string {
		_, err := e.TryMap(g.numbers, func(n int) (int, error) { return n, map[int]error{3: errOdd}[n] }).SetName("strict").Count()
		return fmt.Sprint(errors.Is(err, errOdd), strings.HasPrefix(err.Error(), `TryMap "strict" at operators_test.go:`), strings.HasSuffix(err.Error(), "partition 1: odd"))
	}, "true true true"},
	{"panic", func(g given) string {
		_, err := e.Map(g.numbers, func(n int) int { return 1 / (n - 4) }).Collect()
		return fmt.Sprint(strings.Contains(err.Error(), "partition 1, element 4: panic: runtime error: integer divide by zero"))
	}, "true"},
	{"partition functions", func(g given) string {
		sums := e.MapPartitionsWithIndex(g.numbers, func(p int, rows []int) []int { return []int{100*p + rows[0] + rows[1]} })
		both := e.ZipPartitions(sums, e.MapPartitions(g.numbers, func(rows []int) []int { return rows[1:] }), func(a, b []int) []int { return append(a, b...) })
		return inOrder(e.TryMapPartitions(both, func(ctx context.Context, _ int, rows []int) ([]int, error) { return rows, ctx.Err() }))
	}, "[3 2 107 4 211 6]"},
	{"MapPartitionsSeq", func(g given) string {
		return inOrder(e.MapPartitionsSeq(g.numbers, func(p int, rows iter.Seq[int], yield func(string) bool) error {
			yield(fmt.Sprint(p, slices.Collect(rows)))
			return nil
		}))
	}, "[0 [1 2] 1 [3 4] 2 [5 6]]"},
	{"Union Coalesce", func(g given) string {
		return byPartition(g.numbers.Union(e.EmptyRDD[int](g.sc), g.sc.Range(9, 7, e.Step(-1), e.Partitions(1))).Coalesce(2))
	}, "[[1 2 3 4] [5 6 9 8]]"},
	{"Cartesian", func(g given) string { return inOrder(e.Cartesian(g.sc.Range(0, 2), g.sc.Range(5, 7))) }, "[{0 5} {0 6} {1 5} {1 6}]"},
	{"zips", func(g given) string {
		return inOrder(e.Zip(e.Values(e.ZipWithIndex(g.numbers)), e.Values(e.ZipWithUniqueID(g.numbers))))
	}, "[{0 0} {1 3} {2 1} {3 4} {4 2} {5 5}]"},
	{"Repartition", func(g given) string { return byPartition(g.numbers.Repartition(2)) }, "[[1 3 6] [2 4 5]]"},
	{"ReduceByKey", func(g given) string { return anyOrder(e.ReduceByKey(g.left, plus)) }, "[{a 6} {b 1} {c 3}]"},
	{"FoldByKey", func(g given) string { return anyOrder(e.FoldByKey(e.MapValues(g.left, strconv.Itoa), "", concat)) }, "[{a 24} {b 1} {c 3}]"},
	{"AggregateByKey", func(g given) string { return anyOrder(e.AggregateByKey(g.left, "", digit, concat)) }, "[{a 24} {b 1} {c 3}]"},
	{"CombineByKey", func(g given) string { return anyOrder(e.CombineByKey(g.left, strconv.Itoa, digit, concat)) }, "[{a 24} {b 1} {c 3}]"},
	{"GroupByKey", func(g given) string { return anyOrder(e.GroupByKey(g.left, e.Partitions(3))) }, "[{a [2 4]} {b [1]} {c [3]}]"},
	{"Join", func(g given) string { return anyOrder(e.Join(g.left, g.right)) }, "[{a {2 x}} {a {4 x}}]"},
	{"outer joins", func(g given) string {
		return anyOrder(e.Keys(e.LeftOuterJoin(g.left, g.right))) + anyOrder(e.Keys(e.RightOuterJoin(g.left, g.right))) + anyOrder(e.FullOuterJoin(g.left, g.right))
	}, "[a a b c][a a d][{a {{2 true} {x true}}} {a {{4 true} {x true}}} {b {{1 true} { false}}} {c {{3 true} { false}}} {d {{0 false} {y true}}}]"},
	{"Cogroup", func(g given) string { return anyOrder(e.Cogroup(g.left, g.right)) }, "[{a {[2 4] [x]}} {b {[1] []}} {c {[3] []}} {d {[] [y]}}]"},
	{"SubtractByKey", func(g given) string { return anyOrder(e.SubtractByKey(g.left, g.right)) }, "[{b 1} {c 3}]"},
	{"sets", func(g given) string {
		keys, others := e.Keys(g.left), e.Keys(g.right)
		return anyOrder(e.Distinct(keys).Union(e.Intersection(keys, others), e.Subtract(others, keys)))
	}, "[a a b c d]"},
	{"partitioners", func(g given) string {
		own := e.NewPartitioner(2, func(k string) int { return int(k[0]-'a') % 2 })
		placed := e.PartitionBy(g.left, own)
		return byPartition(e.Join(e.ReduceByKey(placed, plus), placed)) + shown(e.Lookup(placed, "a")) +
			byPartition(e.PartitionBy(g.left, e.RangePartitioner([]string{"b"})))
	}, "[[{a {6 2}} {a {6 4}} {c {3 3}}] [{b {1 1}}]][2 4][[{b 1} {a 2} {a 4}] [{c 3}]]"},
	{"bounds", func(g given) string { return shown(e.RangeBounds(g.left, 2)) + shown(e.WeightedRangeBounds(g.left, 2)) }, "[a][a]"},
	{"SortByKey", func(g given) string { return byPartition(e.SortByKey(g.left, e.Descending)) }, "[[{c 3} {b 1}] [{a 2} {a 4}]]"},
	{"SortBy of several runs", func(g given) string {
		const n = 600_000
		sorted := e.SortBy(g.sc.Range(0, n, e.Partitions(2)), func(i int) int { return i % 1000 }, e.Partitions(2))
		misplaced := e.ZipWithIndex(sorted).Filter(func(p e.Pair[int, int64]) bool { return p.Key != int(p.Value%600*1000+p.Value/600) })
		return shown(misplaced.Count()) + " " + shown(sorted.Count())
	}, "0 600000"},
	{"maps", func(g given) string {
		return shown(e.CountByKey(g.left)) + shown(e.CountByValue(e.Keys(g.right))) + shown(e.CollectAsMap(g.left))
	}, "map[a:2 b:1 c:1]map[a:1 d:1]map[a:4 b:1 c:3]"},
	{"first rows", func(g given) string {
		_, err := e.EmptyRDD[int](g.sc).First()
		return shown(g.numbers.Take(3)) + shown(g.sc.Range(7, 1<<50).First()) + shown(g.numbers.IsEmpty()) + fmt.Sprint(errors.Is(err, e.ErrEmpty))
	}, "[1 2 3]7falsetrue"},
	{"Rows", func(g given) (text string) {
		for n, err := range g.numbers.Rows() {
			if text += shown(n, err); n == 5 {
				break
			}
		}
		return text
	}, "12345"},
	{"folds", func(g given) string {
		words := e.Map(g.numbers, strconv.Itoa)
		return shown(words.Reduce(concat)) + " " + shown(words.Fold("", concat)) + " " + shown(e.Aggregate(g.numbers, "", digit, concat))
	}, "123456 123456 123456"},
	{"trees", func(g given) string {
		return shown(e.TreeAggregate(g.numbers, "", digit, concat)) + " " + shown(g.numbers.TreeReduce(plus))
	}, "123456 21"},
	{"ranks", func(g given) string {
		return shown(e.Top(g.numbers, 2)) + shown(e.TakeOrderedBy(g.numbers, 2, times(-1))) + shown(g.numbers.TopFunc(1, cmp.Compare[int])) + shown(e.Min(g.numbers))
	}, "[6 5][6 5][6]1"},
	{"numbers", func(g given) string {
		s, err := e.Stats(g.numbers)
		halves := e.Map(g.numbers, func(n int) float32 { return float32(n) / 2 })
		return shown(e.Sum(g.numbers)) + " " + shown(e.Sum(halves)) + " " + shown(s.SampleVariance, err) + shown(e.HistogramEdges(g.numbers, []float64{0, 3, 6}))
	}, "21 10.5 3.5[2 4]"},
	{"samples at the ends of their range", func(g given) string {
		weights := e.MapToPair(g.numbers, func(n int) (int, float32) { return n, 1 })
		first := e.NewSampler(func(rows []e.Pair[int, float32], _ float64, _ func() float64) []e.Pair[int, float32] { return rows[:1] })
		return inOrder(g.numbers.Sample(1, 1).Union(g.numbers.RandomSplit([]float64{0, 1}, 1)[0])) +
			inOrder(e.Keys(e.SampleWeighted(weights, map[int]float64{1: 1}, 1).Union(e.SampleWeighted(weights, nil, 1, first))))
	}, "[1 2 3 4 5 6][3 4 1 3 5]"},
	{"Broadcast", func(g given) string {
		return inOrder(e.Map(g.numbers, lookUp(e.Broadcast(map[int]string{1: "one", 6: "six", 0: strings.Repeat("large", 1<<15)}))))
	}, "[one     six]"},
	{"accumulators in actions", func(g given) string {
		c := counter{e.Accumulator(1000)}
		err := errors.Join(g.numbers.Foreach(c.add), g.numbers.Foreach(c.add), g.numbers.ForeachPartition(c.addAll), g.numbers.Foreach(c.aside))
		return shown(c.total.Value(), err)
	}, "1084"},
	{"accumulators in transformations", func(g given) string {
		c := counter{e.AccumulatorFunc(0, plus)}
		counted := e.Map(g.numbers, c.pass)
		before := shown(counted.Count())
		defer counted.Unpersist()
		return before + shown(counted.Cache().Count()) + " " + fmt.Sprint(c.total.Value())
	}, "66 21"},
	{"caches in a chain", func(g given) string {
		a := e.Map(g.numbers, times(2)).Persist(e.DiskOnly)
		b := e.Map(a, times(3)).Persist(e.MemoryOnlySerialized)
		defer func() { a.Unpersist(); b.Unpersist() }()
		return shown(b.Take(1)) + inOrder(e.Zip(a, b))
	}, "[6][{2 6} {4 12} {6 18} {8 24} {10 30} {12 36}]"},
	{"Checkpoint", func(g given) string {
		totals := e.Values(e.SortByKey(g.left))
		doubled := e.Map(totals, times(2))
		before := inOrder(doubled)
		return before + shown(totals.Checkpoint(), nil) + inOrder(doubled) + fmt.Sprint(totals.IsCheckpointed())
	}, "[4 8 2 6]<nil>[4 8 2 6]true"},
	{"a long lineage", func(g given) string {
		r := g.numbers
		for range 1000 {
			r = e.Map(r, func(n int) int { return n + 1 })
		}
		return shown(r.Take(1))
	}, "[1001]"},
	{"rows of any type", func(g given) string {
		one := event{time.Date(2020, 1, 2, 3, 0, 0, 0, time.FixedZone("X", 3600)), map[string]any{"n": []int8{1}}, errOdd, new(event)}
		back, err := e.Parallelize(g.sc, []event{one}).Repartition(2).Collect()
		if err != nil {
			return err.Error()
		}
		return fmt.Sprint(back[0].When, back[0].Tags, errors.Is(back[0].Cause, errOdd), back[0].next != nil)
	}, "2020-01-02 03:00:00 +0100 X map[n:[1]] true true"},
}

func embeddedContext(t *testing.T) *e.Context {
	sc, err := e.NewContext(e.Master("local[2]"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = sc.Close() })
	return sc
}

func TestOperators(t *testing.T) {
	for name, start := range map[string]func(*testing.T) *e.Context{
		"embedded": embeddedContext, "spark": func(t *testing.T) *e.Context { return sparktest.Context(t) },
	} {
		t.Run(name, func(t *testing.T) {
			sc := start(t)
			for _, c := range operators {
				t.Run(c.name, func(t *testing.T) {
					t.Parallel()
					if got := c.run(inputsOn(sc)); got != c.want {
						t.Errorf("got  %s\nwant %s", got, c.want)
					}
				})
			}
		})
	}
}

// What is left to the engine, such as the order of keys or a seeded sample, does not depend on the back end either.
func TestChoicesAreTheSameOnBothBackEnds(t *testing.T) {
	choices := func(sc *e.Context) string {
		numbers := sc.Range(0, 300, e.Partitions(3))
		pairs := e.MapToPair(numbers, func(n int) (string, float32) { return strconv.Itoa(n * n % 41), 0.5 })
		return byPartition(e.GroupByKey(pairs)) + byPartition(e.SortByKey(pairs)) + shown(numbers.TakeSample(5, 3)) +
			inOrder(numbers.Sample(0.1, 1, e.WithReplacement).Union(numbers.RandomSplit([]float64{1, 9}, 2)[0])) +
			inOrder(e.SampleWeighted(pairs, map[int]float64{0: 0.2, 2: 0.4}, 4))
	}
	if got, want := choices(sparktest.Context(t)), choices(embeddedContext(t)); got != want || strings.Contains(want, "error") {
		t.Errorf("on Spark\n%s\nembedded\n%s", got, want)
	}
}
