package op

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"unsafe"

	"github.com/sluice/sluice/internal/dataflow/draw"
	"github.com/sluice/sluice/internal/dataflow/lineage"
	"github.com/sluice/sluice/internal/value/batch"
	"github.com/sluice/sluice/internal/value/udf"
)

const samplerOption = "a Sampler"

// Sampler replaces the rule of SampleWeighted.
type Sampler struct{ fn *udf.Func }

// NewSampler takes a func(rows []T, rate float64, random func() float64) []T.
func NewSampler(fn *udf.Func) Sampler { return Sampler{fn} }

func (s Sampler) apply(into *settings) (string, error) {
	if into.sampler = s; s.fn == nil {
		return samplerOption, errors.New("the Sampler is unset; make one with engine.NewSampler")
	}
	return samplerOption, nil
}

// SampleWeighted samples pairs whose value is a float32 weight, with a rate and a seed for each partition.
func SampleWeighted(parent *lineage.Node, rates map[int]float64, seed int64, options []Option) *lineage.Node {
	return sampleWeighted(parent, rates, seed, options, lineage.NewWitness(nil))
}

func sampleWeighted(parent *lineage.Node, rates map[int]float64, seed int64, options []Option, witness *lineage.Witness) *lineage.Node {
	d := derive("SampleWeighted", parent.Type.Go, parent)
	d.recipe(sampleWeighted, parent, rates, seed, options, witness)
	s := d.settings(options, string(PreservePartitioning), samplerOption)
	if s.flags[PreservePartitioning] {
		d.Partitioner = parent.Partitioner
	}
	w := weighted{rates: maps.Clone(rates), seeds: draw.PartitionSeeds(seed, d.Partitions), weight: d.Type.Field(1), sampler: s.sampler.fn}
	for _, partition := range slices.Sorted(maps.Keys(rates)) {
		if partition < 0 || partition >= d.Partitions {
			d.check(fmt.Errorf("there is a rate for partition %d, but the data set has %d partitions, numbered from 0", partition, d.Partitions))
		}
		d.check(checkRate(fmt.Sprintf("the rate of partition %d", partition), rates[partition], 1))
	}
	if w.sampler == nil {
		return d.byPosition(parent, witness, func(t *lineage.Task) lineage.Step { return w.bernoulli(t, d.Type.Buffer()) })
	}
	if takes := w.sampler.Type; takes != nil && takes.In(0) != reflect.SliceOf(d.Type.Go) {
		d.check(fmt.Errorf("the Sampler is for keys of type %v, not %v", takes.In(0).Elem().Field(0).Type, d.Type.Field(0).Go))
	}
	witness.For(d.Dataset)
	return d.finish(&lineage.Plan{Parents: []*lineage.Dataset{parent.Dataset}, Func: w.sampler, Source: func(t *lineage.Task, parents []batch.Batch) lineage.Stream {
		pass := witness.Begin(t)
		pass.Saw(parents[0])
		pass.End()
		return w.custom(t, parents[0])
	}})
}

type weighted struct {
	rates   map[int]float64
	seeds   []int64
	weight  batch.Field
	sampler *udf.Func
}

// at returns the weight of row i, and ends the task if it is no weight. before counts the rows of earlier batches.
func (w weighted) at(t *lineage.Task, rows batch.Batch, i, before int) float64 {
	weight := *(*float32)(unsafe.Add(rows.At(i), w.weight.Offset))
	if !(weight >= 0) {
		t.Must(fmt.Errorf("row %d of the partition has weight %v; a weight must be 0 or more", before+i, weight))
	}
	return float64(weight)
}

func (w weighted) bernoulli(t *lineage.Task, out *batch.Buffer) lineage.Step {
	rate, random := w.rates[t.Partition], draw.NewXORShift(w.seeds[t.Partition])
	var index []int32
	seen := 0
	return lineage.Transform(func(in batch.Batch) batch.Batch {
		index = index[:0]
		for i := range in.Len {
			if weight := w.at(t, in, i, seen); rate >= 1 || rate > 0 && random.Float64() <= rate*weight {
				index = append(index, int32(i))
			}
		}
		seen += in.Len
		in.Type.Copy(len(index), out.Resize(len(index)).Column(), batch.Pick(in.Column(), index))
		return out.Batch
	})
}

func (w weighted) custom(t *lineage.Task, in batch.Batch) lineage.Stream {
	for i := range in.Len {
		w.at(t, in, i, 0)
	}
	var kept batch.Header
	rate, random := min(max(w.rates[t.Partition], 0), 1), draw.NewXORShift(w.seeds[t.Partition]).Float64
	t.Caller(w.sampler).Bare().Call(1, lendPartition(in, w.sampler, 0), udf.Column{Base: unsafe.Pointer(&rate)},
		udf.Column{Base: unsafe.Pointer(&random)}, udf.Column{Base: unsafe.Pointer(&kept)})
	return receivePartition(t, batch.Batch{Type: in.Type, Base: kept.Base, Len: kept.Len}, w.sampler)
}
