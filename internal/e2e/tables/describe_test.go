package tables

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/sluice/sluice/engine"
)

func sum(counts []int64) (total int) {
	for _, n := range counts {
		total += int(n)
	}
	return total
}

func TestDescribeIsExactForFewValues(t *testing.T) {
	sales := randomSales(25_000)
	for i := range sales {
		sales[i].ID = i % 5
	}
	sales[7].Price = engine.Optional[float64]{Value: math.NaN(), Present: true}
	prices, stores := sortedPrices(sales)[1:], map[string]int64{}
	for _, s := range sales {
		stores[s.Store]++
	}
	onBoth(t, func(t *testing.T, sc *engine.Context) {
		jobs := len(sc.Jobs())
		d, err := engine.Parallelize(sc, sales, engine.Partitions(2)).Describe()
		must(t, err)
		same(t, "jobs", len(sc.Jobs()), jobs+1)
		id, store, day, price := d[0], d[1], d[2], d[3]
		same(t, "names and types", []string{id.Name, id.Type, day.Type, price.Name, price.Type}, []string{"order id", "int", "time.Time", "price, net", "float64"})
		same(t, "estimates", slices.Concat(id.Estimated, store.Estimated, day.Estimated, price.Estimated), []string(nil))
		same(t, "a bin for each id", id.Histogram, []int64{5000, 5000, 5000, 5000, 5000})
		same(t, "distinct", []int64{id.Distinct, store.Distinct, day.Distinct, price.Distinct}, []int64{5, 5, 9, 500})
		same(t, "ends", []any{id.Max, store.Min, price.Min, day.Max.(time.Time).UTC().Day()}, []any{4, "store abcde", 0.0, 9})
		same(t, "counts", []int{int(price.Count), int(price.Missing), sum(price.Histogram)}, []int{len(prices), len(sales) - len(prices), len(prices)})
		same(t, "quartiles", []float64{price.Q1, price.Median, price.Q3}, modelQuantiles(prices, 0.25, 0.5, 0.75))
		mean, deviation := meanAndDeviation(prices)
		near(t, "mean", price.Mean, mean, 1e-9)
		near(t, "deviation", price.Stdev, deviation, 1e-9)
		same(t, "the commonest", len(store.Commonest), 5)
		for i, p := range store.Commonest {
			if p.Value != stores[p.Key] || p.Value > store.Commonest[max(0, i-1)].Value {
				t.Errorf("the commonest are %v of %v", store.Commonest, stores)
			}
		}
	})
}

func TestDescribeEstimatesWithinItsBounds(t *testing.T) {
	const n = 200_000
	sales, random := make([]sale, n), rand.New(rand.NewPCG(3, 4))
	for i := range sales {
		sales[i] = sale{ID: math.MaxInt - i, Store: strconv.Itoa(i), Price: engine.Optional[float64]{Value: random.ExpFloat64(), Present: true}}
		if i%100 == 0 {
			sales[i].Store = "heavy"
		}
	}
	d, err := engine.Parallelize(embedded(t), sales, engine.Partitions(3)).Describe()
	must(t, err)
	id, store, price, prices := d[0], d[1], d[3], sortedPrices(sales)
	same(t, "the least id, which no float64 holds", id.Min, any(math.MaxInt-n+1))
	near(t, "distinct ids", float64(id.Distinct), n, 0.03*n)
	same(t, "estimates of numbers", price.Estimated, []string{"Distinct", "Q1", "Median", "Q3", "Histogram"})
	same(t, "estimates of text", store.Estimated, []string{"Distinct", "Histogram", "Commonest"})
	for i, x := range []float64{price.Q1, price.Median, price.Q3} {
		rank, _ := slices.BinarySearch(prices, x)
		near(t, "the rank of a quartile", float64(rank)/n, float64(i+1)/4, 0.001)
	}
	same(t, "the commonest", []any{len(store.Commonest), store.Commonest[0].Key, sum(price.Histogram)}, []any{1, "heavy", n})
	near(t, "its count", float64(store.Commonest[0].Value), n/100, 0.0001*n)
}

func TestDescribeOfNothingAndOfLists(t *testing.T) {
	sc := embedded(t)
	d, err := engine.Parallelize(sc, []sale{}).Describe()
	if must(t, err); len(d) != 4 || d[0].Count != 0 || d[0].Min != nil || !math.IsNaN(d[0].Mean) {
		t.Errorf("got %+v", d)
	}
	d, err = engine.Parallelize(sc, []engine.Pair[time.Time, []float64]{{Value: []float64{}}, {}}).Describe()
	if must(t, err); d[1].Name != "Value" || d[1].Count != 1 || d[1].Missing != 1 || !slices.Equal(d[0].Histogram, []int64{2}) {
		t.Errorf("got %+v", d)
	}
}
