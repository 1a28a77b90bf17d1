package op

import (
	"fmt"
	"reflect"
	"sort"

	"github.com/sluice/sluice/internal/dataflow/lineage"
	"github.com/sluice/sluice/internal/value/batch"
	"github.com/sluice/sluice/internal/value/keys"
	"github.com/sluice/sluice/internal/value/udf"
)

// Partitioner assigns keys to partitions.
type Partitioner struct {
	rule *lineage.Partitioner
	err  error
}

// HashPartitioner spreads keys by their hash.
func HashPartitioner(n int) Partitioner { return NewPartitioner(n, nil) }

// NewPartitioner asks fn for the partition of each key.
func NewPartitioner(n int, fn *udf.Func) Partitioner {
	return Partitioner{rule: &lineage.Partitioner{Partitions: n, Func: fn}}
}

// RangePartitioner cuts the keys after each of a slice of bounds.
func RangePartitioner(slice any) Partitioner {
	bounds := batch.Of(slice).Clone()
	p := Partitioner{rule: &lineage.Partitioner{Partitions: bounds.Len + 1, Bounds: bounds}}
	key, err := keys.TypeOf(bounds.Type.Go)
	p.err = err
	for i := 1; i < bounds.Len && p.err == nil; i++ {
		if key.RangeOrder().Compare(bounds.At(i-1), bounds.At(i)) >= 0 {
			p.err = fmt.Errorf("the bounds of a range partitioner must increase, but %v follows %v",
				bounds.Value().Index(i), bounds.Value().Index(i-1))
		}
	}
	return p
}

// PartitionerOf returns the partitioner of a data set, if it has one.
func PartitionerOf(n *lineage.Node) (Partitioner, bool) {
	return Partitioner{rule: n.Partitioner}, n.Partitioner != nil
}

// NumPartitions returns the number of partitions.
func (p Partitioner) NumPartitions() int {
	if p.rule == nil {
		return 0
	}
	return p.rule.Partitions
}

// Equal reports whether p and q are known to put every key in the same partition.
func (p Partitioner) Equal(q Partitioner) bool { return p.rule.Equal(q.rule) }

// String gives the kind and the number of partitions.
func (p Partitioner) String() string {
	kind := "hash"
	switch {
	case p.rule == nil:
		return "no partitioner"
	case p.rule.Func != nil:
		kind = "custom"
	case p.rule.Bounds.Type != nil:
		kind = "range"
	}
	return fmt.Sprintf("%s(%d)", kind, p.rule.Partitions)
}

func (p Partitioner) apply(s *settings) (string, error) {
	err := p.err
	if err == nil {
		err = checkPartitions(p.NumPartitions())
	}
	if err == nil {
		s.partitioner = p.rule
	}
	return partitionerOption, err
}

// keyOf returns the type of key that a partitioner takes, or nil if it takes any.
func keyOf(rule *lineage.Partitioner) reflect.Type {
	switch {
	case rule.Func != nil:
		return rule.Func.Type.In(0)
	case rule.Bounds.Type != nil:
		return rule.Bounds.Type.Go
	}
	return nil
}

// placer stores the partition of each row in targets.
type placer func(rows udf.Column, targets []int32)

func placeByKey(t *lineage.Task, key *keys.Type, rule *lineage.Partitioner) placer {
	switch {
	case rule.Func != nil:
		return placeByFunc(t, key, rule)
	case rule.Bounds.Type != nil:
		order, bounds := key.RangeOrder(), rule.Bounds
		return func(rows udf.Column, targets []int32) {
			for i := range targets {
				row := udf.At(&rows, i)
				targets[i] = int32(sort.Search(bounds.Len, func(b int) bool { return order.Compare(row, bounds.At(b)) <= 0 }))
			}
		}
	}
	return func(rows udf.Column, targets []int32) { key.Partition(rows, rule.Partitions, targets) }
}

func placeByFunc(t *lineage.Task, key *keys.Type, rule *lineage.Partitioner) placer {
	f := t.Caller(rule.Func)
	var chosen []int
	return func(rows udf.Column, targets []int32) {
		chosen = resize(chosen, len(targets))
		f.Call(len(chosen), rows, columnOf(chosen))
		for i, p := range chosen {
			if p < 0 || p >= rule.Partitions {
				t.Must(fmt.Errorf("the partitioner sent key %v to partition %d, which is not from 0 to %d",
					reflect.NewAt(key.Go, udf.At(&rows, i)).Elem(), p, rule.Partitions-1))
			}
			targets[i] = int32(p)
		}
	}
}

func placeInTurn(next, partitions int) placer {
	return func(_ udf.Column, targets []int32) {
		for i := range targets {
			targets[i], next = int32(next), (next+1)%partitions
		}
	}
}
