package display_test

import (
	"fmt"
	"strings"

	"github.com/sluice/sluice/display"
	"github.com/sluice/sluice/engine"
)

func ExampleLineage() {
	sc, _ := engine.NewContext(engine.Master("local[2]"))
	defer func() { _ = sc.Close() }()

	numbers := engine.Parallelize(sc, []int{1, 2, 3, 4}).SetName("numbers").Cache()
	for range 100 {
		doubled := engine.Map(numbers, func(n int) int { return 2 * n % 7 })
		numbers = doubled.Repartition(2)
	}
	_, _ = numbers.Count()
	display.Show(display.Lineage(numbers))
	// Output:
	// Lineage of RDD[int] (2 partitions)
	// 201 data sets in 101 stages
	//
	// stage 1 and 99 more
	//     #1 Parallelize "numbers" at example_engine_test.go:15 [cached, 32 B]
	// ╭ loop of 200 data sets
	// │   #2 Map ×100 at example_engine_test.go:17 ← #1 ← previous #3
	// │ stage 2 and 99 more
	// │   #3 Repartition ×100 at example_engine_test.go:18 ← shuffle of #2
	// ╰
}

func ExampleOverlay() {
	sc, _ := engine.NewContext(engine.Master("local[2]"))
	defer func() { _ = sc.Close() }()

	loop := func(release bool) {
		numbers := engine.Parallelize(sc, make([]int64, 1000))
		for range 10 {
			next := engine.Map(numbers, func(n int64) int64 { return n + 1 }).Cache()
			_, _ = next.Count()
			if release {
				numbers.Unpersist()
			}
			numbers = next
		}
	}
	leak := display.CacheDuring(sc, "leak", func() { loop(false) })
	fixed := display.CacheDuring(sc, "fixed", func() { loop(true) })
	chart := display.Overlay(leak, fixed)

	// The curves depend on timing, so this prints only the figures beside them.
	for line := range strings.Lines(chart.String()) {
		if words := strings.Fields(line); strings.HasPrefix(line, "  ") {
			fmt.Println(words[0], words[2:])
		}
	}
	// Output:
	// leak [80.0 kB 80.0 kB]
	// fixed [16.0 kB 8.0 kB]
	// leak [10 10]
	// fixed [2 1]
}

func ExampleTimeline() {
	sc, _ := engine.NewContext(engine.Master("local[2]"))
	defer func() { _ = sc.Close() }()

	_, _ = engine.Parallelize(sc, []int{1, 2, 3, 4}).Repartition(3).Count()
	for line := range strings.Lines(display.Timeline(sc).String()) {
		if name, _, _ := strings.Cut(line, " at "); strings.HasPrefix(name, "stage") {
			fmt.Println(name)
		}
	}
	// Output:
	// stage 1: Repartition
	// stage 2: Count
}
