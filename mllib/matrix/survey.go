package matrix

import (
	"context"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/engine/algo"
)

// Tasks cannot share what they learn of a file. So where a split's parser must know of the others, or the size is needed
// and undeclared, the file is measured by a pass of its own, whose few numbers reach the tasks through shuffles.

// place is what a split's parser must know of the other splits.
type place struct {
	before int // The records in earlier splits.
	size   dims
}

// Each is keyed by its split.
type (
	measurement = engine.Pair[int, extent]
	placement   = engine.Pair[int, place]
)

// reading is a step of Read.
func reading[T any](body func(*algo.Task, []any) algo.Stream, input algo.Dataset) engine.RDD[T] {
	return algo.Define[T](algo.Step{Name: "matrix.Read", Inputs: []algo.Dataset{input}, Body: body})
}

func numbered(sc *engine.Context, n int) engine.RDD[int] { return sc.Range(0, n, engine.Partitions(n)) }

func byKey(n int) engine.Partitioner { return engine.NewPartitioner(n, func(k int) int { return k }) }

// places has a partition for each split, which holds its place.
func (s *source) places(parts algo.Dataset) engine.RDD[placement] {
	measurements := reading[measurement](s.measureSplit, parts)
	together := engine.PartitionBy(measurements, engine.NewPartitioner(1, func(int) int { return 0 }))
	return engine.PartitionBy(reading[placement](s.placeSplits, together), byKey(len(s.splits)))
}

func (s *source) measureSplit(t *algo.Task, _ []any) algo.Stream {
	p := s.parser()
	t.Must(s.scan(t.Context, t.Partition, p))
	return algo.Once([]measurement{{Key: t.Partition, Value: p.extent}})
}

func (s *source) placeSplits(t *algo.Task, inputs []any) algo.Stream {
	extents := make([]extent, len(s.splits))
	for _, m := range inputs[0].([]measurement) {
		extents[m.Key] = m.Value
	}
	places := make([]placement, len(extents))
	var total extent
	for i, e := range extents {
		places[i], total = placement{Key: i, Value: place{before: total.records}}, total.plus(e)
	}
	t.Must(s.checkCount(total.records))
	size, err := s.sizeOf(total)
	t.Must(err)
	for i := range places {
		places[i].Value.size = size
	}
	return algo.Once(places)
}

// surveyed returns the shape that places tells, unless parsing has told it first.
func (s *source) surveyed(places engine.RDD[placement]) *shape {
	return &shape{
		axes: [2]axis{{places: &places}, {places: &places, across: true}},
		find: func(ctx context.Context) (dims, error) {
			if total, known := s.parsed(); known {
				return s.sizeOf(total)
			}
			first, err := places.WithContext(ctx).First()
			return first.Value.size, err
		},
	}
}

// axis says where tasks can learn the number of rows or of columns before the driver knows it.
type axis struct {
	length int
	places *engine.RDD[placement] // If not nil, it has the length.
	across bool                   // Whether the length is the columns of the file.
}

// lengths has n partitions, each with the length of a measured axis.
func (a axis) lengths(n int) engine.RDD[engine.Pair[int, int]] {
	lengths := engine.PartitionBy(engine.FlatMap(*a.places, spreader{n, a.across}.spread), byKey(n))
	algo.Survey(lengths) // Diagnose need not advise caching the places.
	return lengths
}

type spreader struct {
	partitions int
	across     bool
}

func (s spreader) spread(p placement) (out []engine.Pair[int, int]) {
	length := p.Value.size.rows
	if s.across {
		length = p.Value.size.cols
	}
	for i := 0; i < s.partitions && p.Key == 0; i++ {
		out = append(out, engine.Pair[int, int]{Key: i, Value: length})
	}
	return out
}
