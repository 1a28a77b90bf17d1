package op

import (
	"reflect"

	"github.com/sluice/sluice/internal/batch"
	"github.com/sluice/sluice/internal/lineage"
	"github.com/sluice/sluice/internal/scheduler"
	"github.com/sluice/sluice/internal/udf"
)

// Lookup returns a slice of the values of the one key in a slice. With a partitioner it computes one partition.
func Lookup(parent *lineage.Node, slice any) (any, error) {
	key, value := batch.Of(slice), parent.Type.Field(1)
	d := deriveKeyed("Lookup", value.Go, parent)
	found := d.step(parent, nil, func(*lineage.Task, *lineage.Caller) lineage.Step {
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
	if d.Err != nil || parent.Partitioner == nil {
		return Collect(found)
	}
	// The partitioner may be the user's function, which only a task can call safely.
	only := Parallelize(scheduler.Of(parent), slice, []Option{Partitions(1)}).WithContext(parent.Ctx)
	homes, err := gather(only, scheduler.Job{Action: "Lookup"}, func(t *lineage.Task) (func(batch.Batch) bool, func() int) {
		home := []int32{0}
		placeByKey(t, d.key, parent.Partitioner)(key.Column(), home)
		return func(batch.Batch) bool { return true }, func() int { return int(home[0]) }
	})
	if err != nil {
		return value.Buffer().Value().Interface(), err
	}
	job := scheduler.Job{Action: "Lookup", Partitions: homes}
	var haul scheduler.Haul
	parts, err := gather(found, job, func(t *lineage.Task) (func(batch.Batch) bool, func() batch.Batch) {
		values := value.Buffer()
		return func(rows batch.Batch) bool {
			t.Must(haul.Add(rows))
			values.Append(rows)
			return true
		}, values.Take
	})
	if err != nil {
		return value.Buffer().Value().Interface(), err
	}
	return parts[homes[0]].Value().Interface(), nil
}

// CountByKey returns a map of the given type from each key to its number of rows.
func CountByKey(parent *lineage.Node, row, counts reflect.Type) (any, error) {
	return deriveKeyed("CountByKey", row, parent).count(parent, counts)
}

// CountByValue returns a map of the given type from each row to the number of times it occurs.
func CountByValue(parent *lineage.Node, row, counts reflect.Type) (any, error) {
	return deriveBare("CountByValue", row, parent).count(parent, counts)
}

func (d *keyed) count(parent *lineage.Node, counts reflect.Type) (any, error) {
	increment := udf.Of2x1(func(n int64, _ struct{}) int64 { return n + 1 })
	sum := udf.Of2x1(func(a, b int64) int64 { return a + b })
	return toMap(d.aggregate(parent, combining{zero: batch.Of([]int64{0}), add: increment}, sum, nil), counts)
}

// CollectAsMap returns a map of the given type from each key to its last value.
func CollectAsMap(parent *lineage.Node, result reflect.Type) (any, error) {
	if err := deriveKeyed("CollectAsMap", parent.Type.Go, parent).Err; err != nil {
		return reflect.Zero(result).Interface(), err
	}
	return toMap(parent, result)
}

func toMap(pairs *lineage.Node, result reflect.Type) (any, error) {
	collected, err := Collect(pairs)
	if err != nil {
		return reflect.Zero(result).Interface(), err
	}
	rows, m := reflect.ValueOf(collected), reflect.MakeMap(result)
	for i := range rows.Len() {
		m.SetMapIndex(rows.Index(i).Field(0), rows.Index(i).Field(1))
	}
	return m.Interface(), nil
}
