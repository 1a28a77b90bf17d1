package engine_test

import (
	"fmt"
	"log"
	"strings"

	"github.com/sluice/sluice/engine"
)

func start() *engine.Context {
	sc, err := engine.NewContext(engine.Master("local[2]"), engine.Memory("64m"))
	if err != nil {
		log.Fatal(err)
	}
	return sc
}

func stop(sc *engine.Context) {
	if err := sc.Close(); err != nil {
		log.Fatal(err)
	}
}

func Example() {
	sc := start()
	defer stop(sc)

	lines := engine.Parallelize(sc, []string{"to be or", "not to be"})
	words := engine.FlatMap(lines, strings.Fields)
	ones := engine.MapToPair(words, func(w string) (string, int) { return w, 1 })
	counts := engine.ReduceByKey(ones, func(a, b int) int { return a + b }).SetName("counts")
	fmt.Println(counts)
	fmt.Println(engine.SortByKey(counts).Take(3))
	// Output:
	// RDD[Pair[string, int]] "counts" (2 partitions)
	// [{be 2} {not 1} {or 1}] <nil>
}

func ExampleJoin() {
	sc := start()
	defer stop(sc)

	names := engine.Parallelize(sc, []engine.Pair[int, string]{{1, "one"}, {2, "two"}, {3, "three"}})
	squares := engine.MapToPair(sc.Range(2, 9), func(n int) (int, int) { return n, n * n })
	fmt.Println(engine.SortByKey(engine.Join(names, squares)).Collect())
	// Output: [{2 {two 4}} {3 {three 9}}] <nil>
}

func ExampleGroupByKey() {
	sc := start()
	defer stop(sc)

	byRemainder := engine.MapToPair(sc.Range(0, 7), func(n int) (int, int) { return n % 3, n })
	fmt.Println(engine.GroupByKey(byRemainder, engine.Partitions(3)).Collect())
	// Output: [{0 [0 3 6]} {1 [1 4]} {2 [2 5]}] <nil>
}

func ExampleContext_PersistentRDDs() {
	sc := start()
	defer stop(sc)

	evens := sc.Range(0, 1000, engine.Partitions(4)).Filter(func(n int) bool { return n%2 == 0 }).SetName("evens").Cache()
	fmt.Println(evens.Count())
	fmt.Println(evens.Reduce(func(a, b int) int { return a + b }))
	for _, p := range sc.PersistentRDDs() {
		fmt.Println(p.Name, p.Level, p.CachedPartitions, p.MemoryBytes, p.Hits)
	}
	evens.Unpersist()
	fmt.Println(len(sc.PersistentRDDs()))
	// Output:
	// 500 <nil>
	// 249500 <nil>
	// evens MemoryOnly 4 4000 4
	// 0
}

func ExampleMap_changingARow() {
	sc, err := engine.NewContext()
	if err != nil {
		panic(err)
	}
	defer func() { _ = sc.Close() }()
	rows := engine.Parallelize(sc, [][]int{{1, 2}})
	fmt.Println(engine.Map(rows, func(row []int) []int { row[0] = 9; return row }).Collect())
	fmt.Println(rows.Collect())
	// Output:
	// [[9 2]] <nil>
	// [[1 2]] <nil>
}
