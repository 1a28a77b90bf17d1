package graph

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/sluice/sluice/internal/dataflow/lineage"
	"github.com/sluice/sluice/internal/dataflow/op"
	"github.com/sluice/sluice/internal/dataflow/scheduler"
	"github.com/sluice/sluice/internal/dataflow/storage"
	"github.com/sluice/sluice/internal/value/batch"
)

// release unpersists the parts of a round. Nobody can release half a graph, so only the part that was used last is
// judged to have been needless or kept too long.
func release(parts ...*lineage.Node) {
	persisted := slices.DeleteFunc(slices.Clone(parts), func(n *lineage.Node) bool { return n.Cache() == nil })
	slices.SortStableFunc(persisted, func(a, b *lineage.Node) int {
		tracker := scheduler.Of(a).Tracker()
		return cmp.Or(tracker.LastUse(b.Dataset)-tracker.LastUse(a.Dataset), cmp.Compare(hits(b), hits(a)))
	})
	for _, n := range parts {
		if slices.Index(persisted, n) > 0 {
			scheduler.Of(n).Sweep(n.Dataset)
		} else {
			scheduler.Persist(n, storage.None)
		}
	}
}

func hits(n *lineage.Node) int64 {
	if cache := n.Cache(); cache != nil {
		return cache.Hits.Load()
	}
	return 0
}

func checkpoint(r Round) error {
	for _, part := range r.Parts() {
		if err := scheduler.Checkpoint(part); err != nil {
			return err
		}
	}
	return nil
}

// materialize computes a round in one job.
func materialize(r Round) error {
	parts := r.Parts()
	all := parts[0]
	if len(parts) > 1 {
		all = named("Materialize").stream(reflect.TypeFor[bool](), noRows{}, parts...)
	}
	_, err := run(all, "Materialize", discard)
	return err
}

type noRows struct{}

func (noRows) rows(*lineage.Task, inputs) lineage.Stream { return lineage.Once(batch.Batch{}) }

func discard(*lineage.Task) (func(batch.Batch) bool, func() any) {
	return func(batch.Batch) bool { return true }, func() any { return true }
}

// run is [op.Gather], except that blocks which the job needs twice are kept while it runs.
func run(n *lineage.Node, action string, open func(*lineage.Task) (func(batch.Batch) bool, func() any)) ([]any, error) {
	for _, shared := range sharedBlocks(n) {
		defer scheduler.Borrow(shared)()
	}
	return op.Gather(n, scheduler.Job{Action: action}, open)
}

// sharedBlocks returns the data sets of blocks that a job on n would compute more than once. Both halves of a graph
// come from its first edges, so a graph that was never persisted has some.
func sharedBlocks(n *lineage.Node) (shared []*lineage.Dataset) {
	readers := map[*lineage.Dataset]int{}
	for todo := []*lineage.Dataset{n.Dataset}; len(todo) > 0; {
		d := todo[len(todo)-1]
		todo = todo[:len(todo)-1]
		readers[d]++
		cache, isBlock := d.Cache(), d.Type.Go == reflect.TypeFor[EdgeBlock]() || d.Type.Go == reflect.TypeFor[VertexBlock]()
		if readers[d] == 2 && d.Err == nil && isBlock && cache == nil && !d.Checkpointed() {
			shared = append(shared, d)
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
	return shared
}
