package engine_test

import (
	"fmt"

	"github.com/sluice/sluice/engine"
)

func ExampleLeftOuterJoin() {
	sc := start()
	defer stop(sc)
	stock := engine.Parallelize(sc, []engine.Pair[string, int]{{Key: "fig", Value: 3}, {Key: "pear", Value: 8}})
	prices := engine.Parallelize(sc, []engine.Pair[string, float64]{{Key: "fig", Value: 0.5}})
	fmt.Println(engine.SortByKey(engine.LeftOuterJoin(stock, prices)).Collect())
	// Output: [{fig {3 {0.5 true}}} {pear {8 {0 false}}}] <nil>
}

func ExampleAggregateByKey() {
	sc := start()
	defer stop(sc)
	type tally struct{ sum, count int }
	byParity := engine.MapToPair(sc.Range(1, 6), func(i int) (bool, int) { return i%2 == 0, i })
	tallies := engine.AggregateByKey(byParity, tally{},
		func(t tally, v int) tally { return tally{t.sum + v, t.count + 1} },
		func(a, b tally) tally { return tally{a.sum + b.sum, a.count + b.count} })
	fmt.Println(engine.CollectAsMap(tallies))
	// Output: map[false:{9 3} true:{6 2}] <nil>
}

func ExampleWeightedRangeBounds() {
	sc := start()
	defer stop(sc)
	weighted := engine.MapToPair(sc.Range(1, 21), func(i int) (int, float64) { return i, float64(i) })
	bounds, err := engine.WeightedRangeBounds(weighted, 3)
	fmt.Println(bounds, err)
	fmt.Println(engine.PartitionBy(weighted, engine.RangePartitioner(bounds)).Partitioner())
	// Output:
	// [11 16] <nil>
	// range(3) true
}

func ExampleSortBy() {
	sc := start()
	defer stop(sc)
	words := engine.Parallelize(sc, []string{"fig", "quince", "pear", "plum"})
	fmt.Println(engine.SortBy(words, func(w string) int { return len(w) }, engine.Descending).Collect())
	// Output: [quince pear plum fig] <nil>
}

func ExampleCountByValue() {
	sc := start()
	defer stop(sc)
	fmt.Println(engine.CountByValue(engine.Parallelize(sc, []string{"to", "be", "or", "not", "to", "be"})))
	// Output: map[be:2 not:1 or:1 to:2] <nil>
}
