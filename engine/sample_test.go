package engine_test

import (
	"encoding/json"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/sluice/sluice/engine"
)

type weightedRow = engine.Pair[int, float32]

func readExpected(t *testing.T, name string, into any) {
	t.Helper()
	text, err := os.ReadFile("testdata/" + name)
	equal(t, err, nil)
	equal(t, json.Unmarshal(text, into), nil)
}

func keysByPartition(t *testing.T, r engine.RDD[weightedRow]) [][]int {
	t.Helper()
	return collect(t, glom(engine.Map(r, func(row weightedRow) int { return row.Key })))
}

func fortyWeighted(sc *engine.Context) engine.RDD[weightedRow] {
	return engine.MapToPair(sc.Range(0, 40, engine.Partitions(4)), func(k int) (int, float32) {
		return k, []float32{0, 0.5, 1, 2, 10}[k%5]
	})
}

func TestSamplesAreSparks(t *testing.T) {
	sc := open(t)
	twenty := sc.Range(1, 21, engine.Partitions(2))
	equal(t, collect(t, glom(twenty.Sample(0.5, 42))), [][]int{{1, 2, 3, 9}, {12, 13, 15, 16, 20}})
	equal(t, collect(t, glom(sc.Range(1, 21, engine.Partitions(4)).Sample(0.5, 42))),
		[][]int{{1, 2, 3}, {7, 8, 10}, {11, 13, 14, 15}, {17, 18, 19}})
	splits := twenty.RandomSplit([]float64{0.8, 0.2}, 42)
	equal(t, collect(t, splits[0]), []int{1, 2, 4, 5, 6, 8, 10, 12, 13, 14, 15, 18, 19, 20})
	equal(t, collect(t, splits[1]), []int{3, 7, 9, 11, 16, 17})

	var want struct {
		Sample, TakeSample []struct {
			Replace  bool
			Fraction float64
			N        int
			Seed     int64
			Rows     []int
		}
	}
	readExpected(t, "sampling.json", &want)
	equal(t, len(want.Sample)+len(want.TakeSample), 10)
	nums, options := sc.Range(1, 201, engine.Partitions(3)), map[bool][]engine.SampleOption{true: {engine.WithReplacement}}
	for _, c := range want.Sample {
		equal(t, collect(t, nums.Sample(c.Fraction, c.Seed, options[c.Replace]...)), c.Rows)
	}
	for _, c := range want.TakeSample {
		rows, err := nums.TakeSample(c.N, c.Seed, options[c.Replace]...)
		equal(t, err, nil)
		equal(t, rows, c.Rows)
	}
}

func TestSampleWithReplacementIsPoisson(t *testing.T) {
	const n = 2000
	nums := open(t).Range(0, n)
	for _, mean := range []float64{0, 0.3, 0.5, 3, 1200} {
		copies := make([]float64, n)
		for _, row := range collect(t, nums.Sample(mean, 1, engine.WithReplacement)) {
			copies[row]++
		}
		var average, variance float64
		for _, c := range copies {
			average, variance = average+c/n, variance+(c-mean)*(c-mean)/n
		}
		if math.Abs(average-mean) > 4*math.Sqrt(mean/n) || math.Abs(variance-mean) > 0.2*mean {
			t.Errorf("fraction %v: the copies have mean %v and variance %v", mean, average, variance)
		}
	}
}

func TestSampleEdges(t *testing.T) {
	sc := open(t)
	nums := sc.Range(0, 5000)
	all := collect(t, nums)
	equal(t, collect(t, nums.Sample(1, 1)), all)
	equal(t, len(collect(t, nums.Sample(0, 1))), 0)
	equal(t, len(collect(t, nums.Sample(1e-300, 1))), 0)
	first, err := nums.Sample(0.7, 1).Take(5)
	equal(t, err, nil)
	equal(t, first, collect(t, nums.Sample(0.7, 1))[:5])

	var dealt []int
	for i, split := range nums.RandomSplit([]float64{1, 0, 2, 7, 0}, 3) {
		rows := collect(t, split)
		equal(t, len(rows) == 0, i%3 == 1)
		dealt = append(dealt, rows...)
	}
	equal(t, slices.Sorted(slices.Values(dealt)), all)

	rows, err := sc.Range(0, 2).TakeSample(9, 1, engine.WithReplacement)
	equal(t, []any{len(rows), err}, []any{9, nil})
	rows, err = sc.Range(0, 0).TakeSample(9, 1, engine.WithReplacement)
	equal(t, []any{len(rows), err}, []any{0, nil})
	_, err = nums.TakeSample(-1, 1)
	equal(t, strings.Contains(err.Error(), "cannot take -1 rows"), true)

	_ = fails(t, nums.Sample(1.5, 1), "sample_test.go", "from 0 to 1, not 1.5")
	_ = fails(t, nums.Sample(math.NaN(), 1, engine.WithReplacement), "not NaN")
	for _, weights := range [][]float64{nil, {0, 0}, {1, -1}, {math.NaN()}, {math.Inf(1)}} {
		_ = fails(t, nums.RandomSplit(weights, 1)[0], "RandomSplit", "weight")
	}
}

func TestSampleWeightedRowForRow(t *testing.T) {
	var want struct {
		Cases []struct {
			Seed      int64
			Fractions map[int]float64
			KeptKeys  [][]int
		}
	}
	readExpected(t, "weighted_sampler.json", &want)
	equal(t, len(want.Cases), 5)
	spelledOut := engine.NewSampler(func(rows []weightedRow, rate float64, random func() float64) []weightedRow {
		return slices.DeleteFunc(rows, func(row weightedRow) bool {
			return rate == 0 || rate < 1 && random() > rate*float64(row.Value)
		})
	})
	for _, master := range []engine.Master{"local", "local[4]"} {
		rows := fortyWeighted(open(t, master)).Cache()
		for _, c := range want.Cases {
			sample := engine.SampleWeighted(rows, c.Fractions, c.Seed)
			custom := engine.SampleWeighted(rows, c.Fractions, c.Seed, spelledOut)
			for range 2 {
				equal(t, keysByPartition(t, sample), c.KeptKeys)
				equal(t, keysByPartition(t, custom), c.KeptKeys)
			}
		}
	}
}

func TestSampleWeightedFlights(t *testing.T) {
	text, err := os.ReadFile("../../shared/data/openflights/edges.tsv")
	if err != nil {
		t.Skip("../shared/data/openflights is not beside the module")
	}
	var edges []weightedRow
	for line := range strings.Lines(string(text)) {
		weight, err := strconv.ParseFloat(strings.Fields(line)[2], 32)
		equal(t, err, nil)
		edges = append(edges, weightedRow{Key: len(edges), Value: float32(weight)})
	}
	rows := engine.Parallelize(open(t), edges, engine.Partitions(4))
	var kept []int
	sum := 0
	for _, keys := range keysByPartition(t, engine.SampleWeighted(rows, map[int]float64{0: 0.05, 1: 0.05, 2: 0.05, 3: 0.05}, 42)) {
		kept = append(kept, len(keys))
		for _, key := range keys {
			sum += key
		}
	}
	equal(t, kept, []int{791, 793, 971, 809})
	equal(t, sum, 63438184)
}

func TestSampleWeightedFixesItsRatesAndMayKeepThePartitioner(t *testing.T) {
	rates := map[int]float64{1: 1 + 1e-7}
	rows := engine.PartitionBy(fortyWeighted(open(t)), engine.HashPartitioner(10))
	plain, kept := engine.SampleWeighted(rows, rates, 1), engine.SampleWeighted(rows, rates, 1, engine.PreservePartitioning)
	clear(rates)
	equal(t, keysByPartition(t, plain)[1], []int{1, 11, 21, 31})
	_, partitioned := plain.Partitioner()
	equal(t, partitioned, false)
	_, partitioned = kept.Partitioner()
	equal(t, partitioned, true)
}

func TestSampleWeightedRefusesBadInput(t *testing.T) {
	sc := open(t)
	rows := fortyWeighted(sc)
	for _, rate := range []float64{-0.01, 1.01, math.NaN()} {
		_ = fails(t, engine.SampleWeighted(rows, map[int]float64{2: rate}, 1), "the rate of partition 2 must be from 0 to 1")
	}
	for _, partition := range []int{-1, 4} {
		_ = fails(t, engine.SampleWeighted(rows, map[int]float64{partition: 1}, 1), "has 4 partitions")
	}
	none := engine.NewSampler(func([]weightedRow, float64, func() float64) []weightedRow { return nil })
	for _, weight := range []float32{-1, float32(math.NaN())} {
		bad := engine.Parallelize(sc, []weightedRow{{7, 1}, {8, weight}}, engine.Partitions(1))
		_ = fails(t, engine.SampleWeighted(bad, map[int]float64{0: 1}, 1), "partition 0", "row 1 ", "0 or more")
		_ = fails(t, engine.SampleWeighted(bad, nil, 1, none), "row 1 ")
	}
	words := engine.Parallelize(sc, []engine.Pair[string, float32]{{"a", 1}})
	_ = fails(t, engine.SampleWeighted(words, nil, 1, none), "keys of type int, not string")
	_ = fails(t, engine.SampleWeighted(rows, nil, 1, engine.Sampler{}), "unset")
	_ = fails(t, engine.SampleWeighted(rows, nil, 1, engine.NewSampler(func([]weightedRow, float64, func() float64) []weightedRow {
		panic("unfair")
	})), "SampleWeighted", "unfair")
}
