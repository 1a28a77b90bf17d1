// Package tables tests the path from a file to a table that other tools read, on the embedded engine and on Spark.
package tables

import (
	"cmp"
	"errors"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/internal/dataflow/spark/sparktest"
)

func TestMain(m *testing.M) { sparktest.Main(m) }

// embedded has so little memory that shuffles go to disk.
func embedded(t *testing.T) *engine.Context {
	sc, err := engine.NewContext(engine.Master("local[2]"), engine.Memory("1m"))
	must(t, err)
	t.Cleanup(func() { must(t, sc.Close()) })
	return sc
}

func onBoth(t *testing.T, test func(*testing.T, *engine.Context)) {
	t.Run("embedded", func(t *testing.T) { test(t, embedded(t)) })
	t.Run("Spark", func(t *testing.T) { test(t, sparktest.Context(t)) })
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func refused(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %q", err, want)
	}
}

func collect[T any](t *testing.T, r engine.RDD[T]) []T {
	t.Helper()
	rows, err := r.Collect()
	must(t, err)
	return rows
}

func same(t *testing.T, what string, got, want any) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %.400v, want %.400v", what, got, want)
	}
}

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if within := math.Abs(got-want) <= tolerance; !within {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

type sale struct {
	ID    int                      `csv:"order id"`
	Store string                   `csv:"store"`
	Day   time.Time                `csv:"day"`
	Price engine.Optional[float64] `csv:"'price, net'"`
}

func idOf(s sale) int                         { return s.ID }
func storeOf(s sale) string                   { return s.Store }
func dayOf(s sale) time.Time                  { return s.Day }
func priceOf(s sale) engine.Optional[float64] { return s.Price }
func byStoreAndLatest(a, b sale) int {
	return cmp.Or(cmp.Compare(a.Store, b.Store), b.Day.Compare(a.Day))
}

func randomSales(n int) []sale {
	random, sales := rand.New(rand.NewPCG(1, 2)), make([]sale, n)
	for i := range sales {
		day := time.Date(2024, 3, 1+random.IntN(9), 0, 0, 0, 0, time.UTC).In(time.FixedZone("", 3600*random.IntN(2)))
		sales[i] = sale{i, "store " + "abcde"[random.IntN(5):], day, engine.Optional[float64]{Value: float64(random.IntN(500)) / 4, Present: random.IntN(9) > 0}}
	}
	return sales
}

func ids(sales []sale) (ids []int) {
	for _, s := range sales {
		ids = append(ids, s.ID)
	}
	return ids
}

func sortedPrices(sales []sale) (prices []float64) {
	for _, s := range sales {
		if s.Price.Present {
			prices = append(prices, s.Price.Value)
		}
	}
	slices.Sort(prices)
	return prices
}

func modelQuantiles(sorted []float64, fractions ...float64) (found []float64) {
	for _, q := range fractions {
		at := q * float64(len(sorted)-1)
		low, high := sorted[int(at)], sorted[int(math.Ceil(at))]
		found = append(found, low+(high-low)*(at-math.Floor(at)))
	}
	return found
}

func meanAndDeviation(numbers []float64) (mean, deviation float64) {
	n := float64(len(numbers))
	for _, x := range numbers {
		mean += x / n
	}
	for _, x := range numbers {
		deviation += (x - mean) * (x - mean) / (n - 1)
	}
	return mean, math.Sqrt(deviation)
}

func TestByKeyAgainstAModel(t *testing.T) {
	sales, byDay := randomSales(3000), map[int64][]sale{}
	for _, s := range sales {
		byDay[s.Day.Unix()] = append(byDay[s.Day.Unix()], s)
	}
	onBoth(t, func(t *testing.T, sc *engine.Context) {
		r := engine.Parallelize(sc, sales, engine.Partitions(3))
		groups, counts := collect(t, engine.GroupBy(r, dayOf)), collect(t, engine.SortByKey(engine.CountBy(r, dayOf)))
		stats, quantiles := collect(t, engine.StatsBy(r, dayOf, priceOf)), collect(t, engine.QuantilesBy(r, dayOf, priceOf, 0, 0.3, 1))
		if len(groups) != 9 || len(counts) != 9 || len(stats) != 9 || len(quantiles) != 9 {
			t.Fatalf("%d, %d, %d and %d keys for 9 days", len(groups), len(counts), len(stats), len(quantiles))
		}
		for i := range 9 {
			same(t, "a group", ids(groups[i].Value), ids(byDay[groups[i].Key.Unix()]))
			same(t, "a sorted day", counts[i].Key.UTC().Day(), i+1)
			same(t, "a count", int(counts[i].Value), len(byDay[counts[i].Key.Unix()]))
			same(t, "quantiles", quantiles[i].Value, modelQuantiles(sortedPrices(byDay[quantiles[i].Key.Unix()]), 0, 0.3, 1))
			s, prices := stats[i].Value, sortedPrices(byDay[stats[i].Key.Unix()])
			mean, deviation := meanAndDeviation(prices)
			same(t, "count, least and greatest", []float64{float64(s.Count), s.Min, s.Max}, []float64{float64(len(prices)), prices[0], slices.Max(prices)})
			near(t, "mean", s.Mean, mean, 1e-9)
			near(t, "deviation", s.SampleStdev, deviation, 1e-9)
		}
	})
}

// byPrice puts missing prices last in both directions.
func byPrice(sign float64) func(a, b sale) int {
	rank := func(s sale) float64 {
		if !s.Price.Present {
			return math.Inf(1)
		}
		return sign * s.Price.Value
	}
	return func(a, b sale) int { return cmp.Compare(rank(a), rank(b)) }
}

func sortedIDs(sales []sale, compare func(a, b sale) int) []int {
	return ids(slices.SortedStableFunc(slices.Values(sales), compare))
}

func TestOrdersAgainstAModel(t *testing.T) {
	sales := randomSales(3000)
	onBoth(t, func(t *testing.T, sc *engine.Context) {
		r := engine.Parallelize(sc, sales, engine.Partitions(3))
		same(t, "SortFunc", ids(collect(t, r.SortFunc(byStoreAndLatest))), sortedIDs(sales, byStoreAndLatest))
		same(t, "SortFunc, descending", ids(collect(t, r.SortFunc(byStoreAndLatest, engine.Descending, engine.Partitions(2)))),
			sortedIDs(sales, func(a, b sale) int { return byStoreAndLatest(b, a) }))
		same(t, "SortBy", ids(collect(t, engine.SortBy(r, priceOf, engine.Descending))), sortedIDs(sales, byPrice(-1)))

		tops, bottoms := collect(t, engine.TopPerKey(r, 7, storeOf, priceOf)), collect(t, engine.BottomPerKey(r, 1, storeOf, priceOf))
		of := func(rows []sale, store string) []sale {
			return slices.DeleteFunc(slices.Clone(rows), func(s sale) bool { return s.Store != store })
		}
		same(t, "the numbers of rows", []int{len(tops), len(bottoms)}, []int{35, 5})
		for _, first := range bottoms {
			same(t, "the top", ids(of(tops, first.Store)), sortedIDs(of(sales, first.Store), byPrice(-1))[:7])
			same(t, "the bottom", first.ID, sortedIDs(of(sales, first.Store), byPrice(1))[0])
		}

		fractions := []float64{0.5, 0, 1, 0.123, 0.999}
		found, err := engine.Quantiles(engine.Map(r, priceOf), fractions...)
		must(t, err)
		same(t, "Quantiles", found, modelQuantiles(sortedPrices(sales), fractions...))
	})
}

func TestJoinsByFunction(t *testing.T) {
	onBoth(t, func(t *testing.T, sc *engine.Context) {
		sales := randomSales(4)
		left, right := engine.Parallelize(sc, sales[:3]), engine.Parallelize(sc, sales[2:])
		if inner := collect(t, engine.JoinBy(left, right, idOf, idOf)); len(inner) != 1 || inner[0].Left.ID != 2 || inner[0].Right.ID != 2 {
			t.Errorf("got %v", inner)
		}
		lefts, rights := collect(t, engine.LeftOuterJoinBy(left, right, idOf, idOf)), collect(t, engine.RightOuterJoinBy(left, right, idOf, idOf))
		same(t, "the rows that outer joins keep", []int{len(lefts), len(rights)}, []int{3, 2})
		sides := map[int][2]bool{}
		for _, j := range collect(t, engine.FullOuterJoinBy(left, right, idOf, idOf)) {
			sides[max(j.Left.Value.ID, j.Right.Value.ID)] = [2]bool{j.Left.Present, j.Right.Present}
		}
		same(t, "the sides", sides, map[int][2]bool{0: {true, false}, 1: {true, false}, 2: {true, true}, 3: {false, true}})
	})
}

func TestShapesOfNothingAndOfMistakes(t *testing.T) {
	sc := embedded(t)
	r := engine.Parallelize(sc, []sale{{Store: "a", Price: engine.Optional[float64]{Value: 3}}})
	if s := collect(t, engine.StatsBy(r, dayOf, priceOf))[0].Value; s.Count != 0 || !math.IsNaN(s.Mean) || !math.IsNaN(s.Max) {
		t.Errorf("missing prices have the summary %+v", s)
	}
	if _, err := engine.Quantiles(engine.Map(r, priceOf), 0.5); !errors.Is(err, engine.ErrEmpty) {
		t.Errorf("got %v", err)
	}
	_, err := engine.Quantiles(engine.Map(r, priceOf), 50)
	refused(t, err, "from 0 to 1, not 50")
	_, err = engine.TopPerKey(r, -1, idOf, idOf).Count()
	refused(t, err, "TopPerKey at shape_test.go")
	same(t, "the top 0", len(collect(t, engine.TopPerKey(r, 0, idOf, idOf))), 0)
	_, err = engine.Parallelize(sc, randomSales(9)).SortFunc(func(sale, sale) int { panic("no order") }).Count()
	refused(t, err, "no order")

	noon := time.Date(2024, 1, 1, 12, 0, 0, 0, time.UTC)
	last, err := engine.CollectAsMap(engine.Parallelize(sc, []engine.Pair[time.Time, int64]{{Key: noon, Value: 1}, {Key: noon.In(time.FixedZone("", 60)), Value: 2}}))
	must(t, err)
	same(t, "a map of one instant", last, map[time.Time]int64{noon: 2})
}
