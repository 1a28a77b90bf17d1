package op

import (
	"fmt"
	"reflect"
	"sort"

	"github.com/sluice/sluice/internal/value/keys"
	"github.com/sluice/sluice/internal/value/udf"
)

// CheckIntPartitioner returns an error unless p can place keys of type int.
func CheckIntPartitioner(given PartitionerHolder) error {
	p := given.held()
	if _, err := p.apply(new(settings)); err != nil {
		return err
	}
	if key := keyOf(p.rule); key != nil && key != reflect.TypeFor[int]() {
		return fmt.Errorf("it takes keys of type %v, not int", key)
	}
	if p.rule.Func != nil {
		return p.rule.Func.Err
	}
	return nil
}

// PlaceInts returns the partition of each id, for libraries that lay out blocks of their own. The partitioner must
// have passed [CheckIntPartitioner], and the caller must be a task, which recovers a panic of its function.
func PlaceInts(given PartitionerHolder, ids []int) ([]int32, error) {
	p := given.held()
	targets := make([]int32, len(ids))
	switch {
	case len(ids) == 0:
	case p.rule.Func != nil:
		chosen := make([]int, len(ids))
		p.rule.Func.Loop(len(ids), []udf.Column{columnOf(ids), columnOf(chosen)}, new(int))
		for i, target := range chosen {
			if target < 0 || target >= p.rule.Partitions {
				return nil, fmt.Errorf("the partitioner sent key %d to partition %d, which is not from 0 to %d",
					ids[i], target, p.rule.Partitions-1)
			}
			targets[i] = int32(target)
		}
	case p.rule.Bounds.Type != nil:
		bounds, _ := reflect.TypeAssert[[]int](p.rule.Bounds.Value())
		for i, id := range ids {
			targets[i] = int32(sort.SearchInts(bounds, id))
		}
	default:
		key, err := keys.TypeOf(reflect.TypeFor[int]())
		if err != nil {
			return nil, err
		}
		key.Partition(columnOf(ids), p.rule.Partitions, targets)
	}
	return targets, nil
}
