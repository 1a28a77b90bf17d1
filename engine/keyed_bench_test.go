package engine_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/sluice/sluice/engine"
)

// reportPeak gives the most memory that the process has held, on Linux. It means something if no other benchmark ran.
func reportPeak(b *testing.B) {
	status, _ := os.ReadFile("/proc/self/status")
	if found := regexp.MustCompile(`VmHWM:\s*(\d+) kB`).FindSubmatch(status); found != nil {
		kb, _ := strconv.ParseFloat(string(found[1]), 64)
		b.ReportMetric(kb*1024/1e6, "peak-MB")
	}
}

// measure runs the benchmark, and on Linux reports its processor time too, which other work on the machine disturbs less.
func measure(b *testing.B, body func()) {
	ticks := func() (total float64) {
		stat, _ := os.ReadFile("/proc/self/stat")
		if fields := strings.Fields(string(stat)); len(fields) > 14 {
			for _, field := range fields[13:15] {
				n, _ := strconv.ParseFloat(field, 64)
				total += n
			}
		}
		return total
	}
	start := ticks()
	for b.Loop() {
		body()
	}
	if used := ticks() - start; used > 0 {
		b.ReportMetric(10*used/float64(b.N), "cpu-ms/op")
	}
}

func scrambledPairs(sc *engine.Context, n int, options ...engine.RangeOption) engine.RDD[engine.Pair[uint64, int]] {
	return engine.MapToPair(sc.Range(0, n, options...), func(i int) (uint64, int) { return uint64(i) * 0x9e3779b97f4a7c15, i })
}

func BenchmarkSort100Million(b *testing.B) {
	for b.Loop() {
		count(b, engine.SortByKey(scrambledPairs(open(b), 100_000_000)))
	}
	reportPeak(b)
}

func BenchmarkOnePartitionBeyondMemory(b *testing.B) {
	pairs := scrambledPairs(open(b, engine.Memory("32m")), 20_000_000, engine.Partitions(1))
	for b.Loop() {
		count(b, engine.ReduceByKey(pairs, add))
		count(b, engine.GroupByKey(pairs))
		count(b, engine.Join(pairs, pairs))
	}
	reportPeak(b)
}

func BenchmarkScalingOfJoin(b *testing.B) {
	for _, rows := range []int{1_000_000, 10_000_000} {
		b.Run(fmt.Sprint(rows), func(b *testing.B) {
			pairs := scrambledPairs(open(b, engine.Memory("1g")), rows)
			measure(b, func() { count(b, engine.Join(pairs, pairs)) })
		})
	}
}

func BenchmarkScalingOfWordCount(b *testing.B) {
	for _, words := range []int{2_000_000, 20_000_000} {
		b.Run(fmt.Sprint(words), func(b *testing.B) {
			var text strings.Builder
			zipf := rand.NewZipf(rand.New(rand.NewPCG(1, 1)), 1.1, 1, 100_000)
			for i := range words {
				fmt.Fprintf(&text, "w%d%c", zipf.Uint64(), "       \n"[i%8])
			}
			all := engine.FlatMap(open(b).TextFile(write(b, b.TempDir(), "words", text.String())), strings.Fields)
			ones := engine.MapToPair(all, func(w string) (string, int) { return w, 1 })
			b.Run("engine", func(b *testing.B) { measure(b, func() { count(b, engine.ReduceByKey(ones, add)) }) })
			b.Run("loop", func(b *testing.B) {
				measure(b, func() {
					counts := map[string]int{}
					for word := range strings.FieldsSeq(text.String()) {
						counts[word]++
					}
				})
			})
		})
	}
}
