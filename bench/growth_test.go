package main

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/internal/format/parquet"
	"github.com/sluice/sluice/mllib/lda"
)

// A growth prepares some work of a size, and returns what does it.
type growth func(b *testing.B, sc *engine.Context, n int) func()

// BenchmarkGrowth does each kind of work at two sizes. The time should follow the size, and the memory should not.
func BenchmarkGrowth(b *testing.B) {
	for _, g := range []struct {
		name         string
		small, large int
		prepare      growth
	}{
		{"distinct-partitions", 1000, 10_000, inPartitions(func(r engine.RDD[int]) engine.RDD[int] { return engine.Distinct(r) })},
		{"sort-partitions", 1000, 10_000, inPartitions(func(r engine.RDD[int]) engine.RDD[int] {
			return engine.SortBy(r, func(i int) int { return i * 7919 % 200_003 })
		})},
		{"tiny-files", 600, 6000, tinyFiles},
		{"rows-of-5MB", 200, 2000, largeRows(func(r engine.RDD[string]) engine.RDD[string] { return r })},
		{"rows-of-5MB-shuffled", 20, 200, largeRows(func(r engine.RDD[string]) engine.RDD[string] { return r.Repartition(2) })},
		{"rows-of-5MB-sorted", 20, 200, largeRows(func(r engine.RDD[string]) engine.RDD[string] {
			return engine.SortBy(r, func(s string) int { return int(s[0]) })
		})},
		{"gzip-lines-of-50MB", 12, 120, longLines},
		{"parquet-rows-of-3MB", 300, 3000, repeatedText},
		{"commas", 5_000_000, 50_000_000, commas},
		{"unquoted-field", 10_000_000, 100_000_000, longField("")},
		{"quoted-field", 10_000_000, 100_000_000, longField(`"`)},
		{"unions", 500, 5000, unions},
		{"zips", 16, 160, zips},
		{"lda-terms", 1_300_000, 13_000_000, manyTerms},
	} {
		for _, n := range []int{g.small, g.large} {
			b.Run(fmt.Sprint(g.name, "/", n), func(b *testing.B) { measure(b, g.prepare(b, open(b, engine.Memory("128m")), n)) })
		}
	}
}

func count(b *testing.B, r interface{ Count() (int64, error) }, want int) {
	if got, err := r.Count(); err != nil || got != int64(want) {
		b.Fatalf("got %d rows and the error %v, want %d", got, err, want)
	}
}

func write(b *testing.B, name string, content []byte) string {
	path := filepath.Join(b.TempDir(), name)
	must(b, os.WriteFile(path, content, 0o600))
	return path
}

func inPartitions(shuffle func(engine.RDD[int]) engine.RDD[int]) growth {
	return func(b *testing.B, sc *engine.Context, n int) func() {
		return func() { count(b, shuffle(sc.Range(0, 200_000, engine.Partitions(n))), 200_000) }
	}
}

func tinyFiles(b *testing.B, sc *engine.Context, n int) func() {
	folder := b.TempDir()
	for i := range n {
		must(b, os.WriteFile(filepath.Join(folder, fmt.Sprint(i)), fmt.Appendln(nil, "line", i), 0o600))
	}
	return func() { count(b, engine.Distinct(sc.TextFile(folder)), n) }
}

func largeRows(then func(engine.RDD[string]) engine.RDD[string]) growth {
	return func(b *testing.B, sc *engine.Context, n int) func() {
		rows := engine.Map(sc.Range(0, n, engine.Partitions(2)), func(i int) string { return strings.Repeat(fmt.Sprint(i%10), 5_000_000) })
		return func() { count(b, then(rows), n) }
	}
}

type note struct {
	ID   int
	Text string
}

func longLines(b *testing.B, sc *engine.Context, n int) func() {
	member := func(text string) []byte {
		var packed bytes.Buffer
		w, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed)
		_, _ = w.Write([]byte(text)) // Close reports any error.
		must(b, w.Close())
		return packed.Bytes()
	}
	path := write(b, "notes.csv.gz", append(member("id,text\n"), bytes.Repeat(member("1,"+strings.Repeat("x", 50_000_000)+"\n"), n)...))
	return func() { count(b, engine.ReadCSV[note](sc, path), n) }
}

func repeatedText(b *testing.B, sc *engine.Context, n int) func() {
	var file bytes.Buffer
	text := strings.Repeat("x", 3_000_000)
	must(b, parquet.Write(&file, func(yield func(note, error) bool) {
		for i := 0; i < n && yield(note{i, text}, nil); i++ {
		}
	}))
	path := write(b, "notes.parquet", file.Bytes())
	return func() { count(b, engine.ReadParquet[note](sc, path), n) }
}

func commas(b *testing.B, sc *engine.Context, n int) func() {
	path := write(b, "wide.csv", []byte("id,text\n"+strings.Repeat(",", n)+"\n"))
	return func() {
		if _, err := engine.ReadCSV[note](sc, path).Count(); err == nil || !strings.Contains(err.Error(), "at most") {
			b.Fatal("got ", err)
		}
	}
}

func longField(quote string) growth {
	return func(b *testing.B, sc *engine.Context, n int) func() {
		path := write(b, "long.csv", []byte("id,text\n1,"+quote+strings.Repeat("x", n)+quote+"\n"))
		return func() { count(b, engine.ReadCSV[note](sc, path), 1) }
	}
}

func unions(b *testing.B, sc *engine.Context, n int) func() {
	return func() {
		r := sc.Range(0, 10)
		for range n {
			r = r.Union(sc.Range(0, 10))
		}
		count(b, r, 10*(n+1))
	}
}

func zips(b *testing.B, sc *engine.Context, n int) func() {
	return func() {
		r := sc.Range(0, 10)
		for range n {
			r = engine.Keys(engine.Zip(r, r))
		}
		count(b, r, 10)
	}
}

// manyTerms fits the smaller vocabulary, and is refused the larger.
func manyTerms(b *testing.B, sc *engine.Context, n int) func() {
	path := write(b, "corpus.libsvm", fmt.Appendf(nil, "0 1:1 %d:1\n1 2:1\n", n))
	return func() {
		_, err := lda.Fit(lda.ReadLibSVM(sc, path), lda.Online, lda.K(10), lda.MaxIter(3), lda.SubsamplingRate(1))
		if refused := err != nil && strings.Contains(err.Error(), "limit"); refused != (n > 10_000_000) || err != nil && !refused {
			b.Fatal("got ", err)
		}
	}
}

// BenchmarkBroadcastLookup should cost no more than the same lookup in a map that the function captures.
func BenchmarkBroadcastLookup(b *testing.B) {
	entries := map[int]int{}
	for i := range 100_000 {
		entries[i] = i
	}
	table, numbers := engine.Broadcast(entries), open(b).Range(0, 5_000_000)
	run := func(name string, look func(int) int) {
		b.Run(name, func(b *testing.B) { measure(b, func() { count(b, engine.Map(numbers, look), 5_000_000) }) })
	}
	run("captured", func(i int) int { return entries[i%100_000] })
	run("broadcast", func(i int) int { return table.Value()[i%100_000] })
}
