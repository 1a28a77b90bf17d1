package engine_test

import (
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/sluice/sluice/engine"
)

type programs = map[string]func() any

// sparkInputs makes the inputs that testdata/rdd_cases.json names.
type sparkInputs struct {
	sc *engine.Context
	t  *testing.T
}

func (in sparkInputs) n(k, partitions int) engine.RDD[int] {
	return in.sc.Range(1, k+1, engine.Partitions(partitions))
}

func (in sparkInputs) a() engine.RDD[engine.Pair[string, int]] {
	return engine.Parallelize(in.sc, []engine.Pair[string, int]{{"a", 1}, {"b", 2}, {"a", 3}, {"c", 4}}, engine.Partitions(2))
}

func (in sparkInputs) b() engine.RDD[engine.Pair[string, string]] {
	rows := []engine.Pair[string, string]{{"a", "x"}, {"a", "y"}, {"b", "z"}, {"d", "w"}}
	return engine.Parallelize(in.sc, rows, engine.Partitions(3))
}

func (in sparkInputs) u() engine.RDD[int] {
	return engine.Parallelize(in.sc, []int{5, 3, 9, 1, 3, 7, -2}, engine.Partitions(3))
}

func (in sparkInputs) doubles(rows ...float64) engine.RDD[float64] {
	return engine.Parallelize(in.sc, rows, engine.Partitions(2))
}

// calls counts the rows of r that a program computes.
func (in sparkInputs) calls(program func(r engine.RDD[int])) func() any {
	return func() any {
		r, calls := counted(in.n(10, 2))
		program(r)
		return calls.Load()
	}
}

func byPartition[T any](r engine.RDD[T]) [][]T { return sure(engine.Glom(r).Collect()) }

func unchanged[T any](x T) T { return x }

func hasPartitioner[T any](r engine.RDD[T]) bool {
	_, has := r.Partitioner()
	return has
}

func sparkPrograms(in sparkInputs) programs {
	all := programs{}
	for _, some := range []programs{in.narrow(), in.actions(), in.numeric(), in.shuffles(), in.storage(), in.lineage(), in.traps()} {
		maps.Copy(all, some)
	}
	return all
}

func (in sparkInputs) narrow() programs {
	n := in.n
	return programs{
		"slice_10_by_3":         func() any { return byPartition(n(10, 3)) },
		"slice_10_by_4":         func() any { return byPartition(n(10, 4)) },
		"slice_3_by_5":          func() any { return byPartition(n(3, 5)) },
		"slice_empty":           func() any { return byPartition(n(0, 3)) },
		"slice_zero_partitions": func() any { return errorOf(n(3, 0).Collect()) },
		"range_negative_step":   func() any { return byPartition(in.sc.Range(10, 0, engine.Step(-3), engine.Partitions(3))) },
		"emptyRDD": func() any {
			r := engine.EmptyRDD[int](in.sc)
			return []any{r.NumPartitions(), sure(r.Count()), sure(r.IsEmpty()), sure(r.Take(3))}
		},
		"zipWithIndex": func() any {
			return byPartition(engine.ZipWithIndex(n(7, 3).Filter(func(x int) bool { return x != 3 })))
		},
		"zipWithIndex_runs_a_job": in.calls(func(r engine.RDD[int]) { engine.ZipWithIndex(r) }),
		"zipWithUniqueId":         func() any { return byPartition(engine.ZipWithUniqueID(n(7, 3))) },
		"zip_partition_mismatch":  func() any { return errorOf(engine.Zip(n(4, 2), n(4, 3)).Collect()) },
		"zip_length_mismatch":     func() any { return errorOf(engine.Zip(n(4, 2), n(5, 2)).Collect()) },
		"union":                   func() any { return byPartition(n(3, 2).Union(n(2, 1))) },
		"union_same_partitioner": func() any {
			placed := engine.PartitionBy(in.a(), engine.HashPartitioner(2))
			both := placed.Union(placed)
			equal(in.t, slices.Sorted(slices.Values(sure(engine.Lookup(both, "a")))), []int{1, 1, 3, 3})
			return []any{both.NumPartitions(), hasPartitioner(both)}
		},
		"cartesian":                    func() any { return byPartition(engine.Cartesian(n(3, 2), n(2, 2))) },
		"coalesce_5_to_2":              func() any { return byPartition(n(10, 5).Coalesce(2)) },
		"coalesce_7_to_3":              func() any { return byPartition(n(7, 7).Coalesce(3)) },
		"coalesce_up":                  func() any { return byPartition(n(4, 2).Coalesce(5)) },
		"sample_half":                  func() any { return byPartition(n(20, 2).Sample(0.5, 42)) },
		"sample_depends_on_partitions": func() any { return byPartition(n(20, 4).Sample(0.5, 42)) },
		"sample_bad_fraction":          func() any { return errorOf(n(4, 2).Sample(1.5, 42).Collect()) },
		"randomSplit": func() any {
			splits := n(20, 2).RandomSplit([]float64{0.8, 0.2}, 42)
			return []any{sure(splits[0].Collect()), sure(splits[1].Collect())}
		},
	}
}

func (in sparkInputs) actions() programs {
	n, u := in.n, in.u
	return programs{
		"empty_reduce":                 func() any { return errorOf(n(0, 2).Reduce(add)) },
		"empty_first":                  func() any { return errorOf(n(0, 2).First()) },
		"empty_max":                    func() any { return errorOf(engine.Max(n(0, 2))) },
		"reduce_with_empty_partitions": func() any { return sure(n(3, 5).Reduce(add)) },
		"fold_zero_per_partition":      func() any { return sure(n(4, 3).Fold(10, add)) },
		"aggregate_zero_per_partition": func() any { return sure(engine.Aggregate(n(4, 3), 10, add, add)) },
		"treeAggregate":                func() any { return sure(engine.TreeAggregate(n(100, 9), 0, add, add, engine.Depth(2))) },
		"take":                         func() any { return []any{sure(n(10, 4).Take(0)), sure(n(10, 4).Take(3)), sure(n(10, 4).Take(99))} },
		"take_is_lazy":                 in.calls(func(r engine.RDD[int]) { sure(r.Take(2)) }),
		"takeOrdered_top": func() any {
			smallest := func(k int) []int { return sure(engine.TakeOrdered(u(), k)) }
			return []any{smallest(4), sure(engine.Top(u(), 3)), smallest(0), smallest(99)}
		},
		"key_actions": func() any {
			a := in.a()
			return []any{sure(engine.CountByKey(a)), sure(engine.CollectAsMap(a)), sure(engine.Lookup(a, "a")), sure(engine.Lookup(a, "q"))}
		},
		"saveAsTextFile": func() any {
			dir := filepath.Join(in.t.TempDir(), "o")
			sure(0, n(3, 2).SaveAsTextFile(dir))
			var names []string
			for _, entry := range sure(os.ReadDir(dir)) {
				names = append(names, entry.Name())
			}
			return names
		},
		"save_over_existing": func() any {
			dir := filepath.Join(in.t.TempDir(), "o")
			sure(0, n(3, 2).SaveAsTextFile(dir))
			return n(3, 2).SaveAsTextFile(dir)
		},
		"textFile_line_ends": func() any {
			return sure(in.sc.TextFile(write(in.t, in.t.TempDir(), "lines", "a\r\nb\n\nc\rd"), engine.Partitions(1)).Collect())
		},
	}
}

func (in sparkInputs) numeric() programs {
	histogram := func(edges []float64, counts []int64, err error) any {
		if err != nil {
			return err
		}
		return []any{edges, counts}
	}
	stats := func(rows ...float64) any {
		s := sure(engine.Stats(in.doubles(rows...)))
		return map[string]any{
			"count": s.Count, "sum": s.Sum, "mean": s.Mean, "min": s.Min, "max": s.Max,
			"variance": s.Variance, "stdev": s.Stdev, "sampleVariance": s.SampleVariance,
		}
	}
	return programs{
		"empty_sum_mean": func() any { return []any{sure(engine.Sum(in.doubles())), sure(engine.Stats(in.doubles())).Mean} },
		"histogram_edges": func() any {
			return sure(engine.HistogramEdges(in.doubles(-1, 0, 5, 10, 20, 21, math.NaN()), []float64{0, 10, 20}))
		},
		"histogram_even":     func() any { return histogram(engine.Histogram(in.n(10, 3), 3)) },
		"histogram_constant": func() any { return histogram(engine.Histogram(in.doubles(2, 2, 2), 4)) },
		"histogram_empty":    func() any { return histogram(engine.Histogram(in.doubles(), 2)) },
		"histogram_nan":      func() any { return histogram(engine.Histogram(in.doubles(1, math.NaN()), 2)) },
		"stats":              func() any { return stats(2, 4, 4, 4, 5, 5, 7, 9) },
		"stats_one":          func() any { return stats(3) },
		"stats_empty":        func() any { return stats() },
	}
}

func partitionOfSeven[K comparable](in sparkInputs, key K) int {
	placed := engine.PartitionBy(engine.KeyBy(engine.Parallelize(in.sc, []K{key}), unchanged), engine.HashPartitioner(7))
	return slices.IndexFunc(byPartition(engine.Keys(placed)), func(keys []K) bool { return len(keys) > 0 })
}

func (in sparkInputs) shuffles() programs {
	n, a, b, u := in.n, in.a, in.b, in.u
	placed := func() engine.RDD[engine.Pair[string, int]] { return engine.PartitionBy(a(), engine.HashPartitioner(2)) }
	return programs{
		"distinct":                  func() any { return inOrder(engine.Distinct(u())) },
		"intersection":              func() any { return inOrder(engine.Intersection(u(), n(5, 2))) },
		"subtract_keeps_duplicates": func() any { return inOrder(engine.Subtract(u(), n(2, 1))) },
		"repartition":               func() any { return byPartition(n(10, 2).Repartition(3)) },
		"sortBy":                    func() any { return byPartition(engine.SortBy(u(), unchanged, engine.Partitions(3))) },
		"sortBy_descending":         func() any { return byPartition(engine.SortBy(u(), unchanged, engine.Descending, engine.Partitions(2))) },
		"sortBy_ties":               func() any { return sure(engine.SortBy(n(8, 3), func(x int) int { return x % 2 }).Collect()) },
		"sortBy_nan": func() any {
			return sure(engine.SortBy(in.doubles(2, math.NaN(), math.Inf(-1), 0, math.Copysign(0, -1)), unchanged).Collect())
		},
		"sortByKey_few_keys": func() any { return byPartition(engine.SortByKey(a(), engine.Partitions(10))) },
		"hash_int_keys": func() any {
			return byPartition(engine.Keys(engine.PartitionBy(engine.KeyBy(in.sc.Range(-4, 5), unchanged), engine.HashPartitioner(3))))
		},
		"hash_other_keys": func() any {
			return []int{
				partitionOfSeven(in, "a"), partitionOfSeven(in, "spark"), partitionOfSeven(in, ""), partitionOfSeven(in, int64(-1)),
				partitionOfSeven(in, int64(1<<32)), partitionOfSeven(in, 1.5), partitionOfSeven(in, struct{}{}), // Go's nearest to null.
			}
		},
		"reduceByKey":         func() any { return inOrder(engine.ReduceByKey(a(), add)) },
		"groupByKey":          func() any { return inOrder(engine.GroupByKey(a())) },
		"aggregateByKey_zero": func() any { return inOrder(engine.AggregateByKey(a(), 10, add, add)) },
		"join":                func() any { return inOrder(engine.Join(a(), b())) },
		"leftOuterJoin":       func() any { return inOrder(engine.LeftOuterJoin(a(), b())) },
		"rightOuterJoin":      func() any { return inOrder(engine.RightOuterJoin(a(), b())) },
		"fullOuterJoin":       func() any { return inOrder(engine.FullOuterJoin(a(), b())) },
		"cogroup":             func() any { return inOrder(engine.Cogroup(a(), b())) },
		"subtractByKey":       func() any { return inOrder(engine.SubtractByKey(a(), b())) },
		"join_partitions": func() any {
			return []int{engine.Join(a(), b()).NumPartitions(), engine.Join(placed(), b()).NumPartitions()}
		},
		"partitioner_kept": func() any {
			p := placed()
			return map[string]bool{
				"coalesce":      hasPartitioner(p.Coalesce(1)),
				"filter":        hasPartitioner(p.Filter(func(engine.Pair[string, int]) bool { return true })),
				"flatMapValues": hasPartitioner(engine.FlatMapValues(p, func(v int) []int { return []int{v} })),
				"map":           hasPartitioner(engine.Map(p, unchanged)),
				"mapValues":     hasPartitioner(engine.MapValues(p, unchanged)),
				"sample":        hasPartitioner(p.Sample(0.5, 1)),
			}
		},
	}
}

func (in sparkInputs) storage() programs {
	n := in.n
	twice := func(count func() (int64, error)) { sure(count()); sure(count()) }
	return programs{
		"persist_same_level":      func() any { return n(4, 2).Cache().Cache().Level().String() },
		"persist_changed_level":   func() any { return n(4, 2).Cache().Persist(engine.DiskOnly).Level().String() },
		"persist_after_unpersist": func() any { return n(4, 2).Cache().Unpersist().Persist(engine.DiskOnly).Level().String() },
		"registry": func() any {
			listed := func(engine.RDD[int]) bool { return len(in.sc.PersistentRDDs()) == 1 }
			r := n(4, 2)
			return []bool{listed(r), listed(r.Cache()), listed(r.Unpersist())}
		},
		"calls_uncached":       in.calls(func(r engine.RDD[int]) { twice(r.Count) }),
		"calls_cached":         in.calls(func(r engine.RDD[int]) { twice(r.Cache().Count) }),
		"calls_take_on_cached": in.calls(func(r engine.RDD[int]) { sure(r.Cache().Take(1)) }),
		"calls_unpersist_too_early": in.calls(func(r engine.RDD[int]) {
			sure(r.Cache().Count())
			child := engine.Map(r, unchanged).Cache()
			r.Unpersist()
			sure(child.Count())
		}),
		"calls_shuffle_reused":    in.calls(func(r engine.RDD[int]) { twice(engine.ReduceByKey(engine.KeyBy(r, unchanged), add).Count) }),
		"calls_sortBy":            in.calls(func(r engine.RDD[int]) { sure(engine.SortBy(r, unchanged).Collect()) }),
		"calls_checkpoint":        in.calls(func(r engine.RDD[int]) { twice(checkpointed(r).Count) }),
		"calls_checkpoint_cached": in.calls(func(r engine.RDD[int]) { twice(checkpointed(r.Cache()).Count) }),
		"checkpoint_without_dir":  func() any { return checkpointed(n(4, 2)).IsCheckpointed() },
		"checkpoint_after_action": func() any {
			r := n(4, 2)
			sure(r.Count())
			return checkpointed(r).IsCheckpointed()
		},
		"checkpoint_differs_from_result": func() any {
			r := checkpointed(engine.Map(n(4, 2), func(int) int { return rand.Int() }))
			first := sure(r.Collect())
			return slices.Equal(first, sure(r.Collect()))
		},
		"localCheckpoint_then_unpersist": func() any { return sure(checkpointed(n(10, 2).Cache()).Unpersist().Count()) },
	}
}

func checkpointed(r engine.RDD[int]) engine.RDD[int] { return sure(r, r.Checkpoint()) }

func (in sparkInputs) lineage() programs {
	lines := func(text string) []string {
		return strings.Split(regexp.MustCompile(` at spark_programs_test.go:\d+`).ReplaceAllString(text, ""), "\n")
	}
	return programs{
		"checkpoint_truncates": func() any {
			r := engine.Map(in.n(10, 2), unchanged).Filter(func(int) bool { return true }).SetName("x")
			before := []any{r.IsCheckpointed(), lines(r.DebugString())}
			return []any{before, []any{checkpointed(r).IsCheckpointed(), lines(r.DebugString())}}
		},
		"debug_join": func() any {
			sums := engine.ReduceByKey(in.a(), add).SetName("sums").Cache()
			joined := engine.Join(sums, in.b())
			sure(sums.Count())
			return lines(joined.DebugString())
		},
		"debug_diamond": func() any {
			x := engine.Map(in.n(4, 2), unchanged)
			return lines(x.Union(x).DebugString())
		},
		"deep_lineage": func() any {
			r := in.n(10, 2)
			for range 5000 {
				r = engine.Map(r, unchanged)
			}
			return sure(r.Count())
		},
	}
}

func (in sparkInputs) traps() programs {
	n := in.n
	return programs{
		"source_mutated_before_action": func() any {
			rows := []int{1, 2, 3}
			r := engine.Parallelize(in.sc, rows)
			rows[0] = 99
			return sure(r.Collect())
		},
		"cached_rows_mutated": func() any {
			bumped := func(level engine.Level) [][]int {
				rows := engine.Map(n(2, 2), func(int) []int { return []int{0} }).Persist(level)
				bump := engine.Map(rows, func(row []int) int { row[0]++; return row[0] })
				sure(rows.Count())
				return [][]int{sure(bump.Collect()), sure(bump.Collect())}
			}
			equal(in.t, bumped(engine.MemoryOnlySerialized), [][]int{{1, 1}, {1, 1}})
			return bumped(engine.MemoryOnly)
		},
		"captured_variable": func() any {
			var s atomic.Int64
			sure(0, n(4, 2).Foreach(func(x int) { s.Add(int64(x)) }))
			return s.Load()
		},
		"nested_rdd": func() any {
			other := n(2, 1)
			return errorOf(engine.TryMap(n(4, 2), func(int) (int64, error) { return other.Count() }).Collect())
		},
		"task_failure": func() any { return errorOf(engine.Map(n(4, 2), func(x int) int { return 1 / (x - 3) }).Collect()) },
	}
}
