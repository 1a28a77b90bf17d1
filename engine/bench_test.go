package engine_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/sluice/sluice/engine"
)

func count[T any](b *testing.B, r engine.RDD[T]) {
	if _, err := r.Count(); err != nil {
		b.Fatal(err)
	}
}

func BenchmarkEmptyTwoStageJob(b *testing.B) {
	sc := open(b)
	for b.Loop() {
		count(b, engine.ReduceByKey(modulo(sc.Range(0, 0, engine.Partitions(2)), 2), add))
	}
}

func BenchmarkJobBehindShuffles(b *testing.B) {
	for _, depth := range []int{1, 2000} {
		b.Run(fmt.Sprint(depth), func(b *testing.B) {
			r := open(b).Range(0, 2)
			for range depth {
				r = engine.Map(engine.ReduceByKey(modulo(r, 2), add), key)
			}
			count(b, r)
			for b.Loop() {
				count(b, r)
			}
		})
	}
}

func BenchmarkMapFilterSum(b *testing.B) {
	tripled := engine.Map(open(b).Range(0, 50_000_000), func(i int) int { return 3 * i })
	for b.Loop() {
		if _, err := tripled.Filter(func(i int) bool { return i%2 == 0 }).Reduce(add); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkWordCount(b *testing.B) {
	var text strings.Builder
	zipf := rand.NewZipf(rand.New(rand.NewPCG(1, 1)), 1.1, 1, 100_000)
	for i := range 4_000_000 {
		fmt.Fprintf(&text, "w%d%c", zipf.Uint64(), "       \n"[i%8])
	}
	b.Run("engine", func(b *testing.B) {
		words := engine.FlatMap(open(b).TextFile(write(b, b.TempDir(), "words", text.String())), strings.Fields)
		for b.Loop() {
			count(b, engine.ReduceByKey(engine.MapToPair(words, func(w string) (string, int) { return w, 1 }), add))
		}
	})
	b.Run("loop", func(b *testing.B) {
		for b.Loop() {
			counts := map[string]int{}
			for word := range strings.FieldsSeq(text.String()) {
				counts[word]++
			}
		}
	})
}

func BenchmarkSortBeyondMemory(b *testing.B) {
	pairs := engine.MapToPair(open(b, engine.Memory("32m")).Range(0, 10_000_000), func(i int) (uint64, int) {
		return uint64(i) * 0x9e3779b97f4a7c15, i
	})
	for b.Loop() {
		count(b, engine.SortByKey(pairs))
	}
}

// BenchmarkSlicesThroughFunctions measures the copies that keep cached rows safe from a compiled function.
func BenchmarkSlicesThroughFunctions(b *testing.B) {
	vectors := engine.Map(open(b).Range(0, 500_000), func(int) []float64 { return make([]float64, 16) }).Cache()
	count(b, vectors)
	for b.Loop() {
		count(b, engine.Map(vectors, func(v []float64) float64 { return v[0] }))
	}
}
