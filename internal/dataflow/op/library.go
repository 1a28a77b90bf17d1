package op

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/sluice/sluice/internal/dataflow/lineage"
	"github.com/sluice/sluice/internal/dataflow/scheduler"
	"github.com/sluice/sluice/internal/value"
	"github.com/sluice/sluice/internal/value/batch"
)

// This file holds the bodies of engine/algo's actions.

// Fetch returns a slice of the rows of some partitions, or of all.
func Fetch(n *lineage.Node, action string, partitions []int) (any, error) {
	all := n.Type.Buffer()
	if i := slices.IndexFunc(partitions, func(p int) bool { return p < 0 || p >= n.Partitions }); i >= 0 && n.Err == nil {
		return all.Value().Interface(), fmt.Errorf("%s: there is no partition %d among %d", action, partitions[i], n.Partitions)
	}
	job := scheduler.Job{Action: action, Partitions: slices.Compact(slices.Sorted(slices.Values(partitions)))}
	defer borrowCostly(n)()
	found, err := gather(n, job, keeper{n.Type}.open)
	for _, rows := range found {
		if rows.Len > 0 {
			all.Append(rows)
		}
	}
	return value.Lend(all.Batch).Value().Interface(), err
}

type keeper struct{ row *batch.Type }

func (k keeper) open(*lineage.Task) (func(batch.Batch) bool, func() batch.Batch) {
	kept := k.row.Buffer()
	return func(rows batch.Batch) bool { kept.Append(rows); return true }, kept.Take
}

// Materialize computes data sets with equally many partitions in one job.
func Materialize(parts []*lineage.Node) error {
	if len(parts) == 0 {
		return nil
	}
	all := parts[0]
	if len(parts) > 1 {
		all = Partitionwise("Materialize", reflect.TypeFor[bool](), nil, noRows, parts...)
	}
	defer borrowCostly(all)()
	_, err := gather(all, scheduler.Job{Action: "Materialize"}, discardRows)
	return err
}

func noRows(*lineage.Task, []batch.Batch) lineage.Stream { return lineage.Once(batch.Batch{}) }

func discardRows(*lineage.Task) (func(batch.Batch) bool, func() bool) {
	return func(batch.Batch) bool { return true }, func() bool { return true }
}

// borrowCostly keeps the costly data sets that a job on n would compute more than once, until its result is called.
func borrowCostly(n *lineage.Node) (end func()) {
	var ends []func()
	readers := map[*lineage.Dataset]int{}
	for todo := []*lineage.Dataset{n.Dataset}; len(todo) > 0; {
		d := todo[len(todo)-1]
		todo = todo[:len(todo)-1]
		readers[d]++
		cache := d.Cache()
		if readers[d] == 2 && d.Err == nil && d.Costly && cache == nil && !d.Checkpointed() {
			ends = append(ends, scheduler.Borrow(d))
		}
		if readers[d] > 1 || d.Err != nil || cache != nil && len(cache.Missing()) == 0 {
			continue
		}
		plan := d.Plan()
		todo = append(todo, plan.Parents...)
		for _, shuffle := range plan.Shuffles {
			if len(shuffle.Output.Missing()) > 0 {
				todo = append(todo, shuffle.Parent)
			}
		}
	}
	return func() {
		for _, end := range slices.Backward(ends) {
			end()
		}
	}
}

// Deliver is PartitionBy into n partitions, with a [lineage.Shuffle.Compact] that is nil or can travel.
func Deliver(parcels *lineage.Node, n int, compact func(batch.Batch)) *lineage.Node {
	return partitionBy(parcels, HashPartitioner(n), compact)
}

// DropShuffle lets the back end free the output of the nearest shuffle before n.
func DropShuffle(n *lineage.Node) {
	if n.Err != nil {
		return
	}
	plan := n.Plan()
	for len(plan.Shuffles) == 0 && len(plan.Parents) > 0 {
		plan = plan.Parents[len(plan.Parents)-1].Plan()
	}
	if len(plan.Shuffles) > 0 {
		scheduler.Of(n).Backend().Discard(plan.Shuffles[0])
	}
}
