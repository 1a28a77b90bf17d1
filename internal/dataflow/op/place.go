package op

import (
	"fmt"
	"reflect"
	"sort"

	"github.com/sluice/sluice/internal/value/keys"
	"github.com/sluice/sluice/internal/value/udf"
)

// PlaceInts returns the partition that a partitioner gives each id, for libraries that lay out blocks of their own.
// Unless there are no ids, the caller must be a task, which recovers a panic of its function.
func PlaceInts(partitioner Option, ids []int) ([]int32, error) {
	var s settings
	if _, err := partitioner.apply(&s); err != nil {
		return nil, err
	}
	rule := s.partitioner
	if key := keyOf(rule); key != nil && key != reflect.TypeFor[int]() {
		return nil, fmt.Errorf("it takes keys of type %v, not int", key)
	}
	if rule.Func != nil && rule.Func.Err != nil {
		return nil, rule.Func.Err
	}
	targets := make([]int32, len(ids))
	switch {
	case len(ids) == 0:
	case rule.Func != nil:
		chosen := make([]int, len(ids))
		rule.Func.Loop(len(ids), []udf.Column{columnOf(ids), columnOf(chosen)}, new(int))
		for i, target := range chosen {
			if target < 0 || target >= rule.Partitions {
				return nil, fmt.Errorf("the partitioner sent key %d to partition %d, which is not from 0 to %d",
					ids[i], target, rule.Partitions-1)
			}
			targets[i] = int32(target)
		}
	case rule.Bounds.Type != nil:
		bounds, _ := reflect.TypeAssert[[]int](rule.Bounds.Value())
		for i, id := range ids {
			targets[i] = int32(sort.SearchInts(bounds, id))
		}
	default:
		key, err := keys.TypeOf(reflect.TypeFor[int]())
		if err != nil {
			return nil, err
		}
		key.Partition(columnOf(ids), rule.Partitions, targets)
	}
	return targets, nil
}
