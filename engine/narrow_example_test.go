package engine_test

import (
	"fmt"
	"iter"

	"github.com/sluice/sluice/engine"
)

func ExampleRDD_Rows() {
	sc := start()
	defer stop(sc)
	for n, err := range sc.Range(0, 1<<60, engine.Step(5)).Rows() {
		if err != nil || n > 10 {
			break
		}
		fmt.Println(n)
	}
	// Output:
	// 0
	// 5
	// 10
}

func ExampleMapPartitionsSeq() {
	sc := start()
	defer stop(sc)
	running := engine.MapPartitionsSeq(sc.Range(1, 7, engine.Partitions(2)), func(_ int, rows iter.Seq[int], yield func(int) bool) error {
		total := 0
		for n := range rows {
			total += n
			yield(total)
		}
		return nil
	})
	fmt.Println(engine.Glom(running).Collect())
	// Output: [[1 3 6] [4 9 15]] <nil>
}

func ExampleZipWithIndex() {
	sc := start()
	defer stop(sc)
	words := engine.Parallelize(sc, []string{"a", "b"}).Union(engine.Parallelize(sc, []string{"c"}))
	fmt.Println(engine.ZipWithIndex(words).Collect())
	// Output: [{a 0} {b 1} {c 2}] <nil>
}

func ExampleAggregate() {
	sc := start()
	defer stop(sc)
	fmt.Println(engine.Aggregate(sc.Range(0, 10), map[bool]int{},
		func(even map[bool]int, n int) map[bool]int { even[n%2 == 0] += n; return even },
		func(a, b map[bool]int) map[bool]int { a[true] += b[true]; a[false] += b[false]; return a }))
	// Output: map[false:25 true:20] <nil>
}

func ExampleTopBy() {
	sc := start()
	defer stop(sc)
	words := engine.Parallelize(sc, []string{"weir", "sluice", "dam", "lock"})
	fmt.Println(engine.TopBy(words, 2, func(w string) int { return len(w) }))
	// Output: [sluice weir] <nil>
}

func ExampleHistogram() {
	sc := start()
	defer stop(sc)
	fmt.Println(engine.Histogram(sc.Range(1, 11), 3))
	// Output: [1 4 7 10] [3 3 4] <nil>
}
