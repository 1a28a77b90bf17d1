package matrix

import (
	"context"
	"reflect"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/internal/dataflow/lineage"
	"github.com/sluice/sluice/internal/dataflow/op"
	"github.com/sluice/sluice/internal/value/batch"
	"github.com/sluice/sluice/mllib/internal/flow"
)

// The tasks of the embedded engine share what they learn of a file. Those of a cluster cannot, so there it is measured
// by a pass of its own, whose few numbers reach the tasks through shuffles, which Spark keeps.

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
func reading[T any](body func(*lineage.Task, []batch.Batch) lineage.Stream, parent *lineage.Node) engine.RDD[T] {
	return flow.Wrap[T](op.Partitionwise("matrix.Read", reflect.TypeFor[T](), nil, body, parent))
}

func numbered(sc *engine.Context, n int) *lineage.Node {
	return lineage.Of(sc.Range(0, n, engine.Partitions(n)))
}

func byKey(n int) engine.Partitioner { return engine.NewPartitioner(n, func(k int) int { return k }) }

// places has a partition for each split, which holds its place.
func (s *source) places(sc *engine.Context) engine.RDD[placement] {
	measurements := reading[measurement](s.measureSplit, numbered(sc, len(s.splits)))
	together := engine.PartitionBy(measurements, engine.NewPartitioner(1, func(int) int { return 0 }))
	return engine.PartitionBy(reading[placement](s.placeSplits, lineage.Of(together)), byKey(len(s.splits)))
}

func (s *source) measureSplit(t *lineage.Task, _ []batch.Batch) lineage.Stream {
	e, err := s.measure(t.Ctx, t.Partition)
	t.Must(err)
	return lineage.Once(batch.Of([]measurement{{Key: t.Partition, Value: e}}))
}

func (s *source) placeSplits(t *lineage.Task, inputs []batch.Batch) lineage.Stream {
	extents := make([]extent, len(s.splits))
	for _, m := range batch.View[measurement](inputs[0]) {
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
	return lineage.Once(batch.Of(places))
}

// surveyed returns the shape that places tells.
func surveyed(places engine.RDD[placement]) *shape {
	return &shape{
		axes: [2]axis{{places: &places}, {places: &places, across: true}},
		find: func(ctx context.Context) (dims, error) {
			first, err := places.WithContext(ctx).First()
			return first.Value.size, err
		},
	}
}

// axis says where a cluster's tasks can learn the number of rows or of columns before the driver knows it.
type axis struct {
	length int
	places *engine.RDD[placement] // If not nil, it has the length.
	across bool                   // Whether the length is the columns of the file.
}

// lengths has n partitions, each with the length of a measured axis.
func (a axis) lengths(n int) engine.RDD[engine.Pair[int, int]] {
	lengths := engine.PartitionBy(engine.FlatMap(*a.places, spreader{n, a.across}.spread), byKey(n))
	if node := lineage.Of(lengths); node.Err == nil {
		node.Plan().Shuffles[0].Survey = true // Diagnose need not advise caching the places.
	}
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
