package op

import (
	"fmt"
	"math"
	"reflect"

	"github.com/sluice/sluice/internal/dataflow/lineage"
	"github.com/sluice/sluice/internal/dataflow/scheduler"
	"github.com/sluice/sluice/internal/value/batch"
	"github.com/sluice/sluice/internal/value/keys"
	"github.com/sluice/sluice/internal/value/udf"
)

// RangeBounds returns a slice of keys that cut the pairs into at most n ranges with about equally many rows, or if
// weighted, with about equal sums of their values.
func RangeBounds(parent *lineage.Node, n int, weighted bool) (any, error) {
	action := "RangeBounds"
	if weighted {
		action = "WeightedRangeBounds"
	}
	d := deriveKeyed(action, parent.Type.Field(0).Go, parent)
	if d.check(checkPartitions(n)); d.Err != nil {
		return d.Type.Buffer().Value().Interface(), d.Err
	}
	// Each step of a summary is a hundredth of a range, unless the summaries together would then be huge.
	steps := min(100*n, max(256, 4_000_000/max(1, parent.Partitions)), 1<<18)
	sketches, err := gather(parent.Surveying(), scheduler.Job{Action: action}, sketching{parent.Type, steps, weighted}.start)
	if err != nil {
		return d.Type.Buffer().Value().Interface(), err
	}
	all := merged(d.key, nil)
	for _, part := range sketches {
		all.keys.Append(part.keys)
		all.weights = append(all.weights, part.weights...)
	}
	return all.condense(math.MaxInt).cut(n).Value().Interface(), nil
}

// sketching summarises the keys of each partition in so many steps.
type sketching struct {
	pair     *batch.Type
	steps    int
	weighted bool
}

type weightedKeys struct {
	keys    batch.Batch
	weights []float64
}

func (how sketching) start(t *lineage.Task) (func(batch.Batch) bool, func() weightedKeys) {
	key, err := keys.TypeOf(how.pair.Field(0).Go)
	t.Must(err)
	s, value := &sketch{key: key, steps: how.steps}, how.pair.Field(1)
	add := func(rows batch.Batch) bool {
		level := s.level(0)
		fresh := level.keys.Extend(rows.Len)
		key.Copy(rows.Len, fresh.Column(), rows.Column())
		fresh.Detach()
		for i := range rows.Len {
			weight := 1.0
			if how.weighted {
				weight = weightAt(t, rows, value, i)
			}
			level.weights = append(level.weights, weight)
			s.settle(rows.Len - i - 1)
		}
		return true
	}
	return add, func() weightedKeys {
		all := merged(key, s.levels).condense(how.steps)
		return weightedKeys{all.keys.Batch, all.weights}
	}
}

func weightAt(t *lineage.Task, rows batch.Batch, value batch.Field, i int) float64 {
	values := rows.Field(value)
	var weight float64
	switch v := reflect.NewAt(value.Go, udf.At(&values, i)).Elem(); {
	case v.CanInt():
		weight = float64(v.Int())
	default:
		weight = v.Float()
	}
	if weight < 0 || math.IsNaN(weight) || math.IsInf(weight, 0) {
		t.Must(fmt.Errorf("key %v has weight %v; a weight must be finite and not negative", rows.Value().Index(i).Field(0), weight))
	}
	return weight
}

// summary stands for many weighted keys by fewer.
type summary struct {
	key     *keys.Type
	keys    *batch.Buffer
	weights []float64
}

func merged(key *keys.Type, parts []*summary) *summary {
	all := &summary{key: key, keys: key.Buffer()}
	for _, part := range parts {
		all.append(part)
	}
	return all
}

func (s *summary) append(other *summary) {
	s.keys.Append(other.keys.Batch)
	s.weights = append(s.weights, other.weights...)
}

func (s *summary) total() (sum float64) {
	for _, weight := range s.weights {
		sum += weight
	}
	return sum
}

// condense returns increasing keys, each with the weight of all since the one before. The weight up to each is exact,
// and less than one of the given number of steps lies strictly between two of them.
func (s *summary) condense(steps int) *summary {
	out, order := merged(s.key, nil), s.key.RangeOrder()
	index := new(keys.Sorter).Sort(order, s.keys.Column(), len(s.weights))
	step, pending := s.total()/float64(steps), 0.0
	keep := func(at int) {
		out.keys.Append(s.keys.Slice(int(index[at]), int(index[at])+1))
		out.weights, pending = append(out.weights, pending), 0
	}
	for from, to := 0, 0; from < len(index); from = to {
		var weight float64
		for ; to < len(index) && order.Compare(s.keys.At(int(index[from])), s.keys.At(int(index[to]))) == 0; to++ {
			weight += s.weights[index[to]]
		}
		if weight >= step && pending > 0 {
			keep(from - 1) // A cut may be best just before a heavy key.
		}
		if pending += weight; pending > 0 && (pending >= step || to == len(index)) {
			keep(to - 1)
		}
	}
	out.keys.Detach()
	return out
}

// cut ends each range at the key nearest to a fair share of the weight that is left.
func (s *summary) cut(n int) batch.Batch {
	bounds := s.key.Buffer()
	left, held := s.total(), 0.0
	for i := 0; i+1 < len(s.weights) && bounds.Len < n-1; i++ {
		if held += s.weights[i]; held+s.weights[i+1]/2 >= left/float64(n-bounds.Len) {
			bounds.Append(s.keys.Slice(i, i+1))
			left, held = left-held, 0
		}
	}
	return bounds.Batch
}

// sketch summarises a stream without drawing at random. A level that fills is condensed into the next, so the error
// grows only with the logarithm of the length.
type sketch struct {
	key    *keys.Type
	steps  int
	levels []*summary
}

func (s *sketch) level(i int) *summary {
	if i == len(s.levels) {
		s.levels = append(s.levels, merged(s.key, nil))
	}
	return s.levels[i]
}

// settle condenses the levels that are full. The last keys of the first level, which wait for weights, stay.
func (s *sketch) settle(waiting int) {
	for i := 0; len(s.levels[i].weights) >= max(1<<16, 4*s.steps); i, waiting = i+1, 0 {
		level := s.levels[i]
		s.level(i + 1).append(level.condense(s.steps))
		rest := level.keys.Slice(level.keys.Len-waiting, level.keys.Len).Clone()
		level.keys.Resize(waiting).CopyFrom(rest)
		level.weights = level.weights[:0]
	}
}
