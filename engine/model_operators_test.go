package engine_test

import (
	"cmp"
	"iter"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"github.com/sluice/sluice/engine"
)

// modelRow has a key and a value below modelModulus.
type modelRow = engine.Pair[int, int]

const modelModulus = 1 << 15

func modelAdd(a, b int) int        { return (a + b) % modelModulus }
func modelMix(a, b int) int        { return (31*a + 7*b + 1) % modelModulus }
func modelRank(r modelRow) int     { return r.Key*modelModulus + r.Value }
func modelOrder(a, b modelRow) int { return cmp.Compare(modelRank(a), modelRank(b)) }
func kv(key, value int) modelRow   { return modelRow{Key: key, Value: value} }

func modelSum(values []int) (sum int) {
	for _, v := range values {
		sum = modelAdd(sum, v)
	}
	return sum
}

// modelled is a data set and the rows that it must have, in this order if it is ordered.
type modelled struct {
	rdd     engine.RDD[modelRow]
	rows    []modelRow
	ordered bool
}

func (m modelled) each(f func(i int, r modelRow) []modelRow) (rows []modelRow) {
	for i, r := range m.rows {
		rows = append(rows, f(i, r)...)
	}
	return rows
}

// flatMapped models an operator that is equal to FlatMap with f.
func (m modelled) flatMapped(rdd engine.RDD[modelRow], f func(modelRow) []modelRow) modelled {
	return modelled{rdd, m.each(func(_ int, r modelRow) []modelRow { return f(r) }), m.ordered}
}

func (m modelled) same(rdd engine.RDD[modelRow]) modelled     { return modelled{rdd, m.rows, m.ordered} }
func (m modelled) permuted(rdd engine.RDD[modelRow]) modelled { return modelled{rdd, m.rows, false} }

func (m modelled) inOrder() modelled {
	if m.ordered {
		return m
	}
	return modelled{engine.SortBy(m.rdd, modelRank), slices.SortedFunc(slices.Values(m.rows), modelOrder), true}
}

func (m modelled) groups() map[int][]int {
	groups := map[int][]int{}
	for _, r := range m.rows {
		groups[r.Key] = append(groups[r.Key], r.Value)
	}
	return groups
}

func (m modelled) set() map[modelRow]bool {
	set := map[modelRow]bool{}
	for _, r := range m.rows {
		set[r] = true
	}
	return set
}

// byKey models an operator that gives f of the values of each key.
func (m modelled) byKey(rdd engine.RDD[modelRow], f func([]int) int) modelled {
	result := modelled{rdd: rdd}
	for key, values := range m.groups() {
		result.rows = append(result.rows, kv(key, f(values)))
	}
	return result
}

func kvIf(keep bool, r modelRow) []modelRow {
	if keep {
		return []modelRow{r}
	}
	return nil
}

// absent stands for the missing side of an outer join.
const absent = modelModulus

func orAbsent(o engine.Optional[int]) int {
	if o.Present {
		return o.Value
	}
	return absent
}

func modelJoin[V, W any](
	a, b modelled, joined engine.RDD[engine.Pair[int, engine.Joined[V, W]]], left func(V) int, right func(W) int, outer string,
) modelled {
	result := modelled{rdd: engine.MapValues(joined, func(j engine.Joined[V, W]) int { return modelMix(left(j.Left), right(j.Right)) })}
	lefts, rights := a.groups(), b.groups()
	for _, r := range a.rows {
		for _, w := range rights[r.Key] {
			if result.rows = append(result.rows, kv(r.Key, modelMix(r.Value, w))); len(result.rows) > modelMaxRows {
				return result
			}
		}
		result.rows = append(result.rows, kvIf(rights[r.Key] == nil && strings.Contains(outer, "left"), kv(r.Key, modelMix(r.Value, absent)))...)
	}
	for _, r := range b.rows {
		result.rows = append(result.rows, kvIf(lefts[r.Key] == nil && strings.Contains(outer, "right"), kv(r.Key, modelMix(absent, r.Value)))...)
	}
	return result
}

func itself(v int) int { return v }

// modelInput is what an operator of the model is applied to.
type modelInput struct {
	a, b   modelled
	n      int // From 1 to 5.
	level  engine.Level
	random *rand.Rand
}

func (in modelInput) partitioner() engine.Partitioner {
	switch in.random.IntN(4) {
	case 0:
		return engine.NewPartitioner(in.n, func(k int) int { return k / 3 % in.n })
	case 1:
		return engine.RangePartitioner([]int{2, 20, 200, 2000}[:in.n-1])
	}
	return engine.HashPartitioner(2 + in.n%2)
}

func (in modelInput) options() []engine.ShuffleOption {
	return [][]engine.ShuffleOption{nil, {engine.Partitions(in.n)}, {in.partitioner()}}[in.random.IntN(3)]
}

// modelRecord spells a value in several ways, each of which can be written through.
type modelRecord struct {
	text   string
	digits []byte
	next   *modelRecord
	extra  map[string]any
}

func recordOf(v int) modelRecord {
	text := strconv.Itoa(v)
	return modelRecord{text, []byte(text), &modelRecord{text: text}, map[string]any{"v": []int{v}}}
}

// consume returns the value, or absent if the spellings differ, and destroys the record.
func (r modelRecord) consume() int {
	v := wipe(r.extra["v"].([]int))
	if r.text != strconv.Itoa(v) || string(r.digits) != r.text || r.next.text != r.text {
		v = absent
	}
	r.digits[0], r.next.text = 0, ""
	return v
}

// modelShape takes the values through shuffles, caches and functions as another type. Every function writes to what it
// is given, and the data sets are read more than once.
func modelShape[T any](to func(int) T, consume func(T) int) func(modelInput) modelled {
	return func(in modelInput) modelled {
		shaped := engine.MapValues(in.a.rdd, to).Persist(in.level)
		switch in.random.IntN(4) {
		case 0:
			sums := engine.ReduceByKey(shaped, func(a, b T) T { return to(modelAdd(consume(a), consume(b))) }, in.options()...)
			return in.a.byKey(engine.MapValues(sums, consume), modelSum)
		case 1:
			return modelJoin(in.a, in.b, engine.Join(shaped, engine.MapValues(in.b.rdd, to), in.options()...), consume, consume, "")
		case 2:
			shaped = engine.SortBy(shaped, func(p engine.Pair[int, T]) int { return consume(p.Value) })
			return in.a.permuted(engine.MapValues(shaped, consume))
		}
		twice := engine.FlatMapValues(shaped.Filter(func(p engine.Pair[int, T]) bool { return consume(p.Value) != absent }),
			func(v T) []T { return []T{v, v} }).Persist(in.level)
		return in.a.flatMapped(engine.MapValues(twice, consume), func(r modelRow) []modelRow { return []modelRow{r, r} })
	}
}

var modelOperators = map[string]func(in modelInput) modelled{
	"as strings":  modelShape(strconv.Itoa, func(s string) int { return must(strconv.Atoi(s)) }),
	"as slices":   modelShape(func(v int) []int { return slices.Repeat([]int{v}, 1+v%70) }, wipe),
	"as pointers": modelShape(func(v int) *[1]int { return &[1]int{v} }, func(p *[1]int) int { return wipe(p[:]) }),
	"as structs":  modelShape(recordOf, modelRecord.consume),
	"Map": func(in modelInput) modelled {
		f := func(r modelRow) modelRow { return kv(r.Value%(in.n*in.n*in.n*8), modelMix(r.Key, r.Value)) }
		return in.a.flatMapped(engine.Map(in.a.rdd, f), func(r modelRow) []modelRow { return []modelRow{f(r)} })
	},
	"FlatMap": func(in modelInput) modelled {
		f := func(r modelRow) []modelRow { return []modelRow{r, kv(r.Value, r.Key), r}[:r.Value%4] }
		return in.a.flatMapped(engine.FlatMap(in.a.rdd, f), f)
	},
	"FlatMapValues": func(in modelInput) modelled {
		return in.a.flatMapped(engine.FlatMapValues(in.a.rdd, func(v int) []int { return []int{v, v / 2}[:v%3] }),
			func(r modelRow) []modelRow { return []modelRow{r, kv(r.Key, r.Value/2)}[:r.Value%3] })
	},
	"Filter": func(in modelInput) modelled {
		keep := func(r modelRow) bool { return r.Value%(in.n+1) != 0 }
		return in.a.flatMapped(in.a.rdd.Filter(keep), func(r modelRow) []modelRow { return kvIf(keep(r), r) })
	},
	"Keys Zip Values": func(in modelInput) modelled {
		return in.a.same(engine.Zip(engine.Keys(in.a.rdd), engine.Values(in.a.rdd)))
	},
	"Glom": func(in modelInput) modelled {
		return in.a.same(engine.FlatMap(engine.Glom(in.a.rdd).Persist(in.level), slices.Clone[[]modelRow]))
	},
	"MapPartitions": func(in modelInput) modelled {
		return in.a.same(engine.MapPartitions(in.a.rdd, slices.Clone[[]modelRow], engine.PreservePartitioning))
	},
	"MapPartitionsSeq": func(in modelInput) modelled {
		return in.a.same(engine.MapPartitionsSeq(in.a.rdd, func(_ int, rows iter.Seq[modelRow], yield func(modelRow) bool) error {
			rows(yield)
			return nil
		}))
	},
	"ZipPartitions": func(in modelInput) modelled {
		both := engine.ZipPartitions(in.a.rdd.Repartition(in.n), in.b.rdd.Repartition(in.n),
			func(a, b []modelRow) []modelRow { return slices.Concat(a, b) })
		return modelled{both, slices.Concat(in.a.rows, in.b.rows), false}
	},
	"ZipWithIndex": func(in modelInput) modelled {
		a := in.a.inOrder()
		f := func(i int, r modelRow) modelRow { return kv(r.Key, modelMix(i, r.Value)) }
		rdd := engine.Map(engine.ZipWithIndex(a.rdd), func(p engine.Pair[modelRow, int64]) modelRow { return f(int(p.Value), p.Key) })
		return modelled{rdd, a.each(func(i int, r modelRow) []modelRow { return []modelRow{f(i, r)} }), true}
	},
	"ZipWithUniqueID": func(in modelInput) modelled {
		return in.a.permuted(engine.Keys(engine.Distinct(engine.ZipWithUniqueID(in.a.rdd))))
	},
	"Union": func(in modelInput) modelled {
		_, partitioned := in.a.rdd.Partitioner()
		return modelled{in.a.rdd.Union(in.b.rdd), slices.Concat(in.a.rows, in.b.rows), in.a.ordered && in.b.ordered && !partitioned}
	},
	"Cartesian": func(in modelInput) modelled {
		pairs := engine.Cartesian(in.a.rdd, in.a.rdd.Context().Range(0, 2, engine.Partitions(1+in.n%2)))
		rdd := engine.Map(pairs, func(p engine.Pair[modelRow, int]) modelRow { return kv(p.Key.Key, modelMix(p.Key.Value, p.Value)) })
		return modelled{rdd, in.a.each(func(_ int, r modelRow) []modelRow {
			return []modelRow{kv(r.Key, modelMix(r.Value, 0)), kv(r.Key, modelMix(r.Value, 1))}
		}), false}
	},
	"Coalesce":    func(in modelInput) modelled { return in.a.same(in.a.rdd.Coalesce(in.n)) },
	"Repartition": func(in modelInput) modelled { return in.a.permuted(in.a.rdd.Repartition(in.n)) },
	"PartitionBy": func(in modelInput) modelled { return in.a.permuted(engine.PartitionBy(in.a.rdd, in.partitioner())) },
	"RandomSplit": func(in modelInput) modelled {
		return in.a.permuted(engine.Union(in.a.rdd.RandomSplit([]float64{1, 2}, int64(in.n))...))
	},
	// The model cannot know a sample, but a sample and the rest make the whole only if it is the same each time.
	"Sample": func(in modelInput) modelled {
		all := engine.ZipWithUniqueID(in.a.rdd)
		some := all.Sample(0.3, int64(in.n))
		return in.a.permuted(engine.Keys(some.Union(engine.Subtract(all, some))))
	},
	"SampleWeighted": func(in modelInput) modelled {
		all := engine.ZipWithUniqueID(in.a.rdd)
		rates := map[int]float64{}
		for p := range all.NumPartitions() {
			rates[p] = 0.5
		}
		type numbered = engine.Pair[modelRow, int64]
		weighted := engine.MapToPair(all, func(p numbered) (numbered, float32) { return p, float32(p.Key.Value%3) / 2 })
		some := engine.Distinct(engine.Keys(engine.SampleWeighted(weighted, rates, int64(in.n))))
		return in.a.permuted(engine.Keys(some.Union(engine.Subtract(all, some))))
	},
	"Distinct": func(in modelInput) modelled {
		return modelled{engine.Distinct(in.a.rdd, engine.Partitions(in.n)), slices.Collect(maps.Keys(in.a.set())), false}
	},
	"Intersection": func(in modelInput) modelled {
		both, other := in.a.set(), in.b.set()
		maps.DeleteFunc(both, func(r modelRow, _ bool) bool { return !other[r] })
		return modelled{engine.Intersection(in.a.rdd, in.b.rdd), slices.Collect(maps.Keys(both)), false}
	},
	"Subtract": func(in modelInput) modelled {
		other := in.b.set()
		return modelled{engine.Subtract(in.a.rdd, in.b.rdd), in.a.each(func(_ int, r modelRow) []modelRow { return kvIf(!other[r], r) }), false}
	},
	"SubtractByKey": func(in modelInput) modelled {
		other := in.b.groups()
		rows := in.a.each(func(_ int, r modelRow) []modelRow { return kvIf(other[r.Key] == nil, r) })
		return modelled{engine.SubtractByKey(in.a.rdd, in.b.rdd, in.options()...), rows, false}
	},
	"SortByKey": func(in modelInput) modelled {
		a := in.a.inOrder()
		rows := slices.SortedStableFunc(slices.Values(a.rows), func(a, b modelRow) int { return b.Key - a.Key })
		return modelled{engine.SortByKey(a.rdd, engine.Descending, engine.Partitions(in.n)), rows, true}
	},
	"ReduceByKey": func(in modelInput) modelled {
		return in.a.byKey(engine.ReduceByKey(in.a.rdd, modelAdd, in.options()...), modelSum)
	},
	"FoldByKey": func(in modelInput) modelled {
		return in.a.byKey(engine.FoldByKey(in.a.rdd, 0, modelAdd, in.options()...), modelSum)
	},
	"AggregateByKey": func(in modelInput) modelled {
		counts := engine.AggregateByKey(in.a.rdd, map[int]bool{},
			func(set map[int]bool, v int) map[int]bool { set[v] = true; return set },
			func(a, b map[int]bool) map[int]bool { maps.Copy(a, b); return a }, in.options()...).Persist(in.level)
		return in.a.byKey(engine.MapValues(counts, func(set map[int]bool) int { return len(set) }),
			func(values []int) int { slices.Sort(values); return len(slices.Compact(values)) })
	},
	"CombineByKey": func(in modelInput) modelled {
		sums := engine.CombineByKey(in.a.rdd, func(v int) *int { return &v },
			func(sum *int, v int) *int { *sum = modelAdd(*sum, v); return sum },
			func(a, b *int) *int { *a = modelAdd(*a, *b); return a }, in.options()...).Persist(in.level)
		return in.a.byKey(engine.MapValues(sums, func(sum *int) int { return *sum }), modelSum)
	},
	"GroupByKey": func(in modelInput) modelled {
		digest := modelSum
		if in.a.ordered {
			digest = func(values []int) (d int) {
				for _, v := range values {
					d = modelMix(d, v)
				}
				return d
			}
		}
		return in.a.byKey(engine.MapValues(engine.GroupByKey(in.a.rdd, in.options()...).Persist(in.level), digest), digest)
	},
	"KeyBy a string": func(in modelInput) modelled {
		named := engine.KeyBy(in.a.rdd, func(r modelRow) string { return strconv.Itoa(r.Key) + strings.Repeat("é", r.Key%300) })
		groups := engine.Values(engine.GroupByKey(named.Persist(in.level)))
		return in.a.permuted(engine.FlatMap(groups, slices.Clone[[]modelRow]))
	},
	"Cogroup": func(in modelInput) modelled {
		sums := engine.MapValues(engine.Cogroup(in.a.rdd, in.b.rdd, in.options()...),
			func(j engine.Joined[[]int, []int]) int {
				return modelSum([]int{modelSum(j.Left), modelSum(j.Right), modelSum(j.Right)})
			})
		return modelled{rows: slices.Concat(in.a.rows, in.b.rows, in.b.rows)}.byKey(sums, modelSum)
	},
	"Join": func(in modelInput) modelled {
		return modelJoin(in.a, in.b, engine.Join(in.a.rdd, in.b.rdd, in.options()...), itself, itself, "")
	},
	"LeftOuterJoin": func(in modelInput) modelled {
		return modelJoin(in.a, in.b, engine.LeftOuterJoin(in.a.rdd, in.b.rdd, in.options()...), itself, orAbsent, "left")
	},
	"RightOuterJoin": func(in modelInput) modelled {
		return modelJoin(in.a, in.b, engine.RightOuterJoin(in.a.rdd, in.b.rdd, in.options()...), orAbsent, itself, "right")
	},
	"FullOuterJoin": func(in modelInput) modelled {
		return modelJoin(in.a, in.b, engine.FullOuterJoin(in.a.rdd, in.b.rdd, in.options()...), orAbsent, orAbsent, "left right")
	},
}
