package replay

import (
	"fmt"
	"math/rand"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
)

func found(app *App) string {
	var all []string
	for _, f := range app.Findings() {
		all = append(all, fmt.Sprint(f.Kind, f.IDs))
	}
	return strings.Join(all, ", ")
}

func TestStories(t *testing.T) {
	source, words := mapped(1), mapped(2, 1)
	shuffle := func(w *writer) {
		w.job("JobSucceeded", func() {
			w.stage("ShuffleMapTask", "map", words, source)
			w.stage("ResultTask", "count", mapped(10+w.jobs, 2))
		})
	}
	for name, c := range map[string]struct {
		write func(*writer)
		want  string
	}{
		"two shuffles of one RDD": {func(w *writer) { shuffle(w); shuffle(w) }, "missing-persist [2]"},
		"a lost shuffle":          {func(w *writer) { shuffle(w); w.loseExecutor(); shuffle(w) }, ""},
		"a lost cache": {func(w *writer) {
			for range 3 {
				w.count(words.cache(), source)
				w.loseExecutor()
			}
			w.unpersist(2)
		}, ""},
		"a second attempt and a speculative copy": {func(w *writer) {
			w.job("JobSucceeded", func() {
				w.stage("ResultTask", "count", words, source)
				w.task(0, "ResultTask", 1, nil)
				w.submit(1, "count", 2, words, source)
				w.task(1, "ResultTask", 0, nil)
			})
		}, ""},
		"a block that a failed task had stored": {func(w *writer) {
			for _, reasons := range [][]string{{"ExceptionFailure", "Success"}, {"Success"}, {"Success"}} {
				w.job("JobSucceeded", func() {
					w.submit(0, "count", 1, info{id: 1, partitions: 1, cached: true})
					for _, w.reason = range reasons {
						w.read = 7
						w.task(0, "ResultTask", 0, nil)
					}
				})
			}
		}, ""},
		"a failed job": {func(w *writer) {
			w.job("JobFailed", func() { w.stage("ResultTask", "count", words, source) })
			w.count(words, source)
			w.job("JobFailed", func() { w.stage("ResultTask", "count", mapped(4, 3), mapped(3).cache()) })
			w.unpersist(3)
		}, ""},
		"sampling for a sort": {func(w *writer) { w.action("sortByKey", mapped(3, 2), words, source); shuffle(w) }, ""},
		"a cache that only a sort needs": {func(w *writer) {
			w.action("sortByKey", mapped(3, 2), words.cache(), source)
			w.count(words.cache(), source)
			w.unpersist(2)
		}, ""},
		"a release during the job": {func(w *writer) {
			w.count(words.cache(), source)
			w.job("JobSucceeded", func() {
				w.stage("ResultTask", "count", mapped(3, 2).cache(), words.cache(), source)
				w.stage("ResultTask", "count", mapped(3, 2).cache(), words.cache(), source)
				w.unpersist(3)
			})
		}, ""},
		"a union with itself": {func(w *writer) {
			w.count(info{id: 3, partitions: 4, parents: []int{2, 2}, name: "UnionRDD"}, words, source)
		}, "missing-persist [2]"},
		"a product": {func(w *writer) {
			w.count(info{id: 4, partitions: 4, parents: []int{2, 3}, name: "CartesianRDD"}, mapped(3), words, source)
		}, ""},
		"a coalesce, and a count": {func(w *writer) {
			w.count(info{id: 3, partitions: 1, parents: []int{2}, name: "CoalescedRDD"}, words, source)
			w.count(words, source)
		}, "missing-persist [2]"},
		"a cycle": {func(w *writer) { w.action("take", words, mapped(1, 2)) }, ""},
		"two caches from one line": {func(w *writer) {
			w.count(mapped(1).at(7).cache())
			w.count(mapped(2).at(7).cache())
		}, ""},
		"tables from one helper, joined at the end": {func(w *writer) {
			a, b, c := mapped(1).at(7).cache(), mapped(2).at(7).cache(), mapped(3).at(7).cache()
			w.count(a)
			w.count(b)
			w.count(mapped(4, 1, 2, 3), a, b, c)
		}, ""},
		"a loop with no action in it": {func(w *writer) {
			w.count(mapped(4, 3).at(7).cache(), mapped(3, 2).at(7).cache(), words.at(7).cache(), source)
		}, "missing-unpersist [2 3]"},
		"a block that is read and then evicted by the same task": {func(w *writer) {
			w.block(0, 0, 1)
			for id := 1; id <= 2; id++ {
				w.job("JobSucceeded", func() {
					w.submit(0, "count", 2, []info{words.cache(), source.cache()}[2-id:]...)
					for i := range 2 {
						w.task(0, "ResultTask", i, func() { w.block(id-1, i, 0); w.block(id, i, 50) })
					}
				})
			}
		}, ""},
	} {
		if got := found(replayed(t, c.write)); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestReplicasAndLostExecutors(t *testing.T) {
	app := replayed(t, func(w *writer) {
		w.job("JobSucceeded", func() {
			w.submit(0, "count", 2, mapped(1).cache())
			w.task(0, "ResultTask", 0, func() { w.block(1, 0, 10) })
			w.executor = "2"
			w.task(0, "ResultTask", 1, func() { w.block(1, 1, 200); w.block(1, 0, 10) })
		})
		w.loseExecutor()
		w.event("ApplicationEnd", `"Timestamp":1`)
		w.executor = "1"
		w.loseExecutor()
	})
	totals, usage := app.Totals(), app.Entries()[0].Cache().Usage()
	if totals.PeakBytes != 220 || totals.FinalBytes != 10 || usage.Blocks != 1 || usage.Memory != 10 || app.Entries()[0].Cache().Evictions() != 0 {
		t.Errorf("got %+v and %+v", totals, usage)
	}
}

// The model is a chain of RDDs, of which an action computes those below the nearest cache.
func TestRandomProgramsAgainstAModel(t *testing.T) {
	for seed := range int64(40) {
		const length = 5
		random := rand.New(rand.NewSource(seed))
		var persisted, full, computed [length]bool
		var hits [length]int64
		recomputes := 0
		app := replayed(t, func(w *writer) {
			for range 14 {
				id := random.Intn(length)
				switch random.Intn(4) {
				case 0:
					persisted[id] = true
				case 1:
					persisted[id], full[id], hits[id] = false, false, 0
					w.unpersist(id)
				default:
					var stage []info
					reached, blamed := true, false
					for ; id >= 0; id-- {
						stage = append(stage, info{id: id, line: id + 1, partitions: 2, parents: []int{id - 1}, cached: persisted[id]})
						if reached && full[id] {
							hits[id], reached = hits[id]+2, false
						} else if reached {
							if computed[id] && !blamed {
								recomputes, blamed = recomputes+2, true
							}
							computed[id], full[id] = computed[id] || !blamed, persisted[id]
						}
					}
					w.count(stage...)
				}
			}
		})
		var got, want []string
		for _, e := range app.Entries() {
			got = append(got, fmt.Sprint(e.ID, e.Cache().Hits.Load()))
		}
		for id := range length {
			if full[id] {
				want = append(want, fmt.Sprint(id, hits[id]))
			}
		}
		if !slices.Equal(got, want) || app.Totals().Recomputes != recomputes {
			t.Errorf("seed %d: got %q and %d recomputes, want %q and %d", seed, got, app.Totals().Recomputes, want, recomputes)
		}
	}
}

func TestWildNumbersAreRefusedOrSurvived(t *testing.T) {
	path := written(t, func(w *writer) {
		w.job("JobSucceeded", func() {
			w.submit(0, "count", 2, mapped(2, 1).cache(), mapped(1))
			w.task(0, "ResultTask", 1, func() { w.block(2, 1, 10) })
		})
		w.unpersist(2)
		w.count(mapped(3, 2, 1), mapped(2, 1), mapped(1))
	})
	whole, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	for _, at := range regexp.MustCompile(`\d+`).FindAllIndex(whole, -1) {
		for _, wild := range []string{"-1", "0", "3", "9000000000000000000"} {
			if err := os.WriteFile(path, slices.Concat(whole[:at[0]], []byte(wild), whole[at[1]:]), 0o600); err != nil {
				t.Fatal(err)
			}
			if _, err := Read(path); err != nil && !regexp.MustCompile(`log:\d+: `).MatchString(err.Error()) {
				t.Errorf("the error has no line: %v", err)
			}
		}
	}
}

func TestCallSites(t *testing.T) {
	const count = "org.apache.spark.sql.Dataset.count(Dataset.scala:3)\n"
	c := calls{ofUser: map[string]bool{}}
	for _, test := range []struct {
		got  call
		want string
	}{
		{c.ofStack(`count at C:\my jobs\a b.py:12`, ""), "count a b.py:12"},
		{c.ofStack("count at <console>:24", ""), "count <console>:24"},
		{c.ofStack("count at NativeMethodAccessorImpl.java:0", count+"py4j.Gateway.invoke(Gateway.java:282)"), "count an unlogged line"},
		{c.ofStack("sum at KMeans.scala:7", count+"org.apache.spark.ml.KMeans.fit(KMeans.scala:7)\napp//a.Main$.main(Main.scala:9)"), "sum KMeans.scala:7 from Main.scala:9"},
		{c.ofQuery("select 'secret' at once", count+"a.Main$.main(Main.scala:5)"), "count Main.scala:5"},
	} {
		if got := test.got.method + " " + test.got.mark().String(); got != test.want {
			t.Errorf("got %q, want %q", got, test.want)
		}
	}
}

func TestTidy(t *testing.T) {
	for text, want := range map[string]string{
		"a\n\tb\x1b[2J\u202e":                  "a b[2J",
		"s3a://key:se/cret@bucket/a":           "s3a://***@bucket/a",
		"jdbc:x://host/db?password=p&user=u":   "jdbc:x://host/db?password=***&user=u",
		"abfss://box@account.example/k=1/a.gz": "abfss://box@account.example/k=1/a.gz",
	} {
		if got := tidy(text); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

// BenchmarkRead replays a loop of jobs with 200 tasks of 5 kB each, as Spark's are, and five RDDs of which one is cached.
func BenchmarkRead(b *testing.B) {
	for _, megabytes := range []int{100, 1000} {
		b.Run(fmt.Sprint(megabytes, "MB"), func(b *testing.B) {
			path := written(b, func(w *writer) {
				w.padding = `"Others":[` + strings.Repeat(`{"ID":1591,"Name":"internal.metrics.executorRunTime","Update":109,"Value":109,"Internal":true},`, 48) + "0],"
				for round := range megabytes {
					var stage []info
					for id := 5 * (round + 1); id >= 5*round; id-- {
						stage = append(stage, info{id: id, line: 1 + id%5, partitions: 200, parents: []int{id - 1}, cached: id%5 == 0})
					}
					w.count(stage...)
					w.unpersist(5 * round)
				}
			})
			info, err := os.Stat(path)
			if err != nil {
				b.Fatal(err)
			}
			b.SetBytes(info.Size())
			var app *App
			for b.Loop() {
				if app, err = Read(path); err != nil {
					b.Fatal(err)
				}
			}
			var memory runtime.MemStats
			runtime.GC()
			runtime.ReadMemStats(&memory)
			b.ReportMetric(float64(memory.HeapAlloc)/1e6, "MB-kept")
			b.ReportMetric(float64(memory.HeapSys)/1e6, "MB-peak")
			b.ReportMetric(float64(app.Totals().Tasks), "tasks")
		})
	}
}
