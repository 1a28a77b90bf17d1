package op

import (
	"reflect"

	"github.com/sluice/sluice/internal/dataflow/lineage"
	"github.com/sluice/sluice/internal/dataflow/scheduler"
	"github.com/sluice/sluice/internal/value"
	"github.com/sluice/sluice/internal/value/batch"
	"github.com/sluice/sluice/internal/value/keys"
	"github.com/sluice/sluice/internal/value/udf"
)

// Lookup returns a slice of the values of the one key in a slice. With a partitioner it computes one partition.
func Lookup(parent *lineage.Node, slice any) (any, error) {
	found, field := valuesOf(parent, slice), parent.Type.Field(1)
	if found.Err != nil || parent.Partitioner == nil {
		return Collect(found)
	}
	// The partitioner may be the user's function, which only a task can call safely.
	only := Parallelize(scheduler.Of(parent), slice, []Option{Partitions(1)}).WithContext(parent.Ctx)
	homes, err := gather(only, scheduler.Job{Action: "Lookup"}, homeFinder{parent.Partitioner}.start)
	if err != nil {
		return field.Buffer().Value().Interface(), err
	}
	job := scheduler.Job{Action: "Lookup", Partitions: homes}
	var haul scheduler.Haul
	parts, err := bring(found, job, func(t *lineage.Task) (func(batch.Batch) bool, func() batch.Batch) {
		values := field.Buffer()
		return func(rows batch.Batch) bool {
			t.Must(haul.Add(rows))
			values.Append(rows)
			return true
		}, values.Take
	})
	if err != nil {
		return field.Buffer().Value().Interface(), err
	}
	return value.Lend(parts[homes[0]]).Value().Interface(), nil
}

func valuesOf(parent *lineage.Node, slice any) *lineage.Node {
	key, value := batch.Of(slice), parent.Type.Field(1)
	d := deriveKeyed("Lookup", value.Go, parent)
	d.recipe(valuesOf, parent, slice)
	return d.step(parent, nil, func(*lineage.Task, *lineage.Caller) lineage.Step {
		table, slots, kept, out := d.key.NewTable(), []int32{0}, []int32{}, value.Buffer()
		table.Add(key.Column(), slots)
		return lineage.Transform(func(rows batch.Batch) batch.Batch {
			slots, kept = resize(slots, rows.Len), kept[:0]
			table.Find(rows.Column(), slots)
			for row, slot := range slots {
				if slot == 0 {
					kept = append(kept, int32(row))
				}
			}
			value.Copy(len(kept), out.Resize(len(kept)).Column(), batch.Pick(rows.Field(value), kept))
			return out.Batch
		})
	})
}

// homeFinder gives the partition of the one key that is its input.
type homeFinder struct{ rule *lineage.Partitioner }

func (h homeFinder) start(t *lineage.Task) (func(batch.Batch) bool, func() int) {
	home := []int32{0}
	return func(one batch.Batch) bool {
		key, err := keys.TypeOf(one.Type.Go)
		t.Must(err)
		placeByKey(t, key, h.rule)(one.Column(), home)
		return true
	}, func() int { return int(home[0]) }
}

// CountByKey returns a map of the given type from each key to its number of rows.
func CountByKey(parent *lineage.Node, row, counts reflect.Type) (any, error) {
	return toMap(keyCounts("CountByKey", parent, row, nil), counts)
}

// CountByValue returns a map of the given type from each row to the number of times it occurs.
func CountByValue(parent *lineage.Node, row, counts reflect.Type) (any, error) {
	return toMap(valueCounts(parent, row), counts)
}

func keyCounts(operator string, parent *lineage.Node, row reflect.Type, options []Option) *lineage.Node {
	d := deriveKeyed(operator, row, parent)
	d.recipe(keyCounts, operator, parent, row, options)
	return d.count(parent, options)
}

func valueCounts(parent *lineage.Node, row reflect.Type) *lineage.Node {
	d := deriveBare("CountByValue", row, parent)
	d.recipe(valueCounts, parent, row)
	return d.count(parent, nil)
}

func (d *keyed) count(parent *lineage.Node, options []Option) *lineage.Node {
	increment := udf.Of2x1(func(n int64, _ struct{}) int64 { return n + 1 })
	sum := udf.Of2x1(func(a, b int64) int64 { return a + b })
	return d.aggregate(parent, combining{zero: batch.Of([]int64{0}), add: increment}, sum, options)
}

// CollectAsMap returns a map of the given type from each key to its last value.
func CollectAsMap(parent *lineage.Node, result reflect.Type) (any, error) {
	if err := deriveKeyed("CollectAsMap", parent.Type.Go, parent).Err; err != nil {
		return reflect.Zero(result).Interface(), err
	}
	return toMap(parent, result)
}

// unifyKeys gives pairs with equal keys the first of them, where a map would tell them apart.
func unifyKeys(pairs batch.Batch) {
	if key, err := keys.TypeOf(pairs.Type.Field(0).Go); err == nil && key.Loose() {
		table, slots := key.NewTable(), make([]int32, pairs.Len)
		table.Add(pairs.Column(), slots)
		key.Copy(pairs.Len, pairs.Column(), batch.Pick(table.Keys().Column(), slots))
	}
}

func toMap(pairs *lineage.Node, result reflect.Type) (any, error) {
	collected, err := Collect(pairs)
	if err != nil {
		return reflect.Zero(result).Interface(), err
	}
	rows, m := reflect.ValueOf(collected), reflect.MakeMap(result)
	unifyKeys(batch.Of(collected))
	for i := range rows.Len() {
		m.SetMapIndex(rows.Index(i).Field(0), rows.Index(i).Field(1))
	}
	return m.Interface(), nil
}
