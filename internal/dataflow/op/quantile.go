package op

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"

	"github.com/sluice/sluice/internal/dataflow/lineage"
	"github.com/sluice/sluice/internal/dataflow/profile"
	"github.com/sluice/sluice/internal/dataflow/scheduler"
	"github.com/sluice/sluice/internal/output/progress"
	"github.com/sluice/sluice/internal/value/batch"
	"github.com/sluice/sluice/internal/value/udf"
)

func checkFractions(fractions []float64) error {
	if len(fractions) == 0 {
		return errors.New("no fraction is given; that of the median is 0.5")
	}
	for _, q := range fractions {
		if within := q >= 0 && q <= 1; !within {
			return fmt.Errorf("a fraction must be from 0 to 1, not %v", q)
		}
	}
	return nil
}

// quantiles is given numbers in an order in which NaN is last.
func quantiles(fractions []float64, n int64, at func(rank int64) float64) []float64 {
	found := slices.Repeat([]float64{math.NaN()}, len(fractions))
	if n > 0 && !math.IsNaN(at(n-1)) {
		for i, fraction := range fractions {
			found[i] = profile.Quantile(fraction, n, at)
		}
	}
	return found
}

// Quantiles sorts the measures, counts each partition, and then picks the few rows that it needs.
func Quantiles(n *lineage.Node, fractions []float64) (_ []float64, err error) {
	const action = "Quantiles"
	defer progress.Begin(action).End(&err)
	d := newDraft(action, n.Type.Go)
	if d.check(checkFractions(fractions)); d.Err != nil {
		return nil, d.Err
	}
	numbers := presentNumbers(n)
	sorted := ordering{action, nil, numbers.Type.Go, nil}.sort(numbers)
	if sorted.Err != nil {
		return nil, sorted.Err
	}
	defer DropShuffle(sorted)
	counts, err := gather(sorted, scheduler.Job{Action: action}, counter)
	if err != nil {
		return nil, err
	}
	starts := []int64{0}
	for p, count := range counts {
		starts = append(starts, starts[p]+count)
	}
	total, values := starts[len(counts)], map[int64]float64{}
	if total == 0 {
		return nil, fmt.Errorf("%s: %w", action, ErrEmpty)
	}
	job := scheduler.Job{Action: action}
	quantiles(fractions, total, func(rank int64) float64 {
		after, _ := slices.BinarySearch(starts, rank+1)
		job.Partitions, values[rank] = append(job.Partitions, after-1), 0
		return 0
	})
	job.Partitions = slices.Compact(slices.Sorted(slices.Values(job.Partitions)))
	picked, err := gather(sorted.Surveying(), job, picker{starts, slices.Sorted(maps.Keys(values))}.start)
	if err != nil {
		return nil, err
	}
	for _, some := range picked {
		maps.Copy(values, some)
	}
	return quantiles(fractions, total, func(rank int64) float64 { return values[rank] }), nil
}

type numberRow struct{ Key float64 }

func presentNumbers(parent *lineage.Node) *lineage.Node {
	d := derive("Quantiles", reflect.TypeFor[numberRow](), parent)
	d.recipe(presentNumbers, parent)
	return d.step(parent, nil, func(*lineage.Task, *lineage.Caller) lineage.Step {
		m, out := newMeasurer(parent.Type), d.Type.Buffer()
		var measures []measure
		return lineage.Transform(func(in batch.Batch) batch.Batch {
			measures = resize(measures, in.Len)
			m.convert(in, columnOf(measures))
			return out.Slice(0, len(appendPresent(batch.View[float64](out.Resize(in.Len))[:0], measures)))
		})
	})
}

func appendPresent(numbers []float64, measures []measure) []float64 {
	for _, m := range measures {
		if m.present {
			numbers = append(numbers, m.x)
		}
	}
	return numbers
}

// picker finds the numbers of some ranks, given the rank at which each partition starts.
type picker struct{ starts, ranks []int64 }

func (p picker) start(t *lineage.Task) (func(batch.Batch) bool, func() map[int64]float64) {
	found, at := map[int64]float64{}, p.starts[t.Partition]
	next, _ := slices.BinarySearch(p.ranks, at)
	return func(rows batch.Batch) bool {
		for ; next < len(p.ranks) && p.ranks[next] < at+int64(rows.Len); next++ {
			found[p.ranks[next]] = batch.View[float64](rows)[p.ranks[next]-at]
		}
		at += int64(rows.Len)
		return true
	}, func() map[int64]float64 { return found }
}

// QuantilesBy gives the quantiles of the results of a func(T) V for each of a func(T) K.
func QuantilesBy(parent *lineage.Node, key, value *udf.Func, row reflect.Type, fractions []float64) *lineage.Node {
	const operator = "QuantilesBy"
	lists := pairOf(key.Type.Out(0), reflect.TypeFor[[]measure]())
	return listQuantiles(groupByKey(operator, measured(operator, parent, key, value), lists, nil), row, slices.Clone(fractions))
}

func listQuantiles(lists *lineage.Node, row reflect.Type, fractions []float64) *lineage.Node {
	d := derive(lists.Operator, row, lists)
	d.recipe(listQuantiles, lists, row, fractions)
	d.check(checkFractions(fractions))
	fn := udf.Of1x1(func(measures []measure) []float64 {
		numbers := appendPresent(make([]float64, 0, len(measures)), measures)
		if slices.Sort(numbers); len(numbers) > 0 && math.IsNaN(numbers[0]) {
			numbers = numbers[:1]
		}
		return quantiles(fractions, int64(len(numbers)), func(rank int64) float64 { return numbers[rank] })
	})
	fn.Access = udf.Access{Reads: 1, Drops: 1, Settled: true}
	return d.eachValue(lists, fn)
}
