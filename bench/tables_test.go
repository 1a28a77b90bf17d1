package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sluice/sluice/engine"
)

// BenchmarkTables has the workloads of tables.py as a compiled program, which is the quickest way to profile them.
func BenchmarkTables(b *testing.B) {
	folder := os.Getenv("SLUICE_BENCH_INPUTS")
	if folder == "" {
		b.Skip("SLUICE_BENCH_INPUTS does not name the folder that make bench wrote")
	}
	type sale struct {
		Store string
		Price float64
	}
	type sold struct {
		Product int64
		Price   float64
	}
	type product struct {
		Product  int64
		Category string
	}
	type priced struct {
		ID    int64
		Price float64
	}
	sc, sales := open(b), filepath.Join(folder, "sales.parquet")
	total := func(pairs engine.RDD[engine.Pair[string, float64]]) (int, error) {
		totals, err := engine.ReduceByKey(pairs, func(a, b float64) float64 { return a + b }).Collect()
		return len(totals), err
	}
	byStore := func(rows engine.RDD[sale]) (int, error) {
		return total(engine.MapToPair(rows, func(s sale) (string, float64) { return s.Store, s.Price }))
	}
	run := func(name string, workload func() (rows int, err error)) {
		b.Run(name, func(b *testing.B) {
			measure(b, func() {
				if rows, err := workload(); err != nil || rows == 0 {
					b.Fatal(rows, err)
				}
			})
		})
	}
	run("csv-group", func() (int, error) { return byStore(engine.ReadCSV[sale](sc, filepath.Join(folder, "sales.csv"))) })
	run("parquet-group", func() (int, error) { return byStore(engine.ReadParquet[sale](sc, sales)) })
	run("parquet-join", func() (int, error) {
		prices := engine.MapToPair(engine.ReadParquet[sold](sc, sales), func(s sold) (int64, float64) { return s.Product, s.Price })
		products := engine.ReadParquet[product](sc, filepath.Join(folder, "products.parquet"))
		joined := engine.Join(prices, engine.MapToPair(products, func(p product) (int64, string) { return p.Product, p.Category }))
		return total(engine.MapToPair(joined, func(p engine.Pair[int64, engine.Joined[float64, string]]) (string, float64) {
			return p.Value.Right, p.Value.Left
		}))
	})
	run("parquet-sort", func() (int, error) {
		rows, err := engine.SortBy(engine.ReadParquet[priced](sc, sales), func(p priced) float64 { return p.Price }).Collect()
		return len(rows), err
	})
	run("word-count", func() (int, error) {
		words := engine.FlatMap(sc.TextFile(filepath.Join(folder, "words.txt")), strings.Fields)
		return total(engine.MapToPair(words, func(w string) (string, float64) { return w, 1 }))
	})
}
