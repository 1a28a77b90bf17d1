package engine_test

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/sluice/sluice/engine"
)

func ExampleRDD_Sample() {
	sc, _ := engine.NewContext()
	defer sc.Close()

	nums := sc.Range(1, 21, engine.Partitions(2))
	fmt.Println(nums.Sample(0.5, 42).Collect())
	fmt.Println(nums.RandomSplit([]float64{0.8, 0.2}, 42)[1].Collect())
	// Output:
	// [1 2 3 9 12 13 15 16 20] <nil>
	// [3 7 9 11 16 17] <nil>
}

func ExampleSampleWeighted() {
	sc, _ := engine.NewContext()
	defer sc.Close()

	type row = engine.Pair[string, float32]
	rows := engine.Parallelize(sc, []row{{"never", 0}, {"maybe", 1}, {"always", 2}}, engine.Partitions(1))
	rates := map[int]float64{0: 0.5}
	fmt.Println(engine.SampleWeighted(rows, rates, 42).Collect())

	threshold := engine.NewSampler(func(rows []row, rate float64, _ func() float64) (kept []row) {
		for _, r := range rows {
			if rate*float64(r.Value) >= 1 {
				kept = append(kept, r)
			}
		}
		return kept
	})
	fmt.Println(engine.SampleWeighted(rows, rates, 42, threshold).Collect())
	// Output:
	// [{maybe 1} {always 2}] <nil>
	// [{always 2}] <nil>
}

func ExampleAccumulator() {
	sc, _ := engine.NewContext()
	defer sc.Close()

	names := engine.Broadcast(map[int]string{1: "one", 3: "three"})
	unknown := engine.Accumulator(0)
	spelled := engine.Map(sc.Range(1, 5), func(i int) string {
		name, ok := names.Value()[i]
		if !ok {
			unknown.Add(1)
			return "?"
		}
		return name
	})
	fmt.Println(spelled.Count())
	fmt.Println(spelled.Collect())
	fmt.Println(unknown.Value())
	// Output:
	// 4 <nil>
	// [one ? three ?] <nil>
	// 2
}

func ExampleLoad() {
	sc, _ := engine.NewContext()
	defer sc.Close()
	parent, _ := os.MkdirTemp("", "example")
	defer os.RemoveAll(parent)

	type point struct{ X, Y float64 }
	dir := filepath.Join(parent, "points")
	fmt.Println(engine.Parallelize(sc, []point{{1, 2}, {3, 4}}).Save(dir))
	fmt.Println(engine.Load[point](sc, dir).Collect())
	// Output:
	// <nil>
	// [{1 2} {3 4}] <nil>
}
