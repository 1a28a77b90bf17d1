package engine_test

import (
	"fmt"
	"math"
	"os"
	"testing"

	"github.com/sluice/sluice/engine"
)

// checkBalance cuts r into n ranges, and checks that each is within a tenth of a fair share of the weight.
func checkBalance(t *testing.T, r engine.RDD[engine.Pair[int, float64]], n int) []int {
	t.Helper()
	bounds, err := engine.WeightedRangeBounds(r, n)
	equal(t, err, nil)
	equal(t, len(bounds), n-1)
	weights, total := make([]float64, n), 0.0
	for i, part := range collect(t, glom(engine.PartitionBy(r, engine.RangePartitioner(bounds)))) {
		for _, p := range part {
			weights[i], total = weights[i]+p.Value, total+p.Value
		}
	}
	for i, weight := range weights {
		if share := weight / total * float64(n); math.Abs(share-1) > 0.1 {
			t.Errorf("range %d of %d has %.3f of a fair share", i, n, share)
		}
	}
	return bounds
}

func TestWeightedRangesOfFlightsAreEven(t *testing.T) {
	const path = "../../shared/data/openflights/edges.tsv"
	if _, err := os.Stat(path); err != nil {
		t.Skip("the OpenFlights edges are not in ../shared")
	}
	for _, inputs := range []int{1, 7} {
		edges := engine.TryMap(open(t).TextFile(path, engine.Partitions(inputs)), func(line string) (p engine.Pair[int, float64], err error) {
			_, err = fmt.Sscan(line, &p.Key, new(int), &p.Value)
			return p, err
		}).Cache()
		for _, n := range []int{2, 3, 4, 8, 10, 16} {
			checkBalance(t, edges, n)
		}
	}
}

func TestWeightedRangesOfALongSkewedInputAreEvenAndRepeat(t *testing.T) {
	skewed := func(sc *engine.Context) engine.RDD[engine.Pair[int, float64]] {
		return engine.MapToPair(sc.Range(0, 400_000, engine.Partitions(2)), func(i int) (int, float64) {
			k := i * 7919 % 100_003
			return k, math.Exp(-float64(k) / 5000)
		})
	}
	equal(t, checkBalance(t, skewed(open(t, engine.Master("local"))), 25), checkBalance(t, skewed(open(t, engine.Memory("1m"))), 25))
}

func TestRangeBoundsOfFewKeys(t *testing.T) {
	for _, c := range []struct{ keys, want []string }{
		{nil, nil}, {[]string{"a", "a"}, nil}, {[]string{"c", "a", "b", "a"}, []string{"a", "b"}},
	} {
		bounds, err := engine.RangeBounds(keysOf(open(t), c.keys...), 10)
		equal(t, err, nil)
		identical(t, "bounds", bounds, c.want)
	}
}
